//! The links among a site's best ranked pages, and around each page.

use std::sync::Arc;

use trawline_insights::{HUBS, HubLink, LinkMap};
use trawline_model::stable_hash;

use super::Insights;
use crate::{Error, PageRow};

/// A site's best ranked pages.
#[derive(Clone, Debug)]
pub struct Hubs {
    /// Highest PageRank first.
    pub pages: Vec<PageRow>,
    /// The links among them, if those are known.
    pub ties: Option<Vec<HubLink>>,
}

/// A page among the others of its site.
#[derive(Clone, Debug, Default)]
pub struct Neighbours {
    /// Its place by PageRank, from 1.
    pub place: usize,
    /// The number of pages that it links to.
    pub outlinks: u32,
    /// The best ranked pages that link to it; links in navigation only fill up.
    pub sources: Vec<PageRow>,
    /// The same of the pages that it links to.
    pub targets: Vec<PageRow>,
}

impl Insights<'_> {
    /// The site's best ranked pages, and the links among them.
    pub fn hubs(&self) -> Result<Hubs, Error> {
        let pages = self.best_pages()?;
        Ok(Hubs { ties: self.link_map(&pages)?.map(|map| map.hub_links().to_vec()), pages })
    }

    /// The pages of the site that a page of it is linked with.
    pub fn neighbours(&self, page: &PageRow) -> Result<Option<Neighbours>, Error> {
        let Some(map) = self.link_map(&self.best_pages()?)? else { return Ok(None) };
        let rows = |pages: Vec<_>| pages.into_iter().map(PageRow::from).collect();
        let found = map.neighbourhood(&*self.engine.published()?, self.name(), &page.id)?;
        Ok(found.map(|it| Neighbours {
            place: it.place,
            outlinks: it.outlinks,
            sources: rows(it.sources),
            targets: rows(it.targets),
        }))
    }

    fn best_pages(&self) -> Result<Vec<PageRow>, Error> {
        let mut pages = Vec::new();
        self.engine.pages(Some(self.name()), HUBS, |page| {
            pages.push(page);
            Ok::<_, Error>(())
        })?;
        Ok(pages)
    }

    /// Links from other sites can change which pages rank best, so those are in the fingerprint.
    fn link_map(&self, best: &[PageRow]) -> Result<Option<Arc<LinkMap>>, Error> {
        let ids: Vec<_> = best.iter().map(|page| &page.id).collect();
        let read = || Ok(LinkMap::read(&*self.engine.published()?, &self.site)?);
        self.cached(
            "links",
            stable_hash(&(self.fingerprint(), ids)),
            &self.engine.insight_caches.links,
            read,
        )
    }
}
