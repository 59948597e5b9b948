//! Turns elements and text into blocks: what kind each is, and which lists and terms hold it.

use trawline_model::{Block, BlockKind, Body, Extent, Marker, Style};

use super::anchors::Candidates;
use super::hints::{self, Hints};
use super::names::{Attribute, Tag};
use super::table::Table;
use super::tokens::Token;
use crate::clean;
use crate::prune::Fate;
use crate::selector::Element;
use crate::writer::Writer;

/// Lists and definitions that nest deeper than this are written at this depth.
const MAX_LEVELS: u8 = 12;

/// The largest number that Markdown allows before a list item.
const MAX_ITEM_NUMBER: u32 = 999_999_999;

/// What text is, by the elements around it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Role {
    #[default]
    Prose,
    Heading(u8),
    Term,
    Label,
    Code,
}

/// What an element's content inherits.
#[derive(Clone, Copy, Default)]
pub(super) struct Context {
    pub role: Role,
    term_depth: u8,
    quoted: bool,
    pub no_snippet: bool,
    language: Extent,
    /// The id of the nearest section, and the first block of that section.
    section: Option<(Extent, u32)>,
    /// The first block of the nearest callout.
    callout: Option<u32>,
}

/// An open `dl`.
struct Definitions {
    /// Whether it says that its terms are labels.
    of_labels: bool,
    /// The first block of the open term.
    term_start: usize,
    /// Whether the last term opened a section.
    in_section: bool,
}

#[derive(Default)]
pub(super) struct Flow {
    pub writer: Writer,
    pub context: Context,
    candidates: Candidates,
    last_heading: Option<u32>,
    /// The marker of the next item of each open list.
    lists: Vec<Marker>,
    /// How many of those hold headings, and so are the page's layout and not lists in its text.
    layout_lists: usize,
    marker: Option<Marker>,
    definitions: Vec<Definitions>,
    tables: Vec<Table>,
    fates: Vec<Fate>,
    /// The text of an image, which becomes a block if it turns out to stand alone.
    alt: Vec<u8>,
}

impl Flow {
    pub fn with_capacity(text_bytes: usize) -> Self {
        Self { writer: Writer::with_capacity(text_bytes), ..Self::default() }
    }

    /// Whether the text is that of a heading or a term.
    pub fn in_heading(&self) -> bool {
        matches!(self.context.role, Role::Heading(_) | Role::Term)
    }

    /// Takes text, and returns whether any of it is shown.
    #[inline]
    pub fn text(&mut self, mut text: &[u8]) -> bool {
        let is_code = self.context.role == Role::Code;
        if !self.writer.is_open() {
            let visible = clean::skip_blank(text).0;
            if is_code {
                // Blank lines before code go, but the indentation of its first line stays.
                let blank = &text[..text.len() - visible.len()];
                if let Some(at) = memchr::memrchr(b'\n', blank) {
                    self.alt.clear();
                    text = &text[at + 1..];
                }
                self.alt.extend_from_slice(&text[..text.len() - visible.len()]);
            }
            if visible.is_empty() {
                return false;
            }
            self.start_block(is_code);
            text = visible;
        }
        if is_code {
            self.writer.code(text);
        } else {
            self.writer.words(text);
        }
        true
    }

    fn start_block(&mut self, is_code: bool) {
        let kind = match self.context.role {
            Role::Prose => BlockKind::Paragraph,
            Role::Label => BlockKind::Label,
            Role::Code => BlockKind::Code { language: self.context.language },
            Role::Term => BlockKind::Term { anchor: self.take_anchor().unwrap_or_default() },
            Role::Heading(level) => {
                let own = self.take_anchor();
                let is_unclaimed = |&(_, first): &(Extent, u32)| self.last_heading < Some(first);
                let section = self.context.section.filter(is_unclaimed).map(|(id, _)| id);
                self.last_heading = Some(self.writer.position());
                (self.layout_lists, self.marker) = (self.lists.len(), None);
                BlockKind::Heading { level, anchor: own.or(section).unwrap_or_default() }
            }
        };
        let block = Block { marker: self.marker.take(), ..self.shape(kind) };
        self.writer.start_block(block);
        if is_code {
            self.writer.code(&self.alt);
        }
        self.alt.clear();
    }

    /// The best id for the heading that starts now. One that ended the last block moves here.
    fn take_anchor(&mut self) -> Option<Extent> {
        let block = self.writer.position();
        let name = self.candidates.take(self.writer.written(), block)?;
        let anchors = self.writer.anchors.iter_mut().rev();
        anchors
            .take_while(|anchor| anchor.name.start >= name.start)
            .for_each(|anchor| anchor.block = block);
        Some(name)
    }

    fn shape(&self, kind: BlockKind) -> Block {
        let lists = u8::try_from(self.lists.len() - self.layout_lists).unwrap_or(u8::MAX);
        Block {
            kind,
            text: Extent::default(),
            list_depth: lists.min(MAX_LEVELS),
            marker: None,
            term_depth: self.context.term_depth,
            quoted: self.context.quoted,
            no_snippet: self.context.no_snippet,
        }
    }

    /// Records an id.
    pub fn anchor(&mut self, name: &[u8], tag: Tag) {
        let anchor = self.writer.anchor(name);
        if matches!(tag, Tag::Section | Tag::Article) {
            self.context.section = Some((anchor.name, anchor.block));
        }
        let in_heading = self.in_heading();
        if in_heading && self.writer.is_open() {
            if let Some(BlockKind::Heading { anchor: own, .. } | BlockKind::Term { anchor: own }) =
                self.writer.blocks.last_mut().map(|block| &mut block.kind)
                && own.len == 0
            {
                *own = anchor.name;
            }
        } else {
            self.candidates.offer(anchor, tag, in_heading, self.writer.written());
        }
    }

    pub fn image(&mut self, alt: &[u8]) {
        if !self.writer.is_open() && self.context.role != Role::Code && self.alt.is_empty() {
            self.alt.extend_from_slice(clean::skip_blank(alt).0);
        }
    }

    /// Takes a `br`.
    pub fn line_break(&mut self) {
        match self.context.role {
            Role::Prose => self.end_block(),
            Role::Code => _ = self.text(b"\n"),
            _ => self.writer.space(),
        }
    }

    /// Takes the start or end of a block-level element.
    pub fn boundary(&mut self, tag: Tag) {
        let is_plain = matches!(tag, Tag::Div | Tag::P);
        match self.context.role {
            Role::Code if !matches!(tag, Tag::Pre | Tag::Xmp | Tag::Plaintext) && is_plain => {
                if !self.writer.at_line_start() {
                    self.writer.code(b"\n");
                }
            }
            Role::Heading(_) | Role::Term if tag == Tag::Div => self.writer.space(),
            // A heading that is never closed ends where the next block starts.
            Role::Heading(_) if self.writer.is_open() => {
                self.end_block();
                self.context.role = Role::Prose;
            }
            _ => self.end_block(),
        }
    }

    pub fn end_block(&mut self) {
        if !self.alt.is_empty() {
            if self.context.role != Role::Code {
                let block = Block { marker: self.marker.take(), ..self.shape(BlockKind::Image) };
                self.writer.start_block(block);
                self.writer.words(&self.alt);
            }
            self.alt.clear();
        }
        self.writer.end_block();
    }

    /// Takes the start of an element that is shown, once its boundary has been taken.
    pub fn open(&mut self, token: &Token, hints: Hints) {
        if matches!(token.tag, Tag::Pre | Tag::Div | Tag::Figure)
            || token.tag == Tag::Code && self.context.role == Role::Code
        {
            if let Some(language) = hints::code_language(token) {
                self.context.language = self.writer.name(language);
            }
        }
        if hints.contains(Hints::CALLOUT) {
            self.context.callout = Some(self.writer.position());
        }
        match token.tag {
            Tag::Heading => self.open_heading(token),
            Tag::Pre | Tag::Xmp | Tag::Plaintext => self.context.role = Role::Code,
            Tag::P | Tag::Div
                if hints.contains(Hints::LABEL) && is_title(token, self.context.role) =>
            {
                self.context.role = Role::Label;
            }
            Tag::Blockquote => self.context.quoted = true,
            Tag::Ul => self.lists.push(Marker::Bullet),
            Tag::Ol => self.lists.push(Marker::Number(token.number(Attribute::Start).unwrap_or(1))),
            Tag::Li => self.open_item(token),
            Tag::Dl => self.definitions.push(Definitions {
                of_labels: hints.contains(Hints::LABEL),
                term_start: 0,
                in_section: false,
            }),
            Tag::Dt => self.open_term(),
            Tag::Dd if self.definitions.last().is_some_and(|list| list.in_section) => self.deepen(),
            Tag::Table => {
                if let Some(outer) = self.tables.last_mut() {
                    outer.is_layout = true;
                }
                let mut table = Table::default();
                table.is_layout = token.is(Attribute::Role, "presentation");
                self.tables.push(table);
            }
            Tag::Tr => self.tables.last_mut().into_iter().for_each(Table::start_row),
            Tag::Cell => {
                if let Some(table) = self.tables.last_mut() {
                    table.start_cell(token, &mut self.writer);
                }
            }
            _ => {}
        }
    }

    /// Takes the end of an element that was opened, before its context is given up.
    pub fn close(&mut self, tag: Tag) {
        match tag {
            Tag::Heading => self.candidates.clear(),
            Tag::Ul | Tag::Ol => {
                self.lists.pop();
                self.layout_lists = self.layout_lists.min(self.lists.len());
            }
            Tag::Li => self.marker = None,
            Tag::Dl => _ = self.definitions.pop(),
            Tag::Dt => self.close_term(),
            Tag::Cell => {
                if let Some(table) = self.tables.last_mut() {
                    table.end_cell(&mut self.writer);
                }
            }
            Tag::Table => {
                if let Some(table) = self.tables.pop() {
                    table.finish(
                        self.shape(BlockKind::Paragraph),
                        &mut self.writer,
                        &mut self.fates,
                    );
                }
            }
            _ => {}
        }
    }

    fn open_heading(&mut self, token: &Token) {
        let level = token.name().last().map_or(1, |digit| digit - b'0');
        let titles_callout = level > 2 && self.context.callout == Some(self.writer.position());
        self.context.role = if titles_callout { Role::Label } else { Role::Heading(level) };
    }

    fn open_item(&mut self, token: &Token) {
        let is_listed = self.lists.len() > self.layout_lists;
        let Some(next) = self.lists.last_mut().filter(|_| is_listed) else { return };
        self.marker = Some(match next {
            Marker::Bullet => Marker::Bullet,
            Marker::Number(next) => {
                let number = token.number(Attribute::Value).unwrap_or(*next).min(MAX_ITEM_NUMBER);
                *next = number + 1;
                Marker::Number(number)
            }
        });
    }

    fn deepen(&mut self) {
        self.context.term_depth = (self.context.term_depth + 1).min(MAX_LEVELS);
    }

    fn open_term(&mut self) {
        self.context.role = Role::Label;
        let Some(list) = self.definitions.last_mut() else { return };
        (list.term_start, list.in_section) = (self.writer.blocks.len(), false);
        if !list.of_labels {
            self.context.role = Role::Term;
            self.deepen();
        }
    }

    /// A term without an id defines nothing if it reads like "Returns:", or if it starts with a
    /// link, as the entries of an index or a table of contents do.
    fn close_term(&mut self) {
        self.candidates.clear();
        let Some(list) = self.definitions.last_mut() else { return };
        let Some(first) = self.writer.blocks.get(list.term_start) else { return };
        let BlockKind::Term { anchor } = first.kind else { return };
        let text = self.writer.text_of(first);
        let is_label = text.ends_with(b":") || text.ends_with("：".as_bytes());
        let from = self.writer.spans.partition_point(|span| span.text.start < first.text.start);
        let mut leading =
            self.writer.spans[from..].iter().take_while(|span| span.text.start == first.text.start);
        let is_entry = leading.any(|span| matches!(span.style, Style::Link(_)));
        list.in_section = anchor.len > 0 || !is_label && !is_entry;
        if !list.in_section {
            let terms = self.writer.blocks[list.term_start..].iter_mut();
            for block in terms.take_while(|block| matches!(block.kind, BlockKind::Term { .. })) {
                block.kind = if is_label { BlockKind::Label } else { BlockKind::Paragraph };
                block.term_depth = block.term_depth.saturating_sub(1);
            }
        }
    }

    /// Every block of the page, and which of them join a cell or only held a place.
    pub fn finish(mut self) -> (Body, Vec<Fate>) {
        self.end_block();
        let body = self.writer.finish();
        self.fates.resize(body.blocks.len(), Fate::Keep);
        for (block, fate) in body.blocks.iter().zip(&mut self.fates) {
            if block.text.len == 0 && !matches!(block.kind, BlockKind::Cell { .. }) {
                *fate = Fate::Drop;
            }
        }
        (body, self.fates)
    }
}

fn is_title(token: &Token, role: Role) -> bool {
    role == Role::Prose && !token.has_word(Attribute::Class, "notes")
}
