//! Tables of contents and other lists of links, which name subjects and say nothing of them.

use trawline_model::{Block, Body, Style};

/// Whether a block is an item of a list, and all of it one link.
pub(super) fn is_item(body: &Body, block: &Block) -> bool {
    block.marker.is_some() && {
        let first = body.spans.partition_point(|span| span.text.start < block.text.start);
        let mut opening =
            body.spans[first..].iter().take_while(|span| span.text.start == block.text.start);
        opening.any(|span| matches!(span.style, Style::Link(_)) && span.text == block.text)
    }
}
