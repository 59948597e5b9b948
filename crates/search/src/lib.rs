//! Search, written once for every index back end.
//!
//! On the way in, [`document`] lays a page out in fields. On the way out, a query's text is
//! parsed (`query`), resolved to terms (`plan`), spell-corrected (`correction`), and sent to the
//! index for candidate retrieval. The candidates are reranked (`rank`), and turned into hits with snippets (`hit`, `snippet`).

mod budget;
mod completion;
mod correction;
pub mod document;
mod error;
mod hit;
mod plan;
mod query;
mod rank;
mod recommend;
mod request;
mod searcher;
pub mod semantic;
mod snippet;
mod synonyms;
mod text_fragment;
mod training;

pub use error::SearchError;
pub use hit::{Hit, PageVariant, SearchResults, SectionHit};
pub use rank::{
    ConfidenceInputs, Explanation, KNOTS, Model, ModelError, SIGNALS, Signal, SignalScore, Signals,
    TermScore, interpolation, score,
};
pub use recommend::{
    DEFAULT_MIN_CONFIDENCE, Glossary, Keyword, KeywordPlace, Part, Post, Recommendation,
    Recommender, Shortlist, is_fence,
};
pub use request::{MAX_HITS, MAX_OFFSET, MAX_QUERY_CHARS, SearchRequest, check_limit};
pub use searcher::Searcher;
pub use snippet::Snippet;
pub use synonyms::{Synonyms, SynonymsError};
pub use text_fragment::DIRECTIVE_DELIMITER;
pub use training::{TrainingCandidate, TrainingSample};
