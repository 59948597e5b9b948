//! What goes into an index, and what comes back out for a hit.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Field;

/// Identifies a page across generations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct PageKey(#[serde(with = "postcard::fixint::le")] pub u64);

impl PageKey {
    /// The key of a site's page at a normalised URL.
    #[must_use]
    pub fn of(site: &str, url: &str) -> Self {
        use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};
        Self(xxh3_64_with_seed(url.as_bytes(), xxh3_64(site.as_bytes())))
    }
}

/// A page as it is indexed.
#[derive(Clone, Debug)]
pub struct IndexedPage<'a> {
    /// Which page it is.
    pub key: PageKey,
    /// A hash of all that the rest is made from.
    pub fingerprint: u64,
    /// Its stored fields.
    pub stored: StoredPage,
    /// Whether a more preferred version of it is indexed too, so that its terms are not counted
    /// for IDF.
    pub is_secondary: bool,
    /// The texts of the page's own fields. A field may have many.
    pub texts: Vec<(Field, Cow<'a, str>)>,
    /// Its sections, at least one.
    pub sections: Vec<IndexedSection<'a>>,
}

/// A section, or a passage of a long one, as it is indexed.
#[derive(Clone, Debug)]
pub struct IndexedSection<'a> {
    /// Its stored fields.
    pub stored: StoredSection<Cow<'a, str>>,
    /// The texts of its fields. A field may have many.
    pub texts: Vec<(Field, Cow<'a, str>)>,
    /// The number of pages that link to it, as a rounded binary logarithm. It is coarse, so that
    /// one more link seldom makes a page be indexed again.
    pub popularity: u8,
}

/// The stored fields of a page, which a hit shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredPage {
    /// The name of its site.
    pub site: String,
    /// Its own id, else its path below the site.
    pub id: String,
    /// Its web address, if it has one.
    pub address: Option<String>,
    /// Its title.
    pub title: String,
    /// The version that it describes; empty if it has none.
    pub version: String,
    /// Its language code; empty if unknown.
    pub language: String,
}

/// The stored fields of a section, which a hit shows.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct StoredSection<S = String> {
    /// Its heading; empty before a page's first.
    pub heading: S,
    /// The headings above it, outermost first.
    pub trail: Vec<S>,
    /// The fragment that leads to it.
    pub anchor: Option<S>,
    /// The bytes of the page's text between the place that `anchor` leads to and `text`.
    pub offset: u32,
    /// The text that snippets are cut from.
    pub text: S,
}

/// What a page is filtered and ranked by, beside its text. Its authority, citations and boost can
/// change without its fingerprint.
#[derive(Clone, Copy, Debug)]
pub struct PageFacts<'a> {
    /// Which page it is.
    pub key: PageKey,
    /// As in [`IndexedPage::fingerprint`].
    pub fingerprint: u64,
    /// The name of its site.
    pub site: &'a str,
    /// Its own id, else its path below the site.
    pub id: &'a str,
    /// Its language code; empty if unknown.
    pub language: &'a str,
    /// The version that it describes; empty if it names none.
    pub version: &'a str,
    /// `ln(1 + N * rank)`, for its PageRank among `N` pages.
    pub authority: f32,
    /// `ln(1 + c / mean c)`, for the `c` pages that link to it in their main text. Unlike PageRank,
    /// this gains nothing from a link in every footer.
    pub citations: f32,
    /// The factor on its score, which is 1 unless its owner or its kind says otherwise.
    pub boost: f32,
    /// As in [`IndexedPage::is_secondary`].
    pub is_secondary: bool,
    /// The variants that have its text, itself among them. Empty if it is in no folder of a
    /// version or language, and has no variants.
    pub variants: &'a [IndexedVariant],
}

impl PageFacts<'_> {
    /// The order of the pages of all sites: by falling authority, and then by site. A stable sort
    /// keeps each site's own order.
    #[must_use]
    pub fn by_rank(&self, other: &Self) -> std::cmp::Ordering {
        other.authority.total_cmp(&self.authority).then_with(|| self.site.cmp(other.site))
    }
}

/// A page in one version and language.
#[derive(Clone, Debug)]
pub struct IndexedVariant {
    /// Its own id, address, title, version and language.
    pub stored: StoredPage,
    /// A number that the variants of one page have in common, within their site.
    pub group: u32,
    /// Its rank in that group, from 0 for the one that search prefers.
    pub preference: u32,
    /// Whether its version is the current one.
    pub is_current: bool,
}
