//! The topics of pages. They are worked out from a published index, so are no part of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Facets, Handle};

/// The category of each page of one [`IndexReader`](super::IndexReader).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PageCategories {
    /// The path of every category, such as `Root/Health`. The first is the root.
    pub paths: Vec<String>,
    /// By handle, the place of a page's category in `paths`. A page past the end is in the root.
    pub places: Vec<u32>,
}

/// The part of a [`Filter`](super::Filter) that is about categories.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CategoryFilter {
    /// Paths. A category holds the pages of those below it.
    pub wanted: Vec<String>,
    /// What the index goes by. With this, it also counts matches by category.
    pub known: Option<Arc<PageCategories>>,
}

impl PageCategories {
    fn place(&self, page: Handle) -> usize {
        let place = usize::try_from(page.0).ok().and_then(|page| self.places.get(page));
        place.map_or(0, |&place| place as usize)
    }
}

impl CategoryFilter {
    /// Whether a page is in a wanted category, or none is wanted.
    #[must_use]
    pub fn passes(&self, page: Handle) -> bool {
        let is_within = |known: &PageCategories| {
            lineage(&known.paths[known.place(page)])
                .any(|path| self.wanted.iter().any(|it| it == path))
        };
        self.wanted.is_empty() || self.known.as_deref().is_some_and(is_within)
    }

    /// How many of `pages` would pass each category but the root.
    pub fn facet(&self, pages: impl Iterator<Item = Handle>) -> BTreeMap<String, u32> {
        let Some(known) = &self.known else { return BTreeMap::new() };
        let mut own = vec![0; known.paths.len()];
        pages.for_each(|page| own[known.place(page)] += 1);
        let mut counts: BTreeMap<&str, u32> = BTreeMap::new();
        for (path, count) in known.paths.iter().zip(own).filter(|&(_, count)| count > 0) {
            for path in lineage(path).filter(|path| path.contains('/')) {
                *counts.entry(path).or_default() += count;
            }
        }
        Facets::largest(counts.into_iter())
    }
}

/// A path, then its parent's, and so on.
fn lineage(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.rsplit_once('/')?.0))
}
