//! What the rest of a site adds to the indexed form of a page.

use serde::{Deserialize, Serialize};
use trawline_model::{ContentId, stable_hash};
use trawline_search::document::AnchorText;

use crate::link_analysis::AnalysedSite;

/// The store keeps it with the page, so that an edit is indexed without reading other pages.
#[derive(Clone, Hash, Serialize, Deserialize)]
pub(super) struct IndexContext<'a> {
    pub language: &'a str,
    pub version: &'a str,
    pub is_secondary: bool,
    #[serde(borrow)]
    pub inbound: Vec<AnchorText<'a>>,
    /// The queries that it is pinned for.
    #[serde(borrow)]
    pub pins: Vec<&'a str>,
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

/// The [`Published::index_context`](trawline_model::Published::index_context) of a page.
pub(crate) fn encoded(site: &AnalysedSite<'_>, page: usize) -> Option<Vec<u8>> {
    let is_independent = !site.compared.contains(&page);
    is_independent.then(|| postcard::to_stdvec(&IndexContext::of(site, page)).ok())?
}
