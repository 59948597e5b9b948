//! Which words of a query carry only grammar.
//!
//! Each site decides that by its own languages, so that no other site changes which of its pages
//! match. Sites seldom disagree, and then the plan has one set of query terms.

use foldhash::HashMap;
use trawline_model::index::SiteGroup;
use trawline_text::{Language, Lexicon};

use super::{Mode, term_variants};
use crate::query::Query;

/// What a word does in a query. Each kind counts for less than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum WordKind {
    Content,
    /// It helps to rank, and no page needs it.
    StopWord,
    /// It only makes a sentence a question, and is not searched.
    QuestionWord,
}

/// The kind of each word of a query.
pub(super) struct WordKinds<'a> {
    /// The kinds that the words are weighted by.
    pub kinds: Vec<WordKind>,
    /// The kinds that decide matches on each group of sites, if the groups disagree.
    pub by_group: Vec<(&'a SiteGroup, Vec<WordKind>)>,
    /// Whether every word is a function word, as in "the who". Then all count as content.
    pub has_no_content: bool,
}

impl<'a> WordKinds<'a> {
    pub fn of(query: &Query, lexicon: &Lexicon, groups: &[&'a SiteGroup], mode: Mode) -> Self {
        let mut has_no_content = mode == Mode::Search && query.phrases.is_empty();
        let may_keep_all = has_no_content;
        let read = |&group: &&'a SiteGroup| {
            let mut kinds = in_languages(query, lexicon, &group.languages);
            if kinds.contains(&WordKind::Content) {
                has_no_content = false;
            } else if may_keep_all {
                kinds.fill(WordKind::Content);
            }
            (group, kinds)
        };
        let groups = if mode == Mode::AllWords { &[] } else { groups };
        let mut by_group: Vec<_> = groups.iter().map(read).collect();
        // Where sites disagree, a word is weighted as most of its occurrences suggest.
        let kind = |at: usize| {
            let kinds = by_group.iter().map(|(_, kinds)| kinds[at]);
            match (kinds.clone().min(), kinds.max()) {
                (Some(WordKind::Content), Some(WordKind::StopWord))
                    if !term_variants::is_stop_word(lexicon, &query.words[at].term) =>
                {
                    WordKind::Content
                }
                (_, kind) => kind.unwrap_or(WordKind::Content),
            }
        };
        let kinds: Vec<WordKind> = (0..query.words.len()).map(kind).collect();
        let agrees = |own: &[WordKind]| {
            own.iter().zip(&kinds).all(|(&a, &b)| a == b || a.min(b) > WordKind::Content)
        };
        if mode == Mode::Post || by_group.iter().all(|(_, own)| agrees(own)) {
            by_group.clear();
        }
        Self { kinds, by_group, has_no_content }
    }
}

/// The kinds on a site in these languages. With several, a stop word must be one on most of the
/// pages that hold it, or the English `man` and `os` would be lost to German and Portuguese.
fn in_languages(query: &Query, lexicon: &Lexicon, languages: &[Language]) -> Vec<WordKind> {
    let sentence = sentence_language(query, languages);
    let kind = |term: &str| {
        let is_listed = |language: &Language| language.is_stop_word(term);
        if sentence.is_some_and(|language| language.is_question_word(term)) {
            WordKind::QuestionWord
        } else if sentence.iter().any(is_listed)
            || languages.iter().any(is_listed)
                && (languages.len() == 1 || term_variants::is_stop_word(lexicon, term))
        {
            WordKind::StopWord
        } else {
            WordKind::Content
        }
    };
    let mut known = HashMap::default();
    let terms = query.words.iter().map(|word| &*word.term);
    terms.map(|term| *known.entry(term).or_insert_with(|| kind(term))).collect()
}

/// If the query is a sentence, the language with most function words in it: one of `languages`, or
/// English, in which people ask of any site. That takes two such words, or one and a question mark:
/// "where clause" is about `WHERE`.
fn sentence_language(query: &Query, languages: &[Language]) -> Option<Language> {
    const WORDS_READ: usize = 40;
    let needed = if query.positive_text.contains(['?', '？', '¿']) { 1 } else { 2 };
    if query.words.len() < needed {
        return None;
    }
    let count = |language: &Language| {
        let words = query.words.iter().take(WORDS_READ).filter(|word| word.stands_alone);
        words.filter(|word| language.is_function_word(&word.term)).count()
    };
    let english = [Language::from_code("en")];
    // Of equal counts the last is taken, so English comes first.
    let counted = english.iter().chain(languages).map(|language| (count(language), *language));
    counted.max_by_key(|it| it.0).filter(|it| it.0 >= needed).map(|it| it.1)
}
