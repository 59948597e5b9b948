//! A bundle as an index. What is not loaded reads as empty, and is noted as missed.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError};

use trawline_model::index::{
    Candidates, Field, Filter, Handle, IndexReader, Retrieval, SectionAddress, SiteGroup,
    StoredPage, StoredSection, TermVariant,
};
use trawline_model::{StoreError, narrow};
use trawline_retrieval::{Collection, DocId, Posting, Postings, RetrievedPages};
use trawline_text::Lexicon;

use crate::Bundle;
use crate::blocks::Record;
use crate::format::{BitReader, FieldPostings, Table, TextBlock, part_of, postings_key, term_key};
use crate::lexicon::Selection;

/// The loaded postings of a bundle.
pub(crate) struct LoadedPostings<'a>(pub &'a Bundle);

impl LoadedPostings<'_> {
    fn list(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        positions: bool,
    ) -> Option<&FieldPostings> {
        if !variant.fields.contains(field) {
            return None;
        }
        let (key, blocks, codec) =
            (term_key(&variant.term), &self.0.blocks, self.0.manifest.codec());
        let record = blocks.get(&Table::Terms.key(key.as_bytes()))?;
        let mut input = BitReader::new(&record.value);
        let header = codec.read_header(&mut input);
        let at = header.fields.iter().position(|it| it.0 == field)?;
        let inline = header.inline_parts;
        let last = part_of(field, positions).max(inline.saturating_sub(1));
        // All are asked for before any is found missing, so that they come in one round.
        let others: Vec<_> =
            (inline..=last).map(|it| blocks.get(&postings_key(&key, it))).collect();
        if others.iter().any(Option::is_none) {
            return None;
        }
        let decode = || {
            let empty = |&(field, _)| FieldPostings { field, postings: vec![], positions: vec![] };
            let mut lists: Vec<_> = header.fields.iter().map(empty).collect();
            for part in 0..=last {
                if let Some(record) =
                    part.checked_sub(inline).and_then(|it| others[usize::from(it)])
                {
                    input = BitReader::new(&record.value);
                }
                codec.read_part((&header, part), &mut input, &mut lists);
            }
            lists
        };
        record.postings[usize::from(last)].get_or_init(decode).get(at)
    }
}

impl Postings for LoadedPostings<'_> {
    fn read(
        &self,
        variant: &TermVariant<'_>,
        field: Field,
        _seek: impl Fn(DocId) -> DocId,
        each: impl FnMut(Posting),
    ) -> io::Result<()> {
        self.list(variant, field, false)
            .map_or(&[][..], |it| &it.postings)
            .iter()
            .copied()
            .for_each(each);
        Ok(())
    }

    fn positions(
        &self,
        variants: &[TermVariant<'_>],
        field: Field,
        docs: &[DocId],
        mut each: impl FnMut(DocId, u32),
    ) -> io::Result<()> {
        let is_wanted = |posting: &Posting| docs.binary_search(&posting.doc).is_ok();
        for variant in variants {
            let is_needed = |list: &&FieldPostings| list.postings.iter().any(is_wanted);
            let needed = self.list(variant, field, false).filter(is_needed);
            let Some(list) = needed.and_then(|_| self.list(variant, field, true)) else { continue };
            let mut positions = list.positions.as_slice();
            for posting in &list.postings {
                let own = positions.split_off(..posting.count as usize).unwrap_or_default();
                if is_wanted(posting) {
                    for &position in own {
                        each(posting.doc, position);
                    }
                }
            }
        }
        Ok(())
    }
}

/// One run of a search.
pub(crate) struct Reader<'a> {
    pub collection: Collection<LoadedPostings<'a>>,
    /// The terms that are called for, and whether the lexicon lacks some that are loaded.
    pub selection: Mutex<(Selection, bool)>,
}

impl Reader<'_> {
    fn bundle(&self) -> &Bundle {
        self.collection.postings.0
    }

    /// Whether the run is void, as its lexicon should have had more of the loaded terms.
    pub fn must_rerun(&self) -> bool {
        let mut selection = self.selection.lock().unwrap_or_else(PoisonError::into_inner);
        selection.1 |= selection.0.extend(self.bundle(), self.lexicon());
        selection.1
    }

    fn text_block(&self, doc: usize) -> Option<usize> {
        self.bundle().blocks.find(&Table::Text.key(&narrow(doc).to_be_bytes()))
    }
}

/// The page and the section with a document in a block of text, or else the first after it.
fn stored_fields(block: &[Record], doc: usize) -> Option<(StoredPage, StoredSection)> {
    let Record { key, value, .. } = block.first()?;
    let first = u32::from_be_bytes(*key.last_chunk()?) as usize;
    let mut skipped = doc.saturating_sub(first);
    for (page, mut sections) in postcard::from_bytes::<TextBlock>(value).ok()? {
        if skipped < sections.len() {
            return Some((page, sections.swap_remove(skipped)));
        }
        skipped = skipped.saturating_sub(sections.len() + 1);
    }
    None
}

impl IndexReader for Reader<'_> {
    fn lexicon(&self) -> &Lexicon {
        &self.collection.catalog.lexicon
    }

    fn sites(&self) -> &[String] {
        &self.collection.catalog.labels.site
    }

    fn site_groups(&self) -> &[SiteGroup] {
        self.collection.catalog.site_groups()
    }

    fn view(&self, _: &[String]) -> Result<Arc<dyn IndexReader>, StoreError> {
        Err(unsupported())
    }

    fn occurs(&self, variant: &TermVariant<'_>, filter: &Filter) -> Result<bool, StoreError> {
        let Collection { catalog, postings, .. } = &self.collection;
        let passes = |it: &Posting| catalog.passes(catalog.page_of[it.doc as usize], filter);
        let mut lists = variant.fields.fields().filter_map(|it| postings.list(variant, it, false));
        Ok(lists.any(|list| list.postings.iter().any(passes)))
    }

    fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, StoreError> {
        if self.must_rerun() {
            return Err(StoreError::Rebuilding);
        }
        // Reading postings from memory can't fail.
        let RetrievedPages { pages, counted, total, complete, statistics } =
            self.collection.retrieve(retrieval).unwrap_or_default();
        let facets = self.collection.catalog.facets(&counted, retrieval);
        Ok(Candidates { pages, total, complete, facets, statistics })
    }

    fn retrieve_among(
        &self,
        _: &Retrieval<'_>,
        _: &[SectionAddress],
    ) -> Result<Candidates, StoreError> {
        Err(unsupported())
    }

    fn sections(&self, _: &str) -> Result<Vec<SectionAddress>, StoreError> {
        Err(unsupported())
    }

    fn check(&self) -> Result<(), StoreError> {
        Ok(())
    }

    fn variants(&self, page: Handle, filter: &Filter) -> Vec<(StoredPage, bool)> {
        self.collection.catalog.variants_of(page, filter)
    }

    fn resolve_variants(&self, filter: &mut Filter) {
        self.collection.catalog.resolve_variants(filter);
    }

    /// Any block with a section of the page has it, and a hit is about to ask for one.
    fn page(&self, page: Handle) -> Result<StoredPage, StoreError> {
        let find = || {
            let docs = self.collection.catalog.row(page)?.sections();
            let mut blocks = self.text_block(docs.start)?..=self.text_block(docs.end - 1)?;
            stored_fields(blocks.find_map(|it| self.bundle().blocks.peek(it))?, docs.start)
        };
        Ok(find().unwrap_or_default().0)
    }

    fn section(&self, section: Handle) -> Result<StoredSection, StoreError> {
        self.bundle().is_cutting_snippets.store(true, Relaxed);
        let find = || {
            let doc = usize::try_from(section.0).ok()?;
            stored_fields(self.bundle().blocks.read(self.text_block(doc)?)?, doc)
        };
        Ok(find().unwrap_or_default().1)
    }
}

fn unsupported() -> StoreError {
    StoreError::Refused("a static bundle only searches by words".into())
}
