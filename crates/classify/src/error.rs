//! What keeps a database from being classified, or probes from being learned.

use std::path::PathBuf;

use trawline_crawl::CrawlError;

/// A failure, with its cause and its remedy.
#[derive(Debug, thiserror::Error)]
pub enum ClassifyError {
    /// An option has a value that can't be used.
    #[error("can't use {option}: {problem}")]
    BadOption {
        /// The option, as the command line spells it.
        option: &'static str,
        /// What is wrong and what is wanted.
        problem: String,
    },
    /// A file or folder can't be used as a whole.
    #[error("can't use {}: {problem}", path.display())]
    BadFile {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong and what is wanted.
        problem: String,
    },
    /// A line of a probe file, matrix or summary can't be used.
    #[error("{}, line {line}: {problem}", path.display())]
    BadLine {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong and what is wanted.
        problem: String,
    },
    /// A file or folder can't be read or written.
    #[error("can't use {}: {cause}; check the path and its permissions", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// A database gave no count that can be trusted.
    #[error(
        "{database} gave no usable count for the probe {probe:?}: {problem}{}; {remedy}. \
         The next run goes on from the answers that are cached ({kept})",
        reply.as_ref().map(|reply| format!("; it replied {reply}")).unwrap_or_default()
    )]
    NoCount {
        /// The database's name.
        database: Box<str>,
        /// The probe.
        probe: Box<str>,
        /// What is wrong with the answer.
        problem: String,
        /// The start of the reply, if one came.
        reply: Option<String>,
        /// What the operator can do.
        remedy: String,
        /// How many answers are in the cache.
        kept: usize,
    },
    /// None of the documents that a database listed could be read.
    #[error("none of the {listed} results for the summary could be read; the first: {first}")]
    NoSample {
        /// How many were listed.
        listed: usize,
        /// Why the first failed, and the remedy.
        first: String,
    },
    /// The labelled documents are not enough to learn from.
    #[error("can't learn probes: {0}")]
    Unlearnable(String),
    /// An address, a credential or an option of the fetcher is malformed.
    #[error(transparent)]
    Fetcher(#[from] CrawlError),
}

impl ClassifyError {
    pub(crate) fn option(option: &'static str, problem: impl Into<String>) -> Self {
        Self::BadOption { option, problem: problem.into() }
    }

    pub(crate) fn file(path: impl Into<PathBuf>, problem: impl Into<String>) -> Self {
        Self::BadFile { path: path.into(), problem: problem.into() }
    }

    pub(crate) fn line(path: impl Into<PathBuf>, line: usize, problem: impl Into<String>) -> Self {
        Self::BadLine { path: path.into(), line, problem: problem.into() }
    }

    /// For `map_err`.
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(std::io::Error) -> Self {
        |cause| Self::Io { path: path.into(), cause }
    }
}
