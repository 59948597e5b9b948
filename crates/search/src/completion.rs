//! Completions: whole queries that a half-typed one may be heading for.

use std::cmp::Reverse;

use trawline_model::index::{Retrieval, TermVariant};

use crate::plan::term_variants;
use crate::searcher::{Search, check_deadline};
use crate::{SearchError, SearchRequest, Searcher};

/// No more completions than this are tried, however many are asked for.
const MAX_TRIED: usize = 32;

impl Searcher<'_> {
    /// Up to `request.limit` ways to finish the last word of the query, likeliest first. Each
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
        let before = &query.words[..query.words.len() - 1];
        let mut found = Vec::new();
        for spelling in search.lexicon().completions(&last.term, MAX_TRIED) {
            let is_new =
                !spelling.is_stop_word && before.iter().all(|word| word.term != spelling.term);
            if is_new && search.occurs(&term_variants::variant(spelling, 1.0))? {
                let pairs = before
                    .last()
                    .map(|word| search.pages_with_pair(&word.term, spelling.term, &search.filter));
                found.push((
                    pairs.transpose()?,
                    [&request.query[..last.range.start], spelling.term].concat(),
                ));
            }
        }
        found.sort_by_key(|&(pairs, _)| Reverse(pairs));
        let mut completions = Vec::new();
        for (_, text) in found {
            if completions.len() < request.limit
                && (before.is_empty() || search.finds_any(&text)?)
            {
                completions.push(text);
            }
        }
        Ok(completions)
    }
}

impl Search<'_> {
    /// Whether a page that passes the filter holds this term of the lexicon.
    fn occurs(&self, variant: &TermVariant<'_>) -> Result<bool, SearchError> {
        check_deadline(self.request.deadline)?;
        Ok(self.filter.is_empty() || self.searcher.index.occurs(variant, &self.filter)?)
    }

    fn finds_any(&self, text: &str) -> Result<bool, SearchError> {
        let plan = self.plan(&self.parse(text))?;
        Ok(self.searcher.retrieve(&Retrieval { pages: 0, ..self.retrieval(&plan) })?.total > 0)
    }
}
