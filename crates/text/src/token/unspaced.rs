//! Words of the scripts that are written without spaces.

use std::ops::Range;

use super::TokenKind;
use super::chars::{self, Class};
use crate::platform::word_ends;

/// The most bytes that the segmenter gets at once, as its time grows faster than its input.
const MAX_RUN: usize = 1024;

/// The first half of the vowel AM, in Thai and in Lao.
const NIKHAHITS: [char; 2] = ['\u{E4D}', '\u{ECD}'];

/// Passes on the words of `run`, each followed by its parts.
///
/// A dictionary may cut a query otherwise than a page, or a query may name half of a long word.
/// So the pairs of characters and the single Han characters inside a word are its parts.
pub(super) fn segment(run: &str, mut each: impl FnMut(&str, TokenKind, Range<usize>)) {
    let mut normal = String::new();
    let mut offset = 0;
    while offset < run.len() {
        let piece = &run[offset..run.floor_char_boundary(offset + MAX_RUN)];
        normalise(piece, &mut normal);
        let moved = (normal != piece).then(|| Letters::of(piece));
        let mut emit = |range: Range<usize>, kind| {
            let source = moved.as_ref().map_or(range.clone(), |letters| letters.source(&range));
            each(&normal[range], kind, offset + source.start..offset + source.end);
        };
        let mut start = 0;
        for end in word_ends(&normal) {
            emit(start..end, TokenKind::Word);
            for part in parts(&normal[start..end]) {
                emit(start + part.start..start + part.end, TokenKind::Part);
            }
            start = end;
        }
        offset += piece.len();
    }
}

/// The compatibility form takes the vowel AM of Thai and Lao apart, but the dictionaries have it whole.
fn normalise(text: &str, normal: &mut String) {
    chars::normalise(text, normal);
    if normal.contains(NIKHAHITS) {
        *normal = normal.replace("\u{E4D}\u{E32}", "\u{E33}").replace("\u{ECD}\u{EB2}", "\u{EB3}");
    }
}

/// Where each letter of a text starts, with its marks, once normalising has moved the offsets, as
/// half-width kana and the zero-width spaces of Khmer make it do.
struct Letters {
    /// In the normalised text, and in the source.
    starts: Vec<(usize, usize)>,
    end: usize,
}

impl Letters {
    fn of(text: &str) -> Self {
        let (mut starts, mut normal) = (vec![(0, 0)], String::new());
        for (at, letter) in text.char_indices().skip(1) {
            // The voicing marks of half-width kana are letters to Unicode.
            let joins = matches!(letter, 'ﾞ' | 'ﾟ') || text[..at].ends_with(NIKHAHITS);
            if chars::class_at(text, at).0 == Class::Unspaced && !joins {
                let (moved, start) = starts[starts.len() - 1];
                normalise(&text[start..at], &mut normal);
                starts.push((moved + normal.len(), at));
            }
        }
        Self { starts, end: text.len() }
    }

    /// The letters of the source that a range of the normalised text comes from.
    fn source(&self, range: &Range<usize>) -> Range<usize> {
        let first = self.starts.partition_point(|&(moved, _)| moved <= range.start) - 1;
        let after = self.starts.partition_point(|&(moved, _)| moved < range.end);
        self.starts[first].1..self.starts.get(after).map_or(self.end, |&(_, start)| start)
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
