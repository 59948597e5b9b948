//! Joins the tokenizer's fragments into tags and text, in reused buffers.

use std::ops::Range;

use html5gum::{Emitter, Error, State, Tokenizer};

use super::names::{Attribute, Tag};
use crate::selector::Element;

/// Takes the tokens of a document.
pub(super) trait Sink {
    /// Takes a start tag, and returns how its content is to be tokenized if not as markup.
    fn start(&mut self, tag: &Token) -> Option<State>;
    fn end(&mut self, tag: &Token);
    /// Takes all the text between two tags, with its character references resolved.
    fn text(&mut self, text: &[u8]);
    /// Whether a CDATA section is text, and not a comment.
    fn takes_cdata(&self) -> bool {
        false
    }
    /// Whether it wants no more tokens.
    fn is_done(&self) -> bool;
}

/// Feeds a document to a sink.
pub(super) fn tokenize(document: &[u8], sink: &mut impl Sink) {
    let emitter = TokenEmitter {
        sink,
        token: Token::default(),
        is_end: false,
        text: Vec::new(),
        raw_text_of: Vec::new(),
        done: false,
    };
    // The only token that comes out is the one that says to stop.
    Tokenizer::new_with_emitter(document, emitter).next();
}

/// A start tag or an end tag.
#[derive(Default)]
pub(super) struct Token {
    pub tag: Tag,
    pub self_closing: bool,
    /// The tag's name, then the name and value of each attribute.
    bytes: Vec<u8>,
    /// Where each attribute's name starts and ends in `bytes`. Its value runs up to the next name.
    attributes: Vec<Range<usize>>,
    /// A bit for each known attribute that is present.
    present: u32,
    /// The positions of those in `attributes`.
    known: [usize; Attribute::COUNT],
}

impl Token {
    /// A tag that the document left out.
    pub fn implied(name: &[u8]) -> Self {
        Self { tag: Tag::named(name), bytes: name.to_vec(), ..Self::default() }
    }

    pub fn has(&self, attribute: Attribute) -> bool {
        self.present >> attribute as u32 & 1 == 1
    }

    /// Whether it has any known attribute besides these.
    pub fn has_more_than(&self, attributes: &[Attribute]) -> bool {
        let mask = attributes.iter().fold(0, |mask, &attribute| mask | 1 << attribute as u32);
        self.present & !(mask | 1 << Attribute::Other as u32) != 0
    }

    /// An attribute's value; empty if it is absent.
    #[inline]
    pub fn get(&self, attribute: Attribute) -> &[u8] {
        if self.has(attribute) { self.value(self.known[attribute as usize]) } else { &[] }
    }

    /// Whether an attribute's value is this word, in any case.
    pub fn is(&self, attribute: Attribute, word: &str) -> bool {
        self.get(attribute).trim_ascii().eq_ignore_ascii_case(word.as_bytes())
    }

    /// The words of an attribute such as `class`.
    pub fn words(&self, attribute: Attribute) -> impl Iterator<Item = &[u8]> {
        self.get(attribute).split(u8::is_ascii_whitespace).filter(|word| !word.is_empty())
    }

    /// Whether one of an attribute's words is this one, in any case.
    pub fn has_word(&self, attribute: Attribute, word: &str) -> bool {
        self.words(attribute).any(|found| found.eq_ignore_ascii_case(word.as_bytes()))
    }

    /// An attribute's value as a number.
    pub fn number(&self, attribute: Attribute) -> Option<u32> {
        str::from_utf8(self.get(attribute).trim_ascii()).ok()?.parse().ok()
    }

    fn value(&self, at: usize) -> &[u8] {
        let end = self.attributes.get(at + 1).map_or(self.bytes.len(), |next| next.start);
        &self.bytes[self.attributes[at].end..end]
    }

    fn clear(&mut self) {
        self.bytes.clear();
        self.attributes.clear();
        (self.self_closing, self.present) = (false, 0);
    }

    fn intern(&mut self) {
        self.tag = Tag::named(self.name());
        // Backwards, since the first of two attributes with one name wins.
        for (at, name) in self.attributes.iter().enumerate().rev() {
            let attribute = Attribute::named(&self.bytes[name.clone()]);
            self.present |= 1 << attribute as u32;
            self.known[attribute as usize] = at;
        }
    }
}

impl Element for Token {
    fn name(&self) -> &[u8] {
        &self.bytes[..self.attributes.first().map_or(self.bytes.len(), |first| first.start)]
    }

    fn attribute(&self, name: &[u8]) -> Option<&[u8]> {
        let at = self.attributes.iter().position(|found| &self.bytes[found.clone()] == name)?;
        Some(self.value(at))
    }
}

struct TokenEmitter<'a, S> {
    sink: &'a mut S,
    token: Token,
    is_end: bool,
    text: Vec<u8>,
    /// The name of the last element whose content was not markup.
    raw_text_of: Vec<u8>,
    done: bool,
}

impl<S: Sink> TokenEmitter<'_, S> {
    fn flush_text(&mut self) {
        if !self.text.is_empty() {
            self.sink.text(&self.text);
            self.text.clear();
        }
    }
}

/// Many fragments are one byte long, for which a call to `memcpy` costs far more than the copy.
#[inline]
fn append(buffer: &mut Vec<u8>, fragment: &[u8]) {
    match fragment {
        &[byte] => buffer.push(byte),
        _ => buffer.extend_from_slice(fragment),
    }
}

impl<S: Sink> Emitter for TokenEmitter<'_, S> {
    type Token = ();

    #[inline]
    fn pop_token(&mut self) -> Option<()> {
        self.done.then_some(())
    }

    #[inline]
    fn emit_string(&mut self, text: &[u8]) {
        append(&mut self.text, text);
    }

    fn emit_eof(&mut self) {
        self.flush_text();
    }

    #[inline]
    fn init_start_tag(&mut self) {
        self.token.clear();
        self.is_end = false;
    }

    #[inline]
    fn init_end_tag(&mut self) {
        self.token.clear();
        self.is_end = true;
    }

    #[inline]
    fn push_tag_name(&mut self, name: &[u8]) {
        append(&mut self.token.bytes, name);
    }

    #[inline]
    fn init_attribute(&mut self) {
        let start = self.token.bytes.len();
        self.token.attributes.push(start..start);
    }

    #[inline]
    fn push_attribute_name(&mut self, name: &[u8]) {
        append(&mut self.token.bytes, name);
        if let Some(attribute) = self.token.attributes.last_mut() {
            attribute.end = self.token.bytes.len();
        }
    }

    #[inline]
    fn push_attribute_value(&mut self, value: &[u8]) {
        append(&mut self.token.bytes, value);
    }

    fn set_self_closing(&mut self) {
        self.token.self_closing = true;
    }

    fn emit_current_tag(&mut self) -> Option<State> {
        self.flush_text();
        self.token.intern();
        if self.is_end {
            self.sink.end(&self.token);
            return None;
        }
        let state = self.sink.start(&self.token);
        if state.is_some() {
            self.token.name().clone_into(&mut self.raw_text_of);
        }
        self.done = self.sink.is_done();
        state
    }

    fn current_is_appropriate_end_tag_token(&mut self) -> bool {
        self.is_end && self.token.name() == self.raw_text_of
    }

    fn adjusted_current_node_present_but_not_in_html_namespace(&mut self) -> bool {
        self.sink.takes_cdata()
    }

    #[inline]
    fn should_emit_errors(&mut self) -> bool {
        false
    }

    fn set_last_start_tag(&mut self, _: Option<&[u8]>) {}
    #[inline]
    fn emit_error(&mut self, _: Error) {}
    fn init_comment(&mut self) {}
    fn push_comment(&mut self, _: &[u8]) {}
    fn emit_current_comment(&mut self) {}
    fn init_doctype(&mut self) {}
    fn push_doctype_name(&mut self, _: &[u8]) {}
    fn set_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn set_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_public_identifier(&mut self, _: &[u8]) {}
    fn push_doctype_system_identifier(&mut self, _: &[u8]) {}
    fn set_force_quirks(&mut self) {}
    fn emit_current_doctype(&mut self) {}
    fn init_processing_instruction(&mut self) {}
    fn push_processing_instruction_target(&mut self, _: &[u8]) {}
    fn push_processing_instruction_data(&mut self, _: &[u8]) {}
    fn emit_current_processing_instruction(&mut self) {}
}

/// How the content of an HTML element is tokenized, if not as markup.
pub(super) fn content_state(tag: Tag) -> Option<State> {
    match tag {
        Tag::Title | Tag::Textarea => Some(State::RcData),
        Tag::Style | Tag::Iframe | Tag::Xmp => Some(State::RawText),
        Tag::Script => Some(State::ScriptData),
        Tag::Plaintext => Some(State::PlainText),
        _ => None,
    }
}
