//! Text to token ids, as a model's `tokenizer.json` prescribes.
//!
//! This covers the two pipelines that BERT-like sentence models ship with. The `tokenizers` crate
//! covers more, but brings some thirty crates and pins another ICU than the analyser's. Unlike
//! it, this never takes text such as `[SEP]` for a control token.

mod unigram;
mod wordpiece;

use std::collections::HashMap;

use serde::Deserialize;

use crate::EmbedError;
use crate::files::{self, Files};
use unigram::Unigram;
use wordpiece::WordPiece;

/// A token's row in the model's table of words.
pub(crate) type Token = u32;

/// No language needs more bytes for a token on average, so a longer text is cut before it is read.
const MOST_BYTES_PER_TOKEN: usize = 32;

pub(crate) struct Tokenizer {
    splitter: Splitter,
    /// The tokens that open and close every text.
    frame: [Token; 2],
    /// The greatest token that a text can yield.
    pub greatest: Token,
}

enum Splitter {
    WordPiece(WordPiece),
    Unigram(Unigram),
}

#[derive(Deserialize)]
struct Spec {
    normalizer: Option<wordpiece::Normalizer>,
    post_processor: Option<Frame>,
    model: Model,
}

#[derive(Deserialize)]
struct Model {
    vocab: Vocabulary,
    merges: Option<serde::de::IgnoredAny>,
    unk_token: Option<String>,
    unk_id: Option<Token>,
    continuing_subword_prefix: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Vocabulary {
    Numbered(foldhash::HashMap<String, Token>),
    Scored(Vec<(String, f32)>),
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Frame {
    Plain { cls: (String, Token), sep: (String, Token) },
    Template { single: Vec<HashMap<String, Slot>>, special_tokens: HashMap<String, Special> },
    Other(serde::de::IgnoredAny),
}

#[derive(Deserialize)]
struct Slot {
    id: String,
}

#[derive(Deserialize)]
struct Special {
    ids: Vec<Token>,
}

impl Frame {
    fn tokens(&self) -> Option<[Token; 2]> {
        match self {
            Self::Plain { cls, sep } => Some([cls.1, sep.1]),
            Self::Template { single, special_tokens } => {
                let [open, _, close] = single.as_slice() else { return None };
                let token = |slot: &HashMap<String, Slot>| {
                    special_tokens.get(&slot.get("SpecialToken")?.id)?.ids.first().copied()
                };
                Some([token(open)?, token(close)?])
            }
            Self::Other(_) => None,
        }
    }
}

impl Tokenizer {
    pub fn read(files: &mut Files<'_>) -> Result<Self, EmbedError> {
        let unsupported =
            || EmbedError::Unsupported("a tokenizer other than WordPiece or Unigram".to_owned());
        let Spec { normalizer, post_processor, model } = files.json(files::TOKENIZER)?;
        let frame = post_processor.and_then(|frame| frame.tokens()).ok_or_else(unsupported)?;
        let (greatest, splitter) = match model.vocab {
            Vocabulary::Numbered(pieces) if model.merges.is_none() => {
                let unknown = model.unk_token.and_then(|token| pieces.get(&token).copied());
                let (unknown, prefix) =
                    unknown.zip(model.continuing_subword_prefix).ok_or_else(unsupported)?;
                let greatest = pieces.values().copied().fold(unknown, Token::max);
                let splitter =
                    WordPiece::new(pieces, &prefix, unknown, normalizer.unwrap_or_default());
                (greatest, Splitter::WordPiece(splitter))
            }
            Vocabulary::Numbered(_) => return Err(unsupported()),
            Vocabulary::Scored(pieces) => {
                let unknown = model.unk_id.ok_or_else(unsupported)?;
                let greatest = (0..).zip(&pieces).map(|(token, _)| token).fold(unknown, Token::max);
                (greatest, Splitter::Unigram(Unigram::new(pieces, unknown)))
            }
        };
        Ok(Self { splitter, frame, greatest: frame.into_iter().fold(greatest, Token::max) })
    }

    /// The first tokens of `text` inside their frame: at least two, and at most `length`.
    pub fn encode(&self, text: &str, length: usize) -> Vec<Token> {
        let text = &text[..text.floor_char_boundary(length * MOST_BYTES_PER_TOKEN)];
        let [open, close] = self.frame;
        let mut tokens = vec![open];
        match &self.splitter {
            Splitter::WordPiece(splitter) => splitter.split(text, &mut tokens),
            Splitter::Unigram(splitter) => splitter.split(text, &mut tokens),
        }
        tokens.truncate(length - 1);
        tokens.push(close);
        tokens
    }
}
