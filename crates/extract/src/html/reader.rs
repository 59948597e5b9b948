//! Follows a document's tags, and passes each to the parts that it concerns.

use html5gum::State;
use trawline_model::{Page, PageMetadata, Style};

use super::accordions::Accordions;
use super::content::PageSignals;
use super::flow::{Context, Flow};
use super::hints::{self, Hints};
use super::links::LinkList;
use super::metadata::MetadataReader;
use super::names::{Attribute, Tag};
use super::nesting::{Depth, Ending, Nesting};
use super::regions::Regions;
use super::shell::Shell;
use super::tokens::{self, Sink, Token};
use super::{Scope, content};
use crate::limits::MAX_NAME_BYTES;
use crate::prune::prune;
use crate::selector::Element;
use crate::selector::{Expected, Selectors};
use crate::{ExtractError, Extracted, MAX_DEPTH, boilerplate, clean};

/// A dense page has a block, a link and a region for about this many bytes.
const BYTES_PER_ELEMENT: usize = 128;

/// Room is reserved for at most this many of each, since a huge page may be one script.
const MAX_RESERVED: usize = 1 << 12;

/// Reads a document.
pub(crate) fn read(
    html: &str,
    selectors: &Selectors,
    scope: Scope,
) -> Result<Extracted, ExtractError> {
    let elements = (html.len() / BYTES_PER_ELEMENT).min(MAX_RESERVED);
    let mut reader = Reader {
        selectors,
        expected: Vec::new(),
        nesting: Nesting::new(),
        frames: Vec::with_capacity(32),
        flow: Flow::with_capacity(html.len() / 3, elements),
        accordions: Accordions::default(),
        regions: Regions::with_capacity(elements),
        links: LinkList::with_capacity(elements),
        metadata: MetadataReader::default(),
        shell: Shell::default(),
        skipped_at: None,
        template_at: None,
        button_label: None,
        is_xml: is_xhtml(html),
    };
    tokens::tokenize(html.as_bytes(), &mut reader);
    if reader.is_done() {
        return Err(ExtractError::TooDeep);
    }
    reader.close_from(1);

    let (body, mut actions) = reader.flow.finish();
    let mut regions = reader.regions.finish(body.blocks.len());
    let links = reader.links.finish(reader.metadata.allows_following());
    let mut page = Page { metadata: PageMetadata { links, ..PageMetadata::default() }, body };
    if scope == Scope::MainContent {
        let signals =
            PageSignals { has_root: selectors.has_root(), is_post: reader.metadata.is_post() };
        let is_declared = content::select(&page, &mut regions, signals, &mut actions);
        prune(&mut page, &actions);
        page.metadata.marks = boilerplate::marks(&page.body, is_declared);
    } else {
        prune(&mut page, &actions);
    }
    let mut extracted = reader.metadata.finish(page);
    extracted.directives.needs_javascript =
        extracted.directives.refresh.is_none() && reader.shell.is_app_shell(&extracted.page);
    Ok(extracted)
}

/// What must be undone when an open element closes.
struct Frame {
    outer: Context,
    style: Option<Style>,
    is_link: bool,
    /// Where its text starts, if it is a superscript.
    superscript: Option<usize>,
    is_shown: bool,
    is_region: bool,
}

struct Reader<'a> {
    selectors: &'a Selectors,
    /// What each open element expects of its children; empty if there are no selectors.
    expected: Vec<Expected>,
    nesting: Nesting,
    frames: Vec<Frame>,
    flow: Flow,
    accordions: Accordions,
    regions: Regions,
    links: LinkList,
    metadata: MetadataReader,
    shell: Shell,
    /// The outermost open element whose text is left out.
    skipped_at: Option<Depth>,
    /// The outermost open `template` that is not a shadow root. Its content is no part of the page.
    template_at: Option<Depth>,
    /// The text so far of the skipped element, if that is a button.
    button_label: Option<Vec<u8>>,
    /// Whether `<tag/>` closes any element, as it does in XHTML.
    is_xml: bool,
}

impl Sink for Reader<'_> {
    fn start(&mut self, token: &Token) -> Option<State> {
        let tag = token.tag;
        if !self.prepare(token) {
            return None;
        }
        let is_foreign = self.nesting.is_foreign();
        self.open(token);
        let may_close_itself = self.is_xml || is_foreign || matches!(tag, Tag::Svg | Tag::Math);
        if tag.is_void() || token.self_closing && may_close_itself {
            self.close_from(self.nesting.depth());
            return None;
        }
        tokens::content_state(tag).filter(|_| !is_foreign)
    }

    fn end(&mut self, token: &Token) {
        match self.nesting.ending(token) {
            Ending::Close(depth) => self.close_from(depth),
            Ending::Detach(depth) => {
                self.end_inline(depth);
                self.nesting.detach(depth);
            }
            Ending::Stray if matches!(token.tag, Tag::P | Tag::Br) && self.skipped_at.is_none() => {
                self.flow.line_break();
            }
            Ending::Stray => {}
        }
    }

    fn text(&mut self, text: &[u8]) {
        if self.skipped_at.is_none() {
            if self.links.is_at_start_of_local_link() && is_permalink_sign(text) {
                return;
            }
            let is_shown = self.flow.text(text);
            if is_shown {
                self.shell.text();
            }
            self.links.text(text, is_shown.then(|| self.flow.writer.position()));
            return;
        }
        match self.nesting.current() {
            Tag::Title if !self.nesting.is_foreign() => self.metadata.title(text),
            Tag::Script | Tag::Style => {}
            _ => {
                self.links.text(text, None);
                if let Some(label) =
                    self.button_label.as_mut().filter(|_| !self.nesting.is_foreign())
                {
                    label.extend([text, b" "].concat());
                }
            }
        }
    }

    fn takes_cdata(&self) -> bool {
        self.is_xml
    }

    fn is_done(&self) -> bool {
        self.nesting.depth() > MAX_DEPTH
    }
}

impl Reader<'_> {
    /// Closes and opens what a start tag implies. Returns false if the tag opens no element.
    fn prepare(&mut self, token: &Token) -> bool {
        let tag = token.tag;
        if !self.nesting.is_inside(Tag::Body) {
            if self.nesting.depth() == 0 && tag != Tag::Html {
                self.open(&Token::implied(b"html"));
            }
            if self.nesting.depth() == 1 && !tag.fits_head() && tag != Tag::Body {
                self.open(&Token::implied(b"body"));
            }
        }
        match tag {
            Tag::Html | Tag::Body if self.nesting.is_inside(tag) => {
                self.metadata.element(token, Hints::empty());
                return false;
            }
            Tag::Head => return false,
            Tag::Body => self.close_from(2),
            Tag::Cell | Tag::Tr | Tag::RowGroup | Tag::Caption
                if !self.nesting.is_inside(Tag::Table) =>
            {
                self.flow.writer.space();
                return false;
            }
            // These do not nest: a new one ends the old.
            Tag::A | Tag::Button | Tag::Option | Tag::Select => self.end(token),
            _ => {}
        }
        while let Some(depth) = self.nesting.closed_by(tag) {
            self.close_from(depth);
        }
        true
    }

    fn open(&mut self, token: &Token) {
        let tag = token.tag;
        let mut hints = hints::of(token) | self.select(token);
        hints |= self.accordions.hints(token, hints, &self.regions, &self.flow.writer);
        self.nesting.push(token);
        if self.skipped_at.is_none() && self.skips(token, hints) {
            if tag.is_block() {
                self.flow.boundary(tag);
            }
            self.skipped_at = Some(self.nesting.depth());
            let is_control =
                tag == Tag::Button && !hints.intersects(Hints::IGNORED | Hints::HIDDEN);
            self.button_label = is_control.then(Vec::new);
        }
        if tag == Tag::Template && !is_shadow_root(token) {
            self.template_at.get_or_insert(self.nesting.depth());
        }
        let is_shown = self.skipped_at.is_none();
        let is_apart = hints.intersects(
            Hints::ROOT | Hints::DECLARED | Hints::MAIN | Hints::NAVIGATION | Hints::NOSCRIPT,
        );
        let is_region = is_shown && (tag.is_block() || is_apart);
        if is_region {
            self.flow.boundary(tag);
            self.links.text(b" ", None);
            self.regions.open(tag, hints, self.flow.writer.position() as usize);
        }
        let mut frame = Frame {
            outer: self.flow.context,
            style: None,
            is_link: false,
            superscript: None,
            is_shown,
            is_region,
        };
        if self.template_at.is_none() {
            self.note(token, &mut frame);
        }
        if is_shown {
            self.flow.open(token, hints);
            frame.style = frame.style.filter(|&style| self.flow.writer.start_style(style));
        } else {
            frame.style = None;
        }
        self.frames.push(frame);
    }

    /// The hints that the user's selectors give an element.
    fn select(&mut self, token: &Token) -> Hints {
        let mut hints = Hints::empty();
        if !self.selectors.is_empty() {
            let parent = self.expected.last().copied().unwrap_or_default();
            let (expected, matched) = self.selectors.advance(parent, token);
            self.expected.push(expected);
            hints.set(Hints::ROOT, matched.root);
            hints.set(Hints::IGNORED, matched.ignored);
        }
        hints
    }

    /// Whether an element's text is skipped as it is read, without waiting for the whole page.
    fn skips(&self, token: &Token, hints: Hints) -> bool {
        // The heading of a folded section is often a button. One that follows a heading's text is
        // a control, and so is a link there that only runs a script.
        let follows_heading = self.flow.in_heading() && self.flow.writer.is_open();
        let is_control = match token.tag {
            Tag::Button => {
                (follows_heading || !self.flow.in_heading())
                    && !token.has(Attribute::AriaExpanded)
                    && !hints.contains(Hints::QUESTION)
            }
            Tag::A => follows_heading && token.get(Attribute::Href).starts_with(b"javascript:"),
            _ => false,
        };
        let is_hidden_inline = hints.contains(Hints::HIDDEN)
            && !hints.contains(Hints::ANSWER)
            && !token.tag.is_block();
        (token.tag.has_no_visible_text() && !is_shadow_root(token))
            || hints.contains(Hints::IGNORED)
            || (is_control || is_hidden_inline) && !hints.contains(Hints::ROOT)
    }

    /// Takes an element's ids, links, style and metadata.
    fn note(&mut self, token: &Token, frame: &mut Frame) {
        let id = token.get(Attribute::Id);
        if !id.is_empty() {
            let names_text = !self.nesting.is_foreign() && !token.tag.has_no_visible_text();
            self.flow.anchor(id, names_text.then_some(token.tag));
        }
        match token.tag {
            Tag::Span => {
                let mut parts = token.get(Attribute::Style).windows("line-through".len());
                frame.style = parts.any(|it| it == b"line-through").then_some(Style::Struck);
            }
            Tag::A => {
                let name = token.get(Attribute::Name);
                if !name.is_empty() && name != id {
                    self.flow.anchor(name, Some(token.tag));
                }
                frame.is_link = token.has(Attribute::Href);
                let link = frame.is_link.then(|| Style::Link(self.links.open(token)));
                frame.style = link.filter(|_| token.get(Attribute::Href).len() <= MAX_NAME_BYTES);
            }
            Tag::Code => frame.style = Some(Style::Code),
            Tag::Emphasis => frame.style = Some(Style::Emphasis),
            Tag::Strong => frame.style = Some(Style::Strong),
            Tag::Strike => frame.style = Some(Style::Struck),
            Tag::Sup if frame.is_shown => frame.superscript = self.flow.writer.superscript_start(),
            Tag::Input if frame.is_shown && self.flow.is_at_start_of_item() && is_task(token) => {
                self.text(if token.attribute(b"checked").is_some() { b"[x] " } else { b"[ ] " });
            }
            Tag::Area if token.has(Attribute::Href) => _ = self.links.add(token, Attribute::Href),
            Tag::Frame | Tag::Iframe if token.has(Attribute::Src) => {
                self.links.add(token, Attribute::Src);
            }
            Tag::Br if frame.is_shown => {
                self.flow.line_break();
                self.links.text(b" ", None);
            }
            Tag::Img if frame.is_shown => {
                self.metadata.resources(token);
                self.image(token);
            }
            _ => {
                self.metadata.element(token, self.regions.around());
                if token.tag == Tag::Script || token.tag.is_block() {
                    self.shell.element(token, self.nesting.depth());
                }
            }
        }
    }

    fn image(&mut self, token: &Token) {
        let alt = token.get(Attribute::Alt);
        // A formula or an emoji that is set as an image is a word of its sentence.
        if token.has_word(Attribute::Class, "math") || token.has_word(Attribute::Class, "emoji") {
            return self.text(alt);
        }
        if !self.nesting.is_inside(Tag::A) {
            self.flow.image(alt);
        }
        for text in [b" ", alt, b" "] {
            self.links.text(text, None);
        }
    }

    /// Closes the element at this depth, and all inside it.
    fn close_from(&mut self, depth: Depth) {
        while self.nesting.depth() >= depth || self.nesting.is_detached() {
            self.end_inline(self.nesting.depth());
            let Some(frame) = self.frames.pop() else { return };
            let tag = self.nesting.current();
            if frame.is_region {
                self.flow.boundary(tag);
                self.links.text(b" ", None);
                self.flow.close(tag, &frame.outer);
                self.regions.close(self.flow.writer.position() as usize);
            }
            self.flow.restore(frame.outer);
            self.template_at.take_if(|at| *at == self.nesting.depth());
            self.shell.close(self.nesting.depth());
            self.expected.pop();
            self.nesting.pop();
        }
    }

    /// Ends the style, the link and the skipping that the element at this depth began.
    fn end_inline(&mut self, depth: Depth) {
        let frame = &mut self.frames[depth - 1];
        if let Some(style) = frame.style.take() {
            self.flow.writer.end_style(style);
        }
        if std::mem::take(&mut frame.is_link) {
            self.links.close();
        }
        if let Some(start) = frame.superscript.take() {
            self.flow.writer.end_superscript(start);
        }
        if self.skipped_at.take_if(|at| *at == depth).is_some()
            && let Some(label) = self.button_label.take().filter(|label| describes_api(label))
        {
            self.text(&label);
        }
    }
}

/// Whether a document may have been sent as XML. It then has a declaration, or XHTML's namespace.
fn is_xhtml(html: &str) -> bool {
    const PROLOGUE_BYTES: usize = 2048;
    let start = &html[..html.floor_char_boundary(PROLOGUE_BYTES)];
    let root = start.split_once("<html").and_then(|(_, rest)| rest.split('>').next());
    start.starts_with("<?xml") || root.is_some_and(|it| it.contains("http://www.w3.org/1999/xhtml"))
}

/// Whether text is only the sign that a heading's link to itself shows.
fn is_permalink_sign(text: &[u8]) -> bool {
    let sign = clean::skip_blank(text).0;
    ["#", "¶", "§", "🔗", "⚓", "∞", "◆"].iter().any(|known| {
        sign.strip_prefix(known.as_bytes()).is_some_and(|rest| clean::skip_blank(rest).0.is_empty())
    })
}

/// Whether an element is a declarative shadow root, whose content the browser shows.
fn is_shadow_root(token: &Token) -> bool {
    token.tag == Tag::Template && token.attribute(b"shadowrootmode").is_some()
}

/// Whether an `input` is the box of a task list, which shows a state and can't be pressed.
fn is_task(token: &Token) -> bool {
    token.is(Attribute::Type, "checkbox") && token.attribute(b"disabled").is_some()
}

/// Whether a button's label holds a path or opens with an HTTP status, as those of an API's
/// operations and responses do. Other labels are commands, and not text.
fn describes_api(label: &[u8]) -> bool {
    let mut words = label.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty());
    let is_status = matches!(words.clone().next(), Some([b'1'..=b'5', b'0'..=b'5', b'0'..=b'9']));
    is_status && words.clone().count() > 1
        || words.any(|word| matches!(word, [b'/', b'{' | b'a'..=b'z' | b'A'..=b'Z', _, ..]))
}
