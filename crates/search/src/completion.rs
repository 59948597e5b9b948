//! Completions: whole queries that a half-typed one may be heading for.

use crate::{SearchError, SearchRequest, Searcher};

/// No more completions than this are tried, however many are asked for.
const MAX_TRIED: usize = 32;

impl Searcher<'_> {
    /// Up to `request.limit` ways to finish the last word of the query, most frequent first. Each
    /// finds at least one page that passes the filter and holds all its words.
    ///
    /// # Errors
    /// As for [`Searcher::search`].
    pub fn complete(&self, request: &SearchRequest) -> Result<Vec<String>, SearchError> {
        request.check()?;
        let probe = SearchRequest { all: true, limit: 1, offset: 0, ..request.clone() };
        let search = self.begin(&probe)?;
        let query = search.parse(&request.query);
        let Some(last) = query.words.last().filter(|_| query.is_open) else {
            return Ok(Vec::new());
        };
        let mut found = Vec::new();
        for spelling in search.lexicon().completions(&last.term, MAX_TRIED) {
            if found.len() == request.limit {
                break;
            }
            let text = [&request.query[..last.range.start], spelling.term].concat();
            let form = crate::plan::forms::form(spelling, 1.0);
            if !spelling.is_stop_word
                && search.any_occurs(&[form])?
                && (query.words.len() == 1 || search.attempt(&text)?.candidates.total > 0)
            {
                found.push(text);
            }
        }
        Ok(found)
    }
}
