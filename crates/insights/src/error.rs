//! Why there are no phrases, or no cloud.

use trawline_phrases::Corpus;
use trawline_sheets::SheetError;

/// Why there are no phrases, or no cloud.
#[derive(Debug, thiserror::Error)]
pub enum WordsError {
    /// The pages hold no text.
    #[error(
        "there is no text to take words from; `trawline extract` shows what is read of a source"
    )]
    NoText,
    /// The pages hold nothing that could be a phrase.
    #[error(
        "the text holds only stop words, numbers or ignored words; give more text, or ignore less"
    )]
    OnlyStopWords,
    /// The options leave out every phrase.
    #[error("no phrase is within --language, --min-words and --min-count; ask for less")]
    OutsideLimits,
    /// The query finds no page.
    #[error("no stored page matches \"{0}\"; try other words")]
    NoHits(String),
    /// No page names the topic.
    #[error("no page mentions \"{0}\"; try other words, or start nearer to the topic")]
    OffTopic(String),
    /// The rules give every word a relevance of zero.
    #[error("the rules give every word a relevance of 0; check them with `trawline fuzzy`")]
    NothingRelevant,
    /// A row of a table of weights has no word, or a weight below zero.
    #[error("{file}: row {row} can't be drawn; give it a word, and a weight of 0 or more")]
    BadRow {
        /// What the table is called.
        file: String,
        /// The row.
        row: u64,
    },
    /// A table of weights can't be read.
    #[error(transparent)]
    Table(Box<SheetError>),
    /// The words can't be drawn as asked.
    #[error(transparent)]
    Cloud(#[from] trawline_cloud::Error),
}

impl From<SheetError> for WordsError {
    fn from(cause: SheetError) -> Self {
        Self::Table(Box::new(cause))
    }
}

impl WordsError {
    /// Why a corpus has no terms.
    #[must_use]
    pub fn of_empty(corpus: &Corpus) -> Self {
        match corpus.words() {
            _ if corpus.has_limits() => Self::OutsideLimits,
            0 => Self::NoText,
            _ => Self::OnlyStopWords,
        }
    }
}
