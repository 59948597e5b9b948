//! Why a search can't be answered.

use trawline_model::StoreError;

use crate::request::{MAX_EXCLUSIONS, MAX_FILTER_VALUES, MAX_HITS, MAX_OFFSET, MAX_QUERY_CHARS};

/// Why a search can't be answered. All but [`SearchError::Index`] and [`SearchError::TimedOut`] are
/// faults of the request.
#[derive(Debug, thiserror::Error)]
pub enum SearchError {
    /// The query is past its limit.
    #[error("the query has {0} characters, and the limit is {MAX_QUERY_CHARS}; shorten it")]
    QueryTooLong(usize),
    /// More words must all match than a search can track.
    #[error("a search for all words takes at most {0} different ones; shorten the query")]
    TooManyWords(usize),
    /// The query excludes too many things.
    #[error(
        "the query leaves out {0} words or phrases, and the limit is {MAX_EXCLUSIONS}; shorten it"
    )]
    TooManyExclusions(usize),
    /// The query's phrases and exclusions would take too long to match.
    #[error(
        "the query has too many phrases or exclusions of very common words; drop some, or add a \
         rarer word inside the quotes"
    )]
    TooCostly,
    /// A filter has too many values.
    #[error("a filter has {0} values, and the limit is {MAX_FILTER_VALUES}; use fewer")]
    TooManyFilterValues(usize),
    /// The request's deadline has passed.
    #[error("the search ran out of time; try again, or use fewer words")]
    TimedOut,
    /// The page size is out of range.
    #[error("{0} hits were asked for; ask for 1 to {MAX_HITS}, and use an offset for more")]
    PageSize(usize),
    /// The least confidence is no chance.
    #[error("the least confidence must be a number from 0 to 1")]
    Confidence,
    /// The offset is past its limit.
    #[error("the offset is {0}, and the limit is {MAX_OFFSET}; narrow the search with a filter")]
    Offset(usize),
    /// A filter names a site that is not stored.
    #[error("no site is named \"{name}\"; the stored sites are: {}", known.join(", "))]
    UnknownSite {
        /// The name in the filter.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// The index failed.
    #[error(transparent)]
    Index(#[from] StoreError),
}
