//! The blocks of stored fields, which snippets are cut from.

use std::ops::Range;

use rayon::prelude::*;
use trawline_bundle_reader::format::{Table, TextBlock};
use trawline_model::index::{StoredPage, StoredSection};

use super::Pages;
use super::blocks::{Block, cut_cost, partition};

/// The most text in a block, which compresses to about a third.
const TEXT_BYTES: usize = 12_000;

struct Section<'a> {
    doc: u32,
    page: &'a StoredPage,
    stored: &'a StoredSection,
}

/// The blocks of [`Table::Text`]. None holds a document's number, so that a new page changes only
/// its own.
pub(super) fn blocks(pages: &Pages) -> Vec<Block> {
    let (mut sections, mut sizes, mut costs, mut doc) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (page, _) in pages {
        for (at, (stored, _)) in page.sections.iter().enumerate() {
            let StoredSection { heading, anchor, text, .. } = stored;
            doc += 1;
            sections.push(Section { doc, page: &page.stored, stored });
            sizes.push(heading.len() + anchor.as_ref().map_or(0, String::len) + text.len() + 8);
            // The sections of one page are often shown together.
            let name = [&page.stored.id, heading, &text[..text.floor_char_boundary(16)]].concat();
            costs.push(cut_cost(2 + usize::from(at > 0), name.as_bytes()));
        }
        doc += 1;
    }
    let block = |range: Range<usize>| {
        let own = &sections[range.clone()];
        let by_page = own.chunk_by(|a, b| a.doc + 1 == b.doc);
        let value: TextBlock<_, Vec<_>> =
            by_page.map(|run| (run[0].page, run.iter().map(|it| it.stored).collect())).collect();
        let least_key = Table::Text.key(&own[0].doc.to_be_bytes());
        Block { cut_cost: costs[range.start], ..Block::of_value(least_key, &value) }
    };
    partition(&sizes, &costs, TEXT_BYTES).into_par_iter().map(block).collect()
}
