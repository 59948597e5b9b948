//! The printed pages of a PDF, at which a long section is cut so that a hit leads to the right one.

use std::ops::Range;

use trawline_model::{Body, is_page_anchor};

/// Less than this on one side of a page break is better ranked with the other side.
const SHORTEST_PASSAGE: usize = 200;

/// Each anchor that names a page, after the offset in the text that it leads to.
pub(super) struct Pagination<'a>(Vec<(usize, &'a str)>);

impl<'a> Pagination<'a> {
    pub fn of(body: &'a Body) -> Self {
        let anchors = body.anchors.iter().map(|anchor| (anchor.block, anchor.name.of(&body.names)));
        let pages = anchors.take_while(|(_, name)| is_page_anchor(name));
        let offset = |block: u32| Some(body.blocks.get(block as usize)?.text.start as usize);
        Self(pages.filter_map(|(block, name)| Some((offset(block)?, name))).collect())
    }

    /// The first page break that is well inside these bytes.
    pub fn break_in(&self, bytes: Range<usize>) -> Option<usize> {
        let next = self.0.partition_point(|&(at, _)| at < bytes.start + SHORTEST_PASSAGE);
        self.0.get(next).map(|&(at, _)| at).filter(|at| at + SHORTEST_PASSAGE <= bytes.end)
    }

    /// The anchor of the page that holds the middle of these bytes.
    pub fn anchor(&self, bytes: &Range<usize>) -> Option<&'a str> {
        let after = self.0.partition_point(|&(at, _)| at <= bytes.start.midpoint(bytes.end));
        Some(self.0.get(after.checked_sub(1)?)?.1)
    }
}
