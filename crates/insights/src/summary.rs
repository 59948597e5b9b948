//! The phrases of a site or page, and the words of its cloud.

use serde::{Deserialize, Serialize};
use trawline_cloud::Word;
use trawline_fuzzy::Relevance;
use trawline_phrases::{Corpus, Phrase};

use crate::weighted_words;

/// The keyphrases that are kept.
const PHRASES: usize = 500;
/// The most words in the cloud of a [`PhraseSummary`].
pub const CLOUD_WORDS: usize = 300;
/// The most words of a phrase in a cloud. Longer ones are hard to read there.
pub const CLOUD_PHRASE_WORDS: usize = 3;

/// The keyphrases and cloud words of some pages.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PhraseSummary {
    /// The number of pages that were read: of a very large site, only the best ranked.
    pub pages: usize,
    /// The number of their words, stop words included.
    pub words: usize,
    /// Their keyphrases, best first.
    pub phrases: Vec<Phrase>,
    /// The words of their cloud, heaviest first, with their weights.
    terms: Vec<(String, f64)>,
}

impl PhraseSummary {
    /// Summarises the pages of a corpus.
    #[must_use]
    pub fn of(corpus: &Corpus) -> Self {
        let (phrases, terms) = corpus.summary(PHRASES, CLOUD_WORDS, CLOUD_PHRASE_WORDS);
        let words = weighted_words(&terms, &Relevance::default());
        let terms = words.into_iter().map(|word| (word.text, word.weight)).collect();
        Self { pages: corpus.pages(), words: corpus.words(), phrases, terms }
    }

    /// The words of its cloud, heaviest first.
    #[must_use]
    pub fn cloud_words(&self) -> Vec<Word> {
        self.terms.iter().map(|(text, weight)| Word::new(text, *weight)).collect()
    }
}
