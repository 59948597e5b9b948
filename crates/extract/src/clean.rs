//! Collapses white space, and drops characters that a reader never sees.
//!
//! These functions take the bytes of valid UTF-8, which is how the tokenizer hands text over, and
//! only ever remove whole characters.

/// What a character amounts to, with its length in bytes where that is needed to skip it.
enum Character {
    Visible,
    Space(usize),
    Invisible(usize),
}

/// Whether a byte cannot start a space or an invisible character.
#[inline]
fn is_plain(byte: u8) -> bool {
    static PLAIN: [bool; 256] = {
        let mut plain = [false; 256];
        let mut byte = 0x21;
        while byte < 256 {
            plain[byte] = !matches!(byte, 0x7F | 0xC2 | 0xE2 | 0xEF);
            byte += 1;
        }
        plain
    };
    PLAIN[usize::from(byte)]
}

/// Classes the first character. Joiners stay, since Persian and emoji are spelled with them.
fn first(text: &[u8]) -> Character {
    match text {
        [b' ' | b'\t'..=b'\r', ..] => Character::Space(1),
        [0..0x20 | 0x7F, ..] => Character::Invisible(1),
        // Next line, and the no-break space.
        [0xC2, 0x85 | 0xA0, ..] => Character::Space(2),
        // The C1 controls, and the soft hyphen.
        [0xC2, 0x80..0xA0 | 0xAD, ..] => Character::Invisible(2),
        // Typographic spaces, and the line and paragraph separators.
        [0xE2, 0x80, 0x80..=0x8A | 0xA8 | 0xA9 | 0xAF, ..] => Character::Space(3),
        // The zero-width spaces, and the controls of writing direction.
        [0xE2, 0x80, 0x8B | 0x8E | 0x8F | 0xAA..=0xAE, ..]
        | [0xE2, 0x81, 0xA0..=0xA9, ..]
        | [0xEF, 0xBB, 0xBF, ..] => Character::Invisible(3),
        _ => Character::Visible,
    }
}

/// The text from its first visible character, and whether a space came before that.
#[inline]
pub(crate) fn skip_blank(mut text: &[u8]) -> (&[u8], bool) {
    let mut spaced = false;
    while text.first().is_some_and(|&byte| !is_plain(byte)) {
        match first(text) {
            Character::Visible => break,
            Character::Space(len) => (text, spaced) = (&text[len..], true),
            Character::Invisible(len) => text = &text[len..],
        }
    }
    (text, spaced)
}

/// Appends text that starts with a visible character, with single spaces between its words.
/// Returns whether it ended in a space, which is not appended.
pub(crate) fn push_words(out: &mut Vec<u8>, mut text: &[u8]) -> bool {
    loop {
        let (run, rest) = text.split_at(clean_prefix(text));
        out.extend_from_slice(run);
        let (rest, spaced) = skip_blank(rest);
        if rest.is_empty() {
            return spaced;
        }
        if spaced {
            out.push(b' ');
        }
        text = rest;
    }
}

/// How many bytes can be copied as they are, given that the first is visible.
#[expect(clippy::needless_bitwise_bool, reason = "a branch on each space is mispredicted")]
fn clean_prefix(text: &[u8]) -> usize {
    let is_clean = |pair: &[u8]| is_plain(pair[1]) | ((pair[1] == b' ') & (pair[0] != b' '));
    let start = clean_ascii_chunks(text);
    let end = start + 1 + text[start..].windows(2).take_while(|pair| is_clean(pair)).count();
    end - usize::from(text[..end].ends_with(b" "))
}

/// How many bytes after the first are in whole chunks of printable ASCII with single spaces.
#[expect(clippy::needless_bitwise_bool, reason = "without branches, a chunk is one vector")]
fn clean_ascii_chunks(text: &[u8]) -> usize {
    const CHUNK: usize = 16;
    let is_clean = |(before, chunk): &(&[u8; CHUNK], &[u8; CHUNK])| {
        before.iter().zip(*chunk).fold(true, |clean, (&before, &byte)| {
            clean & (byte.wrapping_sub(b' ') < 0x5F) & ((byte != b' ') | (before != b' '))
        })
    };
    text.as_chunks().0.iter().zip(text[1..].as_chunks().0).take_while(is_clean).count() * CHUNK
}

/// Appends preformatted text, with its tabs, spaces and line feeds.
pub(crate) fn push_code(out: &mut Vec<u8>, mut text: &[u8]) {
    let kept = |byte: u8| is_plain(byte) || matches!(byte, b' ' | b'\t' | b'\n');
    while let Some(at) = text.iter().position(|&byte| !kept(byte)) {
        out.extend_from_slice(&text[..at]);
        let (replacement, len) = match first(&text[at..]) {
            Character::Visible => (Some(text[at]), 1),
            Character::Space(len) => (Some(b' '), len),
            Character::Invisible(len) => (None, len),
        };
        out.extend(replacement);
        text = &text[at + len..];
    }
    out.extend_from_slice(text);
}

/// Appends text as one trimmed line.
pub(crate) fn push_line(out: &mut Vec<u8>, text: &[u8]) {
    if let (text @ [_, ..], _) = skip_blank(text) {
        push_words(out, text);
    }
}

/// Text as one trimmed line.
pub(crate) fn line(text: &[u8]) -> String {
    let mut out = Vec::with_capacity(text.len());
    push_line(&mut out, text);
    into_string(out)
}

/// Turns a buffer of whole characters back into a string.
pub(crate) fn into_string(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
