//! Tells tables of data from tables that lay a page out, and gives the former their cells.

use std::ops::Range;

use trawline_model::{Block, BlockKind, CellPlace};

use crate::html::names::Attribute;
use crate::html::tokens::Token;
use crate::prune::BlockAction;
use crate::selector::Element;
use crate::writer::{self, Writer};

/// Spanning cells are padded with empty ones, to keep columns in line, up to this column.
const PADDED_COLUMNS: usize = 16;

/// In a table with no header, a cell of more blocks than this is a column of the page.
const MAX_CELL_BLOCKS: usize = 6;

struct Cell {
    blocks: Range<usize>,
    starts_row: bool,
    header: bool,
}

/// An open table.
#[derive(Default)]
pub(super) struct Table {
    cells: Vec<Cell>,
    /// The column of the next cell.
    column: usize,
    /// How many more rows a cell from above covers, for each column.
    covered: [u32; PADDED_COLUMNS],
    /// The columns that the open cell covers besides its own.
    spanned: usize,
    /// How many of the cells are padding.
    padding: usize,
    /// The most cells in one row, padding aside, and their number in this row.
    widest: usize,
    in_row: usize,
    pub is_layout: bool,
}

impl Table {
    pub fn new(token: &Token) -> Self {
        Self { is_layout: token.is(Attribute::Role, "presentation"), ..Self::default() }
    }

    pub fn start_row(&mut self) {
        (self.column, self.in_row, self.spanned) = (0, 0, 0);
        for rows in &mut self.covered {
            *rows = rows.saturating_sub(1);
        }
    }

    pub fn start_cell(&mut self, token: &Token, writer: &mut Writer) {
        while self.needs_padding() {
            self.padding += 1;
            self.spanned = self.spanned.saturating_sub(1);
            self.push(false, writer);
            self.end_cell(writer);
        }
        let columns = token.number(Attribute::Colspan).unwrap_or(1).max(1) as usize;
        let columns = columns.min(PADDED_COLUMNS.saturating_sub(self.column));
        if let Some(rows) = token.number(Attribute::Rowspan) {
            self.covered
                .iter_mut()
                .skip(self.column)
                .take(columns)
                .for_each(|covered| *covered = rows);
        }
        self.spanned = columns.saturating_sub(1);
        self.in_row += 1;
        self.widest = self.widest.max(self.in_row);
        self.push(token.name() == b"th", writer);
    }

    /// Whether another cell covers the next column. Padding never much outnumbers real cells.
    fn needs_padding(&self) -> bool {
        let is_covered =
            self.spanned > 0 || self.covered.get(self.column).is_some_and(|&rows| rows > 0);
        is_covered && self.padding < PADDED_COLUMNS + self.cells.len() / 2
    }

    fn push(&mut self, header: bool, writer: &Writer) {
        let start = writer.blocks.len();
        self.cells.push(Cell { blocks: start..start, starts_row: self.column == 0, header });
        self.column += 1;
    }

    /// Ends a cell. An empty one gets an empty block to hold its place.
    pub fn end_cell(&mut self, writer: &mut Writer) {
        let Some(cell) = self.cells.last_mut() else { return };
        if cell.blocks.start == writer.blocks.len() {
            writer.start_block(writer::block(BlockKind::Paragraph));
            writer.end_block();
        }
        cell.blocks.end = writer.blocks.len();
    }

    /// If the table holds data, makes each cell one block: its first, with the others joined to it.
    pub fn finish(&self, shape: Block, writer: &mut Writer, actions: &mut Vec<BlockAction>) {
        if !self.holds_data(writer) {
            return;
        }
        actions.resize(writer.blocks.len(), BlockAction::Keep);
        for (at, cell) in self.cells.iter().enumerate() {
            let mut place = match (at, cell.starts_row) {
                (0, _) => CellPlace::FirstInTable,
                (_, true) => CellPlace::FirstInRow,
                (_, false) => CellPlace::Next,
            };
            let mut action = BlockAction::Keep;
            for at in cell.blocks.clone() {
                let Block { text, search, marker, list_depth, .. } = writer.blocks[at];
                let opens_item = place == CellPlace::FirstInTable && list_depth == shape.list_depth;
                let kind = BlockKind::Cell { place, header: cell.header };
                writer.blocks[at] =
                    Block { kind, text, search, marker: marker.filter(|_| opens_item), ..shape };
                actions[at] = action;
                (place, action) = (CellPlace::Next, BlockAction::Join);
            }
        }
    }

    fn holds_data(&self, writer: &Writer) -> bool {
        if self.is_layout || self.widest < 2 {
            return false;
        }
        let has_header = self.cells.iter().any(|cell| cell.header);
        let fits_a_line = |block: &Block| match block.kind {
            BlockKind::Heading { .. } => false,
            BlockKind::Term { anchor } => anchor.len == 0,
            BlockKind::Code { .. } => has_header && !writer.text_of(block).contains(&b'\n'),
            _ => true,
        };
        let blocks = |cell: &Cell| &writer.blocks[cell.blocks.clone()];
        self.cells.iter().flat_map(blocks).any(|block| block.text.len > 0)
            && self.cells.iter().map(blocks).all(|blocks| {
                (has_header || blocks.len() <= MAX_CELL_BLOCKS) && blocks.iter().all(fits_a_line)
            })
    }
}
