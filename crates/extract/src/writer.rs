//! Builds a [`Body`] from text as it arrives.

use std::mem::discriminant;

use trawline_model::{Anchor, Block, BlockKind, Body, Extent, Span, Style, narrow};

use crate::clean;

/// A block of the given kind, in no list, definition or quotation.
pub(crate) fn block(kind: BlockKind) -> Block {
    Block {
        kind,
        text: Extent::default(),
        list_depth: 0,
        marker: None,
        term_depth: 0,
        quoted: false,
        search: trawline_model::SearchHints::NONE,
    }
}

/// Builds a body.
#[derive(Default)]
pub(crate) struct Writer {
    text: Vec<u8>,
    names: Vec<u8>,
    /// The blocks so far, the open one included.
    pub blocks: Vec<Block>,
    pub spans: Vec<Span>,
    pub anchors: Vec<Anchor>,
    open: bool,
    /// Whether a space is to be written before the next word.
    gap: bool,
    /// The styles in force, outermost first and at most one of a kind.
    styles: Vec<Style>,
    /// The spans of the first few `styles`. The rest have met no text in this block yet.
    started: Vec<usize>,
    /// Where the last link ended.
    link_end: usize,
}

impl Writer {
    pub fn with_capacity(text_bytes: usize, blocks: usize) -> Self {
        Self {
            text: Vec::with_capacity(text_bytes),
            names: Vec::with_capacity(blocks * 4),
            blocks: Vec::with_capacity(blocks),
            spans: Vec::with_capacity(blocks),
            ..Self::default()
        }
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    /// The position of the block that the next text will belong to.
    pub fn position(&self) -> u32 {
        narrow(self.blocks.len() - usize::from(self.open))
    }

    /// How many bytes of text have been written.
    pub fn written(&self) -> usize {
        self.text.len()
    }

    /// The text of a block that has ended.
    pub fn text_of(&self, block: &Block) -> &[u8] {
        &self.text[block.text.start as usize..block.text.end()]
    }

    pub fn start_block(&mut self, block: Block) {
        self.end_block();
        self.blocks.push(Block { text: Extent::between(self.text.len(), 0), ..block });
        self.open = true;
    }

    /// Ends the open block, if there is one.
    #[inline]
    pub fn end_block(&mut self) {
        if self.open {
            self.close();
        }
    }

    fn close(&mut self) {
        self.end_spans_from(0);
        (self.open, self.gap) = (false, false);
        let Some(block) = self.blocks.last_mut() else { return };
        let start = block.text.start as usize;
        if matches!(block.kind, BlockKind::Code { .. }) {
            self.text.truncate(start + self.text[start..].trim_ascii_end().len());
        }
        block.text = Extent::between(start, self.text.len());
        self.text.push(b'\n');
    }

    /// Adds running text to the open block.
    pub fn words(&mut self, text: &[u8]) {
        let (text, spaced) = clean::skip_blank(text);
        self.gap |= spaced;
        if text.is_empty() {
            return;
        }
        if self.gap && !self.at_line_start() {
            self.text.push(b' ');
        }
        for &style in &self.styles[self.started.len()..] {
            self.started.push(self.spans.len());
            self.spans.push(Span { text: Extent::between(self.text.len(), 0), style });
            if style == Style::Struck {
                self.text.extend(Style::STRIKE_MARK.bytes());
            }
        }
        self.gap = clean::push_words(&mut self.text, text);
    }

    /// Adds preformatted text to the open block. It takes no styles.
    pub fn code(&mut self, text: &[u8]) {
        clean::push_code(&mut self.text, text);
    }

    /// The offset of the next text, if that will touch a letter, a digit or a closing bracket.
    pub fn superscript_start(&self) -> Option<usize> {
        let is_base =
            |byte: &u8| byte.is_ascii_alphanumeric() || b")]".contains(byte) || !byte.is_ascii();
        (self.open && !self.gap && self.text.last().is_some_and(is_base)).then_some(self.text.len())
    }

    /// Writes the text from `start` on as an exponent: `2^32` or `2^(n-1)`. The ending of an
    /// ordinal, a sign such as ®, and a reference in brackets read well as they are.
    pub fn end_superscript(&mut self, start: usize) {
        const LONGEST: usize = 40;
        let raised = self.text.get(start..).filter(|raised| self.open && raised.len() <= LONGEST);
        let Some(raised) = raised.and_then(|raised| str::from_utf8(raised).ok()) else { return };
        let unsigned = raised.trim_start_matches(['-', '−', '+']);
        let is_ending = raised.chars().all(char::is_alphabetic)
            && (raised.chars().nth(1).is_some() || matches!(raised, "e" | "o" | "º" | "ª"));
        if is_ending || raised.contains('\n') || !unsigned.starts_with(char::is_alphanumeric) {
            return;
        }
        let is_compound = unsigned.contains([' ', '-', '−', '+', '*', '/', '^']);
        let opening: &[u8] = if is_compound { b"^(" } else { b"^" };
        self.text.splice(start..start, opening.iter().copied());
        self.text.extend(is_compound.then_some(b')'));
        let inside =
            self.spans.iter_mut().rev().take_while(|span| span.text.start as usize >= start);
        inside.for_each(|span| span.text.start += narrow(opening.len()));
    }

    /// Keeps the next word apart from the last.
    pub fn space(&mut self) {
        self.gap = true;
    }

    pub fn at_line_start(&self) -> bool {
        self.text.last().is_none_or(|&byte| byte == b'\n')
    }

    /// Starts a style. Returns false, and does nothing, if one of its kind is in force.
    pub fn start_style(&mut self, style: Style) -> bool {
        let is_new = self.in_force(style).is_none();
        if is_new {
            // Links that touch are set apart by their style, as in a row of buttons.
            self.gap |= matches!(style, Style::Link(_)) && self.link_end == self.text.len();
            self.styles.push(style);
        }
        is_new
    }

    /// Ends the style of this kind. Styles inside it go on in spans of their own.
    pub fn end_style(&mut self, style: Style) {
        if let Some(at) = self.in_force(style) {
            if at < self.started.len() && matches!(style, Style::Link(_)) {
                self.link_end = self.text.len();
            }
            self.end_spans_from(at);
            self.styles.remove(at);
        }
    }

    fn in_force(&self, style: Style) -> Option<usize> {
        self.styles.iter().position(|other| discriminant(other) == discriminant(&style))
    }

    fn end_spans_from(&mut self, style: usize) {
        while self.started.len() > style
            && let Some(span) = self.started.pop()
        {
            let Span { text, style } = &mut self.spans[span];
            if *style == Style::Struck {
                self.text.extend(Style::STRIKE_MARK.bytes());
            }
            *text = Extent::between(text.start as usize, self.text.len());
        }
    }

    /// Stores a name that is not part of the text.
    pub fn name(&mut self, name: &[u8]) -> Extent {
        let start = self.names.len();
        self.names.extend_from_slice(name);
        Extent::between(start, self.names.len())
    }

    pub fn name_of(&self, name: Extent) -> &[u8] {
        &self.names[name.start as usize..name.end()]
    }

    /// Records that a fragment leads to this place.
    pub fn anchor(&mut self, name: &[u8]) -> Anchor {
        let anchor = Anchor { name: self.name(name), block: self.position() };
        self.anchors.push(anchor);
        anchor
    }

    /// The body. Anchors that no text followed lead one past its last block.
    pub fn finish(mut self) -> Body {
        self.end_block();
        Body {
            text: clean::into_string(self.text),
            names: clean::into_string(self.names),
            blocks: self.blocks,
            spans: self.spans,
            anchors: self.anchors,
        }
    }
}
