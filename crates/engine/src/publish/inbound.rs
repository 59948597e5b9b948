//! What pages call each other: the texts of links, gathered by the page that they lead to.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use trawline_corpus::{Corpus, Visit};
use trawline_model::{Extent, Links, MarkKind, narrow};
use trawline_search::document::{Inbound, popularity};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A longer link is a teaser or a whole card, not a name.
const MAX_TEXT_BYTES: u32 = 120;
/// Past this many different texts in all, each page takes only [`TEXTS_OF_EVERY_PAGE`], which
/// keeps memory in proportion to pages rather than to links.
const MAX_TEXTS: usize = 500_000;
const TEXTS_OF_EVERY_PAGE: u8 = 2;

/// One page's link, in its main content, to a page or a place in one.
pub(super) struct Mention {
    /// A hash of the page, the fragment, the text and the mark.
    key: u64,
    to: u32,
    fragment: Extent,
    text: Extent,
    /// The hash of its block, if the site may turn out to repeat that.
    mark: Option<u64>,
    /// Whether it is the one mention by which its page cites another.
    is_citation: bool,
}

/// The distinct mentions of a page, in an order that depends on nothing else.
///
/// Links to other sites make none: their words would be found and completed in that site, which
/// may be public while this one is not.
pub(super) fn mentions(corpus: &Corpus<'_>, visit: &Visit) -> Vec<Mention> {
    let site_of = |page: u32| corpus.pages[page as usize].site;
    let (links, marks) = (&visit.metadata.links, &visit.metadata.marks);
    let marks: HashMap<u32, u64> = marks
        .iter()
        .filter(|mark| mark.kind != MarkKind::Sample)
        .map(|mark| (mark.block, mark.hash))
        .collect();
    let mut mentions = Vec::new();
    for (to, link) in visit.links().filter(|&(to, _)| site_of(to) == site_of(visit.page)) {
        let Some(block) = link.block else { continue };
        if (1..=MAX_TEXT_BYTES).contains(&link.text.len)
            && (to != visit.page || link.fragment.len > 0)
        {
            let mark = marks.get(&block).copied();
            let hash =
                |text: Extent, seed| xxh3_64_with_seed(text.of(&links.strings).as_bytes(), seed);
            // A short text collides with its neighbours under seeds that differ in a few bits.
            let seed = xxh3_64_with_seed(&to.to_le_bytes(), mark.unwrap_or_default());
            let key = hash(link.text, hash(link.fragment, seed));
            let (fragment, text) = (link.fragment, link.text);
            mentions.push(Mention { key, to, fragment, text, mark, is_citation: false });
        }
    }
    // Those that can't turn out to be boilerplate come first.
    mentions.sort_unstable_by_key(|mention| (mention.to, mention.mark.is_some(), mention.key));
    mentions.dedup_by_key(|mention| mention.key);
    for to_one_page in mentions.chunk_by_mut(|a, b| a.to == b.to) {
        to_one_page[0].is_citation = to_one_page[0].to != visit.page;
    }
    mentions
}

/// Counts the pages that make each mention.
pub(super) struct InboundTally {
    places: HashMap<u64, u32>,
    counted: Vec<Counted>,
    strings: String,
    texts_of_page: Vec<u8>,
}

struct Counted {
    to: u32,
    fragment: Extent,
    text: Extent,
    pages: u32,
    citations: u32,
    /// The site of the first page that made it, and its [`Mention::mark`].
    mark: Option<(u32, u64)>,
}

impl InboundTally {
    pub fn new(pages: usize) -> Self {
        Self {
            places: HashMap::default(),
            counted: Vec::new(),
            strings: String::new(),
            texts_of_page: vec![0; pages],
        }
    }

    /// Counts the mentions of one page of the site at `site`.
    pub fn add(&mut self, site: usize, links: &Links, mentions: &[Mention]) {
        for mention in mentions {
            let (to, citations) = (mention.to, u32::from(mention.is_citation));
            let texts = &mut self.texts_of_page[to as usize];
            match self.places.entry(mention.key) {
                Entry::Occupied(place) => {
                    let counted = &mut self.counted[*place.get() as usize];
                    counted.pages += 1;
                    counted.citations += citations;
                }
                Entry::Vacant(place)
                    if self.counted.len() < MAX_TEXTS || *texts < TEXTS_OF_EVERY_PAGE =>
                {
                    place.insert(narrow(self.counted.len()));
                    *texts = texts.saturating_add(1);
                    let mut keep =
                        |text: Extent| Extent::append(&mut self.strings, text.of(&links.strings));
                    let (fragment, text) = (keep(mention.fragment), keep(mention.text));
                    let mark = mention.mark.map(|mark| (narrow(site), mark));
                    self.counted.push(Counted { to, fragment, text, pages: 1, citations, mark });
                }
                Entry::Vacant(_) => {}
            }
        }
    }

    /// Drops the mentions in each site's `boilerplate`, such as "Next", and groups the rest.
    pub fn finish(self, boilerplate: &[Vec<u64>]) -> InboundLinks {
        let Self { mut counted, strings, .. } = self;
        counted.retain(|counted| {
            counted
                .mark
                .is_none_or(|(site, mark)| boilerplate[site as usize].binary_search(&mark).is_err())
        });
        counted.sort_unstable_by_key(|counted| counted.to);
        InboundLinks { counted, strings }
    }
}

/// The texts of the links to each page.
pub(super) struct InboundLinks {
    counted: Vec<Counted>,
    strings: String,
}

impl InboundLinks {
    /// For each of `pages` pages, how many others link to it in their main text.
    pub fn citations(&self, pages: usize) -> Vec<u32> {
        let mut citations = vec![0; pages];
        for counted in &self.counted {
            citations[counted.to as usize] += counted.citations;
        }
        citations
    }

    /// The links to one page, ordered by fragment and text.
    pub fn to(&self, page: usize) -> Vec<Inbound<'_>> {
        let first = self.counted.partition_point(|counted| (counted.to as usize) < page);
        let mut links: Vec<_> = (self.counted[first..].iter())
            .take_while(|counted| counted.to as usize == page)
            .map(|counted| {
                (
                    (counted.fragment.of(&self.strings), counted.text.of(&self.strings)),
                    counted.pages,
                )
            })
            .collect();
        links.sort_unstable();
        let inbound = |same: &[((_, _), u32)]| {
            let ((fragment, text), _) = same[0];
            Inbound {
                fragment,
                text,
                popularity: popularity(same.iter().map(|link| u64::from(link.1)).sum()),
            }
        };
        links.chunk_by(|a, b| a.0 == b.0).map(inbound).collect()
    }
}
