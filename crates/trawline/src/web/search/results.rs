//! One page of results, and the addresses that lead on from it.

use std::sync::Arc;

use trawline_engine::{Hit, MAX_OFFSET, Order, SearchRequest, SearchResults};

use super::facets::{Facet, address_with, facets};
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{Access, App};

const COMPLETIONS: usize = 4;

pub(super) struct Results<'a> {
    params: &'a Params,
    request: SearchRequest,
    pub found: SearchResults,
    pub completions: Vec<String>,
    /// Whether the search was counted, so that the hit that is opened should be too.
    pub is_logged: bool,
}

impl<'a> Results<'a> {
    pub async fn find(
        app: Arc<App>,
        access: &Access,
        params: &'a Params,
        is_repeated: bool,
    ) -> Result<Self, Problem> {
        let (request, is_logged) =
            (access.confine_search(params.search()?)?, app.search_log.is_some());
        let counting = app.engine.counting_topics(request.clone());
        let found = if is_repeated {
            app.search_unlogged(&counting).await?
        } else {
            Arc::clone(&app).search(&counting).await?
        };
        let unfinished = SearchRequest { limit: COMPLETIONS, ..request.clone() };
        let mut completions = app.complete(&unfinished).await?;
        let typed = request.query.to_lowercase();
        completions.retain(|completion| completion.to_lowercase() != typed);
        Ok(Self { params, request, found, completions, is_logged })
    }

    /// The parameters of the search, as `/api/search/opened` takes them.
    pub fn parameters(&self) -> String {
        self.params.to_query()
    }

    pub fn facets(&self) -> Vec<Facet> {
        facets(self.params, &self.found)
    }

    /// The headings above a hit's best section, from the page's title down.
    pub fn trail(hit: &Hit) -> Vec<&str> {
        let above = hit.best.trail.iter().map(String::as_str);
        // A title tends to be the first heading with the site's name added.
        let is_repeated = hit.title.contains(hit.best.trail.first().unwrap_or(&hit.best.heading));
        (!is_repeated).then_some(&*hit.title).into_iter().chain(above).collect()
    }

    pub fn with_query(&self, query: &str) -> String {
        address_with(self.params, "q", Some(query))
    }

    pub fn as_typed(&self) -> String {
        address_with(self.params, "correct", Some("false"))
    }

    /// Each order's name and address, and whether it is the present one.
    pub fn orders(&self) -> [(&'static str, String, bool); 2] {
        let by_rank = self.request.order == Order::Rank;
        [
            ("Relevance", address_with(self.params, "order", None), !by_rank),
            ("PageRank", address_with(self.params, "order", Some("rank")), by_rank),
        ]
    }

    pub fn previous(&self) -> Option<String> {
        let SearchRequest { offset, limit, .. } = self.request;
        // From past the end, the way back leads to the last hits.
        (offset > 0).then(|| self.starting_at(offset.min(self.found.total).saturating_sub(limit)))
    }

    pub fn next(&self) -> Option<String> {
        let offset = self.request.offset + self.request.limit;
        (offset < self.found.total && offset <= MAX_OFFSET).then(|| self.starting_at(offset))
    }

    fn starting_at(&self, offset: usize) -> String {
        address_with(self.params, "offset", (offset > 0).then(|| offset.to_string()).as_deref())
    }
}
