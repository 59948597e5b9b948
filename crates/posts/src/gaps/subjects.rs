//! The phrases that a post could be filed under.

use trawline_phrases::{EnglishWord, keyphrases};
use trawline_search::Post;
use trawline_text::{Language, name_key};

/// The keyphrases of a post that are looked at.
const KEYPHRASES: usize = 8;
/// How much less each says than the one before.
const DECAY: f32 = 0.85;
/// What a piece of a keyphrase counts for, beside the whole.
const PIECE: f32 = 0.9;
/// What a phrase counts for that the post's title lacks, where it has a title.
const NOT_IN_TITLE: f32 = 0.35;

/// Words that any ticket may use, whatever it is about.
const GENERIC: [&str; 16] = [
    "help",
    "issue",
    "issues",
    "problem",
    "problems",
    "question",
    "questions",
    "error",
    "errors",
    "ticket",
    "request",
    "support",
    "team",
    "way",
    "example",
    "solution",
];

/// A phrase that a post could be filed under.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subject {
    /// The same for all its spellings and inflections.
    pub key: String,
    /// As the post spells it.
    pub text: String,
    /// Above zero; higher the more it tells of the post.
    pub weight: f32,
    /// How often the sites use the rarest of its words.
    pub frequency: u32,
}

/// The keyphrases of a question, and their pieces: "Okta login" and "Okta group" are both about
/// Okta. `frequency` says how often the sites use a word in lower case.
pub(super) fn of(question: &Post, frequency: &dyn Fn(&str) -> u32) -> Vec<Subject> {
    let (prose, title) = (question.prose(), question.title.to_lowercase());
    let language = trawline_extract::document("", &prose).metadata.language;
    let stemmer = Language::from_code(&language);
    let (mut subjects, mut share) = (Vec::<Subject>::new(), 1.0);
    for phrase in keyphrases(&prose, &language, KEYPHRASES) {
        let words: Vec<&str> = phrase.text.split(' ').collect();
        for piece in (1..=words.len()).rev().flat_map(|length| words.windows(length)) {
            let (text, is_whole) = (piece.join(" "), piece.len() == words.len());
            let lower = text.to_lowercase();
            let Some(key) = name_key(&text, stemmer).filter(|_| is_title(&lower, is_whole)) else {
                continue;
            };
            if subjects.iter().any(|other| other.key == key) {
                continue;
            }
            let information = |word| EnglishWord::of(word).information().max(0.01).powi(2);
            let weight = share
                * lower.split(' ').map(information).sum::<f32>().sqrt()
                * if is_whole { 1.0 } else { PIECE }
                * if title.is_empty() || title.contains(&lower) { 1.0 } else { NOT_IN_TITLE };
            let rarest = lower.split(' ').map(|word| frequency(word.trim_end_matches("'s"))).min();
            subjects.push(Subject { key, text, weight, frequency: rarest.unwrap_or(0) });
        }
        share *= DECAY;
    }
    subjects
}

/// Whether a phrase in lower case could head a page, as no number, address or stray word could.
fn is_title(phrase: &str, is_whole: bool) -> bool {
    let words = || phrase.split(' ');
    let is_word = |word: &str| {
        word.chars().filter(|it| it.is_alphabetic()).count() * 2 > word.chars().count()
    };
    let tells = |word: &str| is_word(word) && word.len() > 1 && !GENERIC.contains(&word);
    let is_bounded = || {
        words().next().is_some_and(|first| is_word(first) && !EnglishWord::of(first).is_filler())
            && words().next_back().is_some_and(|last| EnglishWord::of(last).is_noun())
    };
    words().any(tells)
        && words().all(|word| {
            is_word(word) || phrase.starts_with(char::is_alphabetic) && word.parse::<f32>().is_ok()
        })
        && !phrase.contains(['@', '='])
        && !phrase.contains("//")
        && (is_whole || is_bounded())
}
