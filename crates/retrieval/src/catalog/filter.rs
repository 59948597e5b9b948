//! Which pages pass a filter, and how pages divide among the values that one could take.

use std::collections::BTreeMap;

use trawline_model::index::{Facets, Filter, Handle};
use trawline_model::narrow;

use super::{Catalog, PageRow};

impl Catalog {
    /// Whether there is a page with this ordinal, and it passes `filter`.
    #[must_use]
    pub fn passes(&self, ordinal: u32, filter: &Filter) -> bool {
        let Some(page) = self.pages.get(ordinal as usize) else { return false };
        let labels = &self.labels;
        let allows = |wanted: &[String], names: &[String], label: u32| {
            wanted.is_empty() || wanted.contains(&names[label as usize])
        };
        let id = page.id.of(&self.ids);
        allows(&filter.sites, &labels.site, page.labels.site)
            && allows(&filter.languages, &labels.language, page.labels.language)
            && allows(&filter.versions, &labels.version, page.labels.version)
            && (filter.paths.is_empty() || filter.paths.iter().any(|path| id.starts_with(path)))
            && filter.categories.passes(Handle(ordinal.into()))
    }

    /// The facets of the pages with these ordinals.
    #[must_use]
    pub fn facets(&self, ordinals: &[u32], filter: &Filter) -> Facets {
        let count = |names: &[String], label: fn(&PageRow) -> u32| -> BTreeMap<String, u32> {
            let mut counts = vec![0; names.len()];
            if let [only] = counts.as_mut_slice() {
                *only = narrow(ordinals.len());
            } else {
                for &ordinal in ordinals {
                    counts[label(&self.pages[ordinal as usize]) as usize] += 1;
                }
            }
            Facets::largest(names.iter().map(String::as_str).zip(counts))
        };
        let labels = &self.labels;
        Facets {
            site: count(&labels.site, |page| page.labels.site),
            path: count(&labels.folder, |page| page.labels.folder),
            language: count(&labels.language, |page| page.labels.language),
            version: count(&labels.version, |page| page.labels.version),
            category: filter
                .categories
                .facet(ordinals.iter().map(|&ordinal| Handle(ordinal.into()))),
        }
    }
}
