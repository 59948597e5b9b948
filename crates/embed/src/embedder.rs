//! A loaded model: texts in, vectors out.

use std::path::Path;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::EmbedError;
use crate::config::{Config, Pooling};
use crate::encoder::Encoder;
use crate::files::{Files, SETTINGS, WEIGHTS};
use crate::tokenizer::{Token, Tokenizer};
use crate::weights::Weights;

/// Short texts share a pass up to this many tokens: enough rows to be worth reading the weights
/// for, and few enough to stay in the processor's cache.
const BATCH_TOKENS: usize = 384;

/// What a text is for. Some models want a prompt before each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It asks.
    Query,
    /// It may answer.
    Passage,
}

/// A sentence-embedding model, ready to run from any number of threads.
pub struct Embedder {
    config: Config,
    tokenizer: Tokenizer,
    encoder: Encoder,
    fingerprint: u64,
}

impl Embedder {
    /// Loads the model in `folder`.
    ///
    /// # Errors
    /// If a file is missing or damaged, or the model is of a kind that can't be run.
    pub fn load(folder: &Path) -> Result<Self, EmbedError> {
        let mut files = Files::new(folder);
        let config = Config::read(&mut files)?;
        let tokenizer = Tokenizer::read(&mut files, config.length)?;
        let encoder = Encoder::load(&mut Weights::open(&mut files)?, &config, tokenizer.greatest)?;
        Ok(Self { config, tokenizer, encoder, fingerprint: files.hasher.digest() })
    }

    /// The length and the modification time of each file that [`Embedder::load`] reads.
    #[must_use]
    pub fn file_versions(folder: &Path) -> Vec<Option<(u64, SystemTime)>> {
        let version = |file| {
            let metadata = folder.join(file).metadata().ok()?;
            Some((metadata.len(), metadata.modified().ok()?))
        };
        SETTINGS.into_iter().chain([WEIGHTS]).map(version).collect()
    }

    /// A hash of the model's settings and weights. Vectors compare only if theirs is the same.
    #[must_use]
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The length of its vectors.
    #[must_use]
    pub fn dimensions(&self) -> usize {
        self.config.architecture.width
    }

    /// A vector for the beginning of each text, as far as the model reads, computed on the current
    /// rayon pool. The dot product of two vectors is the similarity of their texts.
    pub fn embed<T: AsRef<str> + Sync>(&self, role: Role, texts: &[T]) -> Vec<Vec<f32>> {
        let prompt = match role {
            Role::Query => &self.config.query_prompt,
            Role::Passage => &self.config.passage_prompt,
        };
        let texts: Vec<_> = texts.iter().map(|text| self.tokens(prompt, text.as_ref())).collect();
        // The token that opens a text counts as part of its prompt, and the closing one does not.
        let is_pooled = self.config.pools_prompt || prompt.is_empty();
        let skipped = if is_pooled { 0 } else { self.tokens(prompt, "").len() - 1 };
        let mut filled = 0;
        let batches: Vec<_> = texts
            .chunk_by(|last, _| {
                filled += last.len();
                let has_room = filled < BATCH_TOKENS;
                if !has_room {
                    filled = 0;
                }
                has_room
            })
            .collect();
        let batches = batches.par_iter().with_max_len(1);
        batches.flat_map_iter(|batch| self.embed_batch(batch, skipped)).collect()
    }

    fn tokens(&self, prompt: &str, text: &str) -> Vec<Token> {
        let text = [prompt, text.trim()].concat();
        let text = if self.config.lowercase { text.to_lowercase() } else { text };
        self.tokenizer.encode(&text)
    }

    /// The first `skipped` tokens of each text are left out of its pooling.
    fn embed_batch(&self, texts: &[Vec<Token>], skipped: usize) -> Vec<Vec<f32>> {
        let rows = self.encoder.run(texts);
        let mut rows = rows.chunks_exact(self.dimensions());
        let pool = |text: &Vec<Token>| {
            let own: Vec<_> = rows.by_ref().take(text.len()).collect();
            self.pool(&own[skipped.min(own.len() - 1)..])
        };
        texts.iter().map(pool).collect()
    }

    #[expect(clippy::cast_precision_loss, reason = "a text has a few hundred tokens")]
    fn pool(&self, rows: &[&[f32]]) -> Vec<f32> {
        let column = |at: usize| rows.iter().map(move |row| row[at]);
        let pooled = (0..self.dimensions()).map(|at| match self.config.pooling {
            Pooling::Mean => column(at).sum::<f32>() / rows.len() as f32,
            Pooling::FirstToken => rows[0][at],
            Pooling::Max => column(at).fold(f32::MIN, f32::max),
        });
        let mut vector: Vec<f32> = pooled.collect();
        if self.config.normalise {
            let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-12);
            for value in &mut vector {
                *value /= length;
            }
        }
        vector
    }
}
