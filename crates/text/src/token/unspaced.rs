//! Words of the scripts that are written without spaces.

use std::ops::Range;

use icu_segmenter::WordSegmenter;
use icu_segmenter::options::WordBreakInvariantOptions;

use super::{TokenKind, chars};

/// The most bytes that the segmenter gets at once, as its time grows faster than its input.
const MAX_RUN: usize = 1024;

/// Passes on the words of `run`, each followed by its parts.
///
/// A dictionary may cut a query otherwise than a page, or a query may name half of a long word.
/// So the pairs of characters and the single Han characters inside a word are its parts.
pub(super) fn segment(run: &str, mut each: impl FnMut(&str, TokenKind, Range<usize>)) {
    let segmenter = WordSegmenter::new_dictionary(WordBreakInvariantOptions::default());
    let mut normal = String::new();
    let mut offset = 0;
    while offset < run.len() {
        let piece = &run[offset..run.floor_char_boundary(offset + MAX_RUN)];
        chars::normalise(piece, &mut normal);
        // Where normalising moved the offsets, each token claims the whole piece.
        let is_unchanged = normal == piece;
        let mut emit = |range: Range<usize>, kind| {
            let source = if is_unchanged { range.clone() } else { 0..piece.len() };
            each(&normal[range], kind, offset + source.start..offset + source.end);
        };
        let mut start = 0;
        for end in segmenter.segment_str(&normal).skip(1) {
            emit(start..end, TokenKind::Word);
            for part in parts(&normal[start..end]) {
                emit(start + part.start..start + part.end, TokenKind::Part);
            }
            start = end;
        }
        offset += piece.len();
    }
}

fn parts(word: &str) -> impl Iterator<Item = Range<usize>> {
    let han = word.char_indices().filter(|&(_, letter)| chars::is_han(letter));
    han.flat_map(|(at, letter)| {
        let end = at + letter.len_utf8();
        let next = word[end..].chars().next().filter(|&next| chars::is_han(next));
        [Some(at..end), next.map(|next| at..end + next.len_utf8())]
    })
    .flatten()
    .filter(|part| part.len() < word.len())
}
