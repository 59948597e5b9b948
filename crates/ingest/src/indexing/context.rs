//! What the rest of a site adds to the indexed form of a page.

use serde::{Deserialize, Serialize, Serializer};
use trawline_model::{ContentId, Published, StoreError, packed, stable_hash};

use crate::link_analysis::AnalysedSite;

/// A longer encoding is stored compressed.
const MAX_PLAIN_BYTES: usize = 512;

/// The store keeps it with the page, so that an edit is indexed without reading other pages.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct IndexContext<'a> {
    pub language: &'a str,
    pub version: &'a str,
    pub is_secondary: bool,
    /// Its encoded anchor texts.
    #[serde(serialize_with = "as_bytes")]
    pub inbound: &'a [u8],
    /// The queries that it is pinned for.
    #[serde(borrow)]
    pub pins: Vec<&'a str>,
}

fn as_bytes<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytes)
}

impl<'a> IndexContext<'a> {
    pub fn of(site: &'a AnalysedSite<'_>, page: usize) -> Self {
        Self {
            language: site.fields.language(page),
            version: site.fields.version(page),
            is_secondary: site.fields.is_secondary(page),
            inbound: site.anchor_texts.to(page),
            pins: site.fields.pins(page, &site.pages[page].entry.url),
        }
    }

    /// A hash of all that the page's indexed form depends on, given that of its site's boilerplate.
    pub fn fingerprint(&self, content: ContentId, id: &str, boilerplate: u64) -> u64 {
        stable_hash(&(self, content, id, boilerplate))
    }
}

/// The [`Published::index_context`] of a page: its postcard encoding, then whether that is compressed.
pub(crate) fn stored(site: &AnalysedSite<'_>, page: usize) -> Option<Vec<u8>> {
    if site.compared.contains(&page) {
        return None;
    }
    let plain = postcard::to_stdvec(&IndexContext::of(site, page)).ok()?;
    let is_compressed = plain.len() > MAX_PLAIN_BYTES;
    let mut bytes = if is_compressed { packed::compress(&plain).ok()? } else { plain };
    bytes.push(is_compressed.into());
    Some(bytes)
}

/// The postcard encoding of a published page's context, if it has one.
pub(super) fn load(
    store: &dyn Published,
    site: &str,
    url: &str,
) -> Result<Option<Vec<u8>>, StoreError> {
    let Some(mut bytes) = store.index_context(site, url)? else { return Ok(None) };
    Ok(if bytes.pop() == Some(1) { packed::decompress(&bytes).ok() } else { Some(bytes) })
}
