//! Variants: one page in several versions or languages, and collapsing their matches into one hit.
//!
//! A variant is a URL. Variants with the same text share one indexed page, so a page passes a
//! filter if any of its variants does. A *group* is all the variants of one page.

use serde::{Deserialize, Serialize};
use trawline_model::index::{Filter, Handle, Retrieval, StoredPage, is_same_version};
use trawline_model::{Extent, narrow};

use super::{Catalog, Labels, PageRow};

/// The factor on the scores of outdated pages when a current page holds every query term. It puts
/// them below all such pages.
const BELOW_CURRENT: f32 = 0.01;
/// The factor when current pages lack some term, so that an outdated page may be the answer.
const BESIDE_CURRENT: f32 = 0.5;

/// One variant in a [`Catalog`].
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct VariantRow {
    /// The ordinal of the page that holds its text.
    pub(super) page: u32,
    /// This and the next two are in [`Catalog::ids`].
    pub(super) id: Extent,
    pub(super) address: Option<Extent>,
    pub(super) title: Extent,
    pub(super) labels: Labels<u32>,
    pub(super) is_current: bool,
}

/// The matches of a search, with one page for each group of variants.
pub struct Collapsed {
    /// The ordinals of the pages that may be hits.
    pub pages: Vec<u32>,
    /// The number of hits.
    pub total: usize,
    /// How many of them hold every query term.
    pub complete: usize,
    /// The factor on the scores of the pages that are [`PageRow::is_outdated`].
    pub outdated_boost: f32,
}

impl Catalog {
    /// Whether any site has versions or translations.
    #[must_use]
    pub fn has_variants(&self) -> bool {
        !self.variants.is_empty()
    }

    /// The group of a page, most preferred first. It is empty if the page has no variants.
    pub(super) fn group(&self, row: &PageRow) -> &[VariantRow] {
        &self.variants[row.group.0 as usize..row.group.1 as usize]
    }

    /// A number that the pages of one group have in common, and no other page has.
    #[must_use]
    pub fn group_key(&self, ordinal: u32) -> u32 {
        self.group(&self.pages[ordinal as usize]).first().map_or(ordinal, |first| first.page)
    }

    pub(super) fn variant_passes(&self, variant: &VariantRow, filter: &Filter) -> bool {
        self.labels_pass(variant.labels, variant.id, filter)
    }

    /// Calls `each` for every group among `ordinals`, with the variants that those pages hold and
    /// that pass `filter`, most preferred first. Returns the ordinals that are in no group.
    pub(super) fn each_group(
        &self,
        ordinals: &[u32],
        filter: &Filter,
        mut each: impl FnMut(&[&VariantRow]),
    ) -> Vec<u32> {
        let row = |ordinal: u32| &self.pages[ordinal as usize];
        let (mut grouped, alone): (Vec<u32>, Vec<u32>) =
            ordinals.iter().partition(|&&it| !self.group(row(it)).is_empty());
        grouped.sort_unstable_by_key(|&it| (row(it).group, it));
        let mut matching = Vec::new();
        for pages in grouped.chunk_by(|&a, &b| row(a).group == row(b).group) {
            let is_match = |it: &&VariantRow| {
                pages.binary_search(&it.page).is_ok() && self.variant_passes(it, filter)
            };
            matching.clear();
            matching.extend(self.group(row(pages[0])).iter().filter(is_match));
            each(&matching);
        }
        alone
    }

    /// Chooses one of the `matching` pages of each group. `terms` gives the number of query terms
    /// that a page holds.
    ///
    /// It is the most preferred page that holds every term. If none does, it is the most preferred
    /// page of the language that holds the most. A post has no terms that must match, so one page
    /// of each language is kept, and their scores decide.
    pub fn collapse(
        &self,
        matching: &[u32],
        retrieval: &Retrieval<'_>,
        terms: impl Fn(u32) -> u32,
    ) -> Collapsed {
        let is_complete = |ordinal| terms(ordinal) >= retrieval.all_terms.count_ones();
        let has_terms = retrieval.all_terms != 0;
        // Whether each hit is current, and whether it is complete.
        let (mut pages, mut hits) = (Vec::new(), Vec::new());
        let alone = self.each_group(matching, retrieval.filter, |variants| {
            if !retrieval.collapse {
                return hits.extend(variants.iter().map(|it| (false, is_complete(it.page))));
            }
            let (mut best, mut languages) = (None, Vec::new());
            for variant in variants {
                let is_first = !languages.contains(&variant.labels.language);
                languages.extend(is_first.then_some(variant.labels.language));
                if is_first && !has_terms {
                    pages.extend(
                        best.take().map(|it: &VariantRow| it.page).filter(|&it| it != variant.page),
                    );
                }
                let is_better = |best: &VariantRow| {
                    terms(variant.page) > terms(best.page)
                        && (is_first || is_complete(variant.page))
                };
                if best.is_none_or(is_better) {
                    best = Some(*variant);
                }
            }
            pages.extend(best.map(|it| it.page));
            hits.extend(best.map(|it| (it.is_current, is_complete(it.page))));
        });
        hits.extend(alone.iter().map(|&it| (retrieval.collapse, is_complete(it))));
        pages.extend(alone);
        pages.sort_unstable();
        pages.dedup();
        let outdated_boost = match hits.iter().max() {
            _ if !retrieval.filter.versions.is_empty() => 1.0,
            Some((true, true)) if has_terms => BELOW_CURRENT,
            Some((true, _)) => BESIDE_CURRENT,
            _ => 1.0,
        };
        Collapsed {
            pages: if retrieval.collapse { pages } else { matching.to_vec() },
            total: hits.len(),
            complete: hits.iter().filter(|(_, is_complete)| *is_complete).count(),
            outdated_boost,
        }
    }

    /// Keeps those of `pages`, in order, that can be hits beside the `collapsed` matches although
    /// they need not match themselves: one for each group.
    pub fn collapse_beside<'a>(
        &'a self,
        collapsed: &[u32],
        filter: &'a Filter,
    ) -> impl FnMut(u32) -> bool + use<'a> {
        let grouped =
            collapsed.iter().filter(|&&it| !self.group(&self.pages[it as usize]).is_empty());
        let mut chosen: foldhash::HashMap<u32, u32> =
            grouped.map(|&it| (self.group_key(it), it)).collect();
        move |ordinal| {
            let group = self.group(&self.pages[ordinal as usize]);
            let passing = || group.iter().filter(|it| self.variant_passes(it, filter));
            let is_first_of_language = |own: &VariantRow| {
                let first = passing().find(|it| it.labels.language == own.labels.language);
                first.is_some_and(|first| first.page == ordinal)
            };
            let key = self.group_key(ordinal);
            if !chosen.contains_key(&key)
                && passing().filter(|it| it.page == ordinal).any(is_first_of_language)
            {
                chosen.insert(key, ordinal);
            }
            group.is_empty() || chosen.get(&key) == Some(&ordinal)
        }
    }

    /// As [`IndexReader::variants`](trawline_model::index::IndexReader::variants).
    #[must_use]
    pub fn variants_of(&self, page: Handle, filter: &Filter) -> Vec<(StoredPage, bool)> {
        let row = self.row(page);
        let describe = |variant: &VariantRow| {
            let is_match =
                u64::from(variant.page) == page.0 && self.variant_passes(variant, filter);
            (self.stored_variant(variant), is_match)
        };
        row.map_or(&[][..], |row| self.group(row)).iter().map(describe).collect()
    }

    pub(super) fn stored_variant(&self, variant: &VariantRow) -> StoredPage {
        let text = |extent: Extent| extent.of(&self.ids).to_owned();
        StoredPage {
            site: self.labels.site[variant.labels.site as usize].clone(),
            id: text(variant.id),
            address: variant.address.map(text),
            title: text(variant.title),
            version: self.labels.version[variant.labels.version as usize].clone(),
            language: self.labels.language[variant.labels.language as usize].clone(),
        }
    }

    /// As [`IndexReader::resolve_variants`](trawline_model::index::IndexReader::resolve_variants).
    pub fn resolve_variants(&self, filter: &mut Filter) {
        let spelled = |wanted: &String| {
            let labels = self.labels.version.iter().filter(|it| is_same_version(it, wanted));
            labels.chain([wanted]).cloned().collect::<Vec<_>>()
        };
        filter.versions = filter.versions.iter().flat_map(spelled).collect();
        if let [tag] = filter.languages.clone().as_slice() {
            self.keep_to_locale(tag, filter);
        }
        for language in &mut filter.languages {
            *language = language.split(['-', '_']).next().unwrap_or_default().to_lowercase();
        }
        if let Some(path) = filter.from.take() {
            self.keep_to_page(&path, filter);
        }
    }

    /// Languages have no regions, so a `tag` such as `zh-TW` stands for the folders of that name.
    fn keep_to_locale(&self, tag: &str, filter: &mut Filter) {
        let is_dash = |byte| matches!(byte, b'-' | b'_');
        if !filter.paths.is_empty() || !tag.bytes().any(is_dash) {
            return;
        }
        let is_same = |(a, b): (u8, u8)| a.eq_ignore_ascii_case(&b) || is_dash(a) && is_dash(b);
        for id in self.variants.iter().map(|it| it.id.of(&self.ids)) {
            let mut end = 0;
            let is_found = id.split_inclusive('/').any(|folder| {
                end += folder.len();
                folder.len() == tag.len() + 1 && folder.bytes().zip(tag.bytes()).all(is_same)
            });
            if is_found && !filter.paths.iter().any(|known| *known == id[..end]) {
                filter.paths.push(id[..end].to_owned());
            }
        }
    }

    fn keep_to_page(&self, path: &str, filter: &mut Filter) {
        let sites = Filter { sites: filter.sites.clone(), ..Filter::default() };
        let path = without_file_ending(path);
        let is_at_path = |variant: &&VariantRow| {
            let id = without_file_ending(variant.id.of(&self.ids));
            path.strip_suffix(id)
                .is_some_and(|before| before.is_empty() || before.ends_with('/') && !id.is_empty())
                && self.variant_passes(variant, &sites)
        };
        let Some(page) =
            self.variants.iter().filter(is_at_path).max_by_key(|it| it.id.of(&self.ids).len())
        else {
            return;
        };
        let of_site = || self.variants.iter().filter(|it| it.labels.site == page.labels.site);
        if filter.versions.is_empty()
            && of_site().any(|it| it.labels.version != page.labels.version)
        {
            let version = self.labels.version[page.labels.version as usize].clone();
            // Pages that belong to no version, such as a blog's, are searched from every one.
            filter.versions = vec![version, String::new()];
        }
        if filter.languages.is_empty() {
            let language = &self.labels.language[page.labels.language as usize];
            if of_site().any(|it| it.labels.language != page.labels.language) {
                filter.languages = vec![language.clone()];
            }
            let mut folders = page.id.of(&self.ids).split('/').rev().skip(1);
            let is_locale =
                |it: &&str| it.strip_prefix(language).is_some_and(|it| it.starts_with(['-', '_']));
            if let Some(tag) = folders.find(is_locale) {
                self.keep_to_locale(tag, filter);
            }
        }
    }

    /// The most pages that any one group has.
    pub(super) fn count_largest_group(&self) -> u32 {
        let mut groups: Vec<_> =
            self.pages.iter().filter(|it| it.is_shown()).map(|it| it.group).collect();
        groups.retain(|(start, end)| start < end);
        groups.sort_unstable();
        narrow(groups.chunk_by(|a, b| a == b).map(<[_]>::len).max().unwrap_or(1))
    }
}

/// A web server gives `guide/index.html` as `guide/` or `guide`, and `intro.html` as `intro`.
fn without_file_ending(path: &str) -> &str {
    let stem = [".html", ".htm", ".md", ".mdx"].iter().find_map(|it| path.strip_suffix(it));
    let stem = stem.unwrap_or(path);
    let folder = stem.strip_suffix("index").filter(|it| it.is_empty() || it.ends_with('/'));
    folder.unwrap_or(stem).trim_end_matches('/')
}
