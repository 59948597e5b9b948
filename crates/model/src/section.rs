//! Sections: the stretches of a page that search ranks and links to.

use std::ops::Range;

use crate::{Block, BlockKind, Body};

/// A heading or a run of definition terms, and the blocks up to the next one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section<'a> {
    /// How it opens.
    pub kind: SectionKind,
    /// Its heading or first term; empty before the first heading of a page.
    pub heading: &'a str,
    /// The fragment that leads to it, else to the nearest section that encloses it.
    pub anchor: Option<&'a str>,
    /// The headings of the sections that enclose it, outermost first.
    pub trail: Vec<&'a str>,
    /// The blocks that head it.
    pub head: Range<usize>,
    /// The blocks of its text.
    pub content: Range<usize>,
}

/// How a [`Section`] opens.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SectionKind {
    /// With no heading: the text before a page's first one.
    Opening,
    /// With a heading.
    Heading,
    /// With one or more definition terms.
    Definition,
    /// Where a definition ends and the section around it goes on. It has that section's heading.
    Resumed,
}

/// A section that later ones may still be nested in.
struct Open<'a> {
    /// Definitions nest first by `term_depth`; within one, a term stands above any heading.
    level: (u8, u8),
    heading: &'a str,
    anchor: Option<&'a str>,
}

impl Body {
    /// Splits the blocks into sections. Every block belongs to exactly one.
    #[must_use]
    pub fn sections(&self) -> Vec<Section<'_>> {
        let mut sections: Vec<Section<'_>> = Vec::new();
        let mut open: Vec<Open<'_>> = Vec::new();
        for (at, block) in self.blocks.iter().enumerate() {
            let depth = block.term_depth;
            let (kind, head) = match block.kind {
                BlockKind::Term { .. } if self.continues_terms(at) => {
                    if let Some(section) = sections.last_mut() {
                        section.head.end = at + 1;
                        section.content = at + 1..at + 1;
                    }
                    continue;
                }
                BlockKind::Term { .. } => {
                    self.enter(&mut open, block, (depth, 0));
                    (SectionKind::Definition, at..at + 1)
                }
                BlockKind::Heading { level, .. } => {
                    self.enter(&mut open, block, (depth, level));
                    (SectionKind::Heading, at..at + 1)
                }
                _ if open.last().is_some_and(|inner| inner.level.0 > depth) => {
                    open.retain(|outer| outer.level.0 <= depth);
                    (SectionKind::Resumed, at..at)
                }
                _ => {
                    if let Some(section) = sections.last_mut() {
                        section.content.end = at + 1;
                        continue;
                    }
                    (SectionKind::Opening, at..at)
                }
            };
            let mut trail: Vec<&str> = open.iter().map(|outer| outer.heading).collect();
            sections.push(Section {
                kind,
                heading: trail.pop().unwrap_or_default(),
                anchor: open.iter().rev().find_map(|outer| outer.anchor),
                trail,
                content: head.end..at + 1,
                head,
            });
        }
        sections
    }

    /// The plain text of a range of blocks, with a line feed between blocks.
    #[must_use]
    pub fn text_of(&self, blocks: Range<usize>) -> &str {
        let blocks = self.blocks.get(blocks).unwrap_or_default();
        let (Some(first), Some(last)) = (blocks.first(), blocks.last()) else { return "" };
        self.text.get(first.text.start as usize..last.text.end()).unwrap_or_default()
    }

    /// Whether the term at `at` is a further name for what the term before it defines.
    fn continues_terms(&self, at: usize) -> bool {
        at.checked_sub(1).map(|before| &self.blocks[before]).is_some_and(|before| {
            matches!(before.kind, BlockKind::Term { .. })
                && before.term_depth == self.blocks[at].term_depth
        })
    }

    fn enter<'a>(&'a self, open: &mut Vec<Open<'a>>, block: &Block, level: (u8, u8)) {
        let anchor = match block.kind {
            BlockKind::Heading { anchor, .. } | BlockKind::Term { anchor } => {
                anchor.of(&self.names)
            }
            _ => "",
        };
        open.retain(|outer| outer.level < level);
        open.push(Open {
            level,
            heading: block.text.of(&self.text),
            anchor: Some(anchor).filter(|anchor| !anchor.is_empty()),
        });
    }
}
