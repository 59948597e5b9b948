//! Text to token ids, as a model's `tokenizer.json` prescribes.

use tokenizers::{EncodeOptions, Override, TruncationParams};

use crate::EmbedError;
use crate::files::{self, Files};

/// A token's row in the model's embedding table.
pub(crate) type Token = u32;

/// No language needs more bytes for a token on average, so a longer text is cut before it is read.
const MAX_BYTES_PER_TOKEN: usize = 32;

/// The pattern by which `SentencePiece` models collapse spaces, as it is saved.
const COLLAPSE_SPACES: [&str; 2] = [r#""Regex": " {2,}""#, r#""Regex":" {2,}""#];

pub(crate) struct Tokenizer {
    pipeline: tokenizers::Tokenizer,
    options: EncodeOptions,
    max_bytes: usize,
    /// The tokens of an empty text: those that open and close every text.
    empty: Vec<Token>,
    /// The greatest token that a text can yield.
    pub greatest: Token,
}

impl Tokenizer {
    /// The tokenizer of a model that reads up to `length` tokens.
    pub fn read(files: &mut Files<'_>, length: usize) -> Result<Self, EmbedError> {
        let path = files.path(files::TOKENIZER);
        let unreadable = |cause| EmbedError::unreadable(&path, cause);
        // `encode` collapses spaces itself, which spares the library a regular expression engine.
        let json = files.text(files::TOKENIZER)?;
        let json =
            COLLAPSE_SPACES.iter().fold(json, |json, it| json.replace(it, r#""String":"  ""#));
        let pipeline = tokenizers::from_str(&json).map_err(unreadable)?;
        // A page that says `[SEP]` means that text, and not the control token.
        let options = EncodeOptions::default()
            .with_encode_special_tokens(true)
            .with_padding(Override::Off)
            .with_truncation(TruncationParams::new(length));
        let empty = encode(&pipeline, "", &options).map_err(unreadable)?;
        if empty.len() != 2 {
            return Err(EmbedError::Unsupported("a tokenizer that frames no text".to_owned()));
        }
        let tokens = pipeline.get_vocab(false).map(|(_, token)| token);
        let greatest = tokens.chain(empty.iter().copied()).max().unwrap_or_default();
        Ok(Self { pipeline, options, max_bytes: length * MAX_BYTES_PER_TOKEN, empty, greatest })
    }

    /// The first tokens of `text`, between the two that open and close it.
    pub fn encode(&self, text: &str) -> Vec<Token> {
        let text = &text[..text.floor_char_boundary(self.max_bytes)];
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut tokens =
            encode(&self.pipeline, &text, &self.options).unwrap_or_else(|_| self.empty.clone());
        // A token that was added to the tokenizer alone has no embedding.
        tokens.retain(|&token| token <= self.greatest);
        tokens
    }
}

fn encode(
    pipeline: &tokenizers::Tokenizer,
    text: &str,
    options: &EncodeOptions,
) -> tokenizers::Result<Vec<Token>> {
    let encodings = pipeline.encode(text, options).wait()?;
    Ok(encodings.iter().flat_map(tokenizers::Encoding::ids).copied().collect())
}
