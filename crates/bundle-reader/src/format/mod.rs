//! The format of a bundle.
//!
//! A bundle is one sorted table of keys and values, cut into *blocks* of a few kilobytes that are
//! each a zlib stream. A file holds some consecutive blocks. The [`Manifest`] has the first key of
//! each block, so a lookup reads one block: by a range request, or else with the rest of its file.
//!
//! A bundle carries the code that reads it, so the format may change with any release.

mod bits;
mod manifest;
mod records;
mod term;

pub use bits::{BitReader, BitWriter, dequantise, quantise};
pub use manifest::{
    CITATION_STEPS, FileName, LENGTH_DIGITS, LanguageTables, Manifest, PageDetails, TextBlock,
    VariantEntry, file_name,
};
pub use records::{decode_records, encode_records, shared_prefix};
pub use term::{Codec, FieldPostings, PARTS, TermHeader, part_of};
use trawline_text::fold;

/// The first byte of a key, which tells what its value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// By [`term_key`], a [`TermHeader`] and the postings that are small enough to stay with it.
    ///
    /// A block also has the headers of other blocks' terms that its lookups must find: those whose
    /// stem would be in it, and the commonest completions of each prefix that runs past its end.
    Terms,
    /// By [`postings_key`], a part of the postings of a common term.
    Postings,
    /// By a [`typo_buckets`] key and then a [`term_key`], a [`TermHeader`].
    Typos,
    /// By each ending of a possible compound, a zero, its beginning, and the zero and the term of a
    /// [`term_key`]: a [`TermHeader`], and the lengths of the words that it begins and ends with.
    Compounds,
    /// The site's words in unspaced scripts, with no value.
    UnspacedWords,
    /// By an everyday English word, its rarity and the name of its class.
    English,
    /// One block, which is [`PageDetails`].
    Details,
    /// Blocks that are each a [`TextBlock`]. The key is the first document, in big-endian bytes.
    Text,
}

impl Table {
    /// The key of `rest` in this table.
    #[must_use]
    pub fn key(self, rest: &[u8]) -> Vec<u8> {
        [&[self as u8], rest].concat()
    }
}

/// A term's folded spelling and then, if that is not the term itself, a zero and the term.
#[must_use]
pub fn term_key(term: &str) -> String {
    let folded = fold(term);
    if folded == term { folded.into_owned() } else { [&folded, "\0", term].concat() }
}

/// The folded spelling and the term in a [`term_key`].
#[must_use]
pub fn split_term_key(key: &str) -> (&str, &str) {
    key.split_once('\0').unwrap_or((key, key))
}

/// The key of one of the [`PARTS`] of the postings of the term with this [`term_key`].
#[must_use]
pub fn postings_key(term_key: &str, part: u8) -> Vec<u8> {
    [&[Table::Postings as u8], term_key.as_bytes(), &[1, part]].concat()
}

/// The most letters in a term that is offered as a correction.
pub const MAX_CORRECTION_LETTERS: u8 = 40;

/// The two buckets of the terms of so many `letters` that begin, or end, as `word` does.
///
/// One edit leaves the first two or the last two letters as they were; in a word of up to four,
/// the first or the last. So a term is missed only if two edits strike both its ends.
#[must_use]
pub fn typo_buckets(word: &str, letters: u8) -> [Vec<u8>; 2] {
    let kept = if letters <= 4 { 1 } else { 2 };
    let bucket = |side: char, end: &mut dyn Iterator<Item = char>| {
        let key: String =
            [side].into_iter().chain(end.take(kept)).chain([letters.into()]).collect();
        Table::Typos.key(key.as_bytes())
    };
    [bucket('<', &mut word.chars()), bucket('>', &mut word.chars().rev())]
}
