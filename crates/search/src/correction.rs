//! Forgiving slips: finding the wording that the user meant.
//!
//! The lexicon proposes rewordings, each is searched, and the one that some section fits best is
//! taken. So the other words of the query, and the site's headings, decide between near spellings.

use std::cmp::Reverse;
use std::ops::Range;

use trawline_model::index::{Clause, Pattern, Retrieval};
use trawline_text::Lexicon;

use crate::SearchError;
use crate::plan::{Plan, variants};
use crate::query::{Query, Word};
use crate::searcher::{Attempt, Search};

/// The most rewordings that are searched for one query.
const MAX_TRIALS: usize = 4;
/// A query with more unknown words than this is a paste of foreign text, not a run of slips.
const MAX_UNKNOWN: usize = 4;
/// In longer queries a word that pages hold is never doubted.
const MAX_WORDS_TO_DOUBT: usize = 4;

/// What a rewording gains, beside its fit, for each factor of e in its word's frequency.
const FREQUENCY_WEIGHT: f32 = 0.05;

/// A change to a query's text.
#[derive(Clone, Debug)]
struct Mend {
    range: Range<usize>,
    text: String,
    /// How frequent its rarest word is.
    frequency: u32,
}

impl<'a> Search<'a> {
    /// Searches for the query or, if it has slips, for the best rewording.
    pub fn forgiving(&self) -> Result<Attempt<'a>, SearchError> {
        let text = &self.request.query;
        let query = self.parse(text);
        let mut choices = Vec::new();
        for at in self.unknown_words(&query)? {
            choices.extend(Some(self.mends(&query, at)?).filter(|mends| !mends.is_empty()));
        }
        let Some(open) = (0..choices.len()).max_by_key(|&at| choices[at].len()) else {
            return self.doubting(&query, self.attempt(text)?);
        };
        // Only the most ambiguous word is tried every way; the others take their likeliest mend.
        let mut trials = Vec::new();
        for mend in &choices[open] {
            let chosen =
                choices.iter().enumerate().map(|(at, all)| if at == open { mend } else { &all[0] });
            trials.push((self.attempt(&reword(text, chosen))?, mend.frequency));
        }
        best(trials).map_or_else(|| self.attempt(text), Ok)
    }

    /// Where no page has all of a short query, one of its words may be a slip that is a word too.
    fn doubting(&self, query: &Query, typed: Attempt<'a>) -> Result<Attempt<'a>, SearchError> {
        if typed.candidates.complete > 0 || !(2..=MAX_WORDS_TO_DOUBT).contains(&query.words.len()) {
            return Ok(typed);
        }
        let frequency = |word: &Word| variants::frequency(self.lexicon(), &word.term);
        let rarest =
            (0..query.words.len()).min_by_key(|&at| frequency(&query.words[at])).unwrap_or(0);
        let mut trials = Vec::new();
        for mend in self.mends(query, rarest)? {
            // Only a far more frequent word is likelier to have been meant than the one typed.
            if mend.frequency / 4 > frequency(&query.words[rarest]) {
                trials.push((
                    self.attempt(&reword(&typed.text, [&mend].into_iter()))?,
                    mend.frequency,
                ));
            }
        }
        Ok(best(trials).filter(|best| best.candidates.complete > 0).unwrap_or(typed))
    }

    /// The places of the words that no searched page holds in any form.
    fn unknown_words(&self, query: &Query) -> Result<Vec<usize>, SearchError> {
        let lexicon = self.lexicon();
        let mut unknown = Vec::new();
        for (at, word) in query.words.iter().enumerate() {
            let mut variants = variants::spelled(lexicon, &word.term);
            if variants.is_empty() || !self.filter.is_empty() {
                variants = variants::inflected(lexicon, &word.term);
                if query.is_open && at + 1 == query.words.len() {
                    let completions = lexicon.completions(&word.term, MAX_TRIALS).into_iter();
                    variants
                        .extend(completions.map(|completion| variants::variant(completion, 1.0)));
                }
            }
            let has_synonyms = !self.searcher.synonyms.of([&*word.term].into_iter()).is_empty();
            if !has_synonyms && !self.any_occurs(&variants)? {
                unknown.push(at);
            }
            if unknown.len() > MAX_UNKNOWN {
                return Ok(Vec::new());
            }
        }
        Ok(unknown)
    }

    /// The likeliest mends of the word at `at`, likeliest first.
    fn mends(&self, query: &Query, at: usize) -> Result<Vec<Mend>, SearchError> {
        let (lexicon, word) = (self.lexicon(), &query.words[at]);
        let allowed = allowed_slips(&word.term);
        if let Some(mend) = self.hyphenated(word)?.filter(|_| allowed > 0) {
            return Ok(vec![mend]);
        }
        let mut mends = joins(lexicon, &query.words, at);
        if allowed > 0 {
            mends.extend(respellings(lexicon, word, 1));
        }
        // An identifier that no page holds is searched by its parts, if pages hold those.
        let has_known_parts = !word.parts.is_empty()
            && word.parts.iter().all(|part| variants::frequency(lexicon, part) > 0);
        if allowed > 0 && !has_known_parts {
            mends.extend(split(lexicon, word));
        }
        if allowed > 1 && !has_known_parts && mends.is_empty() {
            mends = respellings(lexicon, word, 2);
        }
        mends.sort_by_key(|mend| Reverse(mend.frequency));
        let mut found = Vec::new();
        for mend in mends {
            // A word that only filtered-out pages hold must not show in a correction.
            let mut is_fit = found.len() < MAX_TRIALS;
            for word in mend.text.split(' ') {
                is_fit = is_fit && self.any_occurs(&variants::spelled(lexicon, word))?;
            }
            found.extend(is_fit.then_some(mend));
        }
        Ok(found)
    }

    /// `email`, `utf8` or `dont` as the `e-mail`, `UTF-8` or `don't` of some page.
    fn hyphenated(&self, word: &Word) -> Result<Option<Mend>, SearchError> {
        let is_known = |half| variants::frequency(self.lexicon(), half) > 0;
        let cuts = word.term.char_indices().skip(1).map(|(at, _)| word.term.split_at(at));
        for (left, right) in cuts.filter(|&(left, right)| {
            left.len() == 1 || right.len() == 1 || right.bytes().all(|byte| byte.is_ascii_digit())
        }) {
            if is_known(left) && is_known(right) && self.pages_with_pair(left, right)? > 0 {
                return Ok(Some(Mend {
                    range: word.range.clone(),
                    text: format!("{left}-{right}"),
                    frequency: 1,
                }));
            }
        }
        Ok(None)
    }

    /// The number of searched pages on which one word follows the other. It is taken to be 0 once
    /// the request has spent its budget.
    pub fn pages_with_pair(&self, first: &str, second: &str) -> Result<usize, SearchError> {
        let words = [first, second].map(|word| variants::spelled(self.lexicon(), word));
        let pair = Pattern::Phrase((0..).zip(words).collect());
        if !self.budget.try_spend(std::iter::once(&pair)) {
            return Ok(0);
        }
        let clauses = vec![Clause { satisfies: 1, ..pair.into() }];
        self.count(&Plan { clauses, all_terms: 1, phrases: 1, ..Plan::default() })
    }

    /// The number of searched pages that match `plan`.
    pub fn count(&self, plan: &Plan<'_>) -> Result<usize, SearchError> {
        Ok(self.searcher.retrieve(&Retrieval { pages: 0, ..self.retrieval(plan) })?.total)
    }
}

/// A number, a short word or a character of an unspaced script is one slip from too much else.
fn allowed_slips(term: &str) -> u32 {
    match term
        .chars()
        .filter(|letter| letter.is_lowercase() || letter.is_alphabetic() && *letter < '\u{2E80}')
        .count()
    {
        0..3 => 0,
        3..8 => 1,
        _ => 2,
    }
}

fn respellings(lexicon: &Lexicon, word: &Word, slips: u32) -> Vec<Mend> {
    let digits = |term: &str| term.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let neighbours =
        lexicon.neighbours(&word.term, slips).into_iter().map(|(spelling, _)| spelling);
    neighbours
        // `sha384` is no slip for `sha256`, nor `utf8` for `utf`, and a flag is not one for a word.
        .filter(|other| {
            digits(&word.term).is_empty()
                || digits(&word.term).len() < digits(other.term).len()
                || digits(&word.term) == digits(other.term)
        })
        .filter(|other| !other.term.starts_with('-'))
        .map(|other| Mend {
            range: word.range.clone(),
            text: other.term.to_owned(),
            frequency: other.frequency,
        })
        .collect()
}

/// The word run together with the one before or after it.
fn joins(lexicon: &Lexicon, words: &[Word], at: usize) -> Vec<Mend> {
    let pairs = words[at.saturating_sub(1)..words.len().min(at + 2)].windows(2);
    pairs
        .filter(|pair| pair[0].position + 1 == pair[1].position)
        .map(|pair| {
            let text = [&*pair[0].term, &*pair[1].term].concat();
            let frequency = variants::frequency(lexicon, &text);
            Mend { range: pair[0].range.start..pair[1].range.end, text, frequency }
        })
        .filter(|mend| mend.frequency > 0 && !mend.text.starts_with(|c: char| c.is_ascii_digit()))
        .collect()
}

/// The word as the two most frequent words that it could be.
fn split(lexicon: &Lexicon, word: &Word) -> Option<Mend> {
    let cuts = word.term.char_indices().map(|(at, _)| word.term.split_at(at));
    cuts.filter(|(left, right)| left.len() > 1 && right.len() > 1)
        .map(|(left, right)| Mend {
            range: word.range.clone(),
            text: format!("{left} {right}"),
            // Two words by chance are likelier than one, so a split starts at a disadvantage.
            frequency: variants::frequency(lexicon, left)
                .min(variants::frequency(lexicon, right))
                .isqrt(),
        })
        .filter(|mend| mend.frequency > 0)
        .max_by_key(|mend| mend.frequency)
}

/// `text` with these mends, which are in order. Of two that overlap, the first stands.
fn reword<'m>(text: &str, mends: impl Iterator<Item = &'m Mend>) -> String {
    let (mut reworded, mut done) = (String::new(), 0);
    for mend in mends {
        if mend.range.start >= done {
            reworded.extend([&text[done..mend.range.start], &mend.text]);
            done = mend.range.end;
        }
    }
    reworded + &text[done..]
}

#[expect(clippy::cast_precision_loss, reason = "a logarithm needs few digits")]
fn best(trials: Vec<(Attempt<'_>, u32)>) -> Option<Attempt<'_>> {
    let merit = |(attempt, frequency): &(Attempt<'_>, u32)| {
        let completeness = if attempt.candidates.complete > 0 { 1.0 } else { 0.0 };
        completeness + attempt.fit + FREQUENCY_WEIGHT * (*frequency as f32).ln_1p()
    };
    trials
        .into_iter()
        .rev()
        .max_by(|a, b| merit(a).total_cmp(&merit(b)))
        .map(|(attempt, _)| attempt)
}
