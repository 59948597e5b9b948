//! Topic trees applied to what users have: a [`StoredSite`] can be probed, [`PageTopics`] gives
//! each of its pages a category, and [`learn()`] makes a tree from labelled files.
#![expect(clippy::missing_errors_doc, reason = "`CategoriesError` documents every failure")]

mod labelled;
mod learn;
mod pages;
mod stored;

use std::io;
use std::path::{Path, PathBuf};

use trawline_classify::ClassifyError;
use trawline_classify::summary::{self, DatabaseScore, Summary};
use trawline_text::Language;

pub use learn::{LearnRequest, Learning, learn};
pub use pages::{PageTopics, ROOT};
pub use stored::StoredSite;

/// Why categories can't be learned or found.
#[derive(Debug, thiserror::Error)]
pub enum CategoriesError {
    /// No category has this name.
    #[error("no category is named \"{name}\"")]
    Unknown {
        /// The name.
        name: String,
        /// The categories right below the root.
        branches: Vec<String>,
    },
    /// A file that the user named can't be read.
    #[error("can't read {}: {cause}; check the path and its permissions", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// A tree can't be read or learned.
    #[error(transparent)]
    Classify(#[from] ClassifyError),
    /// A table of labelled documents can't be read.
    #[error(transparent)]
    Table(#[from] trawline_sheets::SheetError),
    /// A probe can't be searched for.
    #[error(transparent)]
    Search(#[from] trawline_search::SearchError),
    /// The store failed.
    #[error(transparent)]
    Store(#[from] trawline_model::StoreError),
}

/// Ranks the databases that are summarised in a folder by how worth searching they are for `query`.
pub fn select(
    summaries: &Path,
    query: &str,
    language: &str,
) -> Result<Vec<DatabaseScore>, CategoriesError> {
    Ok(summary::rank(&Summary::load_all(summaries)?, query, language_of(language)?)?)
}

/// The language with a code such as `en` or `pt-BR`.
fn language_of(code: &str) -> Result<Language, ClassifyError> {
    if code.is_empty() {
        return Ok(Language::from_code(""));
    }
    let code = trawline_model::language_code(code).map_err(|problem| ClassifyError::BadOption {
        option: "--language",
        problem: problem.to_string(),
    })?;
    Ok(Language::from_code(&code))
}
