//! The block-level elements of a page, each as the range of blocks that it holds.

use std::ops::Range;

use super::hints::Hints;
use super::names::Tag;

/// An element that holds text.
pub(super) struct Region {
    pub tag: Tag,
    pub hints: Hints,
    /// The position of the region around it. The first region is the whole document.
    pub parent: usize,
    pub blocks: Range<usize>,
    /// The position just past the last region inside it.
    pub end: usize,
}

/// The regions so far, each before those inside it.
pub(super) struct Regions {
    all: Vec<Region>,
    current: usize,
}

impl Regions {
    pub fn new() -> Self {
        let mut regions = Self { all: Vec::new(), current: 0 };
        regions.open(Tag::Html, Hints::empty(), 0);
        regions
    }

    pub fn open(&mut self, tag: Tag, hints: Hints, block: usize) {
        let parent = std::mem::replace(&mut self.current, self.all.len());
        self.all.push(Region { tag, hints, parent, blocks: block..block, end: 0 });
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
