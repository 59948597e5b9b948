//! Searching the published index.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use trawline_model::index::IndexReader;
use trawline_search::{SearchRequest, SearchResults, Searcher, Synonyms};

use crate::input::{read_records, read_text};
use crate::{Engine, Error};

impl Engine {
    /// The pages that answer a query, each with its best sections.
    pub fn search(&self, request: &SearchRequest) -> Result<SearchResults, Error> {
        let (index, request) = self.prepare(request)?;
        let request = &*request;
        let searcher = Searcher::new(&*index, &self.synonyms);
        let prose = searcher.prose(request);
        Ok(match prose
            .and_then(|text| self.affinity(&index, &request.filter.sites, || vec![(text, 1.0)]))
        {
            Some(affinity) => searcher.search_with(request, &affinity),
            None => searcher.search(request),
        }?)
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
        let (index, request) = self.prepare(request)?;
        Ok(Searcher::new(&*index, &self.synonyms).complete(&request)?)
    }

    /// The published index, and the request with its categories resolved for that index.
    pub(crate) fn prepare<'r>(
        &self,
        request: &'r SearchRequest,
    ) -> Result<(Arc<dyn IndexReader>, Cow<'r, SearchRequest>), Error> {
        request.check()?;
        let (index, mut request) = (self.index_reader()?, Cow::Borrowed(request));
        let trees = self.store()?.shelf();
        if let Some(categories) = self.topics.resolve(trees, &index, &request.filter)? {
            request.to_mut().filter.categories = categories;
        }
        Ok((index, request))
    }

    /// Those of `sites` that can be searched.
    pub fn published_among(&self, sites: &[String]) -> Result<Vec<String>, Error> {
        Ok(self
            .index_reader()?
            .sites()
            .iter()
            .filter(|site| sites.contains(site))
            .cloned()
            .collect())
    }

    /// Opens the index ahead of the first search, so that a fault in it shows at once.
    pub fn warm_up(&self) -> Result<(), Error> {
        self.index_reader().map(drop)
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
