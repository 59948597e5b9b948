//! Reading a generation.

mod candidates;
mod frequencies;
mod matches;
mod places;
mod scores;
mod selection;

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use serde::de::DeserializeOwned;
use trawline_model::StoreError;
use trawline_model::index::{
    Candidates, Filter, Form, Handle, IndexReader, Matching, PageCard, Place, Recall, SectionCard,
};
use trawline_text::Lexicon;

use super::catalog::{Catalog, PageRow};
use super::error::stale;
use super::segments::{self, Doc, Segment};
use frequencies::Frequencies;
use scores::Scores;

pub(super) struct Reader {
    pub(super) catalog: Catalog,
    segments: Vec<Segment>,
    frequencies: Frequencies,
    /// Score tables are as large as the index, so each is made once and used again.
    idle: Mutex<Vec<Scores>>,
}

impl Reader {
    pub(super) fn open(folder: &Path) -> Result<Self, StoreError> {
        let catalog = Catalog::load(folder)?;
        let segments: Vec<Segment> = tantivy::Index::open_in_dir(folder)
            .and_then(|index| segments::open(&index)?.collect())
            .map_err(stale)?;
        if segments.last().map_or(0, |last| last.docs.end as usize) != catalog.page_of.len() {
            return Err(stale("its catalog does not match its segments"));
        }
        Ok(Self { catalog, segments, frequencies: Frequencies::default(), idle: Mutex::default() })
    }

    /// The page that a document belongs to, unless it is deleted.
    fn page_of(&self, doc: Doc) -> Option<&PageRow> {
        self.catalog.pages.get(self.catalog.page_of[doc as usize] as usize)
    }

    fn candidates(
        &self,
        recall: &Recall<'_>,
        complete_only: bool,
        select: impl FnOnce(&Scores) -> selection::Selection,
    ) -> Result<Candidates, StoreError> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let reused = idle().pop();
        let mut scores = reused.unwrap_or_else(|| Scores::new(&self.catalog));
        let statistics = scores.accumulate(self, recall, complete_only).map_err(stale)?;
        let selection = select(&scores);
        let pages = self.describe(&selection.pages, &scores, recall).map_err(stale)?;
        scores.clear(&self.catalog);
        idle().push(scores);
        let selection::Selection { total, complete, facets, .. } = selection;
        Ok(Candidates { pages, total, complete, facets, statistics })
    }

    fn card<T: DeserializeOwned>(&self, doc: Option<Doc>) -> Result<T, StoreError> {
        let doc = doc.filter(|&doc| (doc as usize) < self.catalog.page_of.len());
        let doc = doc.ok_or_else(|| stale("a hit is not in it"))?;
        let segment = segments::holding(&self.segments, doc);
        let packed = segment.cards.get_document_bytes(doc - segment.docs.start).map_err(stale)?;
        postcard::from_bytes(&packed).map_err(stale)
    }
}

impl IndexReader for Reader {
    fn lexicon(&self) -> &Lexicon {
        &self.catalog.lexicon
    }

    fn sites(&self) -> &[String] {
        &self.catalog.labels.site
    }

    fn occurs(&self, form: &Form<'_>, filter: &Filter) -> Result<bool, StoreError> {
        let mut occurs = false;
        for field in form.fields.fields() {
            self.form_matches(form, field, |block| {
                occurs = occurs
                    || block
                        .matches()
                        .any(|(doc, _)| self.passes(self.catalog.page_of[doc as usize], filter));
            })
            .map_err(stale)?;
        }
        Ok(occurs)
    }

    fn recall(&self, recall: &Recall<'_>) -> Result<Candidates, StoreError> {
        if recall.matching != Matching::Partial {
            let complete = Recall { matching: Matching::Complete, ..*recall };
            let found =
                self.candidates(&complete, true, |scores| self.select(scores, &complete))?;
            if found.total > 0 || recall.matching == Matching::Complete {
                return Ok(found);
            }
        }
        self.candidates(recall, false, |scores| self.select(scores, recall))
    }

    fn recall_among(
        &self,
        recall: &Recall<'_>,
        places: &[Place],
    ) -> Result<Candidates, StoreError> {
        self.candidates(recall, false, |scores| self.select_among(scores, recall, places))
    }

    fn places(&self, site: &str) -> Result<Vec<Place>, StoreError> {
        Ok(self.places_of(site))
    }

    fn page(&self, page: Handle) -> Result<PageCard, StoreError> {
        let row = usize::try_from(page.0).ok().and_then(|place| self.catalog.pages.get(place));
        self.card(row.map(|row| row.doc))
    }

    fn section(&self, section: Handle) -> Result<SectionCard, StoreError> {
        self.card(Doc::try_from(section.0).ok())
    }
}
