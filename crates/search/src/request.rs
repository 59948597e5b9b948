//! A search as its caller states it, and the limits on that.

use trawline_model::index::{Deadline, Filter, Order};

use crate::SearchError;

/// The longest query, in characters. A pasted stack trace fits.
pub const MAX_QUERY_CHARS: usize = 4096;
/// The most hits in one page of results.
pub const MAX_HITS: usize = 1000;
/// The most hits that a page of results can skip.
pub const MAX_OFFSET: usize = 10_000;

/// The most different words and phrases that a query can exclude.
pub(crate) const MAX_EXCLUSIONS: usize = 32;
/// The most paths, languages, versions or categories in a filter. Each page is compared with each.
pub(crate) const MAX_FILTER_VALUES: usize = 64;

/// A search.
#[derive(Clone, Debug)]
#[expect(clippy::struct_excessive_bools, reason = "each is an option of its own")]
pub struct SearchRequest {
    /// Any text.
    pub query: String,
    /// The number of hits to return.
    pub limit: usize,
    /// The number of hits to skip.
    pub offset: usize,
    /// Match only pages that hold every word or an inflection of it, and guess nothing.
    pub all: bool,
    /// Correct the words that no page holds. Without this, a search is otherwise the same.
    pub correct: bool,
    /// The order of hits.
    pub order: Order,
    /// Which pages to search.
    pub filter: Filter,
    /// Give each signal's part in each score.
    pub explain: bool,
    /// Rank a query in natural language by meaning too, where sites have vectors.
    pub semantic: bool,
    /// When to give up, with [`SearchError::TimedOut`].
    pub deadline: Deadline,
}

impl SearchRequest {
    /// A search for the ten best pages.
    pub fn new(query: impl Into<String>) -> Self {
        Self {
            query: query.into(),
            limit: 10,
            offset: 0,
            all: false,
            correct: true,
            order: Order::Relevance,
            filter: Filter::default(),
            explain: false,
            semantic: true,
            deadline: Deadline::default(),
        }
    }

    /// Checks the request against the stated limits.
    ///
    /// # Errors
    /// If it is past one.
    pub fn check(&self) -> Result<(), SearchError> {
        let chars = self.query.chars().count();
        if chars > MAX_QUERY_CHARS {
            return Err(SearchError::QueryTooLong(chars));
        }
        check_limit(self.limit)?;
        if self.offset > MAX_OFFSET { Err(SearchError::Offset(self.offset)) } else { Ok(()) }
    }
}

/// Checks the number of hits that are asked for.
///
/// # Errors
/// If it is 0, or past [`MAX_HITS`].
pub fn check_limit(limit: usize) -> Result<(), SearchError> {
    if (1..=MAX_HITS).contains(&limit) { Ok(()) } else { Err(SearchError::PageSize(limit)) }
}
