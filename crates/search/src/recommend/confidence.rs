//! Whether the best section is about what a post is about.
//!
//! A score can't tell: it grows with the post and with the site, and leaves out the words that
//! tell most, those that no page holds. So the words are weighed by what they say in everyday
//! language, which is the same for ten pages as for a million, and the section must cover enough.

use trawline_model::index::{Candidate, Field, FieldSet, PerField};
use trawline_phrases::EnglishWord;

use super::terms::{Terms, Word};

/// The least coverage of a confident answer.
const ENOUGH: f32 = 0.43;

/// What a word counts for that the section only mentions in passing, in its text or code.
const IN_PASSING: f32 = 0.4;

/// The norm that measures a post. Under 1, a long post would have to be matched to its last aside;
/// under 2, a long post on any subject would pass on chance matches.
const NORM: f32 = 1.5;

/// Where sections are embedded, the least similarity of the nearest that makes a post their subject.
pub(super) const NEAR_ENOUGH: f32 = 0.35;

pub(super) fn is_confident(terms: &Terms<'_>, best: &Candidate) -> bool {
    // The names in a user's own code are unknown to any site.
    let unknown = terms.unknown.iter().filter(|word| word.mentions.prose > 0.0);
    let nothing = PerField::default();
    let known = terms.words.iter().zip(&best.counts);
    let mut words: Vec<_> = known.chain(unknown.map(|word| (word, &nothing))).collect();
    words.retain(|(word, _)| information(word) > 0.0);

    let weight = |word: &Word| word.emphasis() * information(word);
    let whole: f32 = words.iter().map(|(word, _)| weight(word).powf(NORM)).sum();
    let covered: f32 = words.iter().map(|(word, counts)| weight(word) * share(counts)).sum();
    covered > ENOUGH * whole.powf(NORM.recip()) && !is_coincidence(&words)
}

/// Whether only one of several words is matched, and that an everyday one that heads nothing. Such
/// a word has many senses: "I lost my key" is not about `del d[key]`.
fn is_coincidence(words: &[(&Word, &PerField<f32>)]) -> bool {
    let mut matched = words.iter().filter(|(_, counts)| share(counts) > 0.0);
    let (Some((word, counts)), None) = (matched.next(), matched.next()) else { return false };
    let is_everyday = !word.mentions.is_name && information(word) < 1.0;
    words.len() > 1 && is_everyday && counts[Field::Title] + counts[Field::Heading] == 0.0
}

fn information(word: &Word) -> f32 {
    EnglishWord::of(&word.text).information()
}

fn share(counts: &PerField<f32>) -> f32 {
    let holding = Field::ALL.into_iter().filter(|&field| counts[field] > 0.0);
    let worth = |field| if FieldSet::LONG.contains(field) { IN_PASSING } else { 1.0 };
    holding.map(worth).fold(0.0, f32::max)
}
