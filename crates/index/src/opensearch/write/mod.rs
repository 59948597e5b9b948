//! Writing a generation.
//!
//! Any number of processes write pages. The one that began the build then reads back what arrived,
//! so it needs no message from the others, and publishes nothing that OpenSearch does not have.

mod bulk;
mod multipart;

use foldhash::HashMap;
use serde_json::json;
use trawline_model::index::{IndexBuilder, IndexedPage, KeptSites, PageFacts, PageKey, PageWriter};
use trawline_model::{Generation, StoreError};
use trawline_retrieval::Catalog;
use trawline_text::Lexicon;

use super::aliases::Alias;
use super::blob::{Blob, Manifest};
use super::error::damaged;
use super::layout::generations;
use super::layout::page::{self, PageDocs};
use super::layout::term_vectors::{self, PageHeader};
use super::statistics::{IndexStatistics, TERM_VECTOR_BATCH};
use super::transport::Client;
pub(super) use bulk::Bulk;

/// Puts pages into a build.
pub(super) struct Writer {
    bulk: Bulk,
    generation: Generation,
}

impl Writer {
    pub(super) fn new(client: Client, build: &Alias) -> Self {
        Self { bulk: Bulk::new(client, build.to_string()), generation: build.generation }
    }
}

impl PageWriter for Writer {
    fn put(&self, page: &IndexedPage<'_>) -> Result<(), StoreError> {
        let documents = page::documents(page, self.generation).map_err(StoreError::backend)?;
        documents.iter().try_for_each(|(id, document)| self.bulk.index(id, document))
    }

    fn flush(&self) -> Result<(), StoreError> {
        self.bulk.flush()
    }
}

/// The pages and statistics of the generation that a build starts from.
#[derive(Default)]
pub(super) struct Base {
    generation: Generation,
    /// Without its lexicon.
    catalog: Option<Catalog>,
    pages: HashMap<PageKey, PageState>,
    statistics: IndexStatistics,
}

/// A page that OpenSearch has.
#[derive(Clone, Copy)]
struct PageState {
    fingerprint: u64,
    docs: PageDocs,
    length: f32,
}

impl Base {
    pub(super) fn load(client: &Client, index: &str, alias: &Alias) -> Result<Self, StoreError> {
        let manifest = Manifest::load(client, alias)?;
        manifest.verify(client, index, alias.generation)?;
        let pages = manifest.catalog.pages.iter().zip(&manifest.since).map(|(row, &since)| {
            let docs = PageDocs { key: row.key, since, sections: row.section_count };
            (row.key, PageState { fingerprint: row.fingerprint, docs, length: row.length })
        });
        let (pages, generation) = (pages.collect(), alias.generation);
        let catalog = Some(Catalog { lexicon: Lexicon::default(), ..manifest.catalog });
        drop(manifest.since);
        Ok(Self { generation, catalog, pages, statistics: IndexStatistics::load(client, alias)? })
    }
}

pub(super) struct Builder {
    client: Client,
    index: String,
    alias: Alias,
    writer: Writer,
    /// The base generation's pages and statistics, which `finish` updates to those of the new one.
    state: Base,
}

impl Builder {
    pub(super) fn new(client: Client, index: String, alias: Alias, state: Base) -> Self {
        Self { writer: Writer::new(client.clone(), &alias), client, index, alias, state }
    }

    /// Reads back the pages that were written and adds them to the statistics. Returns the pages
    /// that they replace.
    fn read_back(&mut self, wanted: &HashMap<PageKey, u64>) -> Result<Vec<PageDocs>, StoreError> {
        let Self { client, index, alias, writer, state } = self;
        let (columns, mut replaced) = (term_vectors::all_columns(), Vec::new());
        let added = generations::pages_added_in(alias.generation);
        client.scan(index, &added, (&columns, TERM_VECTOR_BATCH), |hit| {
            let (key, header) = (hit.key(), PageHeader::of(hit)?);
            let docs = PageDocs { key, since: alias.generation.0, sections: header.sections() };
            if wanted.get(&key) != Some(&header.fingerprint) {
                return docs.ids().try_for_each(|id| writer.bulk.delete(&id));
            }
            let length = state.statistics.add(hit, &header, &columns)?;
            let page = PageState { fingerprint: header.fingerprint, docs, length };
            replaced.extend(state.pages.insert(key, page).map(|old| old.docs));
            Ok(())
        })?;
        Ok(replaced)
    }

    /// Soft-deletes pages of the base from this generation. Earlier generations keep them.
    fn soft_delete_pages(&mut self, pages: &[PageDocs]) -> Result<(), StoreError> {
        let Self { client, index, alias, writer, state } = self;
        let (columns, soft_delete) =
            (term_vectors::all_columns(), generations::soft_delete(alias.generation));
        for pages in pages.chunks(TERM_VECTOR_BATCH) {
            let keys: Vec<i64> = pages.iter().map(|it| it.key.0.cast_signed()).collect();
            let query =
                json!([generations::pages_of(state.generation), { "terms": { "key": keys } }]);
            let remove = |hit: &_| state.statistics.remove(hit, &columns);
            client.scan(index, &query, (&columns, TERM_VECTOR_BATCH + 1), remove)?;
            for id in pages.iter().flat_map(|docs| docs.ids()) {
                writer.bulk.update(&id, &soft_delete)?;
            }
        }
        Ok(())
    }

    fn manifest(&self, mut catalog: Catalog) -> Result<Manifest, StoreError> {
        let mut since = Vec::with_capacity(catalog.pages.len());
        for row in &mut catalog.pages {
            let state =
                self.state.pages.get(&row.key).filter(|it| it.fingerprint == row.fingerprint);
            let state = state.ok_or_else(|| damaged("a page never reached OpenSearch"))?;
            (row.doc, row.section_count, row.length) = (0, state.docs.sections, state.length);
            since.push(state.docs.since);
        }
        self.state.statistics.complete(&mut catalog);
        Ok(Manifest { catalog, since })
    }

    /// Replaces the build's alias with its generation's, unless another build has removed it.
    fn close(&self) -> Result<(), StoreError> {
        let (build, finished) = (self.alias.to_string(), self.alias.finished().to_string());
        let filter = generations::pages_of(self.alias.generation);
        let swapped = self.client.change_aliases(&[
            json!({ "remove": { "index": self.index, "alias": build, "must_exist": true } }),
            json!({ "add": { "index": self.index, "alias": finished, "filter": filter } }),
        ]);
        self.client.ok_if_exists(&finished, swapped)
    }

    /// Makes all that was written searchable.
    fn flush_and_refresh(&self) -> Result<(), StoreError> {
        self.writer.flush()?;
        self.client.refresh(&self.alias.to_string()).map_err(|error| match error {
            StoreError::StaleIndex(_) => StoreError::BuildEnded,
            other => other,
        })
    }
}

impl PageWriter for Builder {
    fn put(&self, page: &IndexedPage<'_>) -> Result<(), StoreError> {
        if self.holds(page.key, page.fingerprint) { Ok(()) } else { self.writer.put(page) }
    }

    fn flush(&self) -> Result<(), StoreError> {
        self.writer.flush()
    }
}

impl IndexBuilder for Builder {
    fn holds(&self, key: PageKey, fingerprint: u64) -> bool {
        self.state.pages.get(&key).is_some_and(|state| state.fingerprint == fingerprint)
    }

    fn build_id(&self) -> Option<String> {
        Some(self.alias.to_string())
    }

    fn has_base(&self) -> bool {
        self.state.catalog.is_some()
    }

    fn finish(
        mut self: Box<Self>,
        pages: Vec<PageFacts<'_>>,
        kept: &KeptSites,
    ) -> Result<(), StoreError> {
        self.flush_and_refresh()?;
        let listing = self.state.catalog.take().unwrap_or_default().next_listing(pages, kept);
        let wanted: HashMap<_, _> =
            listing.pages.iter().map(|it| (it.key, it.fingerprint)).collect();
        let mut gone = self.read_back(&wanted)?;
        let removed = self.state.pages.extract_if(|key, _| !wanted.contains_key(key));
        gone.extend(removed.map(|(_, state)| state.docs));
        drop(wanted);
        self.soft_delete_pages(&gone)?;

        let (manifest, generation) = (self.manifest(listing)?, self.alias.generation);
        manifest.save(&self.writer.bulk, generation)?;
        self.state.statistics.save(&self.writer.bulk, generation)?;
        self.flush_and_refresh()?;
        manifest.verify(&self.client, &self.index, generation)?;
        self.close()
    }
}
