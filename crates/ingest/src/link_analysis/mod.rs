//! Link analysis: one pass over the metadata of a site's pages, for their PageRank, inlinks, depth
//! and anchor text, and for the site's boilerplate.
//!
//! Each site is analysed alone, and links between sites count for nothing. A server may show one
//! site to visitors and keep another private, and nothing private may bear on what visitors see.

mod anchor_text;

use std::ops::ControlFlow;

use trawline_corpus::{Corpus, LinkResolver, SiteEntries, Visit};
use trawline_extract::boilerplate::BlockCounter;
use trawline_graph::GraphBuilder;
use trawline_model::index::{PageFacts, PageKey, StoredPage};
use trawline_model::{ContentId, Entry, PageRecord, Published, StoreError};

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
        let mut linked = Ok(());
        resolver.visit(store, parse, |(targets, anchors, visit)| {
            linked = targets.into_iter().try_for_each(|to| graph.link(visit.page, to));
            if !visit.is_duplicate {
                counter.add(&visit.metadata.links, &anchors);
                repeats.add(&visit.metadata.marks);
            }
            fields.push(stored, &visit);
            if linked.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        })?;

        let boilerplate = repeats.finish();
        fields.find_variants(stored, &|page| {
            let mut page = store.content(corpus.pages[page].content)?.unpack()?;
            trawline_corpus::strip_boilerplate(&mut page, &boilerplate);
            Ok(page.body.text)
        })?;
        let anchor_texts = counter.finish(&boilerplate);
        let citations = log_ratio_to_mean(&anchor_texts.citations(count));
        let start = stored.site.notes.start.as_ref().and_then(|url| resolver.resolve(0, url));
        drop(resolver);
        let pages = linked.and_then(|()| rank(&corpus, graph, start, &citations));
        let pages = pages.map_err(StoreError::Scratch)?;
        Ok(Self { stored, pages, fields, anchor_texts, boilerplate })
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

/// A page in the order of all sites' pages.
pub(crate) struct RankedPage<'a> {
    site: &'a AnalysedSite<'a>,
    number: usize,
}

/// The pages of all sites by falling PageRank. Equal ranks stay ordered by site and URL.
pub(crate) fn by_rank<'a>(sites: &'a [AnalysedSite<'a>]) -> Vec<RankedPage<'a>> {
    let pages_of = |site: &'a AnalysedSite<'a>| {
        (0..site.pages.len()).map(move |number| RankedPage { site, number })
    };
    let mut pages: Vec<_> = sites.iter().flat_map(pages_of).collect();
    pages.sort_by(|a, b| b.page().relative_rank.total_cmp(&a.page().relative_rank));
    pages
}

impl<'a> RankedPage<'a> {
    fn page(&self) -> &'a AnalysedPage<'a> {
        &self.site.pages[self.number]
    }

    /// What the index filters and ranks it by.
    #[expect(clippy::cast_possible_truncation, reason = "a prior needs few digits")]
    pub fn facts(&self) -> PageFacts<'a> {
        let (site, number, page) = (self.site, self.number, self.page());
        PageFacts {
            key: site.key(number),
            fingerprint: page.fingerprint,
            site: site.stored.name(),
            id: site.fields.id(number),
            language: site.fields.language(number),
            version: site.fields.version(number),
            authority: page.relative_rank.ln_1p() as f32,
            citations: page.citations,
            boost: site.fields.boost(number),
            is_secondary: site.fields.is_secondary(number),
            variants: site.fields.variants(number),
        }
    }

    /// Its row in the store. The ranks of all `total` pages sum to 1.
    #[expect(clippy::cast_precision_loss, reason = "page counts are far below 2^52")]
    pub fn record(&self, total: usize) -> PageRecord {
        let StoredPage { site, id, address, title, .. } = self.site.stored_fields(self.number);
        let &AnalysedPage { entry, content, relative_rank, inlinks, depth, .. } = self.page();
        let (url, rank) = (entry.url.clone(), relative_rank / total as f64);
        PageRecord { site, id, url, address, title, rank, inlinks, depth, content }
    }
}
