//! The phrases of a text: every stretch of words inside a run.

use std::ops::Range;

use crate::Options;
use crate::read::PageTokens;

/// The key of a phrase, from the key of its words but the last (zero for none) and that word's.
///
/// Keys stand in for phrases. At 64 bits, a site with ten million distinct phrases has three
/// chances in a million that any two share one.
pub(crate) fn extend(key: u64, word: u64) -> u64 {
    (key.rotate_left(23)).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ word
}

/// Passes on the key and tokens of every phrase, by start and then by length.
pub(crate) fn each_phrase(
    text: PageTokens<'_>,
    options: &Options,
    mut each: impl FnMut(u64, Range<usize>),
) {
    for start in 0..text.tokens.len() {
        let mut key = 0;
        for at in start..text.tokens.len().min(start + options.max_words) {
            let word = text.word(at);
            let is_inner = at > start;
            if word.is_ignored
                || (is_inner && !text.tokens[at].gap.joins())
                || (word.is_stop && !(is_inner && options.inner_stop_words))
            {
                break;
            }
            key = extend(key, word.key);
            if !word.is_stop {
                each(key, start..at + 1);
            }
        }
    }
}
