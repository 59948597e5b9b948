//! The index that a bundle is written from. It analyses pages as they are put, and keeps them.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use trawline_index::{MAX_INCREMENT, TermTable, each_term};
use trawline_model::index::{
    Field, Index, IndexBuilder, IndexReader, IndexedPage, IndexedVariant, KeptSites, PageFacts,
    PageKey, PageWriter, StoredPage, StoredSection,
};
use trawline_model::{Generation, StoreError, narrow};
use trawline_search::Synonyms;

use crate::{BundleError, EncodedIndex, write};

/// Gathers the pages of a bundle. Its clones share them, and each generation keeps the last one's.
#[derive(Clone, Default)]
pub struct Collector(Arc<Mutex<Collected>>);

#[derive(Default)]
struct Collected {
    pages: HashMap<PageKey, AnalysedPage>,
    /// A thread takes a table for as long as it analyses a page.
    term_tables: Vec<Option<TermTable>>,
    /// The pages of the last generation, highest PageRank first.
    listed: Vec<Facts>,
}

/// A page's stored fields and tokens.
pub(crate) struct AnalysedPage {
    fingerprint: u64,
    pub stored: StoredPage,
    /// Each with its popularity.
    pub sections: Vec<(StoredSection, u8)>,
    /// The number of the table that has its terms.
    pub term_table: usize,
    /// The term and the position of each token.
    pub tokens: Vec<(u32, u32)>,
    /// The fields that have tokens, in the order of those.
    pub fields: Vec<FieldTokens>,
}

/// The tokens of one field of a document.
pub(crate) struct FieldTokens {
    /// 0 for the page's own document, and then its sections.
    pub doc: u32,
    pub field: Field,
    pub words: u32,
    pub tokens: std::ops::Range<usize>,
}

/// What a bundle keeps of [`PageFacts`].
pub(crate) struct Facts {
    key: PageKey,
    /// Its place in the order of PageRank.
    pub rank: usize,
    pub citations: f32,
    pub boost: f32,
    pub is_secondary: bool,
    pub variants: Vec<IndexedVariant>,
}

impl Facts {
    pub fn with<'a>(&'a self, page: &'a AnalysedPage) -> PageFacts<'a> {
        let StoredPage { site, id, language, version, .. } = &page.stored;
        let Self { key, citations, boost, is_secondary, ref variants, .. } = *self;
        let (fingerprint, authority) = (page.fingerprint, 0.0);
        PageFacts {
            key,
            fingerprint,
            site,
            id,
            language,
            version,
            authority,
            citations,
            boost,
            is_secondary,
            variants,
        }
    }
}

impl AnalysedPage {
    fn new(page: &IndexedPage<'_>, term_table: usize, terms: &mut TermTable) -> Self {
        let (mut tokens, mut fields) = (Vec::new(), Vec::new());
        let documents = [&page.texts].into_iter().chain(page.sections.iter().map(|it| &it.texts));
        for (doc, texts) in (0..).zip(documents) {
            for field in Field::ALL {
                let (start, mut words, mut position) = (tokens.len(), 0, 0);
                for (_, text) in texts.iter().filter(|it| it.0 == field) {
                    words += each_term(field, text, |term, increment| {
                        position += increment;
                        tokens.push((terms.id(term), position.saturating_sub(MAX_INCREMENT)));
                    });
                }
                if tokens.len() > start {
                    fields.push(FieldTokens { doc, field, words, tokens: start..tokens.len() });
                }
            }
        }
        tokens.shrink_to_fit();
        let sections = page.sections.iter().map(|it| (owned(&it.stored), it.popularity)).collect();
        let (fingerprint, stored) = (page.fingerprint, page.stored.clone());
        Self { fingerprint, stored, sections, term_table, tokens, fields }
    }

    /// The number of its documents.
    pub fn docs(&self) -> u32 {
        narrow(self.sections.len()) + 1
    }
}

fn owned(section: &StoredSection<Cow<'_, str>>) -> StoredSection {
    StoredSection {
        heading: section.heading.to_string(),
        trail: section.trail.iter().map(ToString::to_string).collect(),
        anchor: section.anchor.as_deref().map(str::to_owned),
        offset: section.offset,
        text: section.text.to_string(),
    }
}

impl Collector {
    fn lock(&self) -> MutexGuard<'_, Collected> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the pages of the last generation, and encodes them in at most `max_files` files.
    ///
    /// # Errors
    /// If there is no page, or the files are too few.
    pub fn encode(
        &self,
        synonyms: &Synonyms,
        max_files: Option<usize>,
    ) -> Result<EncodedIndex, BundleError> {
        let Collected { mut pages, term_tables, listed } = std::mem::take(&mut *self.lock());
        let listed =
            listed.into_iter().filter_map(|facts| Some((pages.remove(&facts.key)?, facts)));
        let mut pages: Vec<_> = listed.collect();
        if pages.is_empty() {
            return Err(BundleError::NoPages);
        }
        pages.sort_by(|(a, _), (b, _)| {
            (&a.stored.site, &a.stored.id).cmp(&(&b.stored.site, &b.stored.id))
        });
        let term_tables: Vec<_> = term_tables.into_iter().map(Option::unwrap_or_default).collect();
        write::encode(&pages, &term_tables, synonyms, max_files)
    }
}

impl Index for Collector {
    fn open(&self, _: Generation) -> Result<Arc<dyn IndexReader>, StoreError> {
        Err(StoreError::StaleIndex("it is only written".into()))
    }

    fn build(&self, _: Generation) -> Result<Box<dyn IndexBuilder>, StoreError> {
        Ok(Box::new(self.clone()))
    }

    fn retain(&self, _: Generation) {}
}

impl PageWriter for Collector {
    fn put(&self, page: &IndexedPage<'_>) -> Result<(), StoreError> {
        let (number, mut terms) = {
            let tables = &mut self.lock().term_tables;
            let idle = tables.iter_mut().enumerate().find_map(|(at, it)| Some((at, it.take()?)));
            idle.unwrap_or_else(|| {
                tables.push(None);
                (tables.len() - 1, TermTable::default())
            })
        };
        let analysed = AnalysedPage::new(page, number, &mut terms);
        let mut collected = self.lock();
        collected.term_tables[number] = Some(terms);
        collected.pages.insert(page.key, analysed);
        Ok(())
    }

    fn flush(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

impl IndexBuilder for Collector {
    fn holds(&self, key: PageKey, fingerprint: u64) -> bool {
        self.lock().pages.get(&key).is_some_and(|page| page.fingerprint == fingerprint)
    }

    fn finish(self: Box<Self>, pages: Vec<PageFacts<'_>>, _: &KeptSites) -> Result<(), StoreError> {
        let keep = |(rank, page): (usize, PageFacts<'_>)| {
            let PageFacts { key, citations, boost, is_secondary, variants, .. } = page;
            Facts { key, rank, citations, boost, is_secondary, variants: variants.to_vec() }
        };
        self.lock().listed = pages.into_iter().enumerate().map(keep).collect();
        Ok(())
    }
}
