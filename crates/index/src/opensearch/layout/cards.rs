//! What hits show, a few sections to a document.

use serde::{Deserialize, Serialize};
use trawline_model::index::{StoredPage, StoredSection};

/// The sections in one document.
pub(crate) const CHUNK: u32 = 4;

/// The cards of some sections that follow each other, and of their page.
#[derive(Serialize, Deserialize)]
pub(crate) struct Cards<P = StoredPage, S = StoredSection> {
    pub(crate) page: P,
    pub(crate) sections: Vec<S>,
}

/// The number of documents that hold the cards of a page with so many sections.
pub(crate) fn chunks(sections: u32) -> u32 {
    sections.div_ceil(CHUNK)
}
