//! Every way that the write path fails.

use trawline_crawl::CrawlError;
use trawline_model::StoreError;
use trawline_search::SearchError;
use trawline_topic::TopicError;

use crate::Loss;

/// Why a crawl, a removal, a copy or a job failed. Each message names the cause and a remedy.
#[derive(Debug, thiserror::Error)]
pub enum IngestError {
    /// No site has this name.
    #[error("no site is named \"{0}\"; `trawline sites` lists the stored ones")]
    UnknownSite(String),
    /// A source gave no page that could be read.
    #[error("no page could be read from {origin}: {why}")]
    NoPages {
        /// The source.
        origin: String,
        /// What was found instead, and the remedy.
        why: String,
    },
    /// A crawl would lose too much of a site, and was not published.
    #[error("{0}")]
    Loss(Loss),
    /// A site that was crawled with credentials is recrawled without.
    #[error(
        "the site \"{0}\" was crawled with credentials, which are never stored; crawl it \
         alone with --header, --cookie, --basic-auth or the token in its URL, or drop them with --reset-options"
    )]
    NeedsCredentials(String),
    /// A site that was crawled through a proxy with a password is recrawled without.
    #[error(
        "the site \"{0}\" was crawled through a proxy whose password is never stored; give --proxy \
         again, or drop it with --reset-options"
    )]
    NeedsProxy(String),
    /// A site that came from standard input is to be refreshed.
    #[error(
        "the site \"{0}\" came from standard input; pipe it in again, with `crawl - --site {0}`"
    )]
    NotRecrawlable(String),
    /// The destination of a copy has sites of these names.
    #[error("the destination already has {}, so nothing was copied; add --overwrite to replace what it has under those names", .0.join(", "))]
    WouldOverwrite(Vec<String>),
    /// The crawl was asked to stop.
    #[error("the crawl was stopped; run the same command with --resume to carry on from here")]
    Stopped,
    /// Another process is crawling this site.
    #[error("another trawline process is crawling the site \"{0}\"; wait for it, or stop it")]
    BeingCrawled(String),
    /// Another process has removed this site, or begun its crawl anew.
    #[error(
        "another trawline process has removed the site \"{0}\" or taken over its crawl; `trawline sites` shows what became of it"
    )]
    Superseded(String),
    /// The message of an error that a worker or the read path met.
    #[error("{0}")]
    Reported(String),
    /// A source can't be crawled.
    #[error(transparent)]
    Crawl(#[from] CrawlError),
    /// A topic or its rules can't score pages.
    #[error(transparent)]
    Topic(#[from] TopicError),
    /// The query of `--from-hits` is refused.
    #[error(transparent)]
    Search(SearchError),
    /// Changes to files can't be followed.
    #[error(transparent)]
    Watch(#[from] WatchError),
    /// A job is refused.
    #[error(transparent)]
    Job(#[from] JobError),
    /// The store or the index failed.
    #[error(transparent)]
    Store(#[from] StoreError),
}

impl IngestError {
    /// The failure of the store or the index that this is, if it is one.
    #[must_use]
    pub fn as_store_error(&self) -> Option<&StoreError> {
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
    }
}

/// Why a job is refused, or was cut short.
#[derive(Debug, thiserror::Error)]
pub enum JobError {
    /// What a client named is no web address.
    #[error(
        "give an address that starts with http:// or https://; a folder or file can be named only on the command line"
    )]
    NotWeb,
    /// What a client named is on a network that the operator has not allowed.
    #[error("{0} is not a public address; to allow it, start the server with --allow-host {0}")]
    PrivateHost(String),
    /// No site can have this name.
    #[error("a site's name needs a letter or digit, and at most 200 bytes on one line")]
    BadName,
    /// The name that a new site is to have is another's.
    #[error("the site \"{0}\" has another source; choose another name, or remove it first")]
    NameTaken(String),
    /// Too many jobs wait.
    #[error("{0} jobs are waiting already; try again when some have ended")]
    QueueFull(usize),
    /// No job has this number.
    #[error("there is no job {0}; only the latest jobs are kept")]
    Unknown(u64),
    /// In a cluster, the server that ran the job has not been heard from.
    #[error("the server that ran this job has died or lost the store; start it again to carry on")]
    Abandoned,
    /// A fault of the program ended the job.
    #[error("the job ended unexpectedly; please report this, with the server's log")]
    Crashed,
}

/// Why changes can't be followed.
#[derive(Debug, thiserror::Error)]
pub enum WatchError {
    /// No source is a folder or a file.
    #[error("--watch needs a folder or a file; recrawl a web site with --every")]
    NothingLocal,
    /// The system refuses.
    #[error(
        "changes can't be watched: {0}; on Linux, raise fs.inotify.max_user_watches, or use --every"
    )]
    Refused(#[from] notify::Error),
}
