//! Trawline as a library: each use case once, as a typed request and response.
//!
//! ```
//! use trawline_engine::{CrawlRequest, Engine, SearchRequest};
//!
//! # let scratch = tempfile::tempdir()?;
//! # let (docs, data) = (scratch.path().join("docs"), scratch.path().join("data"));
//! # std::fs::create_dir(&docs)?;
//! std::fs::write(docs.join("keys.md"), "# Keys\n\n## Rotation\n\nRotate them monthly.")?;
//!
//! let engine = Engine::new(data);
//! engine.crawl(&CrawlRequest::new(docs.to_string_lossy()), &mut |_| {})?;
//!
//! let results = engine.search(&SearchRequest::new("monthly"))?;
//! assert_eq!(results.hits[0].best.url, "keys.md#rotation");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
#![expect(clippy::missing_errors_doc, reason = "`Error` documents every way that a use case fails")]

mod audit;
mod backends;
mod backoff;
mod copy;
mod coverage;
mod crawl;
mod document;
mod engine;
mod error;
mod eval;
mod explain;
mod export;
mod extract;
mod input;
mod insights;
mod jobs;
mod listing;
mod locate;
mod memo;
mod publish;
mod recommend;
mod remove;
mod rules;
mod search;
mod search_log;
mod semantic;
mod sheets;
mod shelved;
pub mod topics;
mod watch;
mod words;
mod worker;

pub use audit::{Audit, Fault, FaultKind, UnknownKind};
pub use copy::{CopyEvent, CopySummary};
pub use coverage::{Coverage, LeftOut, LeftOutUrl};
pub use crawl::{
    CrawlEvent, CrawlRequest, CrawlSummary, Loss, Outcomes, PageRelevance, Reason, Tuning,
    is_site_name, read_relevance_rules,
};
pub use document::{Content, ContentSection, Document, Reading, ReadingHeading};
pub use engine::Engine;
pub use error::Error;
pub use eval::{Evaluation, Judgments, QueryOutcome};
pub use explain::UrlExplanation;
pub use extract::{Extraction, Unread, extract, extract_bytes};
pub use input::{read_bytes, read_text};
pub use insights::{Hubs, Insights, Neighbours, Tie, Wording};
pub use jobs::{Job, JobError, JobKind, JobProgress, JobState, Jobs, Reach};
pub use listing::{LinkRow, PageRow, SiteRow};
pub use memo::Patience;
pub use recommend::{
    Advice, Answer, Cells, Gap, GapExample, Gaps, PostColumns, PostRow, Posts, RecommendRequest,
    Related,
};
pub use rules::{Inference, RuleSummary, Rules, RulesError};
pub use search::{read_queries, read_synonyms};
pub use search_log::{SearchCount, SearchLog, Searches};
pub use semantic::{EmbedEvent, EmbedRequest, Semantic};
pub use sheets::{
    AnswerTable, Cursor, PostFilter, PostPage, Question, Sheet, SheetGaps, SheetsError, ShownPost,
};
pub use trawline_cloud as cloud;
pub use trawline_crawl::fetch::Network;
pub use trawline_crawl::{CrawlError, Credentials, Progress, WarcWriter};
pub use trawline_embed::{Download, EmbedError, ModelName};
pub use trawline_extract::{decode, markdown};
pub use trawline_fuzzy::DEFAULT_RULES;
pub use trawline_model::index::{CategoryFilter, Facets, Filter, Order};
pub use trawline_model::{
    CrawlOptions, SearchApi, Status, StatusClass, Strategy, is_web_address, with_fragment,
};
pub use trawline_phrases as phrases;
pub use trawline_search::{
    Explanation, Hit, Keyword, MAX_OFFSET, Part, Post, Recommendation, SearchError, SearchRequest,
    SearchResults, SectionHit, Snippet, Synonyms,
};
pub use watch::{SourceChange, Watch, WatchError};
pub use words::{
    CloudRequest, CloudTerm, PhraseList, PhrasesRequest, Picture, Selection, Stored, WordCloud,
    WordsError, draw_table,
};
pub use worker::{StopOnDrop, WorkerEvent, Workload};
