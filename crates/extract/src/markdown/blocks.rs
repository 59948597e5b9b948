//! Writes blocks as Markdown: headings, lists, quotations, code and tables.

use std::ops::Range;

use trawline_model::{Block, BlockKind, CellPlace, Link, Marker, Page};

use super::inline::{Inline, Place, longest_backtick_run};

/// Writes a range of a page's blocks as CommonMark with GitHub's tables.
///
/// `href` gives the address to write for a link; a link without one is written as its text.
#[must_use]
pub fn render(page: &Page, blocks: Range<usize>, href: impl Fn(&Link) -> Option<String>) -> String {
    let all = &page.body.blocks;
    let mut rest = all.get(blocks.start..blocks.end.min(all.len())).unwrap_or_default();
    let inline = Inline { page, href: &href };
    let mut output = Output::default();
    while let Some(block) = rest.first() {
        let count = table_length(rest);
        let text = match block.kind {
            BlockKind::Paragraph | BlockKind::Image => inline.render(block, Place::Paragraph),
            BlockKind::Heading { level, .. } => {
                format!("{} {}", "#".repeat(level.into()), inline.render(block, Place::Heading))
            }
            BlockKind::Term { .. } | BlockKind::Label => {
                format!("**{}**", inline.render(block, Place::Bold))
            }
            BlockKind::Code { language } => {
                fenced(block.text.of(&page.body.text), language.of(&page.body.names))
            }
            BlockKind::Cell { .. } => table(&rest[..count], &inline),
        };
        output.push(block, &text);
        rest = &rest[count..];
    }
    output.text
}

/// The Markdown so far, and the lists and quotation that it ends in.
#[derive(Default)]
struct Output {
    text: String,
    /// The marker of each open list item.
    items: Vec<Marker>,
    quoted: bool,
    /// Whether the last block was the first of a list item.
    after_marker: bool,
}

impl Output {
    fn push(&mut self, block: &Block, text: &str) {
        let depth = usize::from(block.list_depth);
        let continues_list = self.items.len() >= depth;
        self.items.truncate(depth.saturating_sub(block.marker.is_some().into()));
        let width = self.items.iter().map(|&marker| label(marker).len()).sum();
        let quote = if block.quoted { "> " } else { "" };
        let mut indent = format!("{quote}{}", " ".repeat(width));

        // Only a list that starts at 1 may follow a paragraph without a blank line.
        let may_interrupt = matches!(block.marker, Some(Marker::Bullet | Marker::Number(1)));
        let is_tight =
            self.after_marker && block.marker.is_some() && (continues_list || may_interrupt);
        if !self.text.is_empty() && (!is_tight || self.quoted != block.quoted) {
            self.text.push_str(if self.quoted && block.quoted { ">\n" } else { "\n" });
        }
        let marker = block.marker.map(label).unwrap_or_default();
        let mut prefix = format!("{indent}{marker}");
        indent.push_str(&" ".repeat(marker.len()));
        for line in text.split('\n') {
            self.text.push_str(if line.is_empty() { prefix.trim_end() } else { &prefix });
            self.text.push_str(line);
            self.text.push('\n');
            prefix.clone_from(&indent);
        }
        self.items.extend(block.marker);
        (self.quoted, self.after_marker) = (block.quoted, block.marker.is_some());
    }
}

fn label(marker: Marker) -> String {
    match marker {
        Marker::Bullet => "- ".to_owned(),
        Marker::Number(number) => format!("{number}. "),
    }
}

fn fenced(code: &str, language: &str) -> String {
    let fence = "`".repeat(longest_backtick_run(code).max(2) + 1);
    format!("{fence}{language}\n{code}\n{fence}")
}

fn place(block: &Block) -> Option<CellPlace> {
    match block.kind {
        BlockKind::Cell { place, .. } => Some(place),
        _ => None,
    }
}

/// How many blocks the table that starts here has; 1 if none does.
fn table_length(blocks: &[Block]) -> usize {
    let continues = |block: &&Block| place(block).is_some_and(|at| at != CellPlace::FirstInTable);
    1 + place(&blocks[0]).map_or(0, |_| blocks[1..].iter().take_while(continues).count())
}

fn table(cells: &[Block], inline: &Inline<'_>) -> String {
    let rows: Vec<&[Block]> =
        cells.chunk_by(|_, next| place(next) == Some(CellPlace::Next)).collect();
    let columns = rows.iter().map(|row| row.len()).max().unwrap_or_default();
    let line = |row: &[Block], width: usize| {
        let mut texts: Vec<String> =
            row.iter().map(|cell| inline.render(cell, Place::Cell)).collect();
        texts.resize(width, String::new());
        format!("| {} |", texts.join(" | "))
    };
    // Markdown demands a header. Row labels, with a header cell in each row, do not make one.
    let is_header = |cell: &Block| {
        cell.text.len == 0 || matches!(cell.kind, BlockKind::Cell { header: true, .. })
    };
    let (header, rows) = match rows.split_first() {
        Some((first, rest)) if first.iter().all(is_header) => (*first, rest),
        _ => (&[][..], &rows[..]),
    };
    let mut lines = vec![line(header, columns), format!("|{}", " --- |".repeat(columns))];
    let filled = rows.iter().filter(|row| row.iter().any(|cell| cell.text.len > 0));
    lines.extend(filled.map(|row| line(row, row.len())));
    lines.join("\n")
}
