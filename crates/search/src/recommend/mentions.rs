//! Counting what a post mentions.

use std::collections::BTreeMap;

use trawline_text::{Lexicon, Token, TokenKind, tokenize};

use super::post::{Line, Part, Post};
use crate::plan::variants;
use crate::{Synonyms, synonyms};

/// Only this many different terms of a post are looked up: the first that it has.
const MAX_TERMS: usize = 1000;

/// What one mention counts for, beside one in the text.
const IN_TITLE: f32 = 2.5;
const IN_CODE: f32 = 0.5;
const AS_SYNONYM: f32 = 0.8;
/// The same for the `retry` of `max_retry_count`, if the sites have the whole and if they don't.
const AS_PART: (f32, f32) = (0.2, 0.5);

/// How much a post makes of a term.
#[derive(Clone, Copy, Default)]
pub(super) struct Mentions {
    pub prose: f32,
    pub code: f32,
    /// Whether it is written as a name of code: `split(` or `os.path`.
    pub is_name: bool,
}

impl std::ops::AddAssign for Mentions {
    fn add_assign(&mut self, other: Self) {
        self.prose += other.prose;
        self.code += other.code;
        self.is_name |= other.is_name;
    }
}

/// Every term of a post but its numbers and single letters.
pub(super) fn count(
    post: &Post,
    lexicon: &Lexicon,
    synonyms: &Synonyms,
) -> BTreeMap<String, Mentions> {
    let mut counter = Counter { lexicon, synonyms, counted: BTreeMap::new(), recent: Vec::new() };
    for line in post.lines() {
        counter.recent.clear();
        tokenize(line.text, |token| counter.token(&line, &token));
    }
    counter.counted
}

struct Counter<'a> {
    lexicon: &'a Lexicon,
    synonyms: &'a Synonyms,
    counted: BTreeMap<String, Mentions>,
    /// The last words of the line, as many as a synonym can have.
    recent: Vec<String>,
}

impl Counter<'_> {
    fn token(&mut self, line: &Line<'_>, token: &Token<'_>) {
        let is_known = |term: &str| variants::frequency(self.lexicon, term) > 0;
        match token.kind {
            TokenKind::Word => {
                self.add(line, token.term, 1.0, line.text[token.range.end..].starts_with('('));
                if self.recent.len() == synonyms::MAX_WORDS {
                    self.recent.remove(0);
                }
                self.recent.push(token.term.to_owned());
                self.add_synonyms(line);
            }
            TokenKind::Part => {
                let is_whole_known = self.recent.last().is_some_and(|whole| is_known(whole));
                self.add(
                    line,
                    token.term,
                    if is_whole_known { AS_PART.0 } else { AS_PART.1 },
                    false,
                );
            }
            TokenKind::Compound if is_known(token.term) => self.add(line, token.term, 1.0, true),
            TokenKind::Compound | TokenKind::Symbol => {}
        }
    }

    fn add_synonyms(&mut self, line: &Line<'_>) {
        let synonyms = self.synonyms;
        for start in (0..self.recent.len()).filter(|_| !synonyms.is_empty()) {
            let others = synonyms.of(self.recent[start..].iter().map(String::as_str));
            for word in others.iter().flatten() {
                self.add(line, word, AS_SYNONYM, false);
            }
        }
    }

    fn add(&mut self, line: &Line<'_>, term: &str, share: f32, is_name: bool) {
        if term.len() < 2 || !term.contains(char::is_alphabetic) {
            return;
        }
        let (prose, code) = match line.part {
            _ if line.is_code => (0.0, share * IN_CODE),
            Part::Title => (share * IN_TITLE, 0.0),
            _ => (share, 0.0),
        };
        if self.counted.len() == MAX_TERMS && !self.counted.contains_key(term) {
            return;
        }
        *self.counted.entry(term.to_owned()).or_default() += Mentions { prose, code, is_name };
    }
}
