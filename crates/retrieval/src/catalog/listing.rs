//! The part of a catalog that follows from the facts of its pages alone.

use std::collections::BTreeMap;

use foldhash::HashMap;
use trawline_model::index::{IndexedVariant, KeptSites, PageFacts};
use trawline_model::{Extent, narrow};

use super::{Catalog, DocId, Labels, PageRow, VariantRow};

impl Catalog {
    /// The catalog of `pages`, with no document counted yet.
    #[must_use]
    pub fn listing<'a>(pages: &[PageFacts<'a>]) -> Self {
        let variants = pages.iter().flat_map(|page| page.variants).map(|it| &it.stored);
        let all = || {
            let of_pages = pages.iter().map(|it| (it.id, it.language, it.version));
            of_pages.chain(variants.clone().map(|it| (&*it.id, &*it.language, &*it.version)))
        };
        let sites = Numbering::of(pages.iter().map(|page| page.site));
        let folders = Numbering::of(all().map(|(id, ..)| top_folder(id)));
        let languages = Numbering::of(all().map(|(_, language, _)| language));
        let versions = Numbering::of(all().map(|(.., version)| version));
        let labels = |site: &str, id: &str, language: &str, version: &str| Labels {
            site: sites.0[site],
            folder: folders.0[top_folder(id)],
            language: languages.0[language],
            version: versions.0[version],
        };
        let mut ids = String::new();
        let row = |page: &PageFacts<'_>| PageRow {
            key: page.key,
            fingerprint: page.fingerprint,
            doc: DocId::MAX,
            section_count: 0,
            id: Extent::append(&mut ids, page.id),
            labels: labels(page.site, page.id, page.language, page.version),
            authority: page.authority,
            citations: page.citations,
            boost: page.boost,
            length: 0.0,
            group: (0, 0),
            is_secondary: page.is_secondary,
            is_outdated: !page.variants.is_empty() && page.variants.iter().all(|it| !it.is_current),
        };
        let mut rows: Vec<PageRow> = pages.iter().map(row).collect();

        let of_page = |(ordinal, page): (u32, &PageFacts<'a>)| {
            page.variants.iter().map(move |it| (ordinal, it))
        };
        let mut grouped: Vec<_> = (0..).zip(pages).flat_map(of_page).collect();
        grouped.sort_unstable_by_key(|&(_, it)| (&it.stored.site, it.group, it.preference));
        let mut variants = Vec::with_capacity(grouped.len());
        for group in grouped
            .chunk_by(|(_, a), (_, b)| (&a.stored.site, a.group) == (&b.stored.site, b.group))
        {
            let range = (narrow(variants.len()), narrow(variants.len() + group.len()));
            for &(page, IndexedVariant { stored, is_current, .. }) in group {
                rows[page as usize].group = range;
                variants.push(VariantRow {
                    page,
                    id: Extent::append(&mut ids, &stored.id),
                    address: stored.address.as_ref().map(|it| Extent::append(&mut ids, it)),
                    title: Extent::append(&mut ids, &stored.title),
                    labels: labels(&stored.site, &stored.id, &stored.language, &stored.version),
                    is_current: *is_current,
                });
            }
        }
        let labels = Labels {
            site: sites.names(),
            folder: folders.names(),
            language: languages.names(),
            version: versions.names(),
        };
        Self { pages: rows, variants, ids, labels, ..Self::default() }
    }

    /// The [`Catalog::listing`] of `pages` and of the `kept` sites of this catalog.
    #[must_use]
    pub fn next_listing(&self, pages: Vec<PageFacts<'_>>, kept: &KeptSites) -> Self {
        let edited: HashMap<_, _> = kept.edited.iter().copied().collect();
        let is_kept: Vec<_> = self.labels.site.iter().map(|it| kept.names.contains(it)).collect();
        let fingerprint = |row: &PageRow| edited.get(&row.key).copied().unwrap_or(row.fingerprint);
        if pages.is_empty() && !is_kept.contains(&false) {
            let uncounted = |row: &PageRow| PageRow {
                fingerprint: fingerprint(row),
                doc: DocId::MAX,
                section_count: 0,
                length: 0.0,
                ..*row
            };
            let pages = self.pages.iter().map(uncounted).collect();
            let (variants, ids, labels) =
                (self.variants.clone(), self.ids.clone(), self.labels.clone());
            return Self { pages, variants, ids, labels, ..Self::default() };
        }
        let mut variants = HashMap::<_, Vec<_>>::default();
        for (preference, variant) in (0..).zip(&self.variants) {
            let (group, _) = self.pages[variant.page as usize].group;
            let (stored, is_current) = (self.stored_variant(variant), variant.is_current);
            let indexed = IndexedVariant { stored, group, preference, is_current };
            variants.entry(variant.page).or_default().push(indexed);
        }
        let rows = (0..).zip(&self.pages).filter(|(_, row)| is_kept[row.labels.site as usize]);
        let mut pages = pages;
        pages.extend(rows.map(|(ordinal, row)| PageFacts {
            key: row.key,
            fingerprint: fingerprint(row),
            site: &self.labels.site[row.labels.site as usize],
            id: row.id.of(&self.ids),
            language: &self.labels.language[row.labels.language as usize],
            version: &self.labels.version[row.labels.version as usize],
            authority: row.authority,
            citations: row.citations,
            boost: row.boost,
            is_secondary: row.is_secondary,
            variants: variants.get(&ordinal).map_or(&[], Vec::as_slice),
        }));
        if !kept.names.is_empty() {
            pages.sort_by(PageFacts::by_rank);
        }
        Self::listing(&pages)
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
        let mut last = None;
        let names = names.filter(|&name| last.replace(name) != Some(name));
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
