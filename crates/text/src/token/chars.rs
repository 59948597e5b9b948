//! Classes of characters, with a table for ASCII, where most text of most sites lies.

pub(super) use crate::platform::is_invisible;
use crate::platform::{Category, category, push_normalised};

/// What a character does to a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    /// Begins or continues a word: letters, digits and the underscore.
    Letter,
    /// Belongs to a script that is written without spaces.
    Unspaced,
    /// Continues a word and begins none: combining marks and invisible characters.
    Joining,
    Operator,
    LineBreak,
    Other,
}

/// What a word holds besides ASCII digits and lower-case letters.
#[derive(Clone, Copy)]
pub(super) struct Shape(u8);

const PLAIN: u8 = 1;
const CAPITAL: u8 = 2;
/// An underscore, a capital after the first letter, or anything beyond ASCII.
const COMPLEX: u8 = 4;

impl Shape {
    /// Whether the word is its own term.
    pub(super) fn is_plain(self) -> bool {
        self.0 == PLAIN
    }

    pub(super) fn may_have_parts(self) -> bool {
        self.0 & COMPLEX != 0
    }
}

/// For each byte inside a word, what it adds to the word's [`Shape`]; zero if it is no ASCII letter.
const SHAPES: [u8; 256] = {
    let mut shapes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        shapes[byte as usize] = match byte {
            b'a'..=b'z' | b'0'..=b'9' => PLAIN,
            b'A'..=b'Z' | b'_' => COMPLEX,
            _ => 0,
        };
        byte += 1;
    }
    shapes
};

pub(super) fn is_operator(byte: u8) -> bool {
    matches!(
        byte,
        b'!' | b'%' | b'&' | b'*' | b'+' | b'-' | b'/' | b':' | b'<'
            ..=b'@' | b'^' | b'|' | b'~' | b'#'
    )
}

/// The class and width of the character at `at`, which is a character boundary or the end.
#[inline]
pub(super) fn class_at(text: &str, at: usize) -> (Class, usize) {
    match text.as_bytes().get(at) {
        Some(&byte) if SHAPES[usize::from(byte)] != 0 => (Class::Letter, 1),
        Some(b'\n') => (Class::LineBreak, 1),
        Some(&byte) if is_operator(byte) => (Class::Operator, 1),
        Some(byte) if !byte.is_ascii() => wide_class_at(text, at),
        _ => (Class::Other, 1),
    }
}

fn wide_class_at(text: &str, at: usize) -> (Class, usize) {
    let letter = text[at..].chars().next().unwrap_or(' ');
    let category = category(letter);
    let class = if is_invisible(letter) || category == Category::Mark {
        Class::Joining
    } else if category == Category::Other {
        Class::Other
    } else if is_unspaced(letter) {
        Class::Unspaced
    } else {
        Class::Letter
    };
    (class, letter.len_utf8())
}

/// Whether an invisible character touches a symbol that can be part of a token, as in `C#`,
/// `--force` and `os.path`. Inside a word, one is dropped as the word is read.
pub(super) fn has_invisible_by_symbol(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_symbol = |byte: Option<&u8>| byte.is_some_and(|&it| is_operator(it) || it == b'.');
    // The first bytes of the soft hyphen, of U+200B to U+2064, and of U+FEFF.
    memchr::memchr3_iter(0xC2, 0xE2, 0xEF, bytes).any(|at| {
        let letter = text[at..].chars().next().unwrap_or(' ');
        (is_symbol(bytes[..at].last()) || is_symbol(bytes.get(at + letter.len_utf8())))
            && is_invisible(letter)
    })
}

/// Whether a letter's script is written without spaces: Thai, Lao, Burmese, Khmer, kana and Han.
#[must_use]
pub fn is_unspaced(letter: char) -> bool {
    matches!(
        letter,
        '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}'
            | '\u{3005}'..='\u{30FF}' | '\u{31F0}'..='\u{31FF}' | '\u{FF66}'..='\u{FF9F}'
    ) || is_han(letter)
}

pub(super) fn is_han(letter: char) -> bool {
    matches!(letter, '\u{3400}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}

/// The end and shape of the word that begins at `start`.
#[inline]
pub(super) fn word_end(text: &str, start: usize) -> (usize, Shape) {
    let bytes = text.as_bytes();
    let (mut at, mut shape) =
        if bytes[start].is_ascii_uppercase() { (start + 1, CAPITAL) } else { (start, 0) };
    while let Some(&byte) = bytes.get(at) {
        let adds = SHAPES[usize::from(byte)];
        if adds != 0 {
            shape |= adds;
            at += 1;
        } else if !byte.is_ascii()
            && let (Class::Letter | Class::Joining, width) = wide_class_at(text, at)
        {
            shape |= COMPLEX;
            at += width;
        } else {
            break;
        }
    }
    (at, Shape(shape))
}

/// The end of the run of unspaced script that begins at `start`.
pub(super) fn unspaced_end(text: &str, start: usize) -> usize {
    let mut at = start;
    while let (Class::Unspaced | Class::Joining, width) = class_at(text, at) {
        at += width;
    }
    at
}

/// Replaces `term` with `text` in lower case and compatibility form, without invisible characters.
pub(super) fn normalise(text: &str, term: &mut String) {
    term.clear();
    push_normalised(term, text.chars().filter(|&letter| !is_invisible(letter)));
}
