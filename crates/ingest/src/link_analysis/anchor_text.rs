//! Anchor text: the texts of a site's links, gathered by the page that they lead to.

use std::collections::hash_map::Entry;
use std::num::NonZeroU64;

use foldhash::HashMap;
use rayon::prelude::*;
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
    block_hash: Option<NonZeroU64>,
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
            let block_hash = block_hashes.get(&block).copied().and_then(NonZeroU64::new);
            let hash =
                |text: Extent, seed| xxh3_64_with_seed(text.of(&links.strings).as_bytes(), seed);
            // Short texts collide under seeds that differ in a few bits, so the seed is hashed too.
            let seed = xxh3_64_with_seed(&to.to_le_bytes(), block_hash.map_or(0, NonZeroU64::get));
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
    /// The position in `counts` of each [`Anchor::key`].
    positions: HashMap<u64, u32>,
    counts: Vec<AnchorCount>,
    strings: String,
    texts_per_page: Vec<u8>,
}

struct AnchorCount {
    to: u32,
    fragment: Extent,
    text: Extent,
    pages: u32,
    citations: u32,
    block_hash: Option<NonZeroU64>,
}

impl AnchorTextCounter {
    pub fn new(pages: usize) -> Self {
        let (positions, counts, strings) = Default::default();
        Self { positions, counts, strings, texts_per_page: vec![0; pages] }
    }

    /// Counts the anchors of one page.
    pub fn add(&mut self, links: &Links, anchors: &[Anchor]) {
        let (counts, strings) = (&mut self.counts, &mut self.strings);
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
    /// Also gives, for each page, how many others link to it in their main text.
    pub fn finish(self, boilerplate: &[u64]) -> (AnchorTexts, Vec<u32>) {
        let Self { mut counts, strings, texts_per_page, positions } = self;
        drop(positions);
        let is_boilerplate = |hash: NonZeroU64| boilerplate.binary_search(&hash.get()).is_ok();
        counts.retain(|count| !count.block_hash.is_some_and(is_boilerplate));
        let words = |count: &AnchorCount| (count.fragment.of(&strings), count.text.of(&strings));
        counts.par_sort_unstable_by(|a, b| a.to.cmp(&b.to).then_with(|| words(a).cmp(&words(b))));

        let (mut texts, mut citations) = (AnchorTexts::default(), vec![0; texts_per_page.len()]);
        texts.encoded.reserve(strings.len() + 3 * counts.len());
        for same in counts.chunk_by(|a, b| a.to == b.to && words(a) == words(b)) {
            let (to, (fragment, text)) = (same[0].to as usize, words(&same[0]));
            citations[to] += same.iter().map(|count| count.citations).sum::<u32>();
            let popularity = popularity(same.iter().map(|count| u64::from(count.pages)).sum());
            texts.starts.resize(to + 1, texts.encoded.len());
            postcard::to_io(&AnchorText { fragment, text, popularity }, &mut texts.encoded)
                .expect("writing to memory does not fail");
        }
        texts.starts.resize(citations.len() + 1, texts.encoded.len());
        (texts, citations)
    }
}

/// The texts of the links to each page of a site.
#[derive(Default)]
pub(crate) struct AnchorTexts {
    /// Each [`AnchorText`] as postcard, which takes a third of the memory.
    encoded: Vec<u8>,
    /// Where those of each page start, and then where the last end.
    starts: Vec<usize>,
}

impl AnchorTexts {
    /// The links to one page, ordered by fragment and text, for [`decode`].
    pub fn to(&self, page: usize) -> &[u8] {
        &self.encoded[self.starts[page]..self.starts[page + 1]]
    }
}

/// The anchor texts in what [`AnchorTexts::to`] gave.
pub(crate) fn decode(mut encoded: &[u8]) -> Vec<AnchorText<'_>> {
    let next = || {
        let (text, rest) = postcard::take_from_bytes(encoded).ok()?;
        encoded = rest;
        Some(text)
    };
    std::iter::from_fn(next).collect()
}
