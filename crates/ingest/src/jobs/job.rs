//! What is known of one job.

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use trawline_model::is_web_address;
use utoipa::ToSchema;

use crate::{CrawlEvent, CrawlSummary, Loss};

/// A job as it stood at one moment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Job {
    /// Its number. Later jobs have higher ones.
    pub id: u64,
    /// What it does.
    pub kind: JobKind,
    /// The site's name. A new site has none until its crawl starts.
    pub site: Option<String>,
    /// The URL, without any password, or the folder or file. JSON has only a URL, else null.
    #[serde(serialize_with = "web_address", deserialize_with = "empty_if_null")]
    #[schema(value_type = Option<String>, required)]
    pub source: String,
    /// Where it stands.
    pub state: JobState,
    /// How far its crawl has come.
    pub progress: JobProgress,
    /// When it joined the queue.
    #[schema(value_type = String, format = DateTime)]
    pub queued_at: Timestamp,
    /// When it ended.
    #[schema(value_type = Option<String>, format = DateTime)]
    pub ended_at: Option<Timestamp>,
    /// What a crawl that is done did, and what it left out and why.
    pub summary: Option<CrawlSummary>,
    /// Why it failed, and the remedy. It may name paths of the machine.
    pub error: Option<String>,
    /// What it would have lost, if it failed because the guard against losing pages refused it.
    #[serde(default)]
    pub loss: Option<Loss>,
}

fn web_address<S: Serializer>(source: &str, serializer: S) -> Result<S::Ok, S::Error> {
    is_web_address(source).then_some(source).serialize(serializer)
}

fn empty_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// What a job does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobKind {
    /// Crawls a site, for the first time or again.
    Crawl,
    /// Removes a site.
    Remove,
}

/// Where a job stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum JobState {
    /// It waits for those before it.
    Queued,
    /// It reads pages, or removes them.
    Running,
    /// It ranks and indexes the pages that it has read.
    Publishing,
    /// It has ended well.
    Done,
    /// It was told to stop. A recrawl with `resume` carries on.
    Stopped,
    /// It has ended with an error, or most of its pages failed.
    Failed,
}

impl JobState {
    /// Every state.
    pub const ALL: [Self; 6] =
        [Self::Queued, Self::Running, Self::Publishing, Self::Done, Self::Stopped, Self::Failed];

    /// Whether the job has yet to end.
    #[must_use]
    pub fn is_active(self) -> bool {
        matches!(self, Self::Queued | Self::Running | Self::Publishing)
    }

    /// Its name, as in JSON.
    #[must_use]
    pub fn name(self) -> &'static str {
        match self {
            Self::Queued => "queued",
            Self::Running => "running",
            Self::Publishing => "publishing",
            Self::Done => "done",
            Self::Stopped => "stopped",
            Self::Failed => "failed",
        }
    }
}

/// How far a crawl has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct JobProgress {
    /// The pages read.
    pub read: u64,
    /// The URLs that wait to be read.
    pub queued: u64,
    /// The URLs that failed or are gone.
    pub failed: u64,
}

impl Job {
    /// Updates the job from an event of its crawl.
    pub(super) fn follow(&mut self, event: CrawlEvent<'_>) {
        match event {
            CrawlEvent::Started { site, .. } => self.site = Some(site.to_owned()),
            CrawlEvent::Progress(trawline_crawl::Progress { read, queued, failed, .. }) => {
                self.progress = JobProgress { read, queued, failed };
                self.state = JobState::Running;
            }
            CrawlEvent::Publishing => self.state = JobState::Publishing,
            CrawlEvent::Published | CrawlEvent::Failed(_) | CrawlEvent::Waiting(_) => {}
        }
    }
}
