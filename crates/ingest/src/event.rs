//! What a crawl reports while it runs.

use trawline_corpus::shown_url;
use trawline_crawl::Progress;
use trawline_model::FetchStatus;

use crate::IngestError;

/// What a crawl reports while it runs.
#[derive(Clone, Copy, Debug)]
pub enum CrawlEvent<'a> {
    /// The crawl of a site begins, or carries on where an earlier run stopped.
    Started {
        /// The site's name.
        site: &'a str,
        /// Whether it carries on.
        resumed: bool,
    },
    /// Pages have been read.
    Progress(Progress<'a>),
    /// The pages so far are being ranked and indexed.
    Publishing,
    /// They can be searched.
    Published,
    /// One page could not be read, and the crawl goes on.
    Failed(&'a Unread),
    /// A server of the cluster is down, or another process is publishing. The crawl will go on.
    Waiting(&'a IngestError),
}

/// A document that could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{document}: {}", self.reason())]
pub struct Unread {
    /// The document's id or URL.
    pub document: String,
    /// Why.
    pub fetch_status: FetchStatus,
}

impl Unread {
    /// The failure of a stored URL.
    #[must_use]
    pub fn at(url: &str, fetch_status: &FetchStatus) -> Self {
        Self { document: shown_url(url), fetch_status: fetch_status.clone() }
    }

    /// The fetch status as a sentence: what it means, its details and its remedy.
    #[must_use]
    pub fn reason(&self) -> String {
        let FetchStatus { status, detail } = &self.fetch_status;
        let detail = if detail.is_empty() { String::new() } else { format!(" ({detail})") };
        let separator = if status.remedy().is_empty() { "" } else { "; " };
        format!("{}{detail}{separator}{}", status.meaning(), status.remedy())
    }
}
