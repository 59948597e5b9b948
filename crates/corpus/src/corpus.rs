//! The pages of all sites, numbered.

use trawline_model::{ContentId, Entry, Published, Site, StoreError};

/// A site with all its entries, ordered by URL.
pub struct SiteEntries {
    /// The site.
    pub site: Site,
    /// Its pages, duplicates and redirects.
    pub entries: Vec<Entry>,
}

impl SiteEntries {
    /// The site's name.
    #[must_use]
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
pub struct Corpus<'a> {
    /// The sites.
    pub sites: &'a [SiteEntries],
    /// Their pages, by number.
    pub pages: Vec<Node<'a>>,
}

/// A page.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    /// Its site's place in [`Corpus::sites`].
    pub site: usize,
    /// Its URL and crawl record.
    pub entry: &'a Entry,
    /// Where its content is stored.
    pub content: ContentId,
}

impl<'a> Corpus<'a> {
    /// Numbers the pages of these sites, in their order.
    #[must_use]
    pub fn new(sites: &'a [SiteEntries]) -> Self {
        let pages = sites.iter().enumerate().flat_map(|(site, SiteEntries { entries, .. })| {
            let node =
                move |entry: &'a Entry| Some(Node { site, entry, content: entry.page()?.content });
            entries.iter().filter_map(node)
        });
        Self { sites, pages: pages.collect() }
    }

    /// The site of the page with this number.
    #[must_use]
    pub fn site_of(&self, page: usize) -> &'a Site {
        &self.sites[self.pages[page].site].site
    }
}
