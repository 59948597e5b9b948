//! The page that each URL leads to, and a pass over the links of all pages.

use std::ops::ControlFlow;

use foldhash::HashMap;
use trawline_model::{ContentId, Entry, Link, PageMetadata, Published, StoreError, UrlKey};

use crate::aliases::without_own_folder;
use crate::{Corpus, MAX_HOPS, SiteEntries, file_aliases, pipeline};

/// The URL tables of a [`Corpus`]. They are large, so drop them once links are resolved.
pub struct LinkResolver<'a> {
    corpus: &'a Corpus<'a>,
    /// For each site, the page that each of its URLs leads to.
    by_site: Vec<HashMap<UrlKey, u32>>,
    /// The same over all sites, for links that leave their own.
    across_sites: HashMap<UrlKey, u32>,
}

/// A page or one of its duplicates, with its links resolved.
pub struct Visit {
    /// The page's number.
    pub page: u32,
    /// Whether this is a copy that was merged into the page.
    pub is_duplicate: bool,
    /// Its index among the entries of its site.
    pub entry: usize,
    /// Its title and links.
    pub metadata: PageMetadata,
    /// For each of the metadata's link targets, the page that it leads to.
    targets: Vec<Option<u32>>,
}

impl Visit {
    /// The followed links that lead to a page, this one included.
    pub fn links(&self) -> impl Iterator<Item = (u32, &Link)> {
        let links = self.metadata.links.items.iter().filter(|link| link.follow);
        links.filter_map(|link| Some(((*self.targets.get(link.target as usize)?)?, link)))
    }
}

impl<'a> LinkResolver<'a> {
    /// Builds the tables.
    #[must_use]
    pub fn new(corpus: &'a Corpus<'a>) -> Self {
        let mut by_site = vec![HashMap::default(); corpus.sites.len()];
        for (page, node) in (0..).zip(&corpus.pages) {
            by_site[node.site].insert(UrlKey::of(&node.entry.url), page);
        }
        let mut across_sites = HashMap::default();
        for (urls, SiteEntries { site, entries }) in by_site.iter_mut().zip(corpus.sites) {
            add_forwards(urls, entries);
            if site.has_files() {
                add_file_aliases(urls, entries);
            }
            for (&url, &page) in urls.iter().filter(|_| corpus.sites.len() > 1) {
                across_sites.entry(url).or_insert(page);
            }
        }
        Self { corpus, by_site, across_sites }
    }

    /// The page that a link from the site at `place` leads to.
    #[must_use]
    pub fn resolve(&self, place: usize, url: &str) -> Option<u32> {
        let site = &self.corpus.sites[place].site;
        // A file is the same whatever query follows its name.
        let url = match url.split_once('?') {
            Some((file, _)) if site.has_files() && url.starts_with(&site.notes.root) => file,
            _ => url,
        };
        let (key, own) = (UrlKey::of(url), &self.by_site[place]);
        let from_above = || own.get(&UrlKey::of(&without_own_folder(site, url)?));
        own.get(&key).or_else(|| self.across_sites.get(&key)).or_else(from_above).copied()
    }

    /// Runs `map` on every page and duplicate, on all cores, and `gather` on the results, in
    /// the order of the pages, each page's duplicates after it.
    pub fn visit<T: Send>(
        &self,
        store: &dyn Published,
        map: impl Fn(Visit) -> T + Sync,
        gather: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        let mut copies = Vec::new();
        for (place, SiteEntries { entries, .. }) in self.corpus.sites.iter().enumerate() {
            for (at, entry) in entries.iter().enumerate() {
                let Some(capture) = entry.text() else { continue };
                let page = self.by_site[place].get(&UrlKey::of(&entry.url));
                copies.extend(
                    page.map(|&page| (page, entry.merged_into.is_some(), at, capture.content)),
                );
            }
        }
        copies.sort_by_key(|&(page, is_duplicate, ..)| (page, is_duplicate));

        let map = |&(page, is_duplicate, entry, _): &(u32, bool, usize, ContentId),
                   packed: Vec<u8>| {
            let metadata = PageMetadata::unpack(&packed)?;
            let place = self.corpus.pages[page as usize].site;
            let targets =
                metadata.links.targets.iter().map(|url| self.resolve(place, url)).collect();
            Ok(map(Visit { page, is_duplicate, entry, metadata, targets }))
        };
        let read = |batch: &[(u32, bool, usize, ContentId)]| {
            store.metadata_of_all(&batch.iter().map(|&(.., content)| content).collect::<Vec<_>>())
        };
        pipeline(&copies, read, map, gather)
    }
}

/// Adds the redirects and duplicates that end at a page.
fn add_forwards(urls: &mut HashMap<UrlKey, u32>, entries: &[Entry]) {
    let forward = |entry: &Entry| Some((UrlKey::of(&entry.url), UrlKey::of(entry.leads_to()?)));
    let forwards: HashMap<_, _> = entries.iter().filter_map(forward).collect();
    let end = |&from: &UrlKey| {
        let mut hops =
            std::iter::successors(Some(from), |url| forwards.get(url).copied()).take(MAX_HOPS);
        Some((from, *hops.find_map(|url| urls.get(&url))?))
    };
    let ends: Vec<_> = forwards.keys().filter_map(end).collect();
    urls.extend(ends);
}

/// Adds the [`file_aliases`] of every page.
fn add_file_aliases(urls: &mut HashMap<UrlKey, u32>, entries: &[Entry]) {
    for entry in entries {
        let Some(&page) = urls.get(&UrlKey::of(&entry.url)) else { continue };
        for alias in file_aliases(&entry.url) {
            urls.entry(UrlKey::of(&alias)).or_insert(page);
        }
    }
}
