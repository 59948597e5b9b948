//! Which pages pass a filter, and how pages divide among the values that one could take.

use std::borrow::Cow;

use trawline_model::index::{Facets, Filter, Handle, Retrieval};
use trawline_model::{Extent, narrow};

use super::{Catalog, Labels, VariantRow};

impl Catalog {
    /// Whether there is a page with this ordinal, and it or a variant with its text passes `filter`.
    #[must_use]
    pub fn passes(&self, ordinal: u32, filter: &Filter) -> bool {
        let Some(page) = self.pages.get(ordinal as usize) else { return false };
        let passes = match self.group(page) {
            [] => self.labels_pass(page.labels, page.id, filter),
            group => group.iter().any(|it| it.page == ordinal && self.variant_passes(it, filter)),
        };
        passes && filter.categories.passes(Handle(ordinal.into()))
    }

    pub(super) fn labels_pass(&self, own: Labels<u32>, id: Extent, filter: &Filter) -> bool {
        let allows = |wanted: &[String], names: &[String], label: u32| {
            wanted.is_empty() || wanted.contains(&names[label as usize])
        };
        let (labels, id) = (&self.labels, id.of(&self.ids));
        allows(&filter.sites, &labels.site, own.site)
            && allows(&filter.languages, &labels.language, own.language)
            && allows(&filter.versions, &labels.version, own.version)
            && (filter.paths.is_empty() || filter.paths.iter().any(|path| id.starts_with(path)))
    }

    /// The facets of the pages with these ordinals, which match `retrieval` and are not collapsed.
    /// Each count is the number of hits that a filter on that value would give.
    #[must_use]
    pub fn facets(&self, ordinals: &[u32], retrieval: &Retrieval<'_>) -> Facets {
        let (filter, labels) = (retrieval.filter, &self.labels);
        let names = [&labels.site, &labels.folder, &labels.language, &labels.version];
        let values = |it: Labels<u32>| [it.site, it.folder, it.language, it.version];
        let (mut counts, mut hits) = (names.map(|names| vec![0; names.len()]), Vec::new());
        let count_group = |variants: &[&VariantRow]| {
            for (at, variant) in variants.iter().enumerate() {
                let earlier = &variants[..if retrieval.collapse { at } else { 0 }];
                hits.extend(earlier.is_empty().then_some(variant.page));
                for (facet, value) in values(variant.labels).into_iter().enumerate() {
                    let is_new = earlier.iter().all(|it| values(it.labels)[facet] != value);
                    counts[facet][value as usize] += u32::from(is_new);
                }
            }
        };
        let alone: Cow<'_, [u32]> = if self.has_variants() {
            self.each_group(ordinals, filter, count_group).into()
        } else {
            ordinals.into()
        };
        for (facet, counts) in counts.iter_mut().enumerate() {
            if let [only] = counts.as_mut_slice() {
                *only += narrow(alone.len());
            } else {
                for &ordinal in &*alone {
                    counts[values(self.pages[ordinal as usize].labels)[facet] as usize] += 1;
                }
            }
        }
        let largest = |facet: usize| {
            Facets::largest(
                names[facet].iter().map(String::as_str).zip(counts[facet].iter().copied()),
            )
        };
        let [site, path, language, version] = std::array::from_fn(largest);
        let hits = alone.iter().chain(&hits).map(|&ordinal| Handle(ordinal.into()));
        Facets { site, path, language, version, category: filter.categories.facet(hits) }
    }
}
