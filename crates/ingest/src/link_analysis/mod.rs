//! Link analysis: one pass over the metadata of a site's pages, for their PageRank, inlinks, depth
//! and anchor text, and for the site's boilerplate.
//!
//! Each site is analysed alone, and links between sites count for nothing. A server may show one
//! site to visitors and keep another private, and nothing private may bear on what visitors see.

pub(crate) mod anchor_text;
pub(crate) mod edits;

use std::cell::RefCell;
use std::ops::ControlFlow;

use trawline_corpus::{Corpus, LinkResolver, SiteEntries, Visit};
use trawline_extract::boilerplate::BlockCounter;
use trawline_graph::GraphBuilder;
use trawline_model::index::{PageFacts, PageKey, StoredPage};
use trawline_model::{ContentId, Entry, PageRecord, Published, Site, StoreError};

use crate::fields::PageFields;
use anchor_text::{AnchorTextCounter, AnchorTexts, anchors};

/// The index keeps these strings in one table with 32-bit offsets.
const TOO_MANY_PAGES: &str =
    "the ids and titles of all pages come to over 4 GB; divide the sites among several stores";

/// What is known about a site before any of its pages is indexed.
pub(crate) struct AnalysedSite<'a> {
    pub stored: &'a SiteEntries,
    /// Its pages, ordered by URL. `fields` and `anchor_texts` number them in the same way.
    pub pages: Vec<AnalysedPage<'a>>,
    pub fields: PageFields,
    pub anchor_texts: AnchorTexts,
    /// The sorted hashes of the blocks that the site repeats.
    pub boilerplate: Vec<u64>,
    boilerplate_headroom: u32,
    /// The pages whose text has a bearing on others: as a duplicate's, or by telling versions apart.
    pub compared: foldhash::HashSet<usize>,
}

pub(crate) struct AnalysedPage<'a> {
    pub entry: &'a Entry,
    pub content: ContentId,
    /// A hash of all that its indexed form depends on. Indexing sets it.
    pub fingerprint: u64,
    /// Its PageRank, as a multiple of the mean of its site.
    relative_rank: f64,
    /// Its [`PageFacts::citations`].
    citations: f32,
    inlinks: u32,
    depth: u32,
}

/// Analyses each of `sites`.
pub(crate) fn analyse<'a>(
    store: &dyn Published,
    sites: &'a [SiteEntries],
) -> Result<Vec<AnalysedSite<'a>>, StoreError> {
    let sites = sites.iter().map(|site| AnalysedSite::new(store, site));
    let sites = sites.collect::<Result<Vec<_>, _>>()?;
    let bytes: usize = sites.iter().map(|site| site.fields.byte_len()).sum();
    u32::try_from(bytes).map_err(|_| StoreError::Refused(TOO_MANY_PAGES.into()))?;
    Ok(sites)
}

impl<'a> AnalysedSite<'a> {
    fn new(store: &dyn Published, stored: &'a SiteEntries) -> Result<Self, StoreError> {
        let corpus = Corpus::new(std::slice::from_ref(stored));
        let (resolver, count) = (LinkResolver::new(&corpus), corpus.pages.len());
        let (mut graph, mut fields) = (GraphBuilder::new(count), PageFields::new(&stored.site));
        let (mut counter, mut repeats) = (AnchorTextCounter::new(count), BlockCounter::default());
        let parse = |visit: Visit| {
            let mut targets: Vec<u32> = visit.links().map(|(to, _)| to).collect();
            targets.sort_unstable();
            targets.dedup();
            (targets, anchors(&visit), visit)
        };
        let (mut linked, compared) = (Ok(()), RefCell::new(foldhash::HashSet::default()));
        resolver.visit(store, parse, |(targets, anchors, visit)| {
            linked = targets.into_iter().try_for_each(|to| graph.link(visit.page, to));
            if visit.is_duplicate {
                compared.borrow_mut().insert(visit.page as usize);
            } else {
                counter.add(&visit.metadata.links, &anchors);
                repeats.add(&visit.metadata.marks);
            }
            fields.push(stored, &visit);
            if linked.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;

        let (boilerplate_headroom, boilerplate) = (repeats.headroom(), repeats.finish());
        fields.find_variants(stored, &|page| {
            compared.borrow_mut().insert(page);
            let mut page = store.content(corpus.pages[page].content)?.unpack()?;
            trawline_corpus::strip_boilerplate(&mut page, &boilerplate);
            Ok(page.body.text)
        })?;
        let start = stored.site.notes.start.as_ref().and_then(|url| resolver.resolve(0, url));
        drop(resolver);
        let (anchor_texts, citations) = counter.finish(&boilerplate);
        let citations = log_ratio_to_mean(&citations);
        let pages = linked.and_then(|()| rank(&corpus, graph, start, &citations));
        let pages = pages.map_err(StoreError::Scratch)?;
        let compared = compared.into_inner();
        Ok(Self {
            stored,
            pages,
            fields,
            anchor_texts,
            boilerplate,
            boilerplate_headroom,
            compared,
        })
    }

    /// The site, with what the analysis has found.
    pub fn site(&self) -> Site {
        let mut site = Site { boilerplate: self.boilerplate.clone(), ..self.stored.site.clone() };
        site.notes.boilerplate_headroom = self.boilerplate_headroom;
        site
    }

    /// The numbers of its pages by falling PageRank. Equal ranks stay ordered by URL.
    pub fn by_rank(&self) -> Vec<usize> {
        let mut numbers: Vec<_> = (0..self.pages.len()).collect();
        numbers
            .sort_by(|&a, &b| self.pages[b].relative_rank.total_cmp(&self.pages[a].relative_rank));
        numbers
    }

    /// What the index filters and ranks a page by.
    #[expect(clippy::cast_possible_truncation, reason = "a prior needs few digits")]
    fn facts(&self, number: usize) -> PageFacts<'_> {
        let (page, fields) = (&self.pages[number], &self.fields);
        PageFacts {
            key: self.key(number),
            fingerprint: page.fingerprint,
            site: self.stored.name(),
            id: fields.id(number),
            language: fields.language(number),
            version: fields.version(number),
            authority: page.relative_rank.ln_1p() as f32,
            citations: page.citations,
            boost: fields.boost(number),
            is_secondary: fields.is_secondary(number),
            variants: fields.variants(number),
        }
    }

    /// A page as it is published.
    pub fn record(&self, number: usize) -> PageRecord {
        let StoredPage { site, id, address, title, .. } = self.stored_fields(number);
        let AnalysedPage { entry, content, relative_rank, inlinks, depth, .. } = self.pages[number];
        let (url, rank) = (entry.url.clone(), relative_rank);
        PageRecord { site, id, url, address, title, rank, inlinks, depth, content }
    }

    pub fn key(&self, page: usize) -> PageKey {
        PageKey::of(self.stored.name(), &self.pages[page].entry.url)
    }

    pub fn stored_fields(&self, page: usize) -> StoredPage {
        self.fields.stored(page, &self.stored.site, &self.pages[page].entry.url)
    }
}

/// Runs PageRank over a site's link graph, and a breadth-first search from its `start` page.
#[expect(clippy::cast_precision_loss, reason = "page counts are far below 2^52")]
fn rank<'a>(
    corpus: &Corpus<'a>,
    graph: GraphBuilder,
    start: Option<u32>,
    citations: &[f32],
) -> std::io::Result<Vec<AnalysedPage<'a>>> {
    let graph = graph.build()?;
    let (depths, ranks) = (graph.depths(start.as_slice())?, graph.pagerank()?);
    let pages = (0_u32..).zip(&corpus.pages).map(|(number, node)| AnalysedPage {
        entry: node.entry,
        content: node.content,
        fingerprint: 0,
        relative_rank: ranks[number as usize] * ranks.len() as f64,
        citations: citations[number as usize],
        inlinks: graph.inlinks(number),
        depth: depths[number as usize].unwrap_or(node.entry.depth),
    });
    Ok(pages.collect())
}

/// `ln(1 + count / mean)` of each count.
#[expect(clippy::cast_precision_loss, reason = "a prior needs few digits")]
fn log_ratio_to_mean(counts: &[u32]) -> Vec<f32> {
    let sum: u64 = counts.iter().copied().map(u64::from).sum();
    let mean = (sum as f32 / counts.len() as f32).max(1.0);
    counts.iter().map(|&count| (count as f32 / mean).ln_1p()).collect()
}

/// The facts of the pages of all `sites`, by falling PageRank.
pub(crate) fn facts<'a>(sites: &'a [AnalysedSite<'a>]) -> Vec<PageFacts<'a>> {
    let mut pages = Vec::with_capacity(sites.iter().map(|site| site.pages.len()).sum());
    for site in sites {
        pages.extend(site.by_rank().into_iter().map(|number| site.facts(number)));
    }
    if sites.len() > 1 {
        pages.sort_by(PageFacts::by_rank);
    }
    pages
}
