//! Recall: OpenSearch counts the matches and proposes some, and the shared first stage scores those.
//!
//! That takes one round trip, unless the recall goes by rank or by category. Those change without
//! a page being written again, so only the catalog knows them, and all matches are listed first.

use itertools::Itertools;
use serde_json::Value;
use trawline_model::StoreError;
use trawline_model::index::{Candidates, Filter, Matching, Order, Retrieval, SectionAddress};
use trawline_retrieval::{CollectionStatistics, Found, MatchKey};

use super::sample::{self, Sample};
use super::{Reader, counting, matching, proposing, section_of};
use crate::opensearch::layout::MAX_HITS;
use crate::opensearch::search::{self, Answer};

/// The fewest pages that are proposed. All recalls of up to half as many see the same ones.
const LEAST_PROPOSED: usize = 100;

impl Reader {
    /// Answers a recall that either takes partial matches or does not.
    pub(super) fn find(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, StoreError> {
        let depth = LEAST_PROPOSED
            .max(retrieval.pages.saturating_mul(2).min(retrieval.pages.saturating_add(1000)));
        let has_categories = retrieval.filter.categories != Filter::default().categories;
        if retrieval.order == Order::Rank || has_categories || depth > MAX_HITS {
            return self.find_listed(retrieval, depth);
        }
        let query =
            proposing::query(retrieval, &[matching::matches(retrieval, retrieval.matching)]);
        let mut searches = vec![counting::with_facets(search::fetching(
            &query,
            depth,
            &sample::columns(retrieval),
        ))];
        if may_be_partial(retrieval) {
            searches.push(search::counting(&matching::matches(retrieval, Matching::Complete)));
        }
        let (mut answers, whole) = self.ask(retrieval, searches)?;
        let complete = answers.last().map_or(0, Answer::total);
        let best = answers.swap_remove(0);
        let (total, facets) = (best.total(), counting::facets(&best));
        let Found { pages, statistics, .. } =
            Sample::new(self, retrieval, &best.into_hits(), whole)?.retrieve(retrieval)?;
        Ok(Candidates { pages, total, complete, facets, statistics })
    }

    fn find_listed(
        &self,
        retrieval: &Retrieval<'_>,
        depth: usize,
    ) -> Result<Candidates, StoreError> {
        let query = matching::matches(retrieval, retrieval.matching);
        let places = self.list(&query, retrieval.filter)?;
        let complete =
            if may_be_partial(retrieval) { self.count_complete(retrieval)? } else { places.len() };
        let searches = if retrieval.order == Order::Rank {
            self.fetching(retrieval, &places[..retrieval.pages.min(places.len())])
        } else if places.len() <= depth || depth > MAX_HITS {
            self.fetching(retrieval, &places)
        } else {
            let in_category =
                (!retrieval.filter.categories.wanted.is_empty()).then(|| self.keyed(&places));
            let query =
                proposing::query(retrieval, &[query].into_iter().chain(in_category).collect_vec());
            vec![search::fetching(&query, depth, &sample::columns(retrieval))]
        };
        let Found { pages, statistics, .. } =
            self.sample(retrieval, searches)?.retrieve(retrieval)?;
        let facets = self.contents.catalog.facets(&places, retrieval.filter);
        Ok(Candidates { pages, total: places.len(), complete, facets, statistics })
    }

    /// As [`IndexReader::retrieve_among`](trawline_model::index::IndexReader::recall_among).
    pub(super) fn find_among(
        &self,
        retrieval: &Retrieval<'_>,
        places: &[SectionAddress],
    ) -> Result<Candidates, StoreError> {
        let catalog = &self.contents.catalog;
        // A sample can't tell whether some other page meets every demand.
        let matching = match retrieval.matching {
            Matching::CompleteElsePartial if self.count_complete(retrieval)? > 0 => {
                Matching::Complete
            }
            Matching::CompleteElsePartial => Matching::Partial,
            settled => settled,
        };
        let page = |place: &SectionAddress| section_of(place.section).0;
        let mut places = (places.iter().copied().unique_by(page))
            .filter(|place| catalog.passes(page(place), retrieval.filter))
            .peekable();
        let (mut among, mut counted) = (Candidates::default(), Vec::new());
        // Exclusions may turn pages away, so more are fetched until there are enough.
        for batch_size in
            std::iter::successors(Some(retrieval.pages), |size| Some(size.saturating_mul(4)))
        {
            let batch = places.by_ref().take(batch_size).collect_vec();
            let searches = self.fetching(retrieval, &batch.iter().map(page).collect_vec());
            let rest = Retrieval {
                matching,
                pages: retrieval.pages - among.pages.len(),
                ..retrieval.clone()
            };
            let found = self.sample(retrieval, searches)?.retrieve_among(&rest, &batch)?;
            among.pages.extend(found.pages);
            among.statistics = found.statistics;
            counted.extend(found.counted);
            if among.pages.len() == retrieval.pages || places.peek().is_none() {
                break;
            }
        }
        Ok(Candidates {
            total: counted.len(),
            facets: catalog.facets(&counted, retrieval.filter),
            ..among
        })
    }

    fn count_complete(&self, retrieval: &Retrieval<'_>) -> Result<usize, StoreError> {
        self.count(&matching::matches(retrieval, Matching::Complete), retrieval.filter)
    }

    /// The number of pages that match `query` and are in the categories of `filter`.
    pub(super) fn count(&self, query: &Value, filter: &Filter) -> Result<usize, StoreError> {
        if filter.categories.wanted.is_empty() {
            Ok(self.client.search_one(&self.alias, search::counting(query))?.total())
        } else {
            Ok(self.list(query, filter)?.len())
        }
    }

    /// The places of those pages, highest rank first.
    fn list(&self, query: &Value, filter: &Filter) -> Result<Vec<u32>, StoreError> {
        let mut places = Vec::new();
        self.client.scan(&self.alias, query, (&[], MAX_HITS), |hit| {
            places.extend(self.place(hit).filter(|&it| self.contents.catalog.passes(it, filter)));
            Ok(())
        })?;
        places.sort_unstable();
        Ok(places)
    }

    /// The searches for what a sample needs of the pages at `places`.
    fn fetching(&self, retrieval: &Retrieval<'_>, places: &[u32]) -> Vec<Value> {
        let columns = sample::columns(retrieval);
        let search = |places: &[u32]| search::fetching(&self.keyed(places), places.len(), &columns);
        places.chunks(MAX_HITS).map(search).collect()
    }

    fn keyed(&self, places: &[u32]) -> Value {
        matching::keyed(places.iter().map(|&place| self.contents.catalog.pages[place as usize].key))
    }

    fn sample<'a>(
        &self,
        retrieval: &Retrieval<'a>,
        searches: Vec<Value>,
    ) -> Result<Sample<'a>, StoreError> {
        let (answers, whole) = self.ask(retrieval, searches)?;
        let hits = answers.into_iter().flat_map(Answer::into_hits).collect_vec();
        Sample::new(self, retrieval, &hits, whole)
    }

    /// Runs `searches`, and in the same round trip counts the clauses that are new to this reader.
    fn ask(
        &self,
        retrieval: &Retrieval<'_>,
        mut searches: Vec<Value>,
    ) -> Result<(Vec<Answer>, CollectionStatistics), StoreError> {
        let asked = searches.len();
        let remembered = |clause| self.frequencies.get(MatchKey(clause)).as_deref().copied();
        let known = retrieval.clauses.iter().map(|it| (it, remembered(it))).collect_vec();
        let unknown = known.iter().filter(|(_, frequency)| frequency.is_none());
        searches
            .extend(unknown.map(|(clause, _)| counting::frequency_search(clause, &self.counted)));
        let mut answers = self.client.search(&self.alias, &searches)?;
        let mut counted = answers.split_off(asked).into_iter().map(|it| counting::frequency(&it));
        let frequencies = known.into_iter().filter_map(|(clause, frequency)| {
            frequency
                .or_else(|| counted.next().map(|it| *self.frequencies.insert(MatchKey(clause), it)))
        });
        let pages = self.contents.catalog.page_count();
        Ok((answers, CollectionStatistics { pages, frequencies: frequencies.collect() }))
    }
}

fn may_be_partial(retrieval: &Retrieval<'_>) -> bool {
    retrieval.matching != Matching::Complete && retrieval.all_terms & !retrieval.required_terms != 0
}
