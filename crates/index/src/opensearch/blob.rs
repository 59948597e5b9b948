//! A generation's catalog and statistics, stored as documents in the index so that a server needs
//! no disk.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use foldhash::HashMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use trawline_model::index::PageKey;
use trawline_model::{Generation, StoreError};
use trawline_retrieval::Catalog;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::aliases::Alias;
use super::error::damaged;
use super::layout::{self, generations};
use super::search::{self, decode};
use super::transport::Client;
use super::write::Bulk;
use crate::format::{VERSIONS, deserialize_checked};

const PART_BYTES: usize = 1 << 20;

/// A value that each generation has one of.
pub(super) trait Blob: Serialize + DeserializeOwned {
    const NAME: &str;

    fn save(&self, bulk: &Bulk, generation: Generation) -> Result<(), StoreError> {
        let mut bytes = postcard::to_stdvec(self).map_err(StoreError::backend)?;
        bytes.extend(xxh3_64_with_seed(&bytes, VERSIONS).to_le_bytes());
        let parts = bytes.len().div_ceil(PART_BYTES);
        bytes.chunks(PART_BYTES).enumerate().try_for_each(|(number, part)| {
            let content = json!({ "parts": parts, "bytes": STANDARD.encode(part) });
            let document =
                json!({ "kind": generations::BLOB, "since": generation.0, "content": content });
            bulk.index(&part_id(Self::NAME, generation, number), &document)
        })
    }

    fn load(client: &Client, alias: &Alias) -> Result<Self, StoreError> {
        let (mut bytes, mut number, mut parts) = (Vec::new(), 0, 1);
        while number < parts {
            let id = part_id(Self::NAME, alias.generation, number);
            for part in
                client.documents::<layout::ContentDocument<Part>>(&alias.to_string(), &[id])?
            {
                bytes.extend(decode(&part.content.bytes)?);
                parts = part.content.parts;
            }
            number += 1;
        }
        deserialize_checked(&bytes)
    }
}

#[derive(Deserialize)]
struct Part {
    parts: usize,
    bytes: String,
}

fn part_id(name: &str, generation: Generation, number: usize) -> String {
    format!("{name}-{}-{number}", generation.0)
}

/// The list of a generation's pages, which a reader keeps in memory. Its catalog has no
/// per-document arrays.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub(super) catalog: Catalog,
    /// For each page, the generation that wrote it.
    pub(super) since: Vec<u32>,
}

impl Blob for Manifest {
    const NAME: &str = "manifest";
}

impl Manifest {
    /// Each page's ordinal in the catalog.
    pub(super) fn ordinals(&self) -> HashMap<PageKey, u32> {
        self.catalog.pages.iter().map(|page| page.key).zip(0..).collect()
    }

    /// Checks that `index` has as many documents in `generation` as these pages make.
    pub(super) fn verify(
        &self,
        client: &Client,
        index: &str,
        generation: Generation,
    ) -> Result<(), StoreError> {
        let documents = |sections| 1 + layout::stored_fields::chunks(sections) as usize;
        let wanted: usize = self.catalog.pages.iter().map(|it| documents(it.section_count)).sum();
        let count = search::count_request(&generations::pages_and_stored_fields_of(generation));
        match client.search_one(index, count)?.total() {
            found if found == wanted => Ok(()),
            found => Err(damaged(format_args!("it has {found} documents in place of {wanted}"))),
        }
    }
}
