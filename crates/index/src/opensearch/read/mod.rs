//! Reading a generation.

mod aggregations;
mod first_pass;
mod matching;
mod rescore;
mod retrieve;
mod stored_fields;
mod view;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use serde_json::json;
use trawline_model::Cache;
use trawline_model::StoreError;
use trawline_model::index::{
    Candidates, FieldSet, Filter, Handle, IndexReader, Matching, PageKey, Pattern, Retrieval,
    SectionAddress, SiteGroup, StoredPage, StoredSection, TermVariant,
};
use trawline_retrieval::DocFrequency;
use trawline_text::Lexicon;

use super::aliases::Alias;
use super::blob::{Blob, Manifest};
use super::layout::stored_fields::StoredChunk;
use super::search::Hit;
use super::transport::Client;
use matching::Disjunction;

pub(super) struct Reader {
    client: Client,
    /// The alias that selects this generation's pages. It is removed before any of them is deleted.
    alias: String,
    name: Alias,
    /// The pages that its statistics are counted over: all, or the sites of a view.
    counted: Filter,
    manifest: Manifest,
    ordinals: HashMap<PageKey, u32>,
    frequencies: Cache<DocFrequency>,
    stored_fields: Cache<StoredChunk>,
    is_stale: AtomicBool,
}

impl Reader {
    pub(super) fn open(client: Client, index: &str, alias: &Alias) -> Result<Self, StoreError> {
        let manifest = Manifest::load(&client, alias)?;
        manifest.verify(&client, index, alias.generation)?;
        Ok(Self::new(client, alias, manifest, Filter::default()))
    }

    fn new(client: Client, alias: &Alias, manifest: Manifest, counted: Filter) -> Self {
        Self {
            client,
            alias: alias.to_string(),
            name: alias.clone(),
            counted,
            ordinals: manifest.ordinals(),
            manifest,
            frequencies: Cache::new(8, 4),
            stored_fields: Cache::for_prefetching(48),
            is_stale: false.into(),
        }
    }

    fn ordinal(&self, hit: &Hit) -> Option<u32> {
        self.ordinals.get(&hit.key()).copied()
    }

    /// Marks the reader as stale if `outcome` shows that its generation is gone. The next search
    /// then opens the index again, and finds a newer generation or has it rebuilt.
    fn detect_stale<T>(&self, outcome: Result<T, StoreError>) -> Result<T, StoreError> {
        let Err(StoreError::StaleIndex(cause)) = outcome else { return outcome };
        self.is_stale.store(true, Ordering::Relaxed);
        Err(StoreError::Unavailable(format!(
            "the index changed while it was being read ({cause}); try again"
        )))
    }
}

impl IndexReader for Reader {
    fn lexicon(&self) -> &Lexicon {
        &self.manifest.catalog.lexicon
    }

    fn sites(&self) -> &[String] {
        &self.manifest.catalog.labels.site
    }

    fn site_groups(&self) -> &[SiteGroup] {
        self.manifest.catalog.site_groups()
    }

    fn view(&self, sites: &[String]) -> Result<Arc<dyn IndexReader>, StoreError> {
        Ok(Arc::new(self.detect_stale(self.restrict_to(sites))?))
    }

    fn occurs(&self, variant: &TermVariant<'_>, filter: &Filter) -> Result<bool, StoreError> {
        let word = Pattern::Word(vec![variant.clone()]);
        let mut conditions = self.indexed_conditions(filter);
        conditions.push(Disjunction::of([(&word, FieldSet::ALL)]).pages());
        Ok(self.detect_stale(self.count(&json!({ "bool": { "filter": conditions } }), filter))? > 0)
    }

    fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, StoreError> {
        if retrieval.site_terms.iter().any(|group| group.allows_partial) {
            let find = |matching| self.find(&Retrieval { matching, ..retrieval.clone() });
            return self.detect_stale(self.settled_matching(retrieval).and_then(find));
        }
        if retrieval.matching != Matching::Partial {
            let found = self.detect_stale(
                self.find(&Retrieval { matching: Matching::Complete, ..retrieval.clone() }),
            )?;
            if found.total > 0 || retrieval.matching == Matching::Complete {
                return Ok(found);
            }
        }
        self.detect_stale(
            self.find(&Retrieval { matching: Matching::Partial, ..retrieval.clone() }),
        )
    }

    fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        addresses: &[SectionAddress],
    ) -> Result<Candidates, StoreError> {
        self.detect_stale(self.find_among(retrieval, addresses))
    }

    fn sections(&self, site: &str) -> Result<Vec<SectionAddress>, StoreError> {
        let pages = (0..).zip(&self.manifest.catalog.pages);
        let pages = pages.filter(|(_, row)| self.sites()[row.labels.site as usize] == site);
        let sections = pages.flat_map(|(ordinal, row): (u32, _)| {
            let page = Handle(ordinal.into());
            (0..row.section_count)
                .map(move |it| SectionAddress { page, section: section_handle(ordinal, it) })
        });
        Ok(sections.collect())
    }

    fn fingerprint(&self, page: Handle) -> Option<u64> {
        Some(self.manifest.catalog.row(page)?.fingerprint)
    }

    fn prefetch(
        &self,
        addresses: &mut dyn Iterator<Item = SectionAddress>,
    ) -> Result<(), StoreError> {
        self.detect_stale(self.prefetch_sections(addresses.map(|address| address.section)))
    }

    fn check(&self) -> Result<(), StoreError> {
        self.detect_stale(self.count(&json!({ "match_none": {} }), &Filter::default())).map(drop)
    }

    fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed)
    }

    fn variants(&self, page: Handle, filter: &Filter) -> Vec<(StoredPage, bool)> {
        self.manifest.catalog.variants_of(page, filter)
    }

    fn resolve_variants(&self, filter: &mut Filter) {
        self.manifest.catalog.resolve_variants(filter);
    }

    fn page(&self, page: Handle) -> Result<StoredPage, StoreError> {
        self.detect_stale(self.stored_page(page))
    }

    fn section(&self, section: Handle) -> Result<StoredSection, StoreError> {
        self.detect_stale(self.stored_section(section))
    }
}

/// The handle of a section: its page's ordinal in the high 32 bits, and its number within the page
/// in the low.
fn section_handle(ordinal: u32, number: u32) -> Handle {
    Handle(u64::from(ordinal) << 32 | u64::from(number))
}

#[expect(clippy::cast_possible_truncation, reason = "it takes the two halves apart")]
fn section_of(handle: Handle) -> (u32, u32) {
    ((handle.0 >> 32) as u32, handle.0 as u32)
}
