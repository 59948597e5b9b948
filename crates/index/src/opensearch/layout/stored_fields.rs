//! The stored fields that hits show, in chunks of a few sections to a document.

use serde::{Deserialize, Serialize};
use trawline_model::index::{StoredPage, StoredSection};

/// The sections in one chunk.
pub(crate) const CHUNK_SECTIONS: u32 = 4;

/// The stored fields of some consecutive sections, and of their page.
#[derive(Serialize, Deserialize)]
pub(crate) struct StoredChunk<P = StoredPage, S = StoredSection> {
    pub(crate) page: P,
    pub(crate) sections: Vec<S>,
}

/// The number of chunks of a page with this many sections.
pub(crate) fn chunks(sections: u32) -> u32 {
    sections.div_ceil(CHUNK_SECTIONS)
}
