//! The links that a page holds.

use serde::{Deserialize, Serialize};

use crate::Extent;

/// Every link of a page, navigation included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Links {
    /// The distinct targets, without fragments.
    ///
    /// Extraction leaves them as the page wrote them. The crawler then replaces each with its
    /// normalised absolute URL, or with an empty string if it has none.
    pub targets: Vec<String>,
    /// The links, in the order of the page.
    pub items: Vec<Link>,
    /// The fragments and texts of the links.
    pub strings: String,
}

/// One link.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Link {
    /// Its position in [`Links::targets`].
    pub target: u32,
    /// Its fragment, percent-decoded and without `#`, in [`Links::strings`].
    pub fragment: Extent,
    /// Its text, in [`Links::strings`].
    pub text: Extent,
    /// The block that holds it, or `None` if it stands outside the main content.
    pub block: Option<u32>,
    /// False where the page asks crawlers not to follow it.
    pub follow: bool,
}

impl Links {
    /// Each target that a link refers to: its position, its URL, and whether any such link may
    /// be followed.
    pub fn followed(&self) -> impl Iterator<Item = (usize, &str, bool)> {
        let mut is_followed = vec![None; self.targets.len()];
        for link in &self.items {
            if let Some(flag) = is_followed.get_mut(link.target as usize) {
                *flag.get_or_insert(false) |= link.follow;
            }
        }
        let targets = self.targets.iter().zip(is_followed).enumerate();
        targets.filter_map(|(at, (url, is_followed))| Some((at, url.as_str(), is_followed?)))
    }

    /// The target of one of these links.
    #[must_use]
    pub fn target(&self, link: &Link) -> &str {
        self.targets.get(link.target as usize).map_or("", String::as_str)
    }
}
