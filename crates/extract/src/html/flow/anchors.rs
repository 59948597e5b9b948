//! Chooses the fragment that leads to a heading or a term, among the ids around it.

use trawline_model::{Anchor, Extent};

use crate::html::names::Tag;

/// How likely an id is to be meant for the heading that follows it, least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum AnchorRank {
    /// It is on some element around the heading.
    Wrapper,
    /// It is on an empty anchor just before the heading.
    Marker,
    /// It is on the section or list that the heading opens.
    Section,
    /// It is inside the heading.
    Inner,
    /// It is on the heading itself.
    Own,
}

#[derive(Clone, Copy)]
struct Candidate {
    anchor: Anchor,
    rank: AnchorRank,
    /// How much text had been written when it was met.
    written: usize,
}

/// The best id that no text has followed yet.
#[derive(Default)]
pub(super) struct Candidates {
    best: Option<Candidate>,
}

impl Candidates {
    /// Offers the id of an element, which may stand inside a heading or term.
    pub fn offer(&mut self, anchor: Anchor, tag: Tag, in_heading: bool, written: usize) {
        let rank = match tag {
            Tag::Heading | Tag::Dt => AnchorRank::Own,
            _ if in_heading => AnchorRank::Inner,
            Tag::Section | Tag::Article | Tag::Dl | Tag::Details => AnchorRank::Section,
            Tag::A | Tag::Span => AnchorRank::Marker,
            _ => AnchorRank::Wrapper,
        };
        let is_better = |best: Candidate| {
            best.written == written && (best.rank > rank || best.rank == rank && in_heading)
        };
        if !self.best.is_some_and(is_better) {
            self.best = Some(Candidate { anchor, rank, written });
        }
    }

    /// The anchor of a heading that starts now. The line feed that ended the last block does not
    /// count as text between them.
    pub fn take(&mut self, written: usize, block: u32) -> Option<Extent> {
        let is_adjacent = |best: &Candidate| {
            best.anchor.block == block
                || best.written + 1 == written && best.rank == AnchorRank::Marker
        };
        self.best.take().filter(is_adjacent).map(|best| best.anchor.name)
    }

    /// Forgets the id of a heading that has ended.
    pub fn clear(&mut self) {
        self.best = None;
    }
}
