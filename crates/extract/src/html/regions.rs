//! The block-level elements of a page, each as the range of blocks that it holds.

use std::ops::Range;

use trawline_model::{BlockKind, Body};

use super::hints::Hints;
use super::names::Tag;

/// How much of an anchor is compared with its heading.
const SLUG_LETTERS: usize = 12;

/// An element that holds text.
pub(super) struct Region {
    pub tag: Tag,
    pub hints: Hints,
    /// Its hints, and those of all regions inside it.
    pub holds: Hints,
    /// The hints of all regions around it.
    pub within: Hints,
    /// The position of the region around it. The first region is the whole document.
    pub parent: usize,
    /// How many regions are around it.
    pub depth: u16,
    pub blocks: Range<usize>,
    /// The position just past the last region inside it.
    pub end: usize,
}

impl Region {
    /// Whether neither region holds the other.
    pub fn is_apart_from(&self, other: &Self) -> bool {
        self.blocks.end <= other.blocks.start || other.blocks.end <= self.blocks.start
    }

    /// Whether it opens with a heading whose anchor is made from its words, as in a manual.
    fn opens_with_slug(&self, body: &Body) -> bool {
        let first = &body.blocks[self.blocks.start];
        let BlockKind::Heading { anchor, .. } = first.kind else { return false };
        let mut heading = letters(first.text.of(&body.text));
        // Only the first letters are compared, since the anchor may have a suffix. Sphinx may add a
        // prefix.
        let mut slug = letters(anchor.of(&body.names).trim_start_matches("module-"))
            .take(SLUG_LETTERS)
            .peekable();
        slug.peek().is_some() && slug.all(|letter| heading.next() == Some(letter))
    }
}

fn letters(text: &str) -> impl Iterator<Item = char> {
    text.chars().take(4 * SLUG_LETTERS).filter(|c| c.is_alphabetic()).flat_map(char::to_lowercase)
}

/// Finds the parts of a written document, and tells each region what is around and inside it.
///
/// Inside such a part, class names and ids come from its subject and give no hints: a manual has
/// sections called "comments" and "cookies", and its sidebars are text.
pub(super) fn mark_document_parts(regions: &mut [Region], body: &Body) {
    for at in 1..regions.len() {
        let parent = &regions[regions[at].parent];
        let within = parent.within | parent.hints;
        let region = &mut regions[at];
        region.within = within;
        let is_unnamed =
            !region.hints.intersects(Hints::GUESSED) || region.hints.contains(Hints::NAMED_BY_ID);
        let may_be_part = matches!(region.tag, Tag::Section | Tag::Div) && is_unnamed;
        if may_be_part && !within.contains(Hints::PART) && region.opens_with_slug(body) {
            region.hints |= Hints::PART;
        }
        if (within | region.hints).contains(Hints::PART) {
            region.hints -= Hints::GUESSED;
        }
    }
    for at in (1..regions.len()).rev() {
        let (parent, holds) = (regions[at].parent, regions[at].holds | regions[at].hints);
        regions[at].holds = holds;
        regions[parent].holds |= holds;
    }
}

/// The regions so far, each before those inside it.
pub(super) struct Regions {
    all: Vec<Region>,
    current: usize,
}

impl Regions {
    pub fn with_capacity(regions: usize) -> Self {
        let mut regions = Self { all: Vec::with_capacity(regions), current: 0 };
        regions.open(Tag::Html, Hints::empty(), 0);
        regions
    }

    pub fn open(&mut self, tag: Tag, hints: Hints, block: usize) {
        let parent = std::mem::replace(&mut self.current, self.all.len());
        let outer = self.all.get(parent);
        self.all.push(Region {
            tag,
            hints,
            holds: Hints::empty(),
            within: outer.map_or(Hints::empty(), |outer| outer.within | outer.hints),
            parent,
            depth: outer.map_or(0, |outer| outer.depth + 1),
            blocks: block..block,
            end: 0,
        });
    }

    /// The innermost open region.
    pub fn current(&self) -> &Region {
        &self.all[self.current]
    }

    /// The hints of all open regions.
    pub fn around(&self) -> Hints {
        self.current().within | self.current().hints
    }

    pub fn close(&mut self, block: usize) {
        let (own, end) = (self.current, self.all.len());
        let region = &mut self.all[own];
        (region.blocks.end, region.end, self.current) = (block, end, region.parent);
        if region.blocks.is_empty() && own > 0 {
            self.all.truncate(own);
        }
    }

    pub fn finish(mut self, blocks: usize) -> Vec<Region> {
        self.close(blocks);
        self.all
    }
}
