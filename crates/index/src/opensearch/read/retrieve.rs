//! Candidate retrieval: OpenSearch counts the matches and ranks them in a first pass, and the
//! `retrieval` crate rescores the best.
//!
//! That takes one round trip, unless the order is by PageRank, or categories or variants are
//! involved. Those change without a page being indexed again, so only the catalog has them, and all
//! matches are listed first.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::{Value, json};
use trawline_model::StoreError;
use trawline_model::index::{Candidates, Filter, Matching, Order, Retrieval, SectionAddress};
use trawline_retrieval::{Collapsed, CollectionStatistics, MatchKey, RetrievedPages};

use super::rescore::{self, RescoreWindow};
use super::{Reader, aggregations, first_pass, matching, section_of};
use crate::opensearch::layout::MAX_HITS;
use crate::opensearch::search::{self, SearchResponse};

/// The smallest rescore window. All retrievals of up to half as many pages rescore the same ones.
const MIN_RESCORE_WINDOW: usize = 100;

impl Reader {
    /// Runs a retrieval whose `matching` is [settled](Self::settled_matching).
    pub(super) fn find(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, StoreError> {
        let window_size = MIN_RESCORE_WINDOW
            .max(retrieval.pages.saturating_mul(2).min(retrieval.pages.saturating_add(1000)));
        let has_categories = retrieval.filter.categories != Filter::default().categories;
        if retrieval.order == Order::Rank
            || has_categories
            || self.manifest.catalog.has_variants()
            || window_size > MAX_HITS
        {
            return self.find_listed(retrieval, window_size);
        }
        let query = first_pass::query(retrieval, &[self.matches(retrieval, retrieval.matching)]);
        let mut searches = vec![aggregations::with_facets(search::fetch_request(
            &query,
            window_size,
            &rescore::columns(retrieval),
        ))];
        if may_be_partial(retrieval) {
            searches.push(search::count_request(&self.matches(retrieval, Matching::Complete)));
        }
        let (mut responses, whole) = self.ask(retrieval, searches)?;
        let complete = responses.last().map_or(0, SearchResponse::total);
        let best = responses.swap_remove(0);
        let (total, facets) = (best.total(), aggregations::facets(&best));
        let RetrievedPages { pages, statistics, .. } =
            RescoreWindow::new(self, retrieval, &best.into_hits(), whole)?.retrieve(retrieval)?;
        Ok(Candidates { pages, total, complete, facets, statistics })
    }

    fn find_listed(
        &self,
        retrieval: &Retrieval<'_>,
        window_size: usize,
    ) -> Result<Candidates, StoreError> {
        let (matching, collapsed) = self.list_and_collapse(retrieval, retrieval.matching)?;
        let Collapsed { pages: ordinals, total, complete, outdated_boost } = collapsed;
        let catalog = &self.manifest.catalog;
        let searches = if retrieval.order == Order::Rank {
            self.fetch_request(retrieval, &ordinals[..retrieval.pages.min(ordinals.len())])
        } else if ordinals.len() <= window_size || window_size > MAX_HITS {
            self.fetch_request(retrieval, &ordinals)
        } else {
            let query = if catalog.has_variants() || !retrieval.filter.categories.wanted.is_empty()
            {
                self.by_keys(&ordinals)
            } else {
                self.matches(retrieval, retrieval.matching)
            };
            let query = first_pass::query(retrieval, &[query]);
            vec![search::fetch_request(&query, window_size, &rescore::columns(retrieval))]
        };
        let RetrievedPages { pages, statistics, .. } =
            self.fetch_window(retrieval, searches, outdated_boost)?.retrieve(retrieval)?;
        let facets = catalog.facets(&matching, retrieval);
        Ok(Candidates { pages, total, complete, facets, statistics })
    }

    /// The ordinals of all pages that match, and what is left of them once variants are collapsed.
    fn list_and_collapse(
        &self,
        retrieval: &Retrieval<'_>,
        matching: Matching,
    ) -> Result<(Vec<u32>, Collapsed), StoreError> {
        let may_lack = if matching == Matching::Complete {
            0
        } else {
            retrieval.all_terms & !retrieval.required_terms
        };
        let optional =
            matching::term_queries(retrieval, may_lack, &self.manifest.catalog.labels.site);
        let held = self.list(&self.matches(retrieval, matching), &optional, retrieval.filter)?;
        let certain = (retrieval.all_terms & !may_lack).count_ones();
        let ordinals = held.keys().copied().collect_vec();
        let collapsed =
            self.manifest.catalog.collapse(&ordinals, retrieval, |it| certain + held[&it]);
        Ok((ordinals, collapsed))
    }

    /// As [`IndexReader::retrieve_among`](trawline_model::index::IndexReader::retrieve_among).
    pub(super) fn find_among(
        &self,
        retrieval: &Retrieval<'_>,
        addresses: &[SectionAddress],
    ) -> Result<Candidates, StoreError> {
        let catalog = &self.manifest.catalog;
        // The fetched pages alone can't tell whether some other page matches every term.
        let matching = self.settled_matching(retrieval)?;
        let collapsed = catalog.has_variants().then(|| self.list_and_collapse(retrieval, matching));
        let (chosen, outdated_boost) = collapsed
            .transpose()?
            .map_or((Vec::new(), 1.0), |(_, it)| (it.pages, it.outdated_boost));
        let mut is_only_variant = catalog.collapse_beside(&chosen, retrieval.filter);
        let page = |address: &SectionAddress| section_of(address.section).0;
        let mut addresses = (addresses.iter().copied().unique_by(page))
            .filter(|address| {
                catalog.passes(page(address), retrieval.filter) && is_only_variant(page(address))
            })
            .peekable();
        let (mut among, mut counted) = (Candidates::default(), Vec::new());
        // Exclusions may remove pages, so more are fetched until there are enough.
        for batch_size in
            std::iter::successors(Some(retrieval.pages), |size| Some(size.saturating_mul(4)))
        {
            let batch = addresses.by_ref().take(batch_size).collect_vec();
            let searches = self.fetch_request(retrieval, &batch.iter().map(page).collect_vec());
            let rest = Retrieval {
                matching,
                pages: retrieval.pages - among.pages.len(),
                ..retrieval.clone()
            };
            let found = self
                .fetch_window(retrieval, searches, outdated_boost)?
                .retrieve_among(&rest, &batch)?;
            among.pages.extend(found.pages);
            among.statistics = found.statistics;
            counted.extend(found.counted);
            if among.pages.len() == retrieval.pages || addresses.peek().is_none() {
                break;
            }
        }
        Ok(Candidates {
            total: counted.len(),
            facets: catalog.facets(&counted, retrieval),
            ..among
        })
    }

    /// The retrieval's `matching`, once it is known whether any page holds every query term. It
    /// stays `CompleteElsePartial` only to say that some sites allow partial matches.
    pub(super) fn settled_matching(
        &self,
        retrieval: &Retrieval<'_>,
    ) -> Result<Matching, StoreError> {
        if retrieval.matching != Matching::CompleteElsePartial {
            return Ok(retrieval.matching);
        }
        let complete =
            self.count(&self.matches(retrieval, Matching::Complete), retrieval.filter)?;
        Ok(match (complete, retrieval.site_terms.iter().any(|group| group.allows_partial)) {
            (0, _) => Matching::Partial,
            (_, true) => Matching::CompleteElsePartial,
            (_, false) => Matching::Complete,
        })
    }

    fn matches(&self, retrieval: &Retrieval<'_>, matching: Matching) -> Value {
        let (sites, filter) =
            (&self.manifest.catalog.labels.site, self.indexed_conditions(retrieval.filter));
        matching::matches(retrieval, matching, sites, filter)
    }

    /// The conditions of `filter` that OpenSearch can apply. A page with variants has several
    /// paths, versions and languages, which only the catalog knows.
    pub(super) fn indexed_conditions(&self, filter: &Filter) -> Vec<Value> {
        if self.manifest.catalog.has_variants() {
            return matching::filter_conditions(&Filter {
                sites: filter.sites.clone(),
                ..Filter::default()
            });
        }
        matching::filter_conditions(filter)
    }

    /// The number of pages that pass `filter` and match `query`, which has its indexed conditions.
    pub(super) fn count(&self, query: &Value, filter: &Filter) -> Result<usize, StoreError> {
        if filter.categories.wanted.is_empty() && !self.manifest.catalog.has_variants() {
            Ok(self.client.search_one(&self.alias, search::count_request(query))?.total())
        } else {
            Ok(self.list(query, &[], filter)?.len())
        }
    }

    /// The ordinals of the pages that match `query` and pass `filter`, each with the number of
    /// `optional` queries that it matches.
    #[expect(
        clippy::cast_possible_truncation,
        clippy::cast_sign_loss,
        reason = "scores are counts"
    )]
    fn list(
        &self,
        query: &Value,
        optional: &[Value],
        filter: &Filter,
    ) -> Result<BTreeMap<u32, u32>, StoreError> {
        let scoring_one = |query| json!({ "constant_score": { "filter": query } });
        let (optional, mut pages) =
            (optional.iter().map(scoring_one).collect_vec(), BTreeMap::new());
        self.client.scan_scored(&self.alias, (query, &optional), (&[], MAX_HITS), |hit| {
            let ordinal = self.ordinal(hit).filter(|&it| self.manifest.catalog.passes(it, filter));
            pages.extend(ordinal.map(|it| (it, hit.score.unwrap_or_default().round() as u32)));
            Ok(())
        })?;
        Ok(pages)
    }

    /// The searches that fetch the term vectors of the pages at `ordinals`.
    fn fetch_request(&self, retrieval: &Retrieval<'_>, ordinals: &[u32]) -> Vec<Value> {
        let columns = rescore::columns(retrieval);
        let search = |ordinals: &[u32]| {
            search::fetch_request(&self.by_keys(ordinals), ordinals.len(), &columns)
        };
        ordinals.chunks(MAX_HITS).map(search).collect()
    }

    fn by_keys(&self, ordinals: &[u32]) -> Value {
        matching::by_keys(
            ordinals.iter().map(|&ordinal| self.manifest.catalog.pages[ordinal as usize].key),
        )
    }

    fn fetch_window<'a>(
        &self,
        retrieval: &Retrieval<'a>,
        searches: Vec<Value>,
        outdated_boost: f32,
    ) -> Result<RescoreWindow<'a>, StoreError> {
        let (responses, whole) = self.ask(retrieval, searches)?;
        let hits = responses.into_iter().flat_map(SearchResponse::into_hits).collect_vec();
        RescoreWindow::new(self, retrieval, &hits, CollectionStatistics { outdated_boost, ..whole })
    }

    /// Runs `searches`, and in the same round trip counts the clauses that are new to this reader.
    fn ask(
        &self,
        retrieval: &Retrieval<'_>,
        mut searches: Vec<Value>,
    ) -> Result<(Vec<SearchResponse>, CollectionStatistics), StoreError> {
        let (asked, catalog) = (searches.len(), &self.manifest.catalog);
        let remembered = |clause| self.frequencies.get(MatchKey(clause)).as_deref().copied();
        let known = retrieval.clauses.iter().map(|it| (it, remembered(it))).collect_vec();
        let unknown = known.iter().filter(|(_, frequency)| frequency.is_none());
        searches.extend(
            unknown
                .map(|(clause, _)| aggregations::frequency_search(clause, &self.counted, catalog)),
        );
        let mut responses = self.client.search(&self.alias, &searches)?;
        let mut counted =
            responses.split_off(asked).into_iter().map(|it| aggregations::frequency(&it, catalog));
        let frequencies = known.into_iter().filter_map(|(clause, frequency)| {
            frequency
                .or_else(|| counted.next().map(|it| *self.frequencies.insert(MatchKey(clause), it)))
        });
        let pages = catalog.page_count;
        Ok((
            responses,
            CollectionStatistics { pages, frequencies: frequencies.collect(), outdated_boost: 1.0 },
        ))
    }
}

fn may_be_partial(retrieval: &Retrieval<'_>) -> bool {
    retrieval.matching != Matching::Complete && retrieval.all_terms & !retrieval.required_terms != 0
}
