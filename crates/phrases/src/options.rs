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
    /// Every phrase and every part of one that has a content word, in lower case, commonest first.
    Count,
}

/// What counts as a phrase, and how phrases are ranked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// The ranking.
    pub by: By,
    /// The most words in a phrase, from 1 to [`MAX_WORDS`].
    pub max_words: usize,
    /// Which phrases are left out.
    pub limits: Limits,
    /// Whether any stop word may stand inside a phrase, as in "state of the art". Otherwise only
    /// keyphrases hold one, and only a link such as "of".
    pub inner_stop_words: bool,
    /// Words that no phrase may hold, in any case, parted by white space or punctuation.
    /// Under [`By::Score`] their inflections go too.
    pub ignore: String,
}

impl Default for Options {
    fn default() -> Self {
        let (limits, ignore) = (Limits::default(), String::new());
        Self { by: By::Score, max_words: 4, limits, inner_stop_words: false, ignore }
    }
}

/// Which phrases are left out. By default none is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// Only sentences in the language with this primary subtag are read. A page whose language is
    /// unknown is taken to be in it.
    pub language: Option<String>,
    /// The fewest words in a phrase.
    pub min_words: usize,
    /// The fewest occurrences of a phrase.
    pub min_count: u64,
}
