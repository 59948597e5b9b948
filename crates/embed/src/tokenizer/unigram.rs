//! The tokens of multilingual models: the likeliest way to cut each word into known pieces.

use foldhash::HashMap;
use icu_normalizer::ComposingNormalizerBorrowed;

use super::Token;

/// Stands for the space before a word.
const WORD_START: char = '\u{2581}';
/// How far below the rarest piece an unknown character scores.
const UNKNOWN_PENALTY: f32 = 10.0;

pub(super) struct Unigram {
    /// Each piece's token and the logarithm of its probability.
    pieces: HashMap<String, (Token, f32)>,
    longest: usize,
    unknown: (Token, f32),
}

/// The best cut of a word's beginning.
#[derive(Clone, Copy)]
struct Cut {
    score: f32,
    /// Where its last piece starts.
    start: usize,
    token: Token,
}

impl Unigram {
    pub fn new(pieces: Vec<(String, f32)>, unknown: Token) -> Self {
        let rarest = pieces.iter().map(|&(_, score)| score).fold(0.0, f32::min);
        Self {
            longest: pieces.iter().map(|(piece, _)| piece.len()).fold(4, usize::max),
            unknown: (unknown, rarest - UNKNOWN_PENALTY),
            // Control tokens have a score of zero, and no text yields them.
            pieces: (0..)
                .zip(pieces)
                .filter(|(_, (_, score))| *score < 0.0)
                .map(|(token, (piece, score))| (piece, (token, score)))
                .collect(),
        }
    }

    /// These models carry a compiled table that amounts to NFKC without control characters.
    pub fn split(&self, text: &str, tokens: &mut Vec<Token>) {
        let text = ComposingNormalizerBorrowed::new_nfkc().normalize(text);
        let is_space = |c: char| {
            c.is_whitespace() || matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}' | WORD_START)
        };
        let mut marked = String::new();
        for word in text.split(is_space).filter(|word| !word.is_empty()) {
            marked.clear();
            marked.push(WORD_START);
            marked.extend(word.chars().filter(|c| !c.is_control()));
            self.split_word(&marked, tokens);
        }
    }

    /// Viterbi's algorithm, over the word's byte offsets.
    fn split_word(&self, word: &str, tokens: &mut Vec<Token>) {
        let mut best: Vec<Option<Cut>> = vec![None; word.len() + 1];
        for (start, first) in word.char_indices() {
            let so_far = best[start].map_or(0.0, |cut| cut.score);
            let shortest = start + first.len_utf8();
            for (end, best) in (shortest..=start + self.longest).zip(&mut best[shortest..]) {
                let known = word.get(start..end).and_then(|piece| self.pieces.get(piece));
                let Some(&(token, score)) = known.or((end == shortest).then_some(&self.unknown))
                else {
                    continue;
                };
                let cut = Cut { score: so_far + score, start, token };
                if best.is_none_or(|other| cut.score > other.score) {
                    *best = Some(cut);
                }
            }
        }
        let cuts = std::iter::successors(best[word.len()], |cut| best[cut.start]);
        let mut backwards: Vec<Token> = cuts.map(|cut| cut.token).collect();
        backwards.dedup_by(|a, b| a == b && *a == self.unknown.0);
        tokens.extend(backwards.into_iter().rev());
    }
}
