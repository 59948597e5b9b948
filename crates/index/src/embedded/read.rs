//! Reading a generation.

use std::cell::Cell;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use trawline_model::StoreError;
use trawline_model::index::{
    Candidates, Filter, Form, Handle, IndexReader, PageCard, Place, Recall, SectionCard,
};
use trawline_text::Lexicon;

use super::damage::Check;
use super::error::stale;
use super::segments::{self, Segment, Segments};
use crate::catalog::{Catalog, Doc};
use crate::recall::{Block, Collection, Found, Postings};

pub(super) struct Reader(pub(super) Collection<Segments>);

impl Reader {
    pub(super) fn open(folder: &Path, check: Check) -> Result<Self, StoreError> {
        let catalog = Catalog::load(folder)?;
        let index = tantivy::Index::open_in_dir(folder).map_err(stale)?;
        check.run(&index, folder)?;
        let segments: Vec<Segment> =
            segments::open(&index).and_then(Iterator::collect).map_err(stale)?;
        if segments.last().map_or(0, |last| last.docs.end as usize) != catalog.page_of.len() {
            return Err(stale("its catalog does not match its segments"));
        }
        Ok(Self(Collection::new(catalog, Segments::new(segments), None)))
    }

    fn candidates(
        &self,
        found: io::Result<Found>,
        filter: &Filter,
    ) -> Result<Candidates, StoreError> {
        let Found { pages, counted, complete, statistics } = found.map_err(stale)?;
        let facets = self.0.catalog.facets(&counted, filter);
        Ok(Candidates { pages, total: counted.len(), complete, facets, statistics })
    }

    fn card<T: DeserializeOwned>(&self, doc: Option<Doc>) -> Result<T, StoreError> {
        let doc = doc.filter(|&doc| (doc as usize) < self.0.catalog.page_of.len());
        let doc = doc.ok_or_else(|| stale("a hit is not in it"))?;
        let segment = self.0.postings.holding(doc);
        let packed = segment.cards.get_document_bytes(doc - segment.docs.start).map_err(stale)?;
        postcard::from_bytes(&packed).map_err(stale)
    }
}

impl IndexReader for Reader {
    fn lexicon(&self) -> &Lexicon {
        &self.0.catalog.lexicon
    }

    fn sites(&self) -> &[String] {
        &self.0.catalog.labels.site
    }

    fn part(&self, sites: &[String]) -> Result<Arc<dyn IndexReader>, StoreError> {
        Ok(Arc::new(Self(super::part::of(&self.0, sites).map_err(stale)?)))
    }

    fn occurs(&self, form: &Form<'_>, filter: &Filter) -> Result<bool, StoreError> {
        let Collection { catalog, postings, .. } = &self.0;
        let passes = |(doc, _)| catalog.passes(catalog.page_of[doc as usize], filter);
        let occurs = Cell::new(false);
        let until_found = |doc| if occurs.get() { Doc::MAX } else { doc };
        let note = |block: Block<'_>| occurs.set(block.matches().any(passes));
        for field in form.fields.fields() {
            postings.form_matches(form, field, until_found, note).map_err(stale)?;
        }
        Ok(occurs.get())
    }

    fn recall(&self, recall: &Recall<'_>) -> Result<Candidates, StoreError> {
        self.candidates(self.0.recall(recall), recall.filter)
    }

    fn recall_among(
        &self,
        recall: &Recall<'_>,
        places: &[Place],
    ) -> Result<Candidates, StoreError> {
        self.candidates(self.0.recall_among(recall, places), recall.filter)
    }

    fn places(&self, site: &str) -> Result<Vec<Place>, StoreError> {
        let Catalog { pages, page_of, labels, .. } = &self.0.catalog;
        let docs = (0..).zip(page_of).filter(|&(doc, &place): &(Doc, _)| {
            let page = pages.get(place as usize);
            page.is_some_and(|page| {
                page.doc != doc && labels.site[page.labels.site as usize] == site
            })
        });
        let place = |(doc, &page): (Doc, &u32)| Place {
            page: Handle(page.into()),
            section: Handle(doc.into()),
        };
        Ok(docs.map(place).collect())
    }

    fn page(&self, page: Handle) -> Result<PageCard, StoreError> {
        let row = usize::try_from(page.0).ok().and_then(|place| self.0.catalog.pages.get(place));
        self.card(row.map(|row| row.doc))
    }

    fn section(&self, section: Handle) -> Result<SectionCard, StoreError> {
        self.card(Doc::try_from(section.0).ok())
    }
}
