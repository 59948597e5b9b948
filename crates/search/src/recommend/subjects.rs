//! What a post is about that the sites are not.

use trawline_phrases::{EnglishWord, keyphrases};
use trawline_text::{Language, name_key};

use super::{Post, Recommender};
use crate::plan::variants;

/// The keyphrases of a post that are looked at.
const KEYPHRASES: usize = 8;
/// How much less each says than the one before.
const DECAY: f32 = 0.85;
/// What a piece of a keyphrase counts for, beside the whole.
const PIECE: f32 = 0.9;

/// A word that the sites hold this often is not, by itself, something that they lack.
const COVERED_FREQUENCY: u32 = 100;

/// A phrase that a post could be filed under.
#[derive(Clone, Debug, PartialEq)]
pub struct Subject {
    /// The same for all its spellings and inflections.
    pub key: String,
    /// As the post spells it.
    pub text: String,
    /// Above zero; higher the more it tells of the post, and the less the sites speak of it.
    pub weight: f32,
}

impl Recommender<'_> {
    /// The keyphrases of a post in this language, and their pieces: "Okta login" and "Okta group"
    /// are both about Okta.
    #[must_use]
    pub fn subjects(&self, post: &Post, language: &str) -> Vec<Subject> {
        let stemmer = Language::from_code(language);
        let (mut subjects, mut share) = (Vec::<Subject>::new(), 1.0);
        for phrase in keyphrases(&post.prose(), language, KEYPHRASES) {
            let words: Vec<&str> = phrase.text.split(' ').collect();
            for piece in (1..=words.len()).rev().flat_map(|length| words.windows(length)) {
                let (text, is_whole) = (piece.join(" "), piece.len() == words.len());
                let is_noun = |word: &&str| EnglishWord::of(&word.to_lowercase()).is_noun();
                let Some(key) = name_key(&text, stemmer) else { continue };
                let is_new = subjects.iter().all(|other| other.key != key);
                let is_covered = piece.len() == 1 && self.frequency(&text) >= COVERED_FREQUENCY;
                if is_new && !is_covered && (is_whole || piece.last().is_some_and(is_noun)) {
                    let novelty: f32 = piece.iter().map(|word| self.novelty(word).powi(2)).sum();
                    let weight = share * novelty.sqrt() * if is_whole { 1.0 } else { PIECE };
                    subjects.push(Subject { key, text, weight });
                }
            }
            share *= DECAY;
        }
        subjects
    }

    /// High for a word that is rare both in English and on the sites.
    #[expect(clippy::cast_precision_loss, reason = "a logarithm needs few digits")]
    fn novelty(&self, word: &str) -> f32 {
        let information = EnglishWord::of(&word.to_lowercase()).information().max(0.01);
        information / (1.0 + (self.frequency(word) as f32).ln_1p())
    }

    fn frequency(&self, word: &str) -> u32 {
        let word = word.trim_end_matches("'s").to_lowercase();
        variants::frequency(self.searcher.index.lexicon(), &word)
    }
}
