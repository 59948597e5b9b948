//! Trawline as a library: each use case once, as a typed request and response.
//!
//! An [`Engine`] stands for a data folder, or with [`Engine::in_cluster`] for PostgreSQL and
//! OpenSearch. Share one between threads. Its methods block, so call them outside any async task.
//!
//! ```
//! use trawline_engine::{CrawlRequest, Engine, Error, SearchRequest};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (docs, data) = (scratch.path().join("docs"), scratch.path().join("data"));
//! # std::fs::create_dir(&docs)?;
//! std::fs::write(docs.join("keys.md"), "# Keys\n\n## Rotation\n\nRotate them monthly.")?;
//!
//! let engine = Engine::new(data);
//! let request = CrawlRequest::new(docs.to_string_lossy())
//!     .tuned(|options| options.exclude = vec!["drafts/**".into()]);
//! let summary = engine.crawl(&request, &mut |_event| {})?;
//! assert_eq!(summary.pages, 1);
//!
//! let results = engine.search(&SearchRequest::new("monthly"))?;
//! let url = &results.hits[0].best.url;
//! assert_eq!(url, "keys.md#rotation");
//! assert_eq!(engine.show(url, None)?.content.sections[0].text, "Rotate them monthly.");
//!
//! // What may be too long for memory is passed on piece by piece, until the closure fails.
//! engine.pages(None, 10, |page| {
//!     println!("{:.3} {}", page.rank, page.url);
//!     Ok::<_, Error>(())
//! })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Change what is stored | [`Engine::crawl`], [`Engine::embed`], [`Engine::remove`], [`Engine::copy_to`] |
//! | Search | [`Engine::search`], [`Engine::complete`], [`Engine::evaluate`] |
//! | Answer posts | [`Engine::recommend`], [`Engine::recommend_all`], [`Engine::gaps`], [`Engine::related`] |
//! | Read what is stored | [`Engine::sites`], [`Engine::pages`], [`Engine::links`], [`Engine::show`], [`Engine::export`] |
//! | Find what is missing or broken | [`Engine::explain`], [`Engine::coverage`], [`Engine::audit`] |
//! | Say what pages are about | [`Engine::phrases`], [`Engine::cloud`], [`Engine::classify`], [`Engine::insights`] |
//! | Write search as static files | [`Engine::bundle`] |
//! | Run a server or a worker | [`Jobs`], [`Engine::watch`], [`SearchLog`], [`Engine::work`] |
//! | Work without a store | [`extract()`], [`extract_bytes`], [`Rules`], [`topics::learn`] |
//!
//! PDF and office files are read in the caller's process, with no cap on time or memory, until it
//! installs a `trawline_documents::Sandbox`.
#![expect(clippy::missing_errors_doc, reason = "`Error` documents every way that a use case fails")]

mod audit;
mod backends;
mod bundle;
mod cache;
mod coverage;
mod document;
mod engine;
mod error;
mod eval;
mod explain;
mod export;
mod extract;
mod input;
mod insights;
mod listing;
mod locate;
mod recommend;
mod rules;
mod search;
mod search_log;
mod semantic;
mod sessions;
mod sheets;
mod snapshot;
pub mod topics;
mod words;
mod write;

pub use audit::{LinkChecks, audit_source, parse_baseline};
pub use bundle::{BundleRequest, BundleSummary};
pub use cache::OnMiss;
pub use coverage::{Coverage, LeftOut, LeftOutUrl};
pub use document::{Content, ContentSection, Document, ReaderHeading, ReaderView};
pub use engine::Engine;
pub use error::Error;
pub use eval::{Evaluation, Judgments, QueryOutcome};
pub use explain::UrlExplanation;
pub use extract::{Extraction, extract, extract_bytes};
pub use input::{read_bytes, read_text};
pub use insights::{Hubs, Insights, Neighbours};
pub use listing::{LinkRow, PageRow, SiteRow};
pub use recommend::{Answer, RecommendRequest, Recommendations, Related};
pub use rules::{Inference, RuleSummary, Rules, RulesError};
pub use search::{read_queries, read_synonyms};
pub use search_log::SearchLog;
pub use semantic::{EmbedEvent, EmbedRequest, Semantic};
pub use sessions::Sessions;
pub use sheets::{AnswerTable, Cursor, PostFilter, PostPage, Sheets, ShownPost};
pub use snapshot::{Audience, SearchStatus};
pub use trawline_audit::{Audit, Baseline, Fault, FaultKind, Occurrence, UnknownKind, sarif};
pub use trawline_bundle::{BundleError, classic_script, dialog_script};
pub use trawline_cloud as cloud;
pub use trawline_cluster::{StopOnDrop, WorkerEvent, Workload};
pub use trawline_corpus::folder_names::VersionOrder;
pub use trawline_crawl::fetch::Network;
pub use trawline_crawl::{CrawlError, Credentials, Progress, WarcWriter, own_output};
pub use trawline_embed::{Download, EmbedError, ModelName};
pub use trawline_extract::{decode, markdown};
pub use trawline_fuzzy::DEFAULT_RULES;
pub use trawline_ingest::{
    AllowedHosts, CopyEvent, CopySummary, CrawlEvent, CrawlRequest, CrawlSummary, IngestError, Job,
    JobError, JobKind, JobProgress, JobState, Jobs, Loss, Outcomes, PageRelevance, Reason,
    RecrawlOptions, SourceChange, SteeringError, Tuning, UnfinishedCrawl, UnfinishedState, Unread,
    Watch, WatchError, is_site_name, parse_boost, parse_pin,
};
pub use trawline_insights::{
    CloudTerm, HubLink, PhraseSummary, Picture, WordCloud, WordWeights, WordsError, draw_table,
};
pub use trawline_model::index::{CategoryFilter, Deadline, Facets, Filter, Order};
pub use trawline_model::{
    Boost, CrawlOptions, FetchStatus, Generator, PageRecord, Pin, SearchApi, Status, StatusClass,
    StoreError, Strategy, is_web_address, with_fragment,
};
pub use trawline_phrases as phrases;
pub use trawline_posts::{
    AskedSubject, Cells, Cleaned, Gap, GapExample, Gaps, NearestPage, PostColumns, PostRow, Posts,
    Question, SetAside, Sheet, SheetsError,
};
pub use trawline_querylog::{
    DayCounts, OpenedHit, QueryJudgment, RETENTION_DAYS, SearchCount, SearchScope, Searches,
};
pub use trawline_search::{
    DEFAULT_MIN_CONFIDENCE, Explanation, Hit, Keyword, KeywordPlace, MAX_OFFSET, PageVariant, Part,
    Post, Recommendation, SearchError, SearchRequest, SearchResults, SectionHit, SignalScore,
    Snippet, Synonyms, SynonymsError, TermScore, TrainingSample, is_fence,
};
pub use trawline_sheets::SheetError;
pub use trawline_topic::TopicError;
pub use words::{CloudRequest, Focus, PhraseList, PhrasesRequest, Selection, Stored};
pub use write::read_relevance_rules;
