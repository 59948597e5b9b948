//! What counts as a phrase, and how phrases are ranked.

use serde::{Deserialize, Serialize};

/// The most words that a phrase may have. Work grows with this times the length of the text.
pub const MAX_WORDS: usize = 12;

/// How phrases are ranked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum By {
    /// Keyphrases: inflections are merged, and numbers and fragments left out.
    #[default]
    Score,
    /// Every phrase and every part of one, in lower case, commonest first.
    Count,
}

/// What counts as a phrase, and how phrases are ranked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The ranking.
    pub by: By,
    /// The most words in a phrase, from 1 to [`MAX_WORDS`].
    pub max_words: usize,
    /// Whether stop words may stand inside a phrase, as in "state of the art".
    pub inner_stop_words: bool,
    /// Words that no phrase may hold, in any case, parted by white space or punctuation.
    /// Under [`By::Score`] their inflections go too.
    pub ignore: String,
}

impl Default for Options {
    fn default() -> Self {
        Self { by: By::Score, max_words: 4, inner_stop_words: false, ignore: String::new() }
    }
}
