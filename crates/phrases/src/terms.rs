//! The words and set phrases of a cloud, with the counts that weigh them.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::count::Totals;
use crate::key::{self, Candidate, ONE, Repeats, fixed};
use crate::ngrams::each_phrase;
use crate::read::{Class, PageTokens, Shard};
use crate::{Corpus, Phrase};

/// Words that stand together less often than this may do so by chance.
const SET_PHRASE_COUNT: u64 = 3;

/// A picture is read word by word, so a phrase must be this much more telling to get in.
const PHRASE_HANDICAP: f32 = 8.0;

/// A word or a set phrase.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Term {
    /// Its commonest spelling.
    pub text: String,
    /// Where it stands.
    pub places: Places,
}

/// How often a term stands in each part of the pages. A sentence that they repeat counts once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Places {
    /// In titles.
    pub title: u32,
    /// In headings.
    pub heading: u32,
    /// In the rest of the text.
    pub body: u32,
}

impl Corpus {
    /// The `top` most telling words and set phrases. None is little but a part of another.
    ///
    /// `weights` says how much each page counts, from 0 to 1, in the order that they were added.
    /// Pages beyond its end count in full.
    #[must_use]
    pub fn terms(&self, top: usize, weights: &[f32]) -> Vec<Term> {
        let weight = |text: PageTokens<'_>| weights.get(text.page as usize).copied().unwrap_or(1.0);
        let repeats = Repeats::of(self);
        let [totals] = key::totals(self, &repeats, |it, text| [share(it) * weight(text)]);
        self.choose_terms(top, totals, &repeats, weight)
    }

    /// The `phrases` best keyphrases, and the `terms` best terms of up to `term_words` words, for
    /// little more work than either takes.
    #[must_use]
    pub fn summary(
        &self,
        phrases: usize,
        terms: usize,
        term_words: usize,
    ) -> (Vec<Phrase>, Vec<Term>) {
        let repeats = Repeats::of(self);
        let [of_phrases, of_terms] = key::totals(self, &repeats, |it, _| {
            [1.0, if it.first.len() <= term_words { share(it) } else { 0.0 }]
        });
        rayon::join(
            || key::pick(self, &of_phrases, phrases, |_| true),
            || self.choose_terms(terms, of_terms, &repeats, |_| 1.0),
        )
    }

    fn choose_terms(
        &self,
        top: usize,
        mut totals: Totals,
        repeats: &Repeats,
        weight: impl Fn(PageTokens<'_>) -> f32 + Copy + Sync,
    ) -> Vec<Term> {
        // Some will turn out to stand only inside longer ones.
        let spare = top.saturating_add(top / 4 + 4);
        let is_fit = |phrase: &Phrase| phrase.words == 1 || phrase.count >= SET_PHRASE_COUNT;
        let mut chosen = key::pick(self, &totals, spare, is_fit);
        if chosen.len() < spare {
            totals.merge(self.other_words(weight));
            chosen = key::pick(self, &totals, spare, is_fit);
        }

        let index: HashMap<u64, usize> = chosen.iter().map(|phrase| phrase.key).zip(0..).collect();
        let shards: Vec<_> = (self.shards.par_iter())
            .map(|shard| self.uses(shard, &index, repeats, weight))
            .collect();
        let terms = chosen.into_iter().enumerate().filter_map(|(at, phrase)| {
            let parts = [0, 1, 2].map(|part| shards.iter().map(|uses| uses[at].parts[part]).sum());
            let alone: u64 = shards.iter().map(|uses| uses[at].alone).sum();
            let [title, heading, body] = parts.map(whole);
            // A trace of a term is still an occurrence, but is not worth a title.
            let body = body.max(u32::from(title == 0 && heading == 0));
            (alone > parts.iter().sum::<u64>() / 10)
                .then_some(Term { text: phrase.text, places: Places { title, heading, body } })
        });
        terms.take(top).collect()
    }

    /// Verbs, adjectives and code, at the least score, for a text that runs out of nouns.
    fn other_words(&self, weight: impl Fn(PageTokens<'_>) -> f32 + Sync) -> Totals {
        Totals::of(self, |shard, totals| {
            for text in shard.texts().filter(|&text| weight(text) > 0.0) {
                each_phrase(text, &self.options, |key, at| {
                    let word = text.word(at.start);
                    let is_empty =
                        word.class.is_grammar() || word.class == Class::Number || word.rarity == 0;
                    if at.len() == 1 && !is_empty {
                        totals.add(key, 1, text, at.start);
                    }
                });
            }
        })
    }

    /// What one shard holds of each term.
    fn uses(
        &self,
        shard: &Shard,
        index: &HashMap<u64, usize>,
        repeats: &Repeats,
        weight: impl Fn(PageTokens<'_>) -> f32,
    ) -> Vec<Uses> {
        let mut uses = vec![Uses::default(); index.len()];
        for text in shard.texts().filter(|&text| weight(text) > 0.0) {
            let mut found = Vec::new();
            each_phrase(text, &self.options, |key, at| {
                found.extend(index.get(&key).map(|&term| (term, at)));
            });
            let (novelty, mut covered) = (repeats.novelty(text), 0);
            // Of the terms that start at one word, the longest comes first.
            let starts = found.chunk_by(|a, b| a.1.start == b.1.start);
            for (term, at) in starts.flat_map(|terms| terms.iter().rev()) {
                let (zone, uses) = (text.tokens[at.start].zone, &mut uses[*term]);
                let worth = fixed(novelty[at.start] * weight(text));
                let part = if zone.is_title() { 0 } else { 2 - usize::from(zone.is_heading()) };
                uses.parts[part] += worth;
                uses.alone += if at.end > covered { worth } else { 0 };
                covered = covered.max(at.end);
            }
        }
        uses
    }
}

/// How much of a candidate's rating counts towards its being a term.
fn share(candidate: &Candidate) -> f32 {
    match candidate.first.len() {
        1 => 1.0,
        _ if candidate.whole > 0.0 => PHRASE_HANDICAP.recip(),
        _ => 0.0,
    }
}

/// Sums of a term's occurrences, in fixed point.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// In titles, headings and the rest.
    parts: [u64; 3],
    /// Outside any longer term.
    alone: u64,
}

/// The whole number nearest to a sum in fixed point.
#[expect(
    clippy::cast_possible_truncation,
    clippy::cast_precision_loss,
    clippy::cast_sign_loss,
    reason = "it is a count, and saturates"
)]
fn whole(sum: u64) -> u32 {
    (sum as f64 / ONE).round() as u32
}
