//! How much text, and of what sort, is left in any range of a page's blocks.

use std::array;
use std::ops::Range;

use foldhash::HashSet;
use trawline_model::{Block, BlockKind, Page, Style};

/// A paragraph with this many bytes outside links is prose; a shorter one may be a button.
const PROSE_BYTES: u32 = 60;

/// A linked heading of this many bytes is the title of a page; a shorter one may be a user's name.
const TITLE_BYTES: u32 = 20;

/// Amounts of text, in bytes, and of blocks.
#[derive(Clone, Copy)]
pub(super) struct TextStats {
    pub text: usize,
    /// The text in links.
    pub linked: usize,
    /// The text in links to places on the same page.
    pub local: usize,
    /// The text outside links in long paragraphs, code, tables and terms.
    pub prose: usize,
    pub blocks: usize,
    /// The headings that are wholly a link to another page.
    pub teasers: usize,
}

/// The fields of a [`TextStats`], in half the room and in a form that adds up in one instruction.
type Amounts = [u32; 6];

impl TextStats {
    fn from_amounts(amounts: Amounts) -> Self {
        let [text, linked, local, prose, blocks, teasers] = amounts.map(|amount| amount as usize);
        Self { text, linked, local, prose, blocks, teasers }
    }
}

fn add(a: Amounts, b: Amounts) -> Amounts {
    array::from_fn(|at| a[at] + b[at])
}

/// The amounts of a block, given how much of it links anywhere, within the page, and to whole pages.
fn amounts(block: &Block, linked: u32, local: u32, to_pages: u32) -> Amounts {
    let text = block.text.len;
    let prose = match block.kind {
        BlockKind::Code { .. } | BlockKind::Cell { .. } | BlockKind::Term { .. } => text - linked,
        BlockKind::Paragraph if text - linked >= PROSE_BYTES => text - linked,
        _ => 0,
    };
    let is_heading = matches!(block.kind, BlockKind::Heading { .. });
    let is_teaser = is_heading && to_pages == text && text >= TITLE_BYTES;
    [text, linked, local, prose, 1, is_teaser.into()]
}

/// The blocks that are still kept, with prefix sums that give the statistics of any range at once.
pub(super) struct PageStats {
    each: Vec<Amounts>,
    pub kept: Vec<bool>,
    sums: Vec<Amounts>,
}

impl PageStats {
    /// Measures a page. With `by_anchor`, a link is also local if its fragment is one of the page's
    /// ids, since some tables of contents spell out the page's own address.
    pub fn new(Page { metadata, body }: &Page, by_anchor: bool) -> Self {
        let links = &metadata.links;
        let anchors = body.anchors.iter().take_while(|_| by_anchor);
        let ids: HashSet<&str> = anchors.map(|anchor| anchor.name.of(&body.names)).collect();
        let mut spans = body.spans.iter().peekable();
        let each = body.blocks.iter().map(|block| {
            let (mut linked, mut local, mut to_pages) = (0, 0, 0);
            while let Some(span) = spans.next_if(|span| span.text.end() <= block.text.end()) {
                let Style::Link(link) = span.style else { continue };
                let (link, len) = (&links.items[link as usize], span.text.len);
                linked += len;
                if link.fragment.len == 0 {
                    to_pages += len;
                } else if links.target(link).is_empty()
                    || by_anchor && ids.contains(link.fragment.of(&links.strings))
                {
                    local += len;
                }
            }
            amounts(block, linked, local, to_pages)
        });
        let mut stats =
            Self { each: each.collect(), kept: vec![true; body.blocks.len()], sums: Vec::new() };
        stats.sum_from(0);
        stats
    }

    /// The statistics of the kept blocks in a range.
    pub fn of(&self, blocks: &Range<usize>) -> TextStats {
        TextStats::from_amounts(self.amounts_of(blocks))
    }

    fn amounts_of(&self, blocks: &Range<usize>) -> Amounts {
        let (before, after) = (self.sums[blocks.start], self.sums[blocks.end]);
        array::from_fn(|at| after[at] - before[at])
    }

    pub fn total(&self) -> TextStats {
        self.of(&(0..self.kept.len()))
    }

    pub fn of_all(&self, ranges: &[Range<usize>]) -> TextStats {
        TextStats::from_amounts(ranges.iter().map(|range| self.amounts_of(range)).fold([0; 6], add))
    }

    /// Drops ranges that do not overlap, unless that would leave no text.
    pub fn drop(&mut self, ranges: &[Range<usize>]) {
        if self.of_all(ranges).text < self.total().text {
            self.drop_even_all(ranges);
        }
    }

    pub fn drop_even_all(&mut self, ranges: &[Range<usize>]) {
        let changed = ranges.iter().filter(|range| self.of(range).blocks > 0);
        let Some(first) = changed.map(|range| range.start).min() else { return };
        for range in ranges {
            self.kept[range.clone()].fill(false);
        }
        self.sum_from(first);
    }

    /// Drops all but these ranges, which are in order and do not overlap.
    pub fn keep_only(&mut self, ranges: &[Range<usize>]) {
        let starts = ranges.iter().map(|range| range.start).chain([self.kept.len()]);
        let ends = [0].into_iter().chain(ranges.iter().map(|range| range.end));
        let gaps: Vec<Range<usize>> = ends.zip(starts).map(|(from, to)| from..to).collect();
        self.drop_even_all(&gaps);
    }

    fn sum_from(&mut self, first: usize) {
        self.sums.resize(first + 1, [0; 6]);
        let mut sum = self.sums[first];
        self.sums.extend(self.each[first..].iter().zip(&self.kept[first..]).map(
            |(&stats, &kept)| {
                if kept {
                    sum = add(sum, stats);
                }
                sum
            },
        ));
    }
}
