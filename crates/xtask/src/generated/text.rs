//! Text with the statistics of prose: a few words everywhere, and most of them rare.

use fastrand::Rng;

use super::zipf;

/// Large enough that new words keep turning up in a million pages.
const VOCABULARY: u32 = 2_000_000;

/// The most frequent words are English, so that stop words and language detection have their work.
const COMMON: [&str; 48] = [
    "the", "of", "and", "to", "a", "in", "is", "that", "for", "it", "with", "as", "be", "on",
    "not", "this", "by", "are", "or", "from", "when", "which", "each", "will", "value", "file",
    "returns", "system", "name", "used", "number", "server", "table", "option", "string", "error",
    "default", "method", "function", "type", "object", "data", "list", "request", "running",
    "changes", "called", "settings",
];

const CONSONANTS: &[u8] = b"bcdfghklmnprstvw";
const VOWELS: &[u8] = b"aeiou";

/// Appends the word whose place by frequency is `rank`. Rarer words are longer.
pub fn push_word(text: &mut String, rank: u32) {
    let mut rest = rank as usize;
    if let Some(word) = COMMON.get(rest) {
        return text.push_str(word);
    }
    while rest > 0 {
        for letters in [CONSONANTS, VOWELS] {
            text.push(letters[rest % letters.len()].into());
            rest /= letters.len();
        }
    }
}

/// Appends `count` random words, with spaces between them.
pub fn push_words(text: &mut String, rng: &mut Rng, count: u32) {
    for place in 0..count {
        if place > 0 {
            text.push(' ');
        }
        push_word(text, zipf(rng, VOCABULARY));
    }
}
