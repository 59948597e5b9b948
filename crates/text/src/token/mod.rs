//! Text to tokens.

mod chars;
mod identifier;
mod unspaced;

use std::ops::Range;

use chars::Class;
pub use chars::is_unspaced;

/// Longer terms are cut, alike in pages and queries. A SHA-384 in hexadecimal still fits.
const MAX_TERM_BYTES: usize = 96;

/// A term and where it stands.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Token<'a> {
    /// The text in lower case and in Unicode's compatibility form, without invisible characters.
    pub term: &'a str,
    /// How it relates to the tokens around it.
    pub kind: TokenKind,
    /// The number of words before it. Line breaks count as one, so that no phrase crosses them.
    pub position: u32,
    /// Its bytes in the text.
    pub range: Range<usize>,
}

/// How a [`Token`] relates to the tokens around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A word, number or identifier: `rotate`, `42`, `max_retry_count`, `c++`.
    Word,
    /// A piece of the word before it, at the same position: the `retry` of `max_retry_count`.
    Part,
    /// The words before it as one name, at the position of the last: `os.path.join`, `--force`.
    Compound,
    /// An operator that stands alone: `>>>`, `+=`. It takes no position of its own.
    Symbol,
}

/// Passes each token of `text` to `sink`, in order of position.
pub fn tokenize(text: &str, sink: impl FnMut(Token<'_>)) {
    // A browser is better served by one copy of the scanner than by a faster one for each caller.
    #[cfg(target_family = "wasm")]
    let sink: &mut dyn FnMut(Token<'_>) = &mut { sink };
    scan_visible(text, sink);
}

fn scan_visible(text: &str, mut sink: impl FnMut(Token<'_>)) {
    if !chars::has_invisible_by_symbol(text) {
        return scan(text, sink);
    }
    // For each invisible character, its offset in the visible text and the bytes dropped so far.
    let (mut dropped, mut total) = (Vec::new(), 0);
    for (at, letter) in text.char_indices().filter(|&(_, letter)| chars::is_invisible(letter)) {
        dropped.push((at - total, total + letter.len_utf8()));
        total += letter.len_utf8();
    }
    let source = |offset: usize, before: usize| {
        let last = dropped.partition_point(|&(at, _)| at < before).checked_sub(1);
        offset + last.map_or(0, |last| dropped[last].1)
    };
    let mut moved = |token: Token<'_>| {
        let Range { start, end } = token.range;
        sink(Token { range: source(start, start + 1)..source(end, end), ..token });
    };
    // A trait object keeps this rare path from doubling the code of every caller.
    scan(&without_invisibles(text), &mut moved as &mut dyn FnMut(Token<'_>));
}

/// `text` without zero-width spaces, soft hyphens, direction marks and their kin.
#[must_use]
pub fn without_invisibles(text: &str) -> String {
    text.replace(|letter: char| !letter.is_ascii() && chars::is_invisible(letter), "")
}

fn scan(text: &str, sink: impl FnMut(Token<'_>)) {
    let (lower, buffer) = Default::default();
    Scanner { text, sink, position: 0, after_word: 0, lower, buffer }.run();
}

struct Scanner<'a, F> {
    text: &'a str,
    sink: F,
    /// The position of the next word.
    position: u32,
    /// The same, had no line break come since the last word.
    after_word: u32,
    /// The text with its ASCII letters in lower case, once a token needs that.
    lower: String,
    buffer: String,
}

impl<F: FnMut(Token<'_>)> Scanner<'_, F> {
    fn run(&mut self) {
        let mut at = 0;
        while at < self.text.len() {
            let (class, width) = chars::class_at(self.text, at);
            at = match class {
                Class::Letter => self.chain(at),
                Class::Unspaced => self.unspaced(at),
                Class::Operator => self.operator(at),
                Class::LineBreak => {
                    self.position = self.after_word + 1;
                    at + width
                }
                Class::Joining | Class::Other => at + width,
            };
        }
    }

    /// Reads the words that dots or `::` join, or the hyphens of a flag. Returns where they end.
    fn chain(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let dashes = flag_dashes(bytes, start);
        let first_end = self.word(start);
        let mut end = first_end;
        loop {
            let joint = match &bytes[end..] {
                [b'-', ..] if dashes > 0 => 1,
                [b'.', ..] if dashes == 0 => 1,
                [b':', b':', ..] if dashes == 0 => 2,
                _ => break,
            };
            if chars::class_at(self.text, end + joint).0 != Class::Letter {
                break;
            }
            end = self.word(end + joint);
        }
        if end > first_end || dashes > 0 {
            self.emit(start - dashes..end, TokenKind::Compound, self.position - 1);
        }
        end
    }

    /// Reads one word, with its parts. Returns where it ends.
    fn word(&mut self, start: usize) -> usize {
        let (mut end, shape) = chars::word_end(self.text, start);
        let position = self.position;
        self.position += 1;
        self.after_word = self.position;
        if end == start + 1 && self.text.as_bytes()[start].is_ascii_alphabetic() {
            end += language_suffix(&self.text.as_bytes()[end..]);
        }
        if shape.is_plain() && end - start <= MAX_TERM_BYTES {
            let term = &self.text[start..end];
            (self.sink)(Token { term, kind: TokenKind::Word, position, range: start..end });
            return end;
        }
        self.emit(start..end, TokenKind::Word, position);
        if shape.may_have_parts() {
            let text = self.text;
            identifier::parts(&text[start..end], |part| {
                self.emit(start + part.start..start + part.end, TokenKind::Part, position);
            });
        }
        end
    }

    /// Reads a run of a script that is written without spaces. Returns where it ends.
    fn unspaced(&mut self, start: usize) -> usize {
        let end = chars::unspaced_end(self.text, start);
        unspaced::segment(&self.text[start..end], |term, kind, range| {
            self.position += u32::from(kind == TokenKind::Word);
            self.after_word = self.position;
            let range = start + range.start..start + range.end;
            (self.sink)(Token { term: clip(term), kind, position: self.position - 1, range });
        });
        end
    }

    /// Reads a run of operator characters, a token if it is short and stands between spaces.
    fn operator(&mut self, start: usize) -> usize {
        let bytes = self.text.as_bytes();
        let end = start + bytes[start..].iter().take_while(|&&b| chars::is_operator(b)).count();
        let stands_alone = bytes[..start].last().is_none_or(u8::is_ascii_whitespace)
            && bytes.get(end).is_none_or(u8::is_ascii_whitespace);
        if stands_alone && (2..=3).contains(&(end - start)) {
            self.emit(start..end, TokenKind::Symbol, self.position);
        }
        end
    }

    fn emit(&mut self, range: Range<usize>, kind: TokenKind, position: u32) {
        let spelling = &self.text[range.clone()];
        let term = if spelling.is_ascii() {
            if self.lower.is_empty() {
                self.lower = self.text.to_ascii_lowercase();
            }
            &self.lower[range.clone()]
        } else {
            chars::normalise(spelling, &mut self.buffer);
            &self.buffer
        };
        // The part between two underscores may be nothing but an invisible character.
        if !term.is_empty() {
            (self.sink)(Token { term: clip(term), kind, position, range });
        }
    }
}

fn clip(term: &str) -> &str {
    &term[..term.floor_char_boundary(MAX_TERM_BYTES)]
}

/// The number of dashes that make the word at `start` a command-line flag, or zero.
fn flag_dashes(bytes: &[u8], start: usize) -> usize {
    if start == 0 || bytes[start - 1] != b'-' || bytes[start].is_ascii_digit() {
        return 0;
    }
    let dashes = 1 + usize::from(bytes[..start].ends_with(b"--"));
    let opens = |byte: &u8| byte.is_ascii_whitespace() || b"([{|/,\"'`".contains(byte);
    if bytes[..start - dashes].last().is_none_or(opens) { dashes } else { 0 }
}

/// The length of the `++` or `#` that makes a single letter the name of a language.
fn language_suffix(rest: &[u8]) -> usize {
    match rest {
        [b'+', b'+', ..] => 2,
        [b'#', after @ ..] if !after.first().is_some_and(u8::is_ascii_alphabetic) => 1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests;
