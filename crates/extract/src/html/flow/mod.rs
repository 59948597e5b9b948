//! Turns elements and text into blocks: what kind each is, and which lists and terms hold it.

mod anchors;
mod lists;
mod table;
mod terms;

use std::ops::Range;

use trawline_model::{Block, BlockKind, Body, Extent, Marker, SearchHints, narrow};

use self::anchors::Candidates;
use self::lists::{Lists, MAX_LEVELS};
use self::table::Table;
use self::terms::Definitions;
use super::hints::{self, Hints};
use super::names::{Attribute, Tag};

use super::tokens::Token;
use crate::clean;
use crate::limits::MAX_NAME_BYTES;
use crate::prune::BlockAction;
use crate::selector::Element;
use crate::writer::Writer;

/// Less text than this before the first heading of a `section` is a label of that heading, such as
/// a version or a link to the source.
const PREAMBLE_BYTES: usize = 80;

/// What text is, by the elements around it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Role {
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
    role: Role,
    term_depth: u8,
    quoted: bool,
    search: SearchHints,
    language: Extent,
    /// The id of the nearest section, and the first block of that section.
    section: Option<(Extent, u32)>,
    /// The first block of the nearest callout.
    callout: Option<u32>,
    /// The first block of the nearest `details` or `summary` that has an id.
    named_details: Option<u32>,
    listing: Listing,
}

/// Where text stands in a code listing that is made of a `div` for each line, as Doxygen's are.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Listing {
    #[default]
    Outside,
    BetweenLines,
    InLine,
}

#[derive(Default)]
pub(super) struct Flow {
    pub writer: Writer,
    pub context: Context,
    candidates: Candidates,
    last_heading: Option<u32>,
    lists: Lists,
    definitions: Vec<Definitions>,
    tables: Vec<Table>,
    actions: Vec<BlockAction>,
    /// The text of an image, which becomes a block if it turns out to stand alone.
    alt: Vec<u8>,
    /// The texts of the images within the open block, which become blocks after it.
    descriptions: Vec<Vec<u8>>,
    /// The spaces before the first word of a listing.
    indentation: Vec<u8>,
    /// The first block of the open `summary`.
    summary_start: usize,
    /// Whether the `summary` that has just closed opened a section.
    is_in_answer: bool,
    /// The blocks between the start of a `section` and the heading that has just taken its id.
    preamble: Option<Range<usize>>,
}

impl Flow {
    pub fn with_capacity(text_bytes: usize, blocks: usize) -> Self {
        Self { writer: Writer::with_capacity(text_bytes, blocks), ..Self::default() }
    }

    /// Whether the text is that of a heading or a term.
    pub fn in_heading(&self) -> bool {
        matches!(self.context.role, Role::Heading(_) | Role::Term)
    }

    /// Whether a list item is open, and has no text yet.
    pub fn is_at_start_of_item(&self) -> bool {
        self.lists.marker.is_some() && !self.writer.is_open()
    }

    /// Takes text, and returns whether any of it is shown.
    #[inline]
    pub fn text(&mut self, mut text: &[u8]) -> bool {
        let is_code = self.context.role == Role::Code;
        if is_code && self.context.listing == Listing::BetweenLines && text.trim_ascii().is_empty()
        {
            return false;
        }
        if !self.writer.is_open() {
            let visible = clean::skip_blank(text).0;
            if is_code {
                self.note_indentation(&text[..text.len() - visible.len()]);
            }
            // The wrapper of a listing may show the name of its language.
            let language = self.writer.name_of(self.context.language);
            if visible.is_empty() || (!is_code && visible == language) {
                return false;
            }
            self.start_block();
            text = visible;
        }
        if is_code {
            self.writer.code(text);
        } else {
            self.writer.words(text);
        }
        if let Some(block) = self.writer.blocks.last_mut() {
            block.search.merge(self.context.search);
        }
        true
    }

    /// Blank lines before code go, but the indentation of its first line stays.
    fn note_indentation(&mut self, blank: &[u8]) {
        let line = memchr::memrchr(b'\n', blank).map_or(0, |at| at + 1);
        if line > 0 {
            self.indentation.clear();
        }
        self.indentation.extend_from_slice(&blank[line..]);
    }

    fn start_block(&mut self) {
        let kind = match self.context.role {
            Role::Prose => BlockKind::Paragraph,
            Role::Label => BlockKind::Label,
            Role::Code => BlockKind::Code { language: self.context.language },
            Role::Term => BlockKind::Term { anchor: self.take_anchor().unwrap_or_default() },
            Role::Heading(level) => {
                let own = self.take_anchor();
                let is_unclaimed = |&(_, first): &(Extent, u32)| self.last_heading < Some(first);
                let section = self.context.section.filter(is_unclaimed);
                let section =
                    section.inspect(|&(id, first)| self.skip_preamble(id, first)).map(|it| it.0);
                self.last_heading = Some(self.writer.position());
                self.lists.flatten();
                BlockKind::Heading { level, anchor: own.or(section).unwrap_or_default() }
            }
        };
        let block = Block { marker: self.lists.marker.take(), ..self.shape(kind) };
        self.writer.start_block(block);
        self.writer.code(&self.indentation);
        self.indentation.clear();
        let alt = std::mem::take(&mut self.alt);
        self.image(&alt);
    }

    /// Makes the id of a section lead to the heading that starts now, if only a label precedes it.
    fn skip_preamble(&mut self, id: Extent, first: u32) {
        let heading = self.writer.position();
        let start = self.writer.blocks.get(first as usize).map(|block| block.text.start as usize);
        if start.is_some_and(|start| self.writer.written() - start < PREAMBLE_BYTES) {
            let anchors = self.writer.anchors.iter_mut().rev();
            anchors.take_while(|it| it.name.start >= id.start).for_each(|it| it.block = heading);
            self.preamble = Some(first as usize..heading as usize);
        }
    }

    /// Writes again the labels that stood before a heading, so that they are in its section.
    fn repeat_labels(&mut self, labels: Range<usize>) {
        for at in labels {
            let text = String::from_utf8_lossy(self.writer.text_of(&self.writer.blocks[at]));
            let text = text.trim_matches([' ', '·']).to_owned();
            let mut block = self.shape(BlockKind::Paragraph);
            block.search.hide_from_snippets();
            self.writer.start_block(block);
            self.writer.words(text.as_bytes());
            self.writer.end_block();
        }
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
        Block {
            kind,
            text: Extent::default(),
            list_depth: self.lists.depth(),
            marker: None,
            term_depth: self.context.term_depth,
            quoted: self.context.quoted,
            search: self.context.search,
        }
    }

    /// Records an id. One without a `tag` is that of a picture or a control: links can lead to
    /// it, but it never stands for a heading.
    pub fn anchor(&mut self, name: &[u8], tag: Option<Tag>) {
        if name.len() > MAX_NAME_BYTES || name.iter().any(u8::is_ascii_control) {
            return;
        }
        let anchor = self.writer.anchor(name);
        // Frameworks name the frame of the whole page so, as in `__next`.
        let Some(tag) = tag.filter(|&tag| tag != Tag::Div || !name.starts_with(b"__")) else {
            return;
        };
        if matches!(tag, Tag::Section | Tag::Article) {
            self.context.section = Some((anchor.name, anchor.block));
        }
        if matches!(tag, Tag::Details | Tag::Summary) {
            self.context.named_details = Some(anchor.block);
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
        } else if self.context.role == Role::Prose && self.tables.is_empty() {
            // One word names an icon; more describe a picture.
            let alt = clean::skip_blank(alt).0.trim_ascii_end();
            if alt.contains(&b' ') {
                self.descriptions.push(alt.to_vec());
            }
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
        match self.context.role {
            Role::Code if matches!(tag, Tag::Div | Tag::P) => self.end_code_line(),
            Role::Heading(_) | Role::Term if tag == Tag::Div => self.writer.space(),
            // A heading that is never closed ends where the next block starts.
            Role::Heading(_) if self.writer.is_open() => {
                self.end_block();
                self.context.role = Role::Prose;
            }
            _ => self.end_block(),
        }
    }

    fn end_code_line(&mut self) {
        if !self.writer.at_line_start() {
            self.writer.code(b"\n");
        }
    }

    fn end_block(&mut self) {
        if !self.alt.is_empty() {
            let block = Block { marker: self.lists.marker.take(), ..self.shape(BlockKind::Image) };
            self.writer.start_block(block);
            self.writer.words(&self.alt);
            self.alt.clear();
        }
        self.indentation.clear();
        self.writer.end_block();
        for alt in std::mem::take(&mut self.descriptions) {
            self.writer.start_block(self.shape(BlockKind::Image));
            self.writer.words(&alt);
            self.writer.end_block();
        }
    }

    /// Takes the start of an element that is shown, once its boundary has been taken.
    pub fn open(&mut self, token: &Token, hints: Hints) {
        let in_code = self.context.role == Role::Code;
        let may_name_language = matches!(token.tag, Tag::Pre | Tag::Div | Tag::Figure)
            || token.tag == Tag::Code && in_code;
        if may_name_language && let Some(language) = hints::code_language(token) {
            self.context.language = self.writer.name(language);
        }
        if token.has(Attribute::NoSnippet) {
            self.context.search.hide_from_snippets();
        }
        if token.has(Attribute::Other)
            && let Some(weight) = token.attribute(b"data-pagefind-weight")
        {
            self.context.search.set_weight(&String::from_utf8_lossy(weight));
        }
        if hints.contains(Hints::CALLOUT) {
            self.context.callout = Some(self.writer.position());
        }
        match token.tag {
            Tag::Heading => self.open_heading(token),
            Tag::Pre | Tag::Xmp | Tag::Plaintext => self.context.role = Role::Code,
            Tag::P if hints.contains(Hints::LABEL) && !in_code => self.context.role = Role::Label,
            // Some highlighters leave it to the style sheet to break lines.
            Tag::Span if in_code && token.get(Attribute::Class) == b"line" => self.end_code_line(),
            Tag::Div if token.get(Attribute::Class) == b"fragment" => {
                self.context.listing = Listing::BetweenLines;
            }
            Tag::Div
                if self.context.listing == Listing::BetweenLines
                    && token.has_word(Attribute::Class, "line") =>
            {
                (self.context.role, self.context.listing) = (Role::Code, Listing::InLine);
            }
            // The labels of tabs touch, and only their style sets them apart.
            Tag::Other if token.name() == b"label" => self.writer.space(),
            Tag::Summary => self.summary_start = self.writer.blocks.len(),
            Tag::Blockquote => self.context.quoted = true,
            Tag::Ul => self.lists.open(Marker::Bullet),
            Tag::Ol => self.lists.open(Marker::Number(token.number(Attribute::Start).unwrap_or(1))),
            Tag::Li => self.lists.open_item(token.number(Attribute::Value)),
            Tag::Dl => self.definitions.push(Definitions::new(hints.contains(Hints::LABEL))),
            Tag::Dt => self.open_term(),
            Tag::Dd if self.definitions.last().is_some_and(|list| list.in_section) => self.deepen(),
            Tag::Table => {
                if let Some(outer) = self.tables.last_mut() {
                    outer.is_layout = true;
                }
                self.tables.push(Table::new(token));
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
    pub fn close(&mut self, tag: Tag, outer: &Context) {
        match tag {
            Tag::Div
                if self.context.listing == Listing::BetweenLines && outer.role != Role::Code =>
            {
                self.end_block();
            }
            Tag::Summary => self.close_summary(),
            // A section that ends with its heading is only the frame of that heading.
            Tag::Section => {
                let blocks = self.writer.blocks.len();
                if let Some(preamble) = self.preamble.take().filter(|it| it.end + 1 == blocks) {
                    self.actions.resize(blocks, BlockAction::Keep);
                    self.actions[preamble.clone()].fill(BlockAction::Drop);
                    self.repeat_labels(preamble);
                }
            }
            Tag::Heading => self.candidates.clear(),
            Tag::Ul | Tag::Ol => self.lists.close(),
            Tag::Li => self.lists.marker = None,
            Tag::Dl => _ = self.definitions.pop(),
            Tag::Dt => {
                self.candidates.clear();
                if let Some(list) = self.definitions.last_mut() {
                    list.close_term(&mut self.writer, self.context.callout.is_some());
                }
            }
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
                        &mut self.actions,
                    );
                }
            }
            _ => {}
        }
    }

    /// Goes back to the context of the parent, once an element has closed.
    pub fn restore(&mut self, outer: Context) {
        let inner = std::mem::replace(&mut self.context, outer);
        if (inner.listing, outer.listing) == (Listing::InLine, Listing::BetweenLines) {
            self.context.role = Role::Code;
        }
        if std::mem::take(&mut self.is_in_answer) {
            self.deepen();
        }
    }

    /// Makes a `summary` the term of a section, if it asks a question or has an id. The rest of
    /// its `details` is then the definition.
    fn close_summary(&mut self) {
        let at = narrow(self.summary_start);
        let Some(&[block]) = self.writer.blocks.get(self.summary_start..) else { return };
        let text = self.writer.text_of(&block);
        let is_question = ["?", "？", "؟"].iter().any(|mark| text.ends_with(mark.as_bytes()));
        let is_named = self.context.named_details == Some(at) && self.context.callout != Some(at);
        if block.kind == BlockKind::Paragraph && (is_question || is_named) {
            let own = self.writer.anchors.last().filter(|anchor| anchor.block == at);
            let kind =
                BlockKind::Term { anchor: own.map(|anchor| anchor.name).unwrap_or_default() };
            let term_depth = (block.term_depth + 1).min(MAX_LEVELS);
            self.writer.blocks[self.summary_start] = Block { kind, term_depth, ..block };
            self.is_in_answer = true;
        }
    }

    fn open_heading(&mut self, token: &Token) {
        let level = token.name().last().map_or(1, |digit| digit - b'0');
        let titles_callout = level > 2 && self.context.callout == Some(self.writer.position());
        self.context.role = if titles_callout { Role::Label } else { Role::Heading(level) };
    }

    fn deepen(&mut self) {
        self.context.term_depth = (self.context.term_depth + 1).min(MAX_LEVELS);
    }

    fn open_term(&mut self) {
        self.context.role = Role::Label;
        let Some(list) = self.definitions.last_mut() else { return };
        list.open_term(&self.writer);
        if !list.of_labels {
            self.context.role = Role::Term;
            self.deepen();
        }
    }

    /// Every block of the page, and which of them join a cell or only held a place.
    pub fn finish(mut self) -> (Body, Vec<BlockAction>) {
        self.end_block();
        let mut body = self.writer.finish();
        self.actions.resize(body.blocks.len(), BlockAction::Keep);
        for (block, action) in body.blocks.iter_mut().zip(&mut self.actions) {
            match (block.kind, block.text.len as usize) {
                (BlockKind::Heading { .. }, bytes) if bytes > MAX_NAME_BYTES => {
                    block.kind = BlockKind::Paragraph;
                }
                (BlockKind::Term { .. }, bytes) if bytes > 2 * MAX_NAME_BYTES => {
                    block.kind = BlockKind::Paragraph;
                }
                _ => {}
            }
            if block.text.len == 0 && !matches!(block.kind, BlockKind::Cell { .. }) {
                *action = BlockAction::Drop;
            }
        }
        (body, self.actions)
    }
}
