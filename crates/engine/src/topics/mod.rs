//! Topics: placing a database in a topic tree, learning such a tree, and using what comes of it.

mod classify;
mod labelled;
mod learn;
mod pages;
mod stored;

use std::path::Path;

pub use classify::{Classified, ClassifyEvent, ClassifyRequest, SummaryFile};
pub use learn::{LearnRequest, Learning, learn};
pub(crate) use pages::PageTopics;
pub use trawline_classify::learn::Report as CategoryReport;
pub use trawline_classify::remote::RemoteOptions;
pub use trawline_classify::summary::Prospect;
use trawline_classify::summary::{self, Summary};
pub use trawline_classify::{Accuracy, Classification, ClassifyError, Node, Thresholds};
use trawline_text::Language;

use crate::Error;

/// Ranks the databases that are summarised in a folder by how worth searching they are for `query`.
pub fn select(summaries: &Path, query: &str, language: &str) -> Result<Vec<Prospect>, Error> {
    Ok(summary::rank(&Summary::load_all(summaries)?, query, language_of(language)?)?)
}

/// The language with a code such as `en` or `pt-BR`.
fn language_of(code: &str) -> Result<Language, ClassifyError> {
    let primary = code.split(['-', '_']).next().unwrap_or_default().to_lowercase();
    // Any other name would silently go without stems and stop words.
    if !matches!(primary.len(), 0 | 2) {
        let problem = "give a two-letter code, such as de or pt-BR".to_owned();
        return Err(ClassifyError::BadOption { option: "--language", problem });
    }
    Ok(Language::from_code(&primary))
}
