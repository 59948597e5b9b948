//! The first stage of ranking, which every back end shares: BM25F over postings.
//!
//! OpenSearch proposes a few pages, and `scores` works through all their matches. The embedded index
//! has every page, so it remembers what it can of each word: `ceilings` for a query of keywords,
//! and `impacts` for prose. All three ways give the same pages.

mod alone;
mod candidates;
mod ceilings;
mod chosen;
mod impacts;
mod matches;
mod places;
mod scores;
mod selection;

use std::io;
use std::sync::{Mutex, PoisonError};

use tantivy::fieldnorm::FieldNormReader;
use trawline_model::index::{
    Field, Matching, PageCandidate, Retrieval, SectionAddress, Statistics, TermVariant,
};

use crate::catalog::{Catalog, DocId};
pub(crate) use alone::{Frequency, Matched};
use ceilings::Ceilings;
use impacts::Impact;
pub(crate) use matches::Block;
use scores::Scores;
use selection::Selection;
use trawline_model::Cache;

/// Where terms stand in the documents of a catalog.
pub(crate) trait Postings {
    /// Passes on the documents that hold `variant` in a field. It may skip from any document to the
    /// one that `next_wanted` gives for it.
    fn variant_matches(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        next_wanted: impl Fn(DocId) -> DocId,
        each: impl FnMut(Block<'_>),
    ) -> io::Result<()>;

    /// Passes on every position of any of `variants` in a field of `docs`, which are in order.
    fn positions(
        &self,
        variants: &[TermVariant<'_>],
        field: Field,
        docs: &[DocId],
        each: impl FnMut(DocId, u32),
    ) -> io::Result<()>;

    /// The first document of the stretch that holds `doc`, and the lengths of a field in it.
    fn lengths(&self, field: Field, doc: DocId) -> (DocId, &FieldNormReader);
}

/// Pages whose postings are at hand.
pub(crate) struct Collection<P> {
    pub(crate) catalog: Catalog,
    pub(crate) postings: P,
    whole: Option<CollectionStatistics>,
    ceilings: Cache<Ceilings>,
    impacts: Cache<Impact>,
    /// Score tables are as large as the collection, so each is made once and used again.
    idle: Mutex<Vec<Scores>>,
}

/// The figures of a generation, for a collection that is only the part that one recall needs.
pub(crate) struct CollectionStatistics {
    pub(crate) pages: u32,
    /// For each clause.
    pub(crate) frequencies: Vec<Frequency>,
}

/// What a collection holds for a recall.
pub(crate) struct Found {
    /// Best first.
    pub(crate) pages: Vec<PageCandidate>,
    /// The places of the pages that count towards the total.
    pub(crate) counted: Vec<u32>,
    /// How many of them meet every demand.
    pub(crate) complete: usize,
    pub(crate) statistics: Statistics,
}

impl<P: Postings> Collection<P> {
    pub(crate) fn new(catalog: Catalog, postings: P, whole: Option<CollectionStatistics>) -> Self {
        Self {
            catalog,
            postings,
            whole,
            ceilings: Cache::new(64, 2),
            impacts: Cache::new(64, 2),
            idle: Mutex::default(),
        }
    }

    /// As [`IndexReader::retrieve`](trawline_model::index::IndexReader::recall).
    pub(crate) fn retrieve(&self, retrieval: &Retrieval<'_>) -> io::Result<Found> {
        if self.whole.is_some() || retrieval.matching == Matching::Partial {
            return self.find(retrieval, |scores| self.select(scores, retrieval));
        }
        let ceilings = self.ceilings(retrieval)?;
        self.with_scores(|scores| {
            let statistics = self.add_ceilings(scores, retrieval, &ceilings);
            scores.exclude(self, retrieval.excluded)?;
            let selection = self.select_below_ceilings(scores, retrieval, &statistics)?;
            self.found(selection, scores, retrieval, statistics)
        })
    }

    /// As [`IndexReader::retrieve_among`](trawline_model::index::IndexReader::recall_among).
    pub(crate) fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        places: &[SectionAddress],
    ) -> io::Result<Found> {
        self.find(retrieval, |scores| self.select_among(scores, retrieval, places))
    }

    /// Scores every match, and describes the pages that `select` takes.
    fn find(
        &self,
        retrieval: &Retrieval<'_>,
        select: impl FnOnce(&Scores) -> Selection,
    ) -> io::Result<Found> {
        self.with_scores(|scores| {
            // A part that was fetched for one recall has nothing to remember its words for.
            let statistics = if retrieval.matching == Matching::Partial && self.whole.is_none() {
                scores.add_impacts(self, retrieval)?
            } else {
                scores.add_all(self, retrieval)?
            };
            scores.exclude(self, retrieval.excluded)?;
            self.found(select(scores), scores, retrieval, statistics)
        })
    }

    fn found(
        &self,
        Selection { pages, counted, complete }: Selection,
        scores: &Scores,
        retrieval: &Retrieval<'_>,
        statistics: Statistics,
    ) -> io::Result<Found> {
        Ok(Found {
            pages: self.describe(&pages, scores, retrieval)?,
            counted,
            complete,
            statistics,
        })
    }

    /// Lends out clear score tables.
    fn with_scores<T>(&self, work: impl FnOnce(&mut Scores) -> io::Result<T>) -> io::Result<T> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut scores = reused.unwrap_or_else(|| Scores::new(&self.catalog));
        let result = work(&mut scores)?;
        scores.clear(&self.catalog);
        idle().push(scores);
        Ok(result)
    }

    /// The collection's statistics, with nothing counted yet for any of so many clauses.
    fn statistics(&self, clauses: usize) -> Statistics {
        let catalog = &self.catalog;
        Statistics {
            pages: self.whole.as_ref().map_or(catalog.page_count(), |whole| whole.pages),
            sections: catalog.sections,
            mean_lengths: catalog.mean_lengths,
            mean_page_length: catalog.mean_page_length,
            section_frequencies: vec![0; clauses],
            page_frequencies: vec![0; clauses],
        }
    }
}
