//! Writing a generation.
//!
//! Any number of processes put pages. The one that began the build then reads back what arrived,
//! so it needs no word from the others, and publishes nothing that OpenSearch does not have.

mod bulk;
mod multipart;

use foldhash::HashMap;
use serde_json::json;
use trawline_model::index::{IndexBuilder, IndexedPage, PageFacts, PageKey, PageWriter};
use trawline_model::{Generation, StoreError};
use trawline_retrieval::Catalog;

use super::blob::{Blob, Contents};
use super::error::damaged;
use super::inventory::Name;
use super::layout::digest::{self, Shape};
use super::layout::marks;
use super::layout::page::{self, Edition};
use super::ledger::{DIGESTS, Ledger};
use super::transport::Client;
pub(super) use bulk::Bulk;

/// Puts pages into a build.
pub(super) struct Writer {
    bulk: Bulk,
    generation: Generation,
}

impl Writer {
    pub(super) fn new(client: Client, build: &Name) -> Self {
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

/// What a build begins with.
#[derive(Default)]
pub(super) struct Base {
    generation: Generation,
    pages: HashMap<PageKey, Held>,
    ledger: Ledger,
}

/// A page that OpenSearch has.
#[derive(Clone, Copy)]
struct Held {
    fingerprint: u64,
    edition: Edition,
    length: f32,
}

impl Base {
    pub(super) fn load(client: &Client, index: &str, alias: &Name) -> Result<Self, StoreError> {
        let contents = Contents::load(client, alias)?;
        contents.verify(client, index, alias.generation)?;
        let pages = contents.catalog.pages.iter().zip(&contents.since).map(|(row, &since)| {
            let edition = Edition { key: row.key, since, sections: row.section_count };
            (row.key, Held { fingerprint: row.fingerprint, edition, length: row.length })
        });
        let (pages, generation) = (pages.collect(), alias.generation);
        drop(contents);
        Ok(Self { generation, pages, ledger: Ledger::load(client, alias)? })
    }
}

pub(super) struct Builder {
    client: Client,
    index: String,
    alias: Name,
    writer: Writer,
    /// It follows the changes while the build is finished.
    held: Base,
}

impl Builder {
    pub(super) fn new(client: Client, index: String, alias: Name, held: Base) -> Self {
        Self { writer: Writer::new(client.clone(), &alias), client, index, alias, held }
    }

    /// Takes in the pages that were put. Returns those that they replace.
    fn receive(&mut self, wanted: &HashMap<PageKey, u64>) -> Result<Vec<Edition>, StoreError> {
        let Self { client, index, alias, writer, held } = self;
        let (columns, mut replaced) = (digest::all_columns(), Vec::new());
        let added = marks::pages_added_in(alias.generation);
        client.scan(index, &added, (&columns, DIGESTS), |hit| {
            let (key, shape) = (hit.key(), Shape::of(hit)?);
            let edition = Edition { key, since: alias.generation.0, sections: shape.sections() };
            if wanted.get(&key) != Some(&shape.fingerprint) {
                return edition.ids().try_for_each(|id| writer.bulk.delete(&id));
            }
            let length = held.ledger.add(hit, &shape, &columns)?;
            let page = Held { fingerprint: shape.fingerprint, edition, length };
            replaced.extend(held.pages.insert(key, page).map(|old| old.edition));
            Ok(())
        })?;
        Ok(replaced)
    }

    /// Leaves pages of the base out of this generation. Earlier ones keep them.
    fn retire(&mut self, editions: &[Edition]) -> Result<(), StoreError> {
        let Self { client, index, alias, writer, held } = self;
        let (columns, retirement) = (digest::all_columns(), marks::retirement(alias.generation));
        for editions in editions.chunks(DIGESTS) {
            let keys: Vec<i64> = editions.iter().map(|it| it.key.0.cast_signed()).collect();
            let query = json!([marks::pages_of(held.generation), { "terms": { "key": keys } }]);
            let remove = |hit: &_| held.ledger.remove(hit, &columns);
            client.scan(index, &query, (&columns, DIGESTS + 1), remove)?;
            for id in editions.iter().flat_map(|edition| edition.ids()) {
                writer.bulk.update(&id, &retirement)?;
            }
        }
        Ok(())
    }

    fn contents(&self, pages: &[PageFacts<'_>]) -> Result<Contents, StoreError> {
        let (mut catalog, mut since) = (Catalog::listing(pages), Vec::with_capacity(pages.len()));
        for row in &mut catalog.pages {
            let held = self.held.pages.get(&row.key).filter(|it| it.fingerprint == row.fingerprint);
            let held = held.ok_or_else(|| damaged("a page never reached OpenSearch"))?;
            (row.doc, row.section_count, row.length) = (0, held.edition.sections, held.length);
            since.push(held.edition.since);
        }
        self.held.ledger.complete(&mut catalog);
        Ok(Contents { catalog, since })
    }

    /// Turns the build's alias into its generation's, unless another build has taken it away.
    fn close(&self) -> Result<(), StoreError> {
        let (build, finished) = (self.alias.to_string(), self.alias.finished().to_string());
        let filter = marks::pages_of(self.alias.generation);
        let swapped = self.client.change_aliases(&[
            json!({ "remove": { "index": self.index, "alias": build, "must_exist": true } }),
            json!({ "add": { "index": self.index, "alias": finished, "filter": filter } }),
        ]);
        self.client.unless_there(&finished, swapped)
    }

    /// Makes all that was written searchable.
    fn settle(&self) -> Result<(), StoreError> {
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
        self.held.pages.get(&key).is_some_and(|held| held.fingerprint == fingerprint)
    }

    fn build_id(&self) -> Option<String> {
        Some(self.alias.to_string())
    }

    fn finish(mut self: Box<Self>, pages: Vec<PageFacts<'_>>) -> Result<(), StoreError> {
        self.settle()?;
        let wanted: HashMap<_, _> = pages.iter().map(|it| (it.key, it.fingerprint)).collect();
        let mut gone = self.receive(&wanted)?;
        let removed = self.held.pages.extract_if(|key, _| !wanted.contains_key(key));
        gone.extend(removed.map(|(_, held)| held.edition));
        drop(wanted);
        self.retire(&gone)?;

        let (contents, generation) = (self.contents(&pages)?, self.alias.generation);
        contents.save(&self.writer.bulk, generation)?;
        self.held.ledger.save(&self.writer.bulk, generation)?;
        self.settle()?;
        contents.verify(&self.client, &self.index, generation)?;
        self.close()
    }
}
