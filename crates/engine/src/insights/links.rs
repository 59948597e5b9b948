//! The links among a site's best ranked pages, and around each page.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use trawline_corpus::{Corpus, LinkResolver, SiteEntries, Visit, each_page};
use trawline_model::narrow;

use super::Insights;
use crate::cache::key;
use crate::{Error, PageRow};

/// The best ranked pages of a site that are shown.
const HUBS: usize = 16;
/// The best ranked pages that are shown at either end of a page's links.
const NEIGHBOURS: usize = 8;

/// A site's best ranked pages.
#[derive(Clone, Debug)]
pub struct Hubs {
    /// Highest PageRank first.
    pub pages: Vec<PageRow>,
    /// The links among them, if those are known.
    pub ties: Option<Vec<Tie>>,
}

/// The links from one of the [`Hubs`] to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tie {
    /// The place of the page that links.
    pub from: usize,
    /// The place of the page that it leads to.
    pub to: usize,
    /// Whether one of the links stands in the main content, rather than in the navigation.
    pub is_in_text: bool,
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

/// The part of a site's link graph that can be shown. Pages go by their places in PageRank.
#[derive(Serialize, Deserialize)]
pub(super) struct LinkMap {
    pages: Vec<Node>,
    ties: Vec<Tie>,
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

impl Insights<'_> {
    /// The site's best ranked pages, and the links among them.
    pub fn hubs(&self) -> Result<Hubs, Error> {
        let pages = self.best_pages()?;
        Ok(Hubs { ties: self.link_map(&pages)?.map(|map| map.ties.clone()), pages })
    }

    /// The pages of the site that a page of it is linked with.
    pub fn neighbours(&self, page: &PageRow) -> Result<Option<Neighbours>, Error> {
        let Some(map) = self.link_map(&self.best_pages()?)? else { return Ok(None) };
        let (own, mut found) = (key(&page.id), Neighbours::default());
        // A crawl that ends meanwhile may add or remove the page.
        let Some(node) = map.pages.iter().find(|node| node.id == own) else { return Ok(None) };
        let holds =
            |ends: &[End], id| ends.iter().any(|end| map.pages[end.place as usize].id == id);
        let mut place = 0;
        self.engine.pages(Some(self.name()), usize::MAX, |other| {
            let id = key(&other.id);
            place += 1;
            if id == own {
                found.place = place;
            }
            found.sources.extend(holds(&node.sources, id).then(|| other.clone()));
            found.targets.extend(holds(&node.targets, id).then_some(other));
            Ok::<_, Error>(())
        })?;
        Ok(Some(Neighbours { outlinks: node.outlinks, ..found }))
    }

    fn best_pages(&self) -> Result<Vec<PageRow>, Error> {
        let mut pages = Vec::new();
        self.engine.pages(Some(self.name()), HUBS, |page| {
            pages.push(page);
            Ok::<_, Error>(())
        })?;
        Ok(pages)
    }

    /// Links from other sites can change which pages rank best, so those are part of the stamp.
    fn link_map(&self, best: &[PageRow]) -> Result<Option<Arc<LinkMap>>, Error> {
        let fingerprint =
            key((self.fingerprint(), best.iter().map(|page| &page.id).collect::<Vec<_>>()));
        self.shelved("links", fingerprint, &self.engine.findings.links, || self.read_links())
    }

    fn read_links(&self) -> Result<LinkMap, Error> {
        let store = self.engine.published()?;
        let sites = [SiteEntries { site: self.site.clone(), entries: store.entries(self.name())? }];
        let corpus = Corpus::new(&sites);
        let resolver = LinkResolver::new(&corpus);
        let mut places = vec![None; corpus.pages.len()];
        let mut pages = Vec::new();
        each_page(&*store, Some(self.name()), usize::MAX, |record| {
            if let Some(page) = resolver.resolve(0, &record.url) {
                places[page as usize] = Some(narrow(pages.len()));
            }
            pages.push(Node { id: key(&record.id), ..Node::default() });
            Ok::<_, Error>(())
        })??;

        let digest = |visit: Visit| {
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
        let mut ties = BTreeMap::new();
        resolver.visit(&*store, digest, |visit| {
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
                    *ties.entry((from as usize, to as usize)).or_default() |= !is_navigation;
                }
            }
            ControlFlow::Continue(())
        })?;
        let tie = |((from, to), is_in_text)| Tie { from, to, is_in_text };
        Ok(LinkMap { pages, ties: ties.into_iter().map(tie).collect() })
    }
}

fn keep_best(ends: &mut Vec<End>, end: End) {
    let at = ends.partition_point(|&other| other < end);
    if at < NEIGHBOURS {
        ends.truncate(NEIGHBOURS - 1);
        ends.insert(at, end);
    }
}
