//! Searching the published index.

use std::path::Path;
use std::sync::Arc;

use trawline_model::index::{Filter, IndexReader};
use trawline_search::semantic::Similarities;
use trawline_search::{SearchError, SearchRequest, SearchResults, Searcher, Synonyms};

use crate::input::{read_records, read_text};
use crate::snapshot::Snapshot;
use crate::{Engine, Error};

/// Gives the similarity of each section to a text, if the searched sites have vectors.
type Embed<'a> = &'a dyn Fn(String) -> Option<Similarities>;

impl Engine {
    /// The pages that answer a query, each with its best sections.
    pub fn search(&self, request: &SearchRequest) -> Result<SearchResults, Error> {
        let results = self.with_searcher(request, |searcher, request, similarities| {
            searcher.search_with(request, similarities)
        })?;
        tracing::debug!(matches = results.total, hits = results.hits.len(), "searched");
        Ok(results)
    }

    /// Calls `search` with a searcher, the request as it is to be run there, and a way to embed.
    pub(crate) fn with_searcher<T>(
        &self,
        request: &SearchRequest,
        search: impl Fn(Searcher<'_>, &SearchRequest, Embed<'_>) -> Result<T, SearchError>,
    ) -> Result<T, Error> {
        self.with_snapshot(|snapshot| {
            let (searched, filter) = self.prepare(snapshot, &request.filter)?;
            let request = SearchRequest { query: request.query.clone(), filter, ..*request };
            let similarities = |prose| {
                self.similarities(&snapshot.reader, &request.filter.sites, || vec![(prose, 1.0)])
            };
            Ok(search(Searcher::new(&*searched, &self.synonyms), &request, &similarities)?)
        })
    }

    /// Whether a search may run a model, which takes a hundred times as long as words alone.
    #[must_use]
    pub fn may_run_model(&self, request: &SearchRequest) -> bool {
        let is_prose =
            |index: Arc<_>| Searcher::new(&*index, &self.synonyms).prose(request).is_some();
        request.check().is_ok()
            && self.index_reader().is_ok_and(is_prose)
            && self.store().is_ok_and(|store| store.vectors().revision().is_ok_and(|it| it > 0))
    }

    /// Whole queries that a half-typed one may be heading for.
    pub fn complete(&self, request: &SearchRequest) -> Result<Vec<String>, Error> {
        self.with_searcher(request, |searcher, request, _| searcher.complete(request))
    }

    /// The filter with its categories resolved for a snapshot, and the view that it searches.
    pub(crate) fn prepare(
        &self,
        snapshot: &Snapshot,
        filter: &Filter,
    ) -> Result<(Arc<dyn IndexReader>, Filter), Error> {
        let categories =
            self.topics.resolve(self.store()?.key_values(), &snapshot.reader, filter)?;
        Ok((self.view(snapshot, filter)?, Filter { categories, ..filter.clone() }))
    }
}

/// Reads a synonyms file.
pub fn read_synonyms(path: &Path) -> Result<Synonyms, Error> {
    Synonyms::parse(&read_text(path)?).map_err(|cause| Error::Synonyms { path: path.into(), cause })
}

/// Reads JSON Lines of `{id, query}`, giving each id as it was typed, and its query.
pub fn read_queries(path: &Path) -> Result<Vec<(serde_json::Value, String)>, Error> {
    let records = read_records(path)?;
    let queries = records.iter().enumerate().map(|(place, record)| {
        let id = record.field(&["id", "_id"]).cloned().unwrap_or_else(|| record.id(place).into());
        Ok((id, record.text(&["query", "text"])?))
    });
    queries.collect()
}
