//! Site-wide boilerplate: the blocks that many pages repeat, and that no single page shows to be
//! part of the template.
//!
//! Extraction leaves a [`Mark`] on each block that could be such a one. A [`BlockCounter`] of the marks of
//! all of a site's pages tells which are; [`dropped`] and [`strip`] then take them out of a page.

use foldhash::HashMap;
use trawline_model::{BlockKind, Body, Mark, MarkKind, Page, Span, Style, narrow};
use xxhash_rust::xxh3::xxh3_64;

use crate::prune::{BlockAction, prune};

/// How many blocks at each end of a page are candidates.
const EDGE_BLOCKS: usize = 6;

/// How many blocks of links are candidates, counted from each end.
const LINK_BLOCKS: usize = 128;

/// A block is boilerplate when it is on half of a site's pages, and on at least this many.
const MIN_PAGES: u32 = 4;

/// The most blocks that are counted at once.
const COUNTERS: usize = 1 << 16;

/// A page is a near copy of others when this many of its samples are repeated.
const COPIED_SAMPLES: usize = 2;

/// A paragraph of this many bytes is prose, whatever it says.
const PROSE_BYTES: usize = 100;

/// A block of this many bytes is too long to be a footer, and can be sampled twice.
const PASSAGE_BYTES: usize = 200;

/// Counts how many of a site's pages hold each marked block, in constant memory.
///
/// This is the frequent-items summary of Misra and Gries. With under 300 marks to a page, a count
/// falls short by less than one page in 200.
#[derive(Clone, Debug, Default)]
pub struct BlockCounter {
    pages: u32,
    counts: HashMap<u64, u32>,
    /// The most that any count falls short by.
    shortfall: u32,
    page: Vec<u64>,
}

impl BlockCounter {
    /// Counts the marks of one page.
    pub fn add(&mut self, marks: &[Mark]) {
        self.pages = self.pages.saturating_add(1);
        self.page.extend(marks.iter().map(|mark| mark.hash));
        self.page.sort_unstable();
        self.page.dedup();
        for hash in self.page.drain(..) {
            *self.counts.entry(hash).or_default() += 1;
        }
        while self.counts.len() > COUNTERS {
            self.shortfall += 1;
            self.counts.retain(|_, count| {
                *count -= 1;
                *count > 0
            });
        }
    }

    /// The pages that hold each block of boilerplate, at least.
    fn needed(&self) -> u32 {
        self.pages.div_ceil(2).max(MIN_PAGES)
    }

    /// How many pages can gain any block without its becoming boilerplate.
    #[must_use]
    pub fn headroom(&self) -> u32 {
        let needed = self.needed();
        let nearest = self.counts.values().copied().filter(|&count| count < needed).max();
        (needed - 1).saturating_sub(nearest.unwrap_or(0) + self.shortfall)
    }

    /// The hashes of the site's boilerplate, sorted.
    #[must_use]
    pub fn finish(self) -> Vec<u64> {
        let needed = self.needed();
        let repeated = self.counts.into_iter().filter(|&(_, count)| count >= needed);
        let mut hashes: Vec<u64> = repeated.map(|(hash, _)| hash).collect();
        hashes.sort_unstable();
        hashes
    }
}

/// The sorted positions of the blocks that a page loses, given its site's sorted `boilerplate`.
///
/// Blocks of links go wherever they stand, others only as an unbroken run from the page's edge.
/// On a near copy of other pages, such as one of several versions, that run ends at the first prose.
/// A page that would lose everything loses nothing.
#[must_use]
pub fn dropped(marks: &[Mark], boilerplate: &[u64]) -> Vec<u32> {
    let repeated = |mark: &&Mark| boilerplate.binary_search(&mark.hash).is_ok();
    let of = |kind| marks.iter().filter(move |mark| mark.kind == kind);
    let is_copy = of(MarkKind::Sample).filter(repeated).count() >= COPIED_SAMPLES;
    let is_template = |mark: &&Mark| repeated(mark) && !(is_copy && mark.is_prose);
    let mut blocks: Vec<u32> = (of(MarkKind::Leading).take_while(is_template))
        .chain(of(MarkKind::Trailing).rev().take_while(is_template))
        .chain(of(MarkKind::LinksOnly).filter(repeated))
        .map(|mark| mark.block)
        .collect();
    blocks.sort_unstable();
    blocks.dedup();
    if of(MarkKind::Trailing).next_back().is_some_and(|last| blocks.len() > last.block as usize) {
        blocks.clear();
    }
    blocks
}

/// Removes the blocks at these positions from a page, with their text.
pub fn strip(page: &mut Page, dropped: &[u32]) {
    if dropped.is_empty() {
        return;
    }
    let mut actions = vec![BlockAction::Keep; page.body.blocks.len()];
    for &block in dropped {
        if let Some(action) = actions.get_mut(block as usize) {
            *action = BlockAction::Drop;
        }
    }
    prune(page, &actions);
}

/// The marks of a body: those of each kind together, in the order of their blocks.
///
/// Where the content `is_declared`, the prose after its heading is the page's own and gets none.
pub(crate) fn marks(body: &Body, is_declared: bool) -> Vec<Mark> {
    let count = body.blocks.len();
    let links = links_only(body);
    let heading = body.blocks.iter().position(|b| matches!(b.kind, BlockKind::Heading { .. }));
    let is_own = |at| is_declared && heading.is_some_and(|first| first < at) && is_prose(body, at);
    let is_links = |at| links.binary_search(&at).is_ok();
    let is_candidate = |&at: &usize| is_links(at) || is_loose_paragraph(body, at) && !is_own(at);
    let leading = (0..count).take(EDGE_BLOCKS).take_while(is_candidate).count();
    let trailing = (0..count).rev().take(EDGE_BLOCKS).take_while(is_candidate).count();
    let (first_links, rest) = links.split_at(links.len().min(LINK_BLOCKS));
    let last_links = &rest[rest.len().saturating_sub(LINK_BLOCKS)..];

    let mark = |(at, kind): (usize, MarkKind)| {
        let hash = xxh3_64(body.blocks[at].text.of(&body.text).as_bytes());
        let is_prose = kind != MarkKind::LinksOnly && !is_links(at) && is_prose(body, at);
        Mark { block: narrow(at), hash, kind, is_prose }
    };

    let mut marks: Vec<Mark> = ((0..leading).map(|at| (at, MarkKind::Leading)))
        .chain((count - trailing..count).map(|at| (at, MarkKind::Trailing)))
        .chain(first_links.iter().chain(last_links).map(|&at| (at, MarkKind::LinksOnly)))
        .map(mark)
        .collect();
    if marks.iter().any(|mark| mark.is_prose) {
        let samples = heading.into_iter().chain(quartiles(body).filter(|&at| !is_links(at)));
        marks.extend(samples.map(|at| mark((at, MarkKind::Sample))));
    }
    marks
}

/// The blocks of prose that stand a quarter, half and three quarters of the way through the text.
fn quartiles(body: &Body) -> impl Iterator<Item = usize> {
    let mut found = [1, 2, 3]
        .map(|quarter| body.text.len() / 4 * quarter)
        .map(|offset| body.blocks.partition_point(|block| block.text.end() < offset))
        .to_vec();
    found.retain(|&at| at < body.blocks.len() && is_prose(body, at));
    found.dedup_by(|a, b| a == b && (body.blocks[*a].text.len as usize) < PASSAGE_BYTES);
    found.into_iter()
}

/// Whether a block reads as part of a text, and not as a caption, a prompt or a copyright line.
fn is_prose(body: &Body, at: usize) -> bool {
    let block = &body.blocks[at];
    let text = block.text.of(&body.text);
    if text.len() >= PROSE_BYTES || block.list_depth > 0 || block.quoted {
        return true;
    }
    let is_statement = text.ends_with(['.', '。']) || text.split(' ').nth(3).is_some();
    is_statement && !text.contains(['?', '？', '©']) && !text.starts_with("Copyright")
}

/// Whether a block is a paragraph that no heading, term or label introduces.
fn is_loose_paragraph(body: &Body, at: usize) -> bool {
    let follows_heading = at > 0 && matches!(body.blocks[at - 1].kind, BlockKind::Heading { .. });
    is_undefined_paragraph(body, at) && !follows_heading
}

/// Whether a block is a paragraph that belongs to no term or label. Those that do, such as "None"
/// after "Returns:", repeat without being boilerplate.
fn is_undefined_paragraph(body: &Body, at: usize) -> bool {
    let block = &body.blocks[at];
    matches!(block.kind, BlockKind::Paragraph | BlockKind::Image)
        && block.term_depth == 0
        && (at == 0 || body.blocks[at - 1].kind != BlockKind::Label)
}

/// The paragraphs that have no word outside a link. Linked code names a type, and is text.
fn links_only(body: &Body) -> Vec<usize> {
    let mut found = Vec::new();
    let mut rest = body.spans.as_slice();
    for (at, block) in body.blocks.iter().enumerate() {
        let inside = rest.iter().take_while(|span| span.text.end() <= block.text.end()).count();
        let spans: &[Span];
        (spans, rest) = rest.split_at(inside);
        if spans.is_empty()
            || !is_undefined_paragraph(body, at)
            || spans.iter().any(|span| span.style == Style::Code)
        {
            continue;
        }
        let wordless =
            |from: usize, to: usize| !body.text[from..to].contains(char::is_alphanumeric);
        let start = block.text.start as usize;
        let mut links = spans.iter().filter(|span| matches!(span.style, Style::Link(_)));
        let end = links.try_fold(start, |from, link| {
            wordless(from, link.text.start as usize).then_some(link.text.end())
        });
        if end.is_some_and(|end| end > start && wordless(end, block.text.end())) {
            found.push(at);
        }
    }
    found
}
