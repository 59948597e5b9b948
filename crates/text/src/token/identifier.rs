//! The parts of identifiers.

use std::ops::Range;

/// A word longer than this is encoded data, whose changes of case mean nothing.
const MAX_BYTES: usize = 64;

/// Passes on the parts of `max_retry_count`, `readTimeout` or `XMLParser`; none for a plain word.
pub(super) fn parts(word: &str, mut each: impl FnMut(Range<usize>)) {
    if word.len() > MAX_BYTES {
        return;
    }
    if word.starts_with(is_hangul) {
        return hangul_stems(word, each);
    }
    let bytes = word.as_bytes();
    let mut start = 0;
    for at in 0..bytes.len() {
        let is_underscore = bytes[at] == b'_';
        if is_underscore || opens_part(&bytes[start..at], &bytes[at..]) {
            if at > start {
                each(start..at);
            }
            start = at + usize::from(is_underscore);
        }
    }
    if start > 0 && start < bytes.len() {
        each(start..bytes.len());
    }
}

/// Whether `rest` begins with a capital that ends `part` and opens the next.
fn opens_part(part: &[u8], rest: &[u8]) -> bool {
    let ([.., before], [b'A'..=b'Z', after @ ..]) = (part, rest) else { return false };
    let lower_run = after.iter().take_while(|byte| byte.is_ascii_lowercase()).count();
    // The `P` of `XMLParser` opens a part; the `L` of `URLs` and the `P` of `IPv6` do not.
    before.is_ascii_lowercase() || (part.len() > 1 && lower_run > 1)
}

fn is_hangul(letter: char) -> bool {
    ('\u{AC00}'..='\u{D7A3}').contains(&letter)
}

/// Korean writes particles of a syllable or two onto a noun, so the word without them is a part.
fn hangul_stems(word: &str, mut each: impl FnMut(Range<usize>)) {
    let cuts = word.char_indices().rev().take(2);
    for (end, _) in cuts.filter(|&(end, _)| word[..end].chars().count() >= 2) {
        each(0..end);
    }
}
