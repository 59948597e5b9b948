//! The part of a catalog that follows from the facts of its pages alone.

use std::collections::BTreeMap;

use trawline_model::index::PageFacts;
use trawline_model::{Extent, narrow};

use super::{Catalog, DocId, Labels, PageRow};

impl Catalog {
    /// The catalog of `pages`, with no document counted yet.
    #[must_use]
    pub fn listing(pages: &[PageFacts<'_>]) -> Self {
        let sites = Numbering::of(pages.iter().map(|page| page.site));
        let folders = Numbering::of(pages.iter().map(|page| top_folder(page.id)));
        let languages = Numbering::of(pages.iter().map(|page| page.language));
        let versions = Numbering::of(pages.iter().map(|page| page.version));
        let mut ids = String::new();
        let row = |page: &PageFacts<'_>| PageRow {
            key: page.key,
            fingerprint: page.fingerprint,
            doc: DocId::MAX,
            section_count: 0,
            id: Extent::append(&mut ids, page.id),
            labels: Labels {
                site: sites.0[page.site],
                folder: folders.0[top_folder(page.id)],
                language: languages.0[page.language],
                version: versions.0[page.version],
            },
            authority: page.authority,
            citations: page.citations,
            boost: page.boost,
            length: 0.0,
        };
        let pages = pages.iter().map(row).collect();
        let labels = Labels {
            site: sites.names(),
            folder: folders.names(),
            language: languages.names(),
            version: versions.names(),
        };
        Self { pages, ids, labels, ..Self::default() }
    }

    /// The languages to stem in, and the index among them of each label. Pages that name no language
    /// are taken for English, so an English site with a few of those still has one language.
    #[must_use]
    pub fn languages(&self) -> (Vec<String>, Vec<usize>) {
        match self.labels.language.as_slice() {
            [unknown, only] if unknown.is_empty() && only == "en" => {
                (vec![only.clone()], vec![0, 0])
            }
            labels => (labels.to_vec(), (0..labels.len()).collect()),
        }
    }
}

/// The start of an id up to its first slash; empty for a page at the top, or on another host.
#[must_use]
pub fn top_folder(id: &str) -> &str {
    let slash = id.find(['/', '?', ':']).filter(|&at| at > 0 && id[at..].starts_with('/'));
    slash.map_or("", |at| &id[..=at])
}

/// Distinct names, numbered in alphabetical order.
struct Numbering<'a>(BTreeMap<&'a str, u32>);

impl<'a> Numbering<'a> {
    fn of(names: impl Iterator<Item = &'a str>) -> Self {
        let mut numbers = BTreeMap::new();
        numbers.extend(names.map(|name| (name, 0)));
        for (place, number) in numbers.values_mut().enumerate() {
            *number = narrow(place);
        }
        Self(numbers)
    }

    fn names(&self) -> Vec<String> {
        self.0.keys().map(|&name| name.to_owned()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::top_folder;

    #[test]
    fn a_start_page_is_in_no_folder() {
        let folders = ["/", "a.html", "?page=a/b", "guide/", "guide/more/a.html"].map(top_folder);
        assert_eq!(folders, ["", "", "", "guide/", "guide/"]);
    }
}
