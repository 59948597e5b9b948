//! The language of a sentence, from the stop words in it.

use std::sync::LazyLock;

use foldhash::HashMap;
use trawline_text::Language;

use super::Word;
use super::english::RAREST;

/// The languages that are recognised on a page of another. The earlier one wins a tie.
const RECOGNISED: [&str; 22] = [
    "en", "de", "fr", "es", "pt", "it", "nl", "sv", "da", "no", "fi", "hu", "ro", "tr", "ca", "pl",
    "cs", "ru", "uk", "el", "ar", "he",
];

/// What a stop word of another language counts for. One that is an everyday English word too, such
/// as "die" or "son", counts for half.
const VOTE: u32 = 2;

static STOP_WORDS: LazyLock<HashMap<&str, u32>> = LazyLock::new(|| {
    let mut table: HashMap<&str, u32> = HashMap::default();
    for (bit, code) in RECOGNISED.into_iter().enumerate() {
        // A single letter is as likely to be a variable or an initial.
        for word in Language::from_code(code).stop_words().iter().filter(|word| word.len() > 1) {
            *table.entry(word).or_default() |= 1 << bit;
        }
    }
    table
});

/// A bit for each recognised language that has this stop word.
pub(super) fn with_stop_word(term: &str) -> u32 {
    STOP_WORDS.get(term).copied().unwrap_or(0)
}

/// The language of a sentence, if it is plainly not the one that its words were analysed in.
pub(super) fn detect<'a>(
    words: &(impl ExactSizeIterator<Item = &'a Word> + Clone),
) -> Option<&'static str> {
    let mut candidates = words
        .clone()
        .filter(|word| !word.is_grammatical)
        .fold(0, |all, word| all | word.stop_word_in);
    let (last, mut best) = (words.len().saturating_sub(1), None);
    while candidates != 0 {
        let bit = candidates.trailing_zeros();
        candidates &= candidates - 1;
        let (mut votes, mut against, mut shared, mut is_inside) = (0, 0, 0, false);
        for (at, word) in words.clone().enumerate() {
            match (word.stop_word_in >> bit & 1 == 1, word.is_grammatical) {
                (true, false) => {
                    votes += if word.is_english && word.rarity < RAREST { VOTE / 2 } else { VOTE };
                    is_inside |= at > 0 && at < last;
                }
                (true, true) => shared += 1,
                (false, true) => against += VOTE,
                (false, false) => {}
            }
        }
        // One stop word is enough only where nothing speaks against it, as in a heading.
        let needed = if against == 0 && is_inside { VOTE } else { 2 * VOTE };
        if votes >= needed
            && votes > 2 * against
            && best.is_none_or(|(most, _)| votes + shared > most)
        {
            best = Some((votes + shared, RECOGNISED[bit as usize]));
        }
    }
    best.map(|(_, code)| code)
}
