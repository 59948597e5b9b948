//! The pages of all sites, numbered, and the page that each URL leads to.

use std::ops::ControlFlow;

use foldhash::HashMap;
use trawline_model::{
    ContentId, Entry, Link, PageMetadata, Published, Site, StoreError, UrlKey, narrow,
};

use crate::locate::{MAX_HOPS, without_own_folder};
use crate::pipeline::pipeline;

/// A site with all its entries, ordered by URL.
pub(crate) struct SiteEntries {
    pub site: Site,
    pub entries: Vec<Entry>,
}

impl SiteEntries {
    pub fn name(&self) -> &str {
        &self.site.spec.name
    }

    /// The published sites whose names are wanted, by name.
    pub fn load(
        store: &dyn Published,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Self>, StoreError> {
        let sites = store.sites()?.into_iter().filter(|site| is_wanted(&site.spec.name));
        let load = |site: Site| {
            let mut entries = store.entries(&site.spec.name)?;
            entries.sort_unstable_by(|a, b| a.url.cmp(&b.url));
            Ok(Self { site, entries })
        };
        sites.map(load).collect()
    }
}

/// The nodes of the link graph. Their numbers depend on sites and URLs alone, so that ranks come
/// out the same to the last bit, whatever order the pages were crawled in.
pub(crate) struct Corpus<'a> {
    pub sites: &'a [SiteEntries],
    pub pages: Vec<Node<'a>>,
    /// For each site, the page that each of its URLs leads to.
    by_site: Vec<HashMap<UrlKey, u32>>,
    /// The same over all sites, for links that leave their own.
    across_sites: HashMap<UrlKey, u32>,
}

/// A page.
#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    /// Its site's place in [`Corpus::sites`].
    pub site: usize,
    pub entry: &'a Entry,
    pub content: ContentId,
}

/// A page or one of its duplicates, with its links resolved.
pub(crate) struct Visit {
    pub page: u32,
    pub is_duplicate: bool,
    pub metadata: PageMetadata,
    /// For each of the outline's targets, the page that it leads to.
    targets: Vec<Option<u32>>,
}

impl Visit {
    /// The followed links that lead to a page, this one included.
    pub fn links(&self) -> impl Iterator<Item = (u32, &Link)> {
        let links = self.metadata.links.items.iter().filter(|link| link.follow);
        links.filter_map(|link| Some(((*self.targets.get(link.target as usize)?)?, link)))
    }
}

impl<'a> Corpus<'a> {
    pub fn new(sites: &'a [SiteEntries]) -> Self {
        let mut corpus = Self {
            sites,
            pages: Vec::new(),
            by_site: Vec::new(),
            across_sites: HashMap::default(),
        };
        for (place, SiteEntries { site, entries }) in sites.iter().enumerate() {
            let mut urls = HashMap::default();
            for (entry, capture) in entries.iter().filter_map(|entry| Some((entry, entry.page()?)))
            {
                urls.insert(UrlKey::of(&entry.url), narrow(corpus.pages.len()));
                corpus.pages.push(Node { site: place, entry, content: capture.content });
            }
            add_forwards(&mut urls, entries);
            if site.has_files() {
                add_file_aliases(&mut urls, entries);
            }
            for (&url, &page) in urls.iter().filter(|_| sites.len() > 1) {
                corpus.across_sites.entry(url).or_insert(page);
            }
            corpus.by_site.push(urls);
        }
        corpus
    }

    /// The pages alone, once no more links are to be resolved. Their URLs take a table of their own.
    pub fn without_urls(self) -> Self {
        let by_site = vec![HashMap::default(); self.by_site.len()];
        Self { by_site, across_sites: HashMap::default(), ..self }
    }

    pub fn site_of(&self, page: usize) -> &'a Site {
        &self.sites[self.pages[page].site].site
    }

    /// The page that a link from the site at `place` leads to.
    pub fn resolve(&self, place: usize, url: &str) -> Option<u32> {
        // A file is the same whatever query follows its name.
        let url = match url.split_once('?') {
            Some((file, _))
                if self.sites[place].site.has_files()
                    && url.starts_with(&self.sites[place].site.notes.root) =>
            {
                file
            }
            _ => url,
        };
        let (key, own) = (UrlKey::of(url), &self.by_site[place]);
        let from_above =
            || own.get(&UrlKey::of(&without_own_folder(&self.sites[place].site, url)?));
        own.get(&key).or_else(|| self.across_sites.get(&key)).or_else(from_above).copied()
    }

    /// Runs `digest` on every page and duplicate, on all cores, and `gather` on the results, in
    /// the order of the pages, each page's duplicates after it.
    pub fn visit<T: Send>(
        &self,
        store: &dyn Published,
        digest: impl Fn(Visit) -> T + Sync,
        gather: impl FnMut(T) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        let mut copies = Vec::new();
        for (place, SiteEntries { entries, .. }) in self.sites.iter().enumerate() {
            for (entry, capture) in entries.iter().filter_map(|entry| Some((entry, entry.text()?)))
            {
                let page = self.by_site[place].get(&UrlKey::of(&entry.url));
                copies
                    .extend(page.map(|&page| (page, entry.merged_into.is_some(), capture.content)));
            }
        }
        copies.sort_by_key(|&(page, is_duplicate, _)| (page, is_duplicate));

        let digest = |&(page, is_duplicate, _): &(u32, bool, ContentId), packed: Vec<u8>| {
            let metadata = PageMetadata::unpack(&packed)?;
            let place = self.pages[page as usize].site;
            let targets =
                metadata.links.targets.iter().map(|url| self.resolve(place, url)).collect();
            Ok(digest(Visit { page, is_duplicate, metadata, targets }))
        };
        let read = |batch: &[(u32, bool, ContentId)]| {
            store.metadata_of_all(&batch.iter().map(|&(.., content)| content).collect::<Vec<_>>())
        };
        pipeline(&copies, read, digest, gather)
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

/// The names by which site generators link to a file: without its ending, or as HTML.
pub(crate) fn file_aliases(url: &str) -> impl Iterator<Item = String> {
    let name = url.rsplit_once('.').filter(|(_, ending)| !ending.contains('/'));
    name.into_iter()
        .flat_map(|(stem, _)| [stem.to_owned(), format!("{stem}/"), format!("{stem}.html")])
}
