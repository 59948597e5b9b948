//! What keeps a whole source from being read.

use std::path::PathBuf;

use trawline_model::{FetchStatus, Status, StoreError};

/// A failure of a whole crawl. A failure of one page is a [`FetchStatus`], and the crawl goes on.
#[derive(Debug, thiserror::Error)]
pub enum CrawlError {
    /// The source is neither a URL nor an existing path.
    #[error("there is no file or folder {name}; {remedy}")]
    Missing {
        /// The source as it was named.
        name: String,
        /// What the operator may have meant.
        remedy: String,
    },
    /// The source is a URL that can't be crawled.
    #[error("the source is not a usable URL ({0}); write it like https://example.com/docs/")]
    BadUrl(String),
    /// A file or folder can't be read.
    #[error("can't read {}: {cause}; check the path and its permissions", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// An option has a value that can't be used.
    #[error("can't use {option}: {problem}")]
    BadOption {
        /// The option, as the command line spells it.
        option: &'static str,
        /// What is wrong and what is wanted. It never holds a secret.
        problem: String,
    },
    /// A selector is not valid.
    #[error(transparent)]
    Selector(#[from] trawline_extract::SelectorError),
    /// The start page can't be read.
    #[error(
        "can't crawl {url}: {} ({}); {}",
        fetch_status.status.meaning(), fetch_status.detail, start_remedy(fetch_status)
    )]
    Start {
        /// The start URL, or where it redirects to.
        url: String,
        /// What became of it.
        fetch_status: FetchStatus,
    },
    /// A search endpoint gave no start pages.
    #[error("can't take start pages from {url}: {problem}")]
    Endpoint {
        /// The endpoint.
        url: String,
        /// What went wrong, and the remedy.
        problem: String,
    },
    /// The store failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl CrawlError {
    pub(crate) fn option(option: &'static str, problem: impl Into<String>) -> Self {
        Self::BadOption { option, problem: problem.into() }
    }

    pub(crate) fn io(path: impl Into<PathBuf>, cause: std::io::Error) -> Self {
        Self::Io { path: path.into(), cause }
    }
}

/// The usual remedy for a missing page is to mend the links to it, which makes no sense for a start
/// URL.
fn start_remedy(fetch_status: &FetchStatus) -> &'static str {
    match fetch_status.status.class() {
        trawline_model::StatusClass::Gone => "check the address",
        _ => fetch_status.status.remedy(),
    }
}

pub(crate) fn unreadable(error: &std::io::Error) -> FetchStatus {
    FetchStatus::new(Status::Unreadable, error.to_string())
}
