//! The phrases that a post could be filed under.

use trawline_phrases::{Mention, mentions};
use trawline_search::Post;

/// The most words in a subject, links such as "of" included.
const MAX_WORDS: usize = 4;
/// The bytes of a post's prose that are read, and the most subjects that are kept.
const MAX_BYTES: usize = 1200;
const MAX_SUBJECTS: usize = 32;

/// Where no title names a subject, so many words of the text stand for the title.
const OPENING_WORDS: usize = 25;
/// What a first mention counts for outside the title, and what each further mention adds.
const IN_TEXT: f32 = 0.3;
const REPEATED: f32 = 0.15;
/// What a part of a noun phrase counts for, beside the whole.
const PART: f32 = 0.9;
/// What each further word of a phrase adds.
const FURTHER_WORD: f32 = 0.25;
/// A word is a main subject if it weighs this share of the weightiest word of its post.
const MAIN: f32 = 0.9;

/// Words that any ticket may use, whatever it is about.
const GENERIC: &str = "help issue issues problem problems question questions error errors ticket \
    request support team solution advice idea ideas suggestion suggestions trouble urgent thanks \
    colleague colleagues coworker boss kollege kollegin collègue \
    hilfe frage fehler anfrage aide problème erreur demande ayuda problema pregunta consulta";

/// A phrase that a post could be filed under.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Subject {
    /// The key of each of its content words.
    pub words: Vec<u64>,
    /// As the post spells it.
    pub text: String,
    /// Above zero; higher the more it tells of the post.
    pub weight: f32,
    /// Whether it could head a page, as a lone adjective could not.
    pub is_noun_phrase: bool,
}

/// The same for the same words in any order: "password reset" and "reset of passwords".
pub(super) fn key(words: &[u64]) -> u64 {
    words.iter().fold(0, |sum, word| sum.wrapping_add(*word))
}

/// The words that most tell what a question is about, by its title or else its first words.
/// `language` is that of the sites, which the question is taken to share unless it plainly doesn't.
#[must_use]
pub fn main_subjects(question: &Post, language: &str) -> Vec<String> {
    let mut words = of(&Post { title: question.headline(), ..Post::default() }, language);
    words.retain(|subject| subject.words.len() == 1);
    let least = words.first().map_or(0.0, |best| MAIN * best.weight);
    words.into_iter().take_while(|it| it.weight >= least).map(|it| it.text).collect()
}

/// The noun phrases of a question and their parts, the weightiest first: "Okta login" and "Okta
/// group" are both about Okta.
pub(super) fn of(question: &Post, language: &str) -> Vec<Subject> {
    let prose = question.prose();
    let mut found = mentions(&prose[..prose.floor_char_boundary(MAX_BYTES)], language, MAX_WORDS);
    found.retain(|mention| can_be_subject(&mention.text.to_lowercase()));
    let has_title = question.title.contains(char::is_alphanumeric)
        && found.first().is_some_and(|it| it.line == 0);
    let opening = found.first().map_or(0, |it| it.position + OPENING_WORDS);

    let mut subjects: Vec<Subject> = Vec::new();
    for Mention { text, words, position, line, is_noun_phrase, is_whole, information } in found {
        let further = u8::try_from(words.len() - 1).map_or(0.0, f32::from);
        let worth = information * (1.0 + FURTHER_WORD * further);
        if let Some(known) = subjects.iter_mut().find(|it| key(&it.words) == key(&words)) {
            known.weight = (known.weight + REPEATED * worth).min(worth * (1.0 + REPEATED));
            known.is_noun_phrase |= is_noun_phrase;
            continue;
        }
        let is_headline = if has_title { line == 0 } else { position < opening };
        let weight =
            worth * if is_headline { 1.0 } else { IN_TEXT } * if is_whole { 1.0 } else { PART };
        subjects.push(Subject { words, text, weight, is_noun_phrase });
    }
    subjects.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    subjects.truncate(MAX_SUBJECTS);
    subjects
}

/// Whether a phrase in lower case is made of words, as no number, address or path is, and does
/// not end in a word of any ticket.
fn can_be_subject(phrase: &str) -> bool {
    let is_word = |word: &str| {
        word.chars().filter(|it| it.is_alphabetic()).count() * 2 > word.chars().count()
    };
    let is_generic = |word: &str| GENERIC.split(' ').any(|it| it == word);
    phrase.len() > 1
        && phrase.split(' ').all(is_word)
        && !phrase.rsplit(' ').next().is_some_and(is_generic)
        && !phrase.starts_with('/')
        && !phrase.contains("//")
}
