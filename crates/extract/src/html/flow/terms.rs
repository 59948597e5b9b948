//! Tells the terms that open sections from those that only label what follows.

use trawline_model::{Block, BlockKind, Style};

use crate::writer::Writer;

/// An open `dl`.
#[derive(Default)]
pub(super) struct Definitions {
    /// Whether it says that its terms are labels.
    pub of_labels: bool,
    /// Whether the last term opened a section.
    pub in_section: bool,
    /// The first block of the open term.
    term_start: usize,
}

impl Definitions {
    pub fn new(of_labels: bool) -> Self {
        Self { of_labels, ..Self::default() }
    }

    pub fn open_term(&mut self, writer: &Writer) {
        (self.term_start, self.in_section) = (writer.blocks.len(), false);
    }

    /// A term without an id defines nothing if it reads like "Returns:", stands in a note, or
    /// starts with a link, as the entries of an index or a table of contents do.
    pub fn close_term(&mut self, writer: &mut Writer, in_callout: bool) {
        let Some(first) = writer.blocks.get(self.term_start) else { return };
        let BlockKind::Term { anchor } = first.kind else { return };
        let text = writer.text_of(first);
        let kind = if anchor.len > 0 {
            None
        } else if in_callout || text.ends_with(b":") || text.ends_with("：".as_bytes()) {
            Some(BlockKind::Label)
        } else {
            starts_with_link(first, writer).then_some(BlockKind::Paragraph)
        };
        self.in_section = kind.is_none();
        let Some(kind) = kind else { return };
        let terms = writer.blocks[self.term_start..].iter_mut();
        for block in terms.take_while(|block| matches!(block.kind, BlockKind::Term { .. })) {
            block.kind = kind;
            block.term_depth = block.term_depth.saturating_sub(1);
        }
    }
}

fn starts_with_link(block: &Block, writer: &Writer) -> bool {
    let from = writer.spans.partition_point(|span| span.text.start < block.text.start);
    let spans = writer.spans[from..].iter();
    spans
        .take_while(|span| span.text.start == block.text.start)
        .any(|span| matches!(span.style, Style::Link(_)))
}
