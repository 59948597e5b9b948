//! A searchable collection, and one search of it.

use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use trawline_model::Cache;
use trawline_model::index::{
    Clause, FieldSet, Idf, PageCandidate, Retrieval, SectionAddress, Statistics,
};

use crate::accumulators::Accumulators;
use crate::clause::{ClauseScores, DocFrequency, ScoreKey};
use crate::matching::Matcher;
use crate::{Catalog, Collapsed, DocId, PageRow, Postings};

const CACHE_MEGABYTES: u64 = 128;

/// A catalog and its postings.
pub struct Collection<P> {
    /// The pages.
    pub catalog: Catalog,
    /// Their inverted index.
    pub postings: P,
    searched: SearchedPages,
    idle: Mutex<Vec<Accumulators>>,
}

enum SearchedPages {
    /// All the pages of an index.
    Index(OnceLock<Cache<ClauseScores>>),
    /// Pages that were fetched for one search.
    Sample(CollectionStatistics),
}

/// The statistics of a whole index, by which a sample of its pages is scored.
pub struct CollectionStatistics {
    /// The number of pages.
    pub pages: u32,
    /// For each clause.
    pub frequencies: Vec<DocFrequency>,
    /// As in [`Collapsed::outdated_boost`].
    pub outdated_boost: f32,
}

/// The result of candidate retrieval.
#[derive(Default)]
pub struct RetrievedPages {
    /// Best first.
    pub pages: Vec<PageCandidate>,
    /// The ordinals of the pages that count towards the facets.
    pub counted: Vec<u32>,
    /// The number of hits that they make, once variants are collapsed.
    pub total: usize,
    /// How many of them hold every query term.
    pub complete: usize,
    /// The collection's, and the clauses' document frequencies.
    pub statistics: Statistics,
}

/// One search, once its clauses are scored and added up.
pub(crate) struct QueryContext<'a, P> {
    pub collection: &'a Collection<P>,
    pub retrieval: &'a Retrieval<'a>,
    pub accumulators: Accumulators,
    clauses: Vec<Arc<ClauseScores>>,
    outdated_boost: f32,
}

impl<P: Postings> Collection<P> {
    /// All the pages of an index or, with the statistics of the index, a sample of them.
    pub fn new(catalog: Catalog, postings: P, whole: Option<CollectionStatistics>) -> Self {
        let searched =
            whole.map_or_else(|| SearchedPages::Index(OnceLock::new()), SearchedPages::Sample);
        Self { catalog, postings, searched, idle: Mutex::default() }
    }

    /// As [`IndexReader::retrieve`](trawline_model::index::IndexReader::retrieve).
    ///
    /// # Errors
    /// If the postings can't be read.
    pub fn retrieve(&self, retrieval: &Retrieval<'_>) -> io::Result<RetrievedPages> {
        self.search(retrieval, |search| {
            let (counted, Collapsed { pages, total, complete, .. }) = search.matching();
            let best = search.top_pages(&pages)?.into_iter().map(|ordinal| (ordinal, None));
            let pages = search.candidates(&best.collect::<Vec<_>>())?;
            Ok(RetrievedPages { pages, counted, total, complete, statistics: search.statistics() })
        })
    }

    /// As [`IndexReader::retrieve_among`](trawline_model::index::IndexReader::retrieve_among).
    ///
    /// # Errors
    /// If the postings can't be read.
    pub fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        sections: &[SectionAddress],
    ) -> io::Result<RetrievedPages> {
        self.search(retrieval, |search| {
            let (matching, collapsed) = search.matching();
            let mut is_only_variant =
                self.catalog.collapse_beside(&collapsed.pages, retrieval.filter);
            let mut seen = foldhash::HashSet::default();
            let allowed = sections.iter().filter_map(|address| {
                let doc = DocId::try_from(address.section.0).ok()?;
                let ordinal = *self.catalog.page_of.get(doc as usize)?;
                let page = search.accumulators.pages.get(ordinal as usize)?;
                let is_allowed = !page.is_excluded
                    && page.matched_terms & retrieval.required_terms == retrieval.required_terms
                    && self.catalog.passes(ordinal, retrieval.filter);
                (is_allowed && is_only_variant(ordinal) && seen.insert(ordinal))
                    .then_some((ordinal, Some(doc)))
            });
            let chosen: Vec<_> = allowed.take(retrieval.pages).collect();
            for ordinal in matching {
                seen.remove(&ordinal);
            }
            let (pages, total) = (search.candidates(&chosen)?, seen.len());
            let counted = seen.into_iter().collect();
            Ok(RetrievedPages {
                pages,
                counted,
                total,
                complete: 0,
                statistics: search.statistics(),
            })
        })
    }

    fn search(
        &self,
        retrieval: &Retrieval<'_>,
        finish: impl FnOnce(&mut QueryContext<'_, P>) -> io::Result<RetrievedPages>,
    ) -> io::Result<RetrievedPages> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let accumulators = reused.unwrap_or_else(|| Accumulators::new(&self.catalog));
        let outdated_boost = if let SearchedPages::Sample(whole) = &self.searched {
            whole.outdated_boost
        } else {
            1.0
        };
        let mut search = QueryContext {
            collection: self,
            retrieval,
            accumulators,
            clauses: Vec::new(),
            outdated_boost,
        };
        let found = search.accumulate().and_then(|()| finish(&mut search));
        search.accumulators.clear();
        idle().push(search.accumulators);
        match found {
            // An error from here would be taken for a damaged index.
            Err(_) if retrieval.deadline.has_passed() => Ok(RetrievedPages::default()),
            found => found,
        }
    }

    fn page_count(&self) -> u32 {
        match &self.searched {
            SearchedPages::Index(_) => self.catalog.page_count,
            SearchedPages::Sample(whole) => whole.pages,
        }
    }
}

impl<P: Postings> QueryContext<'_, P> {
    fn accumulate(&mut self) -> io::Result<()> {
        for (number, clause) in self.retrieval.clauses.iter().enumerate() {
            let scores = self.scores(clause, Some(number))?;
            self.accumulators.add(clause, &scores);
            self.clauses.push(scores);
        }
        let skipped_fields = FieldSet::ALL.without(FieldSet::OWN_TEXT);
        for pattern in self.retrieval.excluded {
            let scores = self.scores(&Clause { skipped_fields, ..pattern.clone().into() }, None)?;
            self.accumulators.exclude(&scores);
        }
        Ok(())
    }

    /// The ordinals of the pages that match, and what is left of them once variants are collapsed.
    fn matching(&mut self) -> (Vec<u32>, Collapsed) {
        let (catalog, retrieval) = (&self.collection.catalog, self.retrieval);
        let (matching, complete) = self.accumulators.matching(catalog, retrieval);
        let collapsed = if catalog.has_variants() {
            let matched = |ordinal: u32| self.accumulators.pages[ordinal as usize].matched_terms;
            catalog.collapse(&matching, retrieval, |it| {
                (matched(it) & retrieval.all_terms).count_ones()
            })
        } else {
            let (pages, total) = (matching.clone(), matching.len());
            Collapsed { pages, total, complete, outdated_boost: self.outdated_boost }
        };
        self.outdated_boost = collapsed.outdated_boost;
        (matching, collapsed)
    }

    /// The factor on a page's scores.
    #[inline]
    pub fn boost(&self, row: &PageRow) -> f32 {
        if row.is_outdated { row.boost * self.outdated_boost } else { row.boost }
    }

    /// The scores of `clause` on every page. It has a `number` if it is among those that score.
    fn scores(&self, clause: &Clause<'_>, number: Option<usize>) -> io::Result<Arc<ClauseScores>> {
        match &self.collection.searched {
            // A static bundle makes a collection for each search, so a cache would be dead code.
            SearchedPages::Index(_) if cfg!(target_family = "wasm") => {
                self.score(clause, None, None).map(Arc::new)
            }
            SearchedPages::Index(cache) => cache
                .get_or_init(|| Cache::new(CACHE_MEGABYTES, 2))
                .get_or_insert_with(ScoreKey(self.retrieval, clause), || {
                    self.score(clause, None, None).map(ClauseScores::for_cache)
                }),
            SearchedPages::Sample(whole) => {
                self.score(clause, number.map(|at| whole.frequencies[at]), None).map(Arc::new)
            }
        }
    }

    /// The scores of each clause, with details for these pages at least. A clause that is too
    /// common for its details to be cached is read again, in these pages alone.
    pub fn with_details(&self, ordinals: &[u32]) -> io::Result<Vec<Arc<ClauseScores>>> {
        let detailed = |(clause, scores): (_, &Arc<ClauseScores>)| {
            if scores.has_details() {
                return Ok(Arc::clone(scores));
            }
            let rows = ordinals.iter().map(|&it| &self.collection.catalog.pages[it as usize]);
            let mut docs: Vec<_> =
                rows.map(|row| row.doc..row.doc + 1 + row.section_count).collect();
            docs.sort_unstable_by_key(|range| range.start);
            self.score(clause, Some(scores.frequency), Some(&docs)).map(Arc::new)
        };
        self.retrieval.clauses.iter().zip(&self.clauses).map(detailed).collect()
    }

    fn score(
        &self,
        clause: &Clause<'_>,
        frequency: Option<DocFrequency>,
        within: Option<&[Range<DocId>]>,
    ) -> io::Result<ClauseScores> {
        let Collection { catalog, postings, .. } = self.collection;
        let deadline = self.retrieval.deadline;
        let matches = Matcher { catalog, postings, within, deadline }.matches(clause)?;
        let counted = frequency.unwrap_or_else(|| DocFrequency::of(&matches, catalog));
        let all_pages = self.collection.page_count();
        let sections = counted.sections.max(clause.min_frequency);
        let pages = counted.pages.max(clause.min_frequency.min(all_pages));
        let idf = Idf::new((sections, catalog.sections), (pages, all_pages));
        let frequency = DocFrequency { sections, pages };
        Ok(ClauseScores::new(matches, (frequency, idf), catalog, self.retrieval))
    }

    fn statistics(&self) -> Statistics {
        let catalog = &self.collection.catalog;
        Statistics {
            pages: self.collection.page_count(),
            sections: catalog.sections,
            mean_page_length: catalog.mean_page_length,
            section_frequencies: self.clauses.iter().map(|it| it.frequency.sections).collect(),
            page_frequencies: self.clauses.iter().map(|it| it.frequency.pages).collect(),
        }
    }
}
