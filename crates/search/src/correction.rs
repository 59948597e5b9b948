//! Spelling correction: finding the wording that the user meant.
//!
//! Only a word that no page holds and that is no everyday word is corrected. The lexicon proposes
//! corrections, each is searched, and the one that some section matches best is taken. So the other
//! words of the query, and the site's headings, decide between near spellings. Filters play no
//! part, so that narrowing a search never changes what is searched for.

use std::cmp::Reverse;
use std::ops::Range;

use trawline_model::index::{Clause, Filter, Order, Pattern, Retrieval};
use trawline_text::{EnglishWord, Lexicon};

use crate::SearchError;
use crate::plan::{Plan, pin_variants, term_variants};
use crate::query::{Query, Word};
use crate::rank::Ranker;
use crate::searcher::Search;

/// The most corrections that are searched for one query.
const MAX_TRIALS: usize = 4;
/// A query with more unknown words than this is a paste of foreign text, not a run of typos.
const MAX_UNKNOWN: usize = 4;
/// In a longer query one word seldom decides the hits, so it takes its most frequent correction.
const MAX_WORDS_TO_TRY: usize = 6;

/// What a correction gains, beside its best match, for each factor of e in its word's frequency.
const FREQUENCY_WEIGHT: f32 = 0.05;

/// A change to a query's text.
#[derive(Clone, Debug)]
struct Edit {
    range: Range<usize>,
    text: String,
    /// How frequent its rarest word is.
    frequency: u32,
}

impl Search<'_> {
    /// `text` with its typos corrected, if it has any. It is given parsed and planned too.
    pub fn correction(
        &self,
        text: &str,
        query: &Query,
        plan: &Plan<'_>,
    ) -> Result<Option<String>, SearchError> {
        let mut choices = Vec::new();
        for at in self.unknown_words(query) {
            choices.extend(Some(self.edits(query, at)?).filter(|edits| !edits.is_empty()));
        }
        let Some(open) = (0..choices.len()).max_by_key(|&at| choices[at].len()) else {
            return Ok(None);
        };
        for pin in pin_variants(query, self.lexicon()) {
            if self.searcher.index.occurs(&pin, &Filter::default())? {
                return Ok(None);
            }
        }
        // Only the most ambiguous word is tried every way; the others take their likeliest edit.
        let wording = |edit: &Edit| {
            let all = choices.iter().enumerate();
            apply(text, all.map(|(at, edits)| if at == open { edit } else { &edits[0] }))
        };
        let mut best = (f32::MIN, wording(&choices[open][0]));
        if choices[open].len() > 1 && plan.length <= MAX_WORDS_TO_TRY {
            for edit in &choices[open] {
                let text = wording(edit);
                let merit = self.merit(&text, edit.frequency)?;
                if merit > best.0 {
                    best = (merit, text);
                }
            }
        }
        Ok(Some(best.1))
    }

    /// How likely it is that `text` was meant, given the frequency of its corrected word.
    #[expect(clippy::cast_precision_loss, reason = "a logarithm needs few digits")]
    fn merit(&self, text: &str, frequency: u32) -> Result<f32, SearchError> {
        let filter = Filter::default();
        let plan = self.plan_within(&self.parse(text), &filter)?;
        let (filter, order, usual) = (&filter, Order::Relevance, self.retrieval(&plan));
        let best = Retrieval { filter, order, pages: 1, pages_with_occurrences: 0, ..usual };
        let found = self.searcher.retrieve(&best)?;
        let matched = Ranker::new(&plan, &found, 0, None).best_match();
        Ok(f32::from(found.complete > 0) + matched + FREQUENCY_WEIGHT * (frequency as f32).ln_1p())
    }

    /// The indexes of the words that no page holds in any form.
    fn unknown_words(&self, query: &Query) -> Vec<usize> {
        let lexicon = self.lexicon();
        let is_unknown = |&at: &usize| {
            let (term, is_open) =
                (&*query.words[at].term, query.is_open && at + 1 == query.words.len());
            term_variants::frequency(lexicon, term) == 0
                && !lexicon.languages().any(|language| language.is_function_word(term))
                && lexicon.inflections(term).is_empty()
                && lexicon.compounds(term).is_empty()
                && (!is_open || lexicon.completions(term, 1).is_empty())
                && self.searcher.synonyms.of([term].into_iter()).is_empty()
        };
        let unknown: Vec<_> =
            (0..query.words.len()).filter(is_unknown).take(MAX_UNKNOWN + 1).collect();
        if unknown.len() > MAX_UNKNOWN { Vec::new() } else { unknown }
    }

    /// The likeliest corrections of the word at `at`, likeliest first.
    fn edits(&self, query: &Query, at: usize) -> Result<Vec<Edit>, SearchError> {
        let (lexicon, word) = (self.lexicon(), &query.words[at]);
        let allowed = allowed_edits(&word.term);
        if allowed > 0
            && let Some(edit) = self.hyphenated(word)?
        {
            return Ok(vec![edit]);
        }
        if lexicon.has_english() && is_everyday(&word.term) {
            return Ok(Vec::new());
        }
        let mut edits = joins(lexicon, &query.words, at);
        if allowed > 0 {
            edits.extend(respellings(lexicon, word, 1));
        }
        // An identifier that no page holds is searched by its parts, if pages hold those.
        let has_known_parts = !word.parts.is_empty()
            && word.parts.iter().all(|part| term_variants::frequency(lexicon, part) > 0);
        if allowed > 0 && !has_known_parts {
            edits.extend(split(lexicon, word));
        }
        if allowed > 1 && !has_known_parts && edits.is_empty() {
            edits = respellings(lexicon, word, 2);
        }
        edits.sort_by_key(|edit| Reverse(edit.frequency));
        edits.truncate(MAX_TRIALS);
        Ok(edits)
    }

    /// `email`, `utf8` or `dont` as the `e-mail`, `UTF-8` or `don't` of some page.
    fn hyphenated(&self, word: &Word) -> Result<Option<Edit>, SearchError> {
        let is_known = |half| term_variants::frequency(self.lexicon(), half) > 0;
        let cuts = word.term.char_indices().skip(1).map(|(at, _)| word.term.split_at(at));
        for (left, right) in cuts.filter(|&(left, right)| {
            left.len() == 1 || right.len() == 1 || right.bytes().all(|byte| byte.is_ascii_digit())
        }) {
            // "a" before a word is the article, and `across` is no `a-cross`.
            if left != "a"
                && is_known(left)
                && is_known(right)
                && self.pages_with_pair(left, right, &Filter::default())? > 0
            {
                let (range, text) = (word.range.clone(), format!("{left}-{right}"));
                return Ok(Some(Edit { range, text, frequency: 1 }));
            }
        }
        Ok(None)
    }

    /// The number of pages that pass `filter` and on which one word follows the other. It is taken
    /// to be 0 once the request has spent its budget.
    pub fn pages_with_pair(
        &self,
        first: &str,
        second: &str,
        filter: &Filter,
    ) -> Result<usize, SearchError> {
        let words = [first, second].map(|word| term_variants::spelled(self.lexicon(), word));
        let pair = Pattern::Phrase((0..).zip(words).collect());
        if !self.budget.try_spend(std::iter::once(&pair)) {
            return Ok(0);
        }
        let clauses = vec![Clause { satisfies: 1, ..pair.into() }];
        let plan = Plan { clauses, all_terms: 1, phrases: 1, ..Plan::default() };
        let counting = Retrieval { pages: 0, ..plan.retrieval(filter, self.request.deadline) };
        Ok(self.searcher.retrieve(&counting)?.total)
    }
}

fn is_everyday(term: &str) -> bool {
    EnglishWord::of(term).information() < 1.0 && !term.ends_with("ly")
}

/// A number, a short word or a character of an unspaced script is one edit from too much else.
fn allowed_edits(term: &str) -> u32 {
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

fn respellings(lexicon: &Lexicon, word: &Word, distance: u32) -> Vec<Edit> {
    let digits = |term: &str| term.bytes().filter(u8::is_ascii_digit).collect::<Vec<_>>();
    let neighbours =
        lexicon.neighbours(&word.term, distance).into_iter().map(|(spelling, _)| spelling);
    neighbours
        // `sha384` is no typo of `sha256`, nor `utf8` for `utf`, and a flag is not one for a word.
        .filter(|other| {
            digits(&word.term).is_empty()
                || digits(&word.term).len() < digits(other.term).len()
                || digits(&word.term) == digits(other.term)
        })
        .filter(|other| !other.term.starts_with('-'))
        .map(|other| Edit {
            range: word.range.clone(),
            text: other.term.to_owned(),
            frequency: other.frequency,
        })
        .collect()
}

/// The word run together with the one before or after it.
fn joins(lexicon: &Lexicon, words: &[Word], at: usize) -> Vec<Edit> {
    let pairs = words[at.saturating_sub(1)..words.len().min(at + 2)].windows(2);
    pairs
        .filter(|pair| pair[0].position + 1 == pair[1].position)
        .map(|pair| {
            let text = [&*pair[0].term, &*pair[1].term].concat();
            let frequency = term_variants::frequency(lexicon, &text);
            Edit { range: pair[0].range.start..pair[1].range.end, text, frequency }
        })
        .filter(|edit| edit.frequency > 0 && !edit.text.starts_with(|c: char| c.is_ascii_digit()))
        .collect()
}

/// The word as the two most frequent words that it could be.
fn split(lexicon: &Lexicon, word: &Word) -> Option<Edit> {
    let cuts = word.term.char_indices().map(|(at, _)| word.term.split_at(at));
    cuts.filter(|(left, right)| left.len() > 1 && right.len() > 1)
        .filter(|(left, _)| term_variants::frequency(lexicon, left) > 0)
        .map(|(left, right)| Edit {
            range: word.range.clone(),
            text: format!("{left} {right}"),
            // Two words by chance are likelier than one, so a split starts at a disadvantage.
            frequency: term_variants::frequency(lexicon, left)
                .min(term_variants::frequency(lexicon, right))
                .isqrt(),
        })
        .filter(|edit| edit.frequency > 0)
        .max_by_key(|edit| edit.frequency)
}

/// `text` with these edits, which are in order. Of two that overlap, the first stands.
fn apply<'m>(text: &str, edits: impl Iterator<Item = &'m Edit>) -> String {
    let (mut edited, mut done) = (String::new(), 0);
    for edit in edits {
        if edit.range.start >= done {
            edited.extend([&text[done..edit.range.start], &edit.text]);
            done = edit.range.end;
        }
    }
    edited + &text[done..]
}
