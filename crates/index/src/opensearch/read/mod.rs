//! Reading a generation.

mod counting;
mod matching;
mod part;
mod proposing;
mod recalling;
mod sample;
mod shelf;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::HashMap;
use serde_json::json;
use trawline_model::Cache;
use trawline_model::StoreError;
use trawline_model::index::{
    Candidates, FieldSet, Filter, Handle, IndexReader, Matching, PageKey, Pattern, Retrieval,
    SectionAddress, StoredPage, StoredSection, TermVariant,
};
use trawline_retrieval::DocFrequency;
use trawline_text::Lexicon;

use super::blob::{Blob, Contents};
use super::inventory::Name;
use super::layout::cards::Cards;
use super::search::Hit;
use super::transport::Client;
use matching::Alternatives;

pub(super) struct Reader {
    client: Client,
    /// It shows this generation's pages alone, and goes before any of them is deleted.
    alias: String,
    name: Name,
    /// The pages that its figures are of.
    counted: Filter,
    contents: Contents,
    places: HashMap<PageKey, u32>,
    frequencies: Cache<DocFrequency>,
    stored_fields: Cache<Cards>,
    is_stale: AtomicBool,
}

impl Reader {
    pub(super) fn open(client: Client, index: &str, alias: &Name) -> Result<Self, StoreError> {
        let contents = Contents::load(&client, alias)?;
        contents.verify(&client, index, alias.generation)?;
        Ok(Self::new(client, alias, contents, Filter::default()))
    }

    fn new(client: Client, alias: &Name, contents: Contents, counted: Filter) -> Self {
        Self {
            client,
            alias: alias.to_string(),
            name: alias.clone(),
            counted,
            places: contents.places(),
            contents,
            frequencies: Cache::new(8, 4),
            stored_fields: Cache::for_prefetching(48),
            is_stale: false.into(),
        }
    }

    fn place(&self, hit: &Hit) -> Option<u32> {
        self.places.get(&hit.key()).copied()
    }

    /// Notes whether `outcome` shows the generation to be gone. The next try then opens it
    /// again, and so finds the one that replaced it or has it rebuilt.
    fn watch<T>(&self, outcome: Result<T, StoreError>) -> Result<T, StoreError> {
        let Err(StoreError::StaleIndex(cause)) = outcome else { return outcome };
        self.is_stale.store(true, Ordering::Relaxed);
        Err(StoreError::Unavailable(format!(
            "the index changed while it was being read ({cause}); try again"
        )))
    }
}

impl IndexReader for Reader {
    fn lexicon(&self) -> &Lexicon {
        &self.contents.catalog.lexicon
    }

    fn sites(&self) -> &[String] {
        &self.contents.catalog.labels.site
    }

    fn view(&self, sites: &[String]) -> Result<Arc<dyn IndexReader>, StoreError> {
        Ok(Arc::new(self.watch(self.of_sites(sites))?))
    }

    fn occurs(&self, variant: &TermVariant<'_>, filter: &Filter) -> Result<bool, StoreError> {
        let word = Pattern::Word(vec![variant.clone()]);
        let mut conditions = matching::passing(filter);
        conditions.push(Alternatives::of([(&word, FieldSet::ALL)]).pages());
        Ok(self.watch(self.count(&json!({ "bool": { "filter": conditions } }), filter))? > 0)
    }

    fn retrieve(&self, retrieval: &Retrieval<'_>) -> Result<Candidates, StoreError> {
        if retrieval.matching != Matching::Partial {
            let found = self.watch(
                self.find(&Retrieval { matching: Matching::Complete, ..retrieval.clone() }),
            )?;
            if found.total > 0 || retrieval.matching == Matching::Complete {
                return Ok(found);
            }
        }
        self.watch(self.find(&Retrieval { matching: Matching::Partial, ..retrieval.clone() }))
    }

    fn retrieve_among(
        &self,
        retrieval: &Retrieval<'_>,
        places: &[SectionAddress],
    ) -> Result<Candidates, StoreError> {
        self.watch(self.find_among(retrieval, places))
    }

    fn sections(&self, site: &str) -> Result<Vec<SectionAddress>, StoreError> {
        let pages = (0..).zip(&self.contents.catalog.pages);
        let pages = pages.filter(|(_, row)| self.sites()[row.labels.site as usize] == site);
        let sections = pages.flat_map(|(place, row): (u32, _)| {
            let page = Handle(place.into());
            (0..row.section_count)
                .map(move |it| SectionAddress { page, section: section_handle(place, it) })
        });
        Ok(sections.collect())
    }

    fn prefetch(&self, places: &mut dyn Iterator<Item = SectionAddress>) -> Result<(), StoreError> {
        self.watch(self.prefetch_sections(places.map(|place| place.section)))
    }

    fn check(&self) -> Result<(), StoreError> {
        self.watch(self.count(&json!({ "match_none": {} }), &Filter::default())).map(drop)
    }

    fn is_stale(&self) -> bool {
        self.is_stale.load(Ordering::Relaxed)
    }

    fn page(&self, page: Handle) -> Result<StoredPage, StoreError> {
        self.watch(self.stored_page(page))
    }

    fn section(&self, section: Handle) -> Result<StoredSection, StoreError> {
        self.watch(self.stored_section(section))
    }
}

/// The handle of a section: its page's place, above its number in the page.
fn section_handle(place: u32, number: u32) -> Handle {
    Handle(u64::from(place) << 32 | u64::from(number))
}

#[expect(clippy::cast_possible_truncation, reason = "it takes the two halves apart")]
fn section_of(handle: Handle) -> (u32, u32) {
    ((handle.0 >> 32) as u32, handle.0 as u32)
}
