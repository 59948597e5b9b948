//! Reading a generation.

use std::cell::Cell;
use std::io;
use std::path::Path;
use std::sync::Arc;

use serde::de::DeserializeOwned;
use trawline_model::StoreError;
use trawline_model::index::{
    Candidates, Filter, Handle, IndexReader, Retrieval, SectionAddress, SiteGroup, StoredPage,
    StoredSection, TermVariant,
};
use trawline_retrieval::{Catalog, Collection, DocId, Posting, Postings, RetrievedPages};
use trawline_text::{Lexicon, LexiconChanges};

use super::catalog_file::{self, SharedLexicon};
use super::error::stale;
use super::integrity::{IntegrityGuard, Verify};
use super::segments::{self, Segment, Segments};

pub(super) struct Reader {
    collection: Collection<Segments>,
    /// Shared with the readers of its views.
    guard: Arc<IntegrityGuard>,
}

/// The files of a generation, checked and opened.
pub(super) struct GenerationFiles {
    /// Without its lexicon.
    pub catalog: Catalog,
    pub lexicon_changes: LexiconChanges,
    pub segments: Vec<Segment>,
    guard: Arc<IntegrityGuard>,
}

impl GenerationFiles {
    pub(super) fn open(folder: &Path, verify: Verify) -> Result<Self, StoreError> {
        let (catalog, lexicon_changes) = catalog_file::load(folder)?;
        if verify == Verify::All && !catalog_file::is_lexicon_intact(folder) {
            return Err(stale("its lexicon is damaged"));
        }
        let index = tantivy::Index::open_in_dir(folder).map_err(stale)?;
        let guard = Arc::new(IntegrityGuard::new(index.clone(), folder, verify)?);
        let segments: Vec<Segment> = guard
            .read(|| segments::open(&index).and_then(Iterator::collect))
            .map_err(|error| match error {
                // A missing file has no checksum to fail.
                StoreError::Bug(_) => stale("a segment of it can't be opened"),
                other => other,
            })?;
        if segments.last().map_or(0, |last| last.docs.end as usize) != catalog.page_of.len() {
            return Err(stale("its catalog does not match its segments"));
        }
        Ok(Self { catalog, lexicon_changes, segments, guard })
    }
}

impl Reader {
    pub(super) fn open(folder: &Path, lexicon: &SharedLexicon) -> Result<Self, StoreError> {
        let GenerationFiles { mut catalog, lexicon_changes, segments, guard } =
            GenerationFiles::open(folder, Verify::Modified)?;
        catalog.lexicon = lexicon.load(folder, &lexicon_changes)?;
        let collection = Collection::new(catalog, Segments::new(segments), None);
        Ok(Self { collection, guard })
    }

    fn candidates(
        &self,
        find: impl FnOnce() -> io::Result<RetrievedPages>,
        retrieval: &Retrieval<'_>,
    ) -> Result<Candidates, StoreError> {
        let RetrievedPages { pages, counted, total, complete, statistics } =
            self.guard.read(find)?;
        let facets = self.collection.catalog.facets(&counted, retrieval);
        Ok(Candidates { pages, total, complete, facets, statistics })
    }

    fn stored_fields<T: DeserializeOwned>(&self, doc: Option<DocId>) -> Result<T, StoreError> {
        let doc = doc.filter(|&doc| (doc as usize) < self.collection.catalog.page_of.len());
        let doc = doc.ok_or_else(|| stale("a hit is not in it"))?;
        let segment = self.collection.postings.segment_of(doc);
        let packed =
            self.guard.read(|| segment.doc_store.get_document_bytes(doc - segment.docs.start))?;
        self.guard.read(|| postcard::from_bytes(&packed))
    }
}

impl IndexReader for Reader {
    fn lexicon(&self) -> &Lexicon {
        &self.collection.catalog.lexicon
    }

    fn sites(&self) -> &[String] {
        &self.collection.catalog.labels.site
    }

    fn site_groups(&self) -> &[SiteGroup] {
        self.collection.catalog.site_groups()
    }

    fn view(&self, sites: &[String]) -> Result<Arc<dyn IndexReader>, StoreError> {
        let collection = self.guard.read(|| super::view::of(&self.collection, sites))?;
        Ok(Arc::new(Self { collection, guard: Arc::clone(&self.guard) }))
    }

    fn check(&self) -> Result<(), StoreError> {
        self.guard.check_unchanged()
    }

    fn is_stale(&self) -> bool {
        self.guard.is_damaged()
    }

    fn occurs(&self, variant: &TermVariant<'_>, filter: &Filter) -> Result<bool, StoreError> {
        let Collection { catalog, postings, .. } = &self.collection;
        let occurs = Cell::new(false);
        let until_found = |doc| if occurs.get() { DocId::MAX } else { doc };
        let note = |Posting { doc, .. }| {
            occurs.set(occurs.get() || catalog.passes(catalog.page_of[doc as usize], filter));
        };
        for field in variant.fields.fields() {
            self.guard.read(|| postings.read(variant, field, until_found, note))?;
        }
        Ok(occurs.get())
    }

    fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, StoreError> {
        self.candidates(|| self.collection.retrieve(retrieval), retrieval)
    }

    fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        addresses: &[SectionAddress],
    ) -> Result<Candidates, StoreError> {
        self.candidates(|| self.collection.retrieve_among(retrieval, addresses), retrieval)
    }

    fn sections(&self, site: &str) -> Result<Vec<SectionAddress>, StoreError> {
        let Catalog { pages, page_of, labels, .. } = &self.collection.catalog;
        let docs = (0..).zip(page_of).filter(|&(doc, &ordinal): &(DocId, _)| {
            let page = pages.get(ordinal as usize);
            page.is_some_and(|page| {
                page.doc != doc && labels.site[page.labels.site as usize] == site
            })
        });
        let address = |(doc, &page): (DocId, &u32)| SectionAddress {
            page: Handle(page.into()),
            section: Handle(doc.into()),
        };
        Ok(docs.map(address).collect())
    }

    fn fingerprint(&self, page: Handle) -> Option<u64> {
        Some(self.collection.catalog.row(page)?.fingerprint)
    }

    fn variants(&self, page: Handle, filter: &Filter) -> Vec<(StoredPage, bool)> {
        self.collection.catalog.variants_of(page, filter)
    }

    fn resolve_variants(&self, filter: &mut Filter) {
        self.collection.catalog.resolve_variants(filter);
    }

    fn page(&self, page: Handle) -> Result<StoredPage, StoreError> {
        self.stored_fields(self.collection.catalog.row(page).map(|row| row.doc))
    }

    fn section(&self, section: Handle) -> Result<StoredSection, StoreError> {
        self.stored_fields(DocId::try_from(section.0).ok())
    }
}
