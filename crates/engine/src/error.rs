//! Every way that a use case fails.

use std::io;
use std::path::PathBuf;

use trawline_categories::CategoriesError;
use trawline_classify::ClassifyError;
use trawline_crawl::CrawlError;
use trawline_ingest::{IngestError, Loss};
use trawline_insights::WordsError;
use trawline_model::StoreError;
use trawline_posts::SheetsError;
use trawline_search::{SearchError, SynonymsError};
use trawline_topic::TopicError;

/// Why a use case failed. Each message names the cause and a remedy.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The data folder, or the store at this address, has no published generation.
    #[error("nothing is stored in {} yet; run `trawline crawl SOURCE`, or name another place with --data or --store", .0.display())]
    NothingStored(PathBuf),
    /// No site has this name.
    #[error("{}", IngestError::UnknownSite(.0.clone()))]
    UnknownSite(String),
    /// No category has this name.
    #[error("no category is named \"{name}\"; name one of these, or one below it: {}", branches.join(", "))]
    UnknownCategory {
        /// The name.
        name: String,
        /// The categories right below the root.
        branches: Vec<String>,
    },
    /// No stored page has this URL or id.
    #[error(
        "no stored page is at \"{0}\"; `trawline explain` says why, and `trawline pages` lists them"
    )]
    UnknownPage(String),
    /// Pages of several sites have this id.
    #[error("\"{page}\" is a page of several sites ({}); choose one with --site", sites.join(", "))]
    AmbiguousPage {
        /// The id.
        page: String,
        /// The sites.
        sites: Vec<String>,
    },
    /// The page has no such anchor.
    #[error("\"{page}\" has no section at #{anchor}; leave the anchor out for the whole page")]
    UnknownAnchor {
        /// The page.
        page: String,
        /// The anchor.
        anchor: String,
    },
    /// A source gave no page that could be read.
    #[error("{}", IngestError::NoPages { origin: origin.clone(), why: why.clone() })]
    NoPages {
        /// The source.
        origin: String,
        /// What was found instead, and the remedy.
        why: String,
    },
    /// A crawl would lose too much of a site, and was not published.
    #[error("{0}")]
    Loss(Loss),
    /// The work was asked to stop.
    #[error("{}", IngestError::Stopped)]
    Stopped,
    /// A crawl, a removal or a copy failed in a way that has no variant here.
    #[error(transparent)]
    Ingest(IngestError),
    /// A worker is started on a data folder.
    #[error(
        "a worker needs a cluster; name one with --store postgres://... and --index http://..."
    )]
    NeedsCluster,
    /// A file that the user named can't be read.
    #[error("can't read {}: {cause}; check the path and its permissions", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// A file that would be held in memory whole is past the limit on that.
    #[error("{} is larger than {} MiB; check the path, or split it", .0.display(), crate::input::MAX_BYTES >> 20)]
    FileTooLarge(PathBuf),
    /// A synonyms file has a bad line.
    #[error("{}: {cause}", path.display())]
    Synonyms {
        /// The file.
        path: PathBuf,
        /// The line and its problem.
        cause: SynonymsError,
    },
    /// A file that the user named has a bad line.
    #[error("{}: line {line} {problem}", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong with it, and the remedy.
        problem: String,
    },
    /// A judgments file has nothing to score.
    #[error(
        "{} holds no judged query; write lines of {{\"query\": …, \"relevant\": [pages]}}, or \
         name a BEIR folder with queries.jsonl and qrels/test.tsv", .0.display()
    )]
    NoJudgments(PathBuf),
    /// A BEIR folder grades pages for queries that it does not hold.
    #[error(
        "{} has grades for ids that queries.jsonl lacks ({count} in all, such as {id:?}); add \
         those queries, or remove their grades", .grades.display()
    )]
    MissingQueries {
        /// The table of grades.
        grades: PathBuf,
        /// How many ids have no query.
        count: usize,
        /// One of them.
        id: String,
    },
    /// A glob of `--keywords-from` matches nothing.
    #[error("--keywords-from \"{0}\" matches no stored page; `trawline pages` lists them")]
    NoKeywordPages(String),
    /// Embedding was asked to stop.
    #[error("embedding was stopped; run the same command again to carry on from here")]
    EmbeddingStopped,
    /// An embedding model can't be had or run.
    #[error(transparent)]
    Model(#[from] trawline_embed::EmbedError),
    /// A static bundle can't be written.
    #[error(transparent)]
    Bundle(#[from] trawline_bundle::BundleError),
    /// A source can't be crawled.
    #[error(transparent)]
    Crawl(#[from] CrawlError),
    /// A database can't be classified, or probes can't be learned.
    #[error(transparent)]
    Classify(#[from] ClassifyError),
    /// A table can't be read.
    #[error(transparent)]
    Table(#[from] trawline_sheets::SheetError),
    /// A sheet of posts is not kept, or not found.
    #[error(transparent)]
    Sheets(SheetsError),
    /// A topic or its rules can't score pages.
    #[error(transparent)]
    Topic(#[from] TopicError),
    /// There is nowhere to keep a crawl that is not to be stored.
    #[error(
        "can't make a temporary folder for the crawl: {0}; set TMPDIR to one that can be written"
    )]
    Scratch(std::io::Error),
    /// There are no phrases, or no cloud.
    #[error(transparent)]
    Words(WordsError),
    /// Fuzzy rules can't be read or evaluated.
    #[error(transparent)]
    Rules(#[from] crate::RulesError),
    /// Changes to files can't be followed.
    #[error(transparent)]
    Watch(#[from] crate::WatchError),
    /// A job is refused.
    #[error(transparent)]
    Job(#[from] crate::JobError),
    /// A search request is past a limit, or the index failed.
    #[error(transparent)]
    Search(#[from] SearchError),
    /// The store or the index failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl From<IngestError> for Error {
    fn from(error: IngestError) -> Self {
        match error {
            IngestError::UnknownSite(name) => Self::UnknownSite(name),
            IngestError::NoPages { origin, why } => Self::NoPages { origin, why },
            IngestError::Loss(loss) => Self::Loss(loss),
            IngestError::Stopped => Self::Stopped,
            IngestError::Crawl(cause) => cause.into(),
            IngestError::Topic(cause) => cause.into(),
            IngestError::Search(cause) => cause.into(),
            IngestError::Watch(cause) => cause.into(),
            IngestError::Job(cause) => cause.into(),
            IngestError::Store(cause) => cause.into(),
            other => Self::Ingest(other),
        }
    }
}

impl From<Error> for IngestError {
    fn from(error: Error) -> Self {
        match error {
            Error::Search(cause) => Self::Search(cause),
            Error::Store(cause) => Self::Store(cause),
            other => Self::Reported(other.to_string()),
        }
    }
}

impl Error {
    /// The failure of the store or the index that this is, if it is one.
    pub(crate) fn as_store_error(&self) -> Option<&StoreError> {
        match self {
            Self::Store(cause)
            | Self::Search(SearchError::Index(cause))
            | Self::Crawl(CrawlError::Store(cause)) => Some(cause),
            _ => None,
        }
    }

    /// Whether a server is down or another process is writing, so that a later try may succeed.
    #[must_use]
    pub fn is_transient(&self) -> bool {
        self.as_store_error().is_some_and(StoreError::is_transient)
            || matches!(self, Self::Search(SearchError::TimedOut))
    }

    /// Whether the request itself is at fault, so that repeating it can't help.
    #[must_use]
    pub fn is_bad_request(&self) -> bool {
        matches!(
            self,
            Self::AmbiguousPage { .. }
                | Self::NeedsCluster
                | Self::NoKeywordPages(_)
                | Self::UnknownCategory { .. }
                | Self::Classify(
                    ClassifyError::BadOption { .. }
                        | ClassifyError::Fetcher(CrawlError::BadOption { .. })
                )
                | Self::Topic(TopicError::Empty | TopicError::TooLong(_))
                | Self::Rules(crate::RulesError::Block(_) | crate::RulesError::Names(_))
                | Self::Crawl(CrawlError::BadOption { .. } | CrawlError::Selector(_))
        ) || matches!(self, Self::Search(error) if !matches!(error, SearchError::Index(_) | SearchError::TimedOut))
    }
}

// A cause is the same variant of `Error`, whichever crate met it.

impl From<SheetsError> for Error {
    fn from(error: SheetsError) -> Self {
        match error {
            SheetsError::Table(cause) => Self::Table(*cause),
            SheetsError::Store(cause) => cause.into(),
            other => Self::Sheets(other),
        }
    }
}

impl From<WordsError> for Error {
    fn from(error: WordsError) -> Self {
        match error {
            WordsError::Table(cause) => Self::Table(*cause),
            other => Self::Words(other),
        }
    }
}

impl From<CategoriesError> for Error {
    fn from(error: CategoriesError) -> Self {
        match error {
            CategoriesError::Unknown { name, branches } => Self::UnknownCategory { name, branches },
            CategoriesError::File { path, cause } => Self::File { path, cause },
            CategoriesError::Classify(cause) => cause.into(),
            CategoriesError::Table(cause) => cause.into(),
            CategoriesError::Search(cause) => cause.into(),
            CategoriesError::Store(cause) => cause.into(),
        }
    }
}
