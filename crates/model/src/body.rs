//! The main content of a page, as a flat list of blocks over one string.
//!
//! Every format that Trawline reads becomes a [`Body`], and sections, Markdown and the reader
//! view are all derived from it. It is flat so that a page costs a few allocations, not one for
//! each paragraph.

use serde::{Deserialize, Serialize};

/// A range of bytes in a string that is held elsewhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Extent {
    /// The offset of the first byte.
    pub start: u32,
    /// The number of bytes.
    pub len: u32,
}

impl Extent {
    /// The extent from `start` up to `end`. Documents are capped far below 4 GiB.
    #[inline]
    #[must_use]
    pub fn between(start: usize, end: usize) -> Self {
        Self { start: crate::narrow(start), len: crate::narrow(end.saturating_sub(start)) }
    }

    /// Appends `text` to `buffer` and returns where it stands.
    #[inline]
    pub fn append(buffer: &mut String, text: &str) -> Self {
        let start = buffer.len();
        buffer.push_str(text);
        Self::between(start, buffer.len())
    }

    /// The offset just past the last byte.
    #[inline]
    #[must_use]
    pub fn end(self) -> usize {
        self.start as usize + self.len as usize
    }

    /// The text that the extent covers, or nothing if it does not fit `text`.
    #[inline]
    #[must_use]
    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end()).unwrap_or_default()
    }
}

/// The main content of a page, in reading order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Body {
    /// The plain text of every block, each followed by a line feed.
    pub text: String,
    /// Names that are not part of the text: anchors and the languages of code blocks.
    pub names: String,
    /// The blocks, in order.
    pub blocks: Vec<Block>,
    /// Inline styles and links, ordered by start. They nest, and none crosses a block's edge.
    pub spans: Vec<Span>,
    /// The places that a URL's fragment can name, ordered by block.
    pub anchors: Vec<Anchor>,
}

/// A paragraph, heading, code listing or table cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// What the block is.
    pub kind: BlockKind,
    /// Its text, in [`Body::text`].
    pub text: Extent,
    /// How many lists enclose it.
    pub list_depth: u8,
    /// The marker of the list item that it opens, if it opens one.
    pub marker: Option<Marker>,
    /// How many sections opened by a [`BlockKind::Term`] hold it, its own included.
    pub term_depth: u8,
    /// Whether it stands in a quotation.
    pub quoted: bool,
    /// What the page asks of search engines about it.
    pub search: SearchHints,
}

/// What a page asks of search engines about a block. It is one byte: the lowest bit for
/// `data-nosnippet`, and above that 0 for no weight, else the weight in tenths plus one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SearchHints(u8);

impl SearchHints {
    /// Those of ordinary text.
    pub const NONE: Self = Self(0);

    /// Whether the block stays out of snippets.
    #[must_use]
    pub fn no_snippet(self) -> bool {
        self.0 & 1 == 1
    }

    /// What its words count for, from 0 to 10, where ordinary text has 1.
    #[must_use]
    pub fn weight(self) -> f32 {
        (self.0 >> 1).checked_sub(1).map_or(1.0, |tenths| f32::from(tenths) / 10.0)
    }

    /// Keeps the block out of snippets.
    pub fn hide_from_snippets(&mut self) {
        self.0 |= 1;
    }

    /// Sets the weight, as `data-pagefind-weight` gives it. What is no number changes nothing.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is clamped")]
    pub fn set_weight(&mut self, text: &str) {
        if let Some(weight) = text.trim().parse::<f32>().ok().filter(|it| it.is_finite()) {
            self.0 = self.0 & 1 | ((weight.clamp(0.0, 10.0) * 10.0).round() as u8 + 1) << 1;
        }
    }

    /// The hints of a block that holds the text of both: hidden if either is, at the greater of
    /// the weights that they set.
    pub fn merge(&mut self, other: Self) {
        self.0 = (self.0 | other.0) & 1 | self.0.max(other.0) & !1;
    }
}

/// What a [`Block`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum BlockKind {
    /// Running text.
    Paragraph,
    /// A heading, which opens a section.
    Heading {
        /// From 1, the highest, to 6.
        level: u8,
        /// The fragment that leads to it, in [`Body::names`]; empty if the page gives none.
        anchor: Extent,
    },
    /// A definition term, which opens a section. Terms in a row share one definition.
    Term {
        /// The fragment that leads to it, in [`Body::names`]; empty if the page gives none.
        anchor: Extent,
    },
    /// A label inside a section, such as the "Returns:" of a method. It opens no section.
    Label,
    /// Preformatted text, with its line breaks and indentation.
    Code {
        /// Its language, in [`Body::names`]; empty if unknown.
        language: Extent,
    },
    /// A table cell. Cells in a row form a table.
    Cell {
        /// Where it stands in its table.
        place: CellPlace,
        /// Whether it is a header cell.
        header: bool,
    },
    /// An image's alternative text.
    Image,
}

/// Where a cell stands in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellPlace {
    /// It opens a table.
    FirstInTable,
    /// It opens a later row.
    FirstInRow,
    /// It follows another cell of its row.
    Next,
}

/// The mark before a list item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Marker {
    /// An item of an unordered list.
    Bullet,
    /// An item of an ordered list, with its number.
    Number(u32),
}

/// A styled or linked stretch of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    /// The stretch, in [`Body::text`].
    pub text: Extent,
    /// How it is marked.
    pub style: Style,
}

/// How a [`Span`] is marked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// Inline code.
    Code,
    /// Emphasis.
    Emphasis,
    /// Strong emphasis.
    Strong,
    /// A link, by its position in [`Links::items`](crate::Links::items).
    Link(u32),
    /// Struck-out text. It begins and ends with [`Style::STRIKE_MARK`], so that it keeps its
    /// meaning where the text is shown without styles.
    Struck,
}

impl Style {
    /// What stands on each side of struck-out text, as in Markdown.
    pub const STRIKE_MARK: &str = "~~";
}

/// A place that a URL's fragment can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    /// The id as the page spells it, in [`Body::names`].
    pub name: Extent,
    /// The block that it leads to.
    pub block: u32,
}
