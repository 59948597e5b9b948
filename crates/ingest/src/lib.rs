//! The write path: from a crawl request to a published generation of the store and the index.
//!
//! | Stage | Module | What it does |
//! |---|---|---|
//! | Coordinate | `coordinator` | Takes crawls through the stages below, and has an [`Executor`] fetch web sites |
//! | Stage | `stage` | Finds the site that a request means, and begins or resumes its crawl |
//! | Reconcile | `reconcile` | Lays a crawl's records over the published entries, merges duplicates, and guards against loss |
//! | Link analysis | `link_analysis` | Works out each site's PageRank, anchor text and boilerplate |
//! | Fields | `fields` | Gathers each page's id, title, language and version |
//! | Indexing | `indexing` | Indexes the pages whose fingerprint has changed |
//! | Commit | `commit` | Commits the store's transaction once the index is durable |
//!
//! [`Jobs`] queues crawls and removals for a server, [`Watch`] notices changed files, and [`copy()`]
//! publishes one store's sites in another. All of it works on a [`Backend`], and none of it knows
//! whether that is a data folder or a cluster.
#![expect(clippy::missing_errors_doc, reason = "`IngestError` documents every failure")]

mod backend;
mod backoff;
mod commit;
mod coordinator;
mod copy;
mod error;
mod event;
mod fields;
mod indexing;
mod jobs;
mod link_analysis;
mod reconcile;
mod relevance;
mod remove;
mod request;
mod stage;
mod summary;
mod watch;

pub use backend::{Backend, IndexQueue, JobStatusStore, ReadPath, SharedWork};
pub use backoff::Backoff;
pub use commit::{fill_index, rebuild_index};
pub use coordinator::{Coordinator, Executor, ExecutorFactory, LocalExecutor, Outcomes, crawl};
pub use copy::{CopyEvent, CopySummary, copy};
pub use error::{IngestError, JobError, WatchError};
pub use event::{CrawlEvent, Unread};
pub use fields::{SteeringError, parse_boost, parse_pin};
pub use indexing::index_batch;
pub use jobs::{AllowedHosts, Job, JobKind, JobProgress, JobState, Jobs, RecrawlOptions};
pub use reconcile::Loss;
pub use relevance::PageRelevance;
pub use remove::remove;
pub use request::{CrawlRequest, Tuning, is_site_name};
pub use stage::{SiteRegistry, StagedCrawl, UnfinishedCrawl, UnfinishedState, topic_of};
pub use summary::{CrawlSummary, NO_DOCUMENTS, Reason, is_reported};
pub use watch::{SourceChange, Watch};
