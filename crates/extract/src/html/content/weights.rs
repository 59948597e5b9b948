//! How much text, and of what sort, is left in any range of a page's blocks.

use std::ops::{Add, Range, Sub};

use foldhash::HashSet;
use trawline_model::{Block, BlockKind, Page, Style};

/// A paragraph with this many bytes outside links is prose; a shorter one may be a button.
const PROSE_BYTES: usize = 60;

/// A linked heading of this many bytes is the title of a page; a shorter one may be a user's name.
const TITLE_BYTES: usize = 20;

/// Amounts of text, in bytes, and of blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Weight {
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

impl Weight {
    fn of_block(block: &Block, linked: usize, local: usize, to_pages: usize) -> Self {
        let text = block.text.len as usize;
        let prose = match block.kind {
            BlockKind::Code { .. } | BlockKind::Cell { .. } | BlockKind::Term { .. } => {
                text - linked
            }
            BlockKind::Paragraph if text - linked >= PROSE_BYTES => text - linked,
            _ => 0,
        };
        let is_heading = matches!(block.kind, BlockKind::Heading { .. });
        let teasers = usize::from(is_heading && to_pages == text && text >= TITLE_BYTES);
        Self { text, linked, local, prose, blocks: 1, teasers }
    }

    #[inline]
    fn zip(self, other: Self, combine: impl Fn(usize, usize) -> usize) -> Self {
        Self {
            text: combine(self.text, other.text),
            linked: combine(self.linked, other.linked),
            local: combine(self.local, other.local),
            prose: combine(self.prose, other.prose),
            blocks: combine(self.blocks, other.blocks),
            teasers: combine(self.teasers, other.teasers),
        }
    }
}

impl Add for Weight {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, usize::add)
    }
}

impl Sub for Weight {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, usize::sub)
    }
}

/// The blocks that are still kept, with running sums that weigh any range at once.
pub(super) struct Weights {
    each: Vec<Weight>,
    pub kept: Vec<bool>,
    sums: Vec<Weight>,
}

impl Weights {
    /// Weighs a page. With `by_anchor`, a link is also local if its fragment is one of the page's
    /// ids, since some tables of contents spell out the page's own address.
    pub fn new(Page { outline, body }: &Page, by_anchor: bool) -> Self {
        let links = &outline.links;
        let anchors = body.anchors.iter().take_while(|_| by_anchor);
        let ids: HashSet<&str> = anchors.map(|anchor| anchor.name.of(&body.names)).collect();
        let mut spans = body.spans.iter().peekable();
        let each = body.blocks.iter().map(|block| {
            let (mut linked, mut local, mut to_pages) = (0, 0, 0);
            while let Some(span) = spans.next_if(|span| span.text.end() <= block.text.end()) {
                let Style::Link(link) = span.style else { continue };
                let (link, len) = (&links.items[link as usize], span.text.len as usize);
                linked += len;
                if link.fragment.len == 0 {
                    to_pages += len;
                } else if links.target(link).is_empty()
                    || by_anchor && ids.contains(link.fragment.of(&links.strings))
                {
                    local += len;
                }
            }
            Weight::of_block(block, linked, local, to_pages)
        });
        let mut weights =
            Self { each: each.collect(), kept: vec![true; body.blocks.len()], sums: Vec::new() };
        weights.sum_from(0);
        weights
    }

    /// The weight of the kept blocks in a range.
    pub fn of(&self, blocks: &Range<usize>) -> Weight {
        self.sums[blocks.end] - self.sums[blocks.start]
    }

    pub fn total(&self) -> Weight {
        self.of(&(0..self.kept.len()))
    }

    pub fn of_all(&self, ranges: &[Range<usize>]) -> Weight {
        ranges.iter().fold(Weight::default(), |sum, range| sum + self.of(range))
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
        self.sums.resize(first + 1, Weight::default());
        let mut sum = self.sums[first];
        self.sums.extend(self.each[first..].iter().zip(&self.kept[first..]).map(
            |(&weight, &kept)| {
                if kept {
                    sum = sum + weight;
                }
                sum
            },
        ));
    }
}
