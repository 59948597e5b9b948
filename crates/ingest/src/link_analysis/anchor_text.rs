//! Anchor text: the texts of a site's links, gathered by the page that they lead to.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use trawline_corpus::Visit;
use trawline_model::{Extent, Links, MarkKind, narrow};
use trawline_search::document::{AnchorText, popularity};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A longer link text is a teaser, and does not name its target.
const MAX_TEXT_BYTES: u32 = 120;
/// Past this many different texts in a site, each page takes only [`MIN_TEXTS_PER_PAGE`], which
/// keeps memory in proportion to pages rather than to links.
const MAX_TEXTS: usize = 500_000;
const MIN_TEXTS_PER_PAGE: u8 = 2;

/// A link in the main content of a page, to a page or a fragment of one.
pub(super) struct Anchor {
    /// A hash of the target, the fragment, the text and the block.
    key: u64,
    to: u32,
    fragment: Extent,
    text: Extent,
    /// The hash of its block, if that may turn out to be boilerplate.
    block_hash: Option<u64>,
    /// Set on one of a page's links to each other page, so that citing pages are counted once.
    is_citation: bool,
}

/// The distinct anchors of a page, in an order that depends on nothing else.
pub(super) fn anchors(visit: &Visit) -> Vec<Anchor> {
    let (links, marks) = (&visit.metadata.links, &visit.metadata.marks);
    let block_hashes: HashMap<u32, u64> = marks
        .iter()
        .filter(|mark| mark.kind != MarkKind::Sample)
        .map(|mark| (mark.block, mark.hash))
        .collect();
    let mut anchors = Vec::new();
    for (to, link) in visit.links() {
        let Some(block) = link.block else { continue };
        if (1..=MAX_TEXT_BYTES).contains(&link.text.len)
            && (to != visit.page || link.fragment.len > 0)
        {
            let block_hash = block_hashes.get(&block).copied();
            let hash =
                |text: Extent, seed| xxh3_64_with_seed(text.of(&links.strings).as_bytes(), seed);
            // Short texts collide under seeds that differ in a few bits, so the seed is hashed too.
            let seed = xxh3_64_with_seed(&to.to_le_bytes(), block_hash.unwrap_or_default());
            let key = hash(link.text, hash(link.fragment, seed));
            let (fragment, text) = (link.fragment, link.text);
            anchors.push(Anchor { key, to, fragment, text, block_hash, is_citation: false });
        }
    }
    // Those that can't turn out to be boilerplate come first.
    anchors.sort_unstable_by_key(|anchor| (anchor.to, anchor.block_hash.is_some(), anchor.key));
    anchors.dedup_by_key(|anchor| anchor.key);
    for to_one_page in anchors.chunk_by_mut(|a, b| a.to == b.to) {
        to_one_page[0].is_citation = to_one_page[0].to != visit.page;
    }
    anchors
}

/// Counts the pages that have each anchor.
pub(super) struct AnchorTextCounter {
    /// The position in `texts` of each [`Anchor::key`].
    positions: HashMap<u64, u32>,
    texts: AnchorTexts,
    texts_per_page: Vec<u8>,
}

struct AnchorCount {
    to: u32,
    fragment: Extent,
    text: Extent,
    pages: u32,
    citations: u32,
    block_hash: Option<u64>,
}

impl AnchorTextCounter {
    pub fn new(pages: usize) -> Self {
        let (positions, texts) = Default::default();
        Self { positions, texts, texts_per_page: vec![0; pages] }
    }

    /// Counts the anchors of one page.
    pub fn add(&mut self, links: &Links, anchors: &[Anchor]) {
        let AnchorTexts { counts, strings } = &mut self.texts;
        for &Anchor { key, to, fragment, text, block_hash, is_citation } in anchors {
            let (citations, texts) =
                (u32::from(is_citation), &mut self.texts_per_page[to as usize]);
            match self.positions.entry(key) {
                Entry::Occupied(position) => {
                    let count = &mut counts[*position.get() as usize];
                    count.pages += 1;
                    count.citations += citations;
                }
                Entry::Vacant(position)
                    if counts.len() < MAX_TEXTS || *texts < MIN_TEXTS_PER_PAGE =>
                {
                    position.insert(narrow(counts.len()));
                    *texts = texts.saturating_add(1);
                    let mut keep = |text: Extent| Extent::append(strings, text.of(&links.strings));
                    let (fragment, text) = (keep(fragment), keep(text));
                    counts.push(AnchorCount {
                        to,
                        fragment,
                        text,
                        pages: 1,
                        citations,
                        block_hash,
                    });
                }
                Entry::Vacant(_) => {}
            }
        }
    }

    /// Drops the anchors in the site's `boilerplate`, such as "Next", and groups the rest by target.
    pub fn finish(self, boilerplate: &[u64]) -> AnchorTexts {
        let mut texts = self.texts;
        let is_boilerplate = |hash: u64| boilerplate.binary_search(&hash).is_ok();
        texts.counts.retain(|count| !count.block_hash.is_some_and(is_boilerplate));
        texts.counts.sort_unstable_by_key(|count| count.to);
        texts
    }
}

/// The texts of the links to each page of a site.
#[derive(Default)]
pub(crate) struct AnchorTexts {
    counts: Vec<AnchorCount>,
    strings: String,
}

impl AnchorTexts {
    /// For each of `pages` pages, how many others link to it in their main text.
    pub(super) fn citations(&self, pages: usize) -> Vec<u32> {
        let mut citations = vec![0; pages];
        for count in &self.counts {
            citations[count.to as usize] += count.citations;
        }
        citations
    }

    /// The links to one page, ordered by fragment and text.
    pub fn to(&self, page: usize) -> Vec<AnchorText<'_>> {
        let first = self.counts.partition_point(|count| (count.to as usize) < page);
        let mut links: Vec<_> = (self.counts[first..].iter())
            .take_while(|count| count.to as usize == page)
            .map(|count| {
                ((count.fragment.of(&self.strings), count.text.of(&self.strings)), count.pages)
            })
            .collect();
        links.sort_unstable();
        let inbound = |same: &[((_, _), u32)]| {
            let ((fragment, text), _) = same[0];
            let pages = same.iter().map(|link| u64::from(link.1)).sum();
            AnchorText { fragment, text, popularity: popularity(pages) }
        };
        links.chunk_by(|a, b| a.0 == b.0).map(inbound).collect()
    }
}
