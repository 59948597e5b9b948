//! The links among a site's best ranked pages, and around each page.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use trawline_corpus::{Corpus, LinkResolver, SiteEntries, Visit};
use trawline_model::{PageRecord, Published, Site, StoreError, narrow, stable_hash};

/// The best ranked pages of a site that are shown.
pub const HUBS: usize = 16;
/// The best ranked pages that are shown at either end of a page's links.
const NEIGHBOURS: usize = 8;

/// The links from one of the best ranked pages to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HubLink {
    /// The place of the page that links.
    pub from: usize,
    /// The place of the page that it leads to.
    pub to: usize,
    /// Whether one of the links stands in the main content, rather than in the navigation.
    pub is_in_text: bool,
}

/// A page among the others of its site.
#[derive(Clone, Debug, Default)]
pub struct Neighbourhood {
    /// Its place by PageRank, from 1.
    pub place: usize,
    /// The number of pages that it links to.
    pub outlinks: u32,
    /// The best ranked pages that link to it; links in navigation only fill up.
    pub sources: Vec<PageRecord>,
    /// The same of the pages that it links to.
    pub targets: Vec<PageRecord>,
}

/// The part of a site's link graph that can be shown. Pages go by their places in PageRank.
#[derive(Serialize, Deserialize)]
pub struct LinkMap {
    pages: Vec<Node>,
    hub_links: Vec<HubLink>,
}

#[derive(Default, Serialize, Deserialize)]
struct Node {
    /// The key of its id.
    id: u64,
    outlinks: u32,
    /// The first few of each, in order.
    sources: Vec<End>,
    targets: Vec<End>,
}

/// The other end of a link. Navigation is much the same on every page, so it comes last.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct End {
    is_navigation: bool,
    place: u32,
}

impl LinkMap {
    /// The links among the first [`HUBS`] pages.
    #[must_use]
    pub fn hub_links(&self) -> &[HubLink] {
        &self.hub_links
    }

    /// The pages of `site` that the one with this id is linked with. `None` if a crawl has added
    /// that page since.
    pub fn neighbourhood(
        &self,
        store: &dyn Published,
        site: &str,
        id: &str,
    ) -> Result<Option<Neighbourhood>, StoreError> {
        let own = stable_hash(id);
        let Some(node) = self.pages.iter().find(|node| node.id == own) else { return Ok(None) };
        let holds =
            |ends: &[End], id| ends.iter().any(|end| self.pages[end.place as usize].id == id);
        let mut found = Neighbourhood { outlinks: node.outlinks, ..Neighbourhood::default() };
        let mut place = 0;
        store.pages(&mut |other| {
            if other.site == site {
                let id = stable_hash(&other.id);
                place += 1;
                if id == own {
                    found.place = place;
                }
                found.sources.extend(holds(&node.sources, id).then(|| other.clone()));
                found.targets.extend(holds(&node.targets, id).then_some(other));
            }
            ControlFlow::Continue(())
        })?;
        Ok(Some(found))
    }

    /// Reads all links of a published site.
    pub fn read(store: &dyn Published, site: &Site) -> Result<Self, StoreError> {
        let sites = [SiteEntries { site: site.clone(), entries: store.entries(&site.spec.name)? }];
        let corpus = Corpus::new(&sites);
        let resolver = LinkResolver::new(&corpus);
        let mut places = vec![None; corpus.pages.len()];
        let mut pages = Vec::new();
        store.pages(&mut |record| {
            if record.site == site.spec.name {
                if let Some(page) = resolver.resolve(0, &record.url) {
                    places[page as usize] = Some(narrow(pages.len()));
                }
                pages.push(Node { id: stable_hash(&record.id), ..Node::default() });
            }
            ControlFlow::Continue(())
        })?;

        let links_of = |visit: Visit| {
            let links = visit.links().filter(|&(to, _)| to != visit.page);
            let links = links.filter_map(|(to, link)| {
                Some(End { is_navigation: link.block.is_none(), place: places[to as usize]? })
            });
            let mut links: Vec<End> = links.collect();
            links.sort_unstable();
            links.dedup();
            Some((places[visit.page as usize]?, links))
        };
        // A page's duplicates come right after it, and add to its links.
        let (mut last, mut targets) = (None, HashSet::default());
        let mut hub_links = BTreeMap::new();
        resolver.visit(store, links_of, |visit| {
            let Some((from, links)) = visit else { return ControlFlow::Continue(()) };
            if last.replace(from) != Some(from) {
                targets.clear();
            }
            for end @ End { is_navigation, place: to } in links {
                if targets.insert(to) {
                    pages[from as usize].outlinks += 1;
                    keep_best(&mut pages[from as usize].targets, end);
                    keep_best(&mut pages[to as usize].sources, End { place: from, ..end });
                }
                if (from.max(to) as usize) < HUBS {
                    *hub_links.entry((from as usize, to as usize)).or_default() |= !is_navigation;
                }
            }
            ControlFlow::Continue(())
        })?;
        let link = |((from, to), is_in_text)| HubLink { from, to, is_in_text };
        Ok(Self { pages, hub_links: hub_links.into_iter().map(link).collect() })
    }
}

fn keep_best(ends: &mut Vec<End>, end: End) {
    let at = ends.partition_point(|&other| other < end);
    if at < NEIGHBOURS {
        ends.truncate(NEIGHBOURS - 1);
        ends.insert(at, end);
    }
}
