//! The phrases of a text: every stretch of words inside a run.

use std::ops::Range;

use crate::read::{Class, PageTokens};
use crate::{By, Options};

/// The key of a phrase, from the key of its words but the last (zero for none) and that word's.
///
/// Keys stand in for phrases. At 64 bits, a site with ten million distinct phrases has three
/// chances in a million that any two share one.
pub(crate) fn extend(key: u64, word: u64) -> u64 {
    (key.rotate_left(23)).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ word
}

/// Passes on the key and tokens of every phrase, by start and then by length.
pub(crate) fn each_phrase(
    page: PageTokens<'_>,
    options: &Options,
    mut each: impl FnMut(u64, Range<usize>),
) {
    for start in 0..page.tokens.len() {
        let (mut key, mut has_content) = (0, options.by == By::Score);
        for at in start..page.tokens.len().min(start + options.max_words) {
            let word = page.word(at);
            let is_inner = at > start;
            let may_hold_stop_word = || {
                is_inner && (options.inner_stop_words || options.by == By::Score && links(page, at))
            };
            if word.is_ignored
                || (is_inner && !page.tokens[at].gap.joins())
                || (word.is_stop && !may_hold_stop_word())
            {
                break;
            }
            key = extend(key, page.key(at));
            has_content = has_content || word.is_content();
            if !word.is_stop && has_content {
                each(key, start..at + 1);
            }
        }
    }
}

/// Whether the stop word at this position can join two nouns: "Bank of England", "mise à jour", and
/// with an article outside English, "ministre de l'Intérieur".
fn links(page: PageTokens<'_>, at: usize) -> bool {
    let (before, word) = (page.word(at - 1), page.word(at));
    if before.is_link {
        // These are the definite articles of French, Spanish and Italian.
        word.class == Class::Determiner
            && !word.is_english
            && word.spelling.starts_with('l')
            && word.spelling.len() <= 3
    } else {
        word.is_link && !before.is_stop
    }
}
