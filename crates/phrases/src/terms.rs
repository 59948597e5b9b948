//! The words and set phrases of a cloud, with the counts that weigh them.

use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::count::Totals;
use crate::key::{self, Candidate, Novelty, ONE, fixed};
use crate::ngrams::each_phrase;
use crate::read::{PageTokens, Shard};
use crate::{Corpus, Phrase};

/// Words that stand together less often than this may do so by chance.
const SET_PHRASE_COUNT: u64 = 2;

/// A picture is read word by word, and English keyphrases are mostly longer, so one of several words
/// must score this much higher to get in.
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
    #[must_use]
    pub fn terms(&self, top: usize) -> Vec<Term> {
        let novelty = Novelty::of(self);
        let [totals] = key::totals(self, &novelty, |it, page| [share(it, page)]);
        self.choose_terms(top, &totals, &novelty)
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
        let novelty = Novelty::of(self);
        let [mut of_phrases, of_terms] = key::totals(self, &novelty, |it, page| {
            [1.0, if it.first.len() <= term_words { share(it, page) } else { 0.0 }]
        });
        of_phrases.drop_padding();
        rayon::join(
            || key::pick(self, &of_phrases, phrases, |_| true),
            || self.choose_terms(terms, &of_terms, &novelty),
        )
    }

    fn choose_terms(&self, top: usize, totals: &Totals, novelty: &Novelty) -> Vec<Term> {
        // Some will turn out to stand only inside longer ones.
        let spare = top.saturating_add(top / 4 + 4);
        let is_fit = |phrase: &Phrase| phrase.words == 1 || phrase.count >= SET_PHRASE_COUNT;
        let mut chosen = key::pick(self, totals, spare, is_fit);
        if chosen.is_empty() && self.options.limits.min_words <= 1 {
            chosen = key::pick(self, &self.other_words(), spare, is_fit);
        }

        let index: HashMap<u64, usize> = chosen.iter().map(|phrase| phrase.key).zip(0..).collect();
        let shards: Vec<_> =
            (self.shards().par_iter()).map(|shard| self.uses(shard, &index, novelty)).collect();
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

    /// Verbs, adjectives and code, by their counts, for a text that has no nouns.
    fn other_words(&self) -> Totals {
        Totals::of(self, |shard, totals| {
            for page in shard.pages().filter(|&page| self.weight(page) > 0.0) {
                each_phrase(page, &self.options, |key, at| {
                    if at.len() == 1 && page.word(at.start).is_content() {
                        totals.add(key, 1, page, at.start);
                    }
                });
            }
        })
    }

    /// What one shard holds of each term.
    fn uses(&self, shard: &Shard, index: &HashMap<u64, usize>, novelty: &Novelty) -> Vec<Uses> {
        let mut uses = vec![Uses::default(); index.len()];
        for page in shard.pages().filter(|&page| self.weight(page) > 0.0) {
            let mut found = Vec::new();
            each_phrase(page, &self.options, |key, at| {
                found.extend(index.get(&key).map(|&term| (term, at)));
            });
            let (novelty, mut covered) = (novelty.by_token(page), 0);
            // Of the terms that start at one word, the longest comes first.
            let starts = found.chunk_by(|a, b| a.1.start == b.1.start);
            for (term, at) in starts.flat_map(|terms| terms.iter().rev()) {
                let (zone, uses) = (page.tokens[at.start].zone, &mut uses[*term]);
                let amount = fixed(novelty[at.start] * self.weight(page));
                let place = if zone.is_title() { 0 } else { 2 - usize::from(zone.is_heading()) };
                uses.parts[place] += amount;
                uses.alone += if at.end > covered { amount } else { 0 };
                covered = covered.max(at.end);
            }
        }
        uses
    }
}

/// How much of a candidate's score counts towards its being a term.
fn share(candidate: &Candidate, page: PageTokens<'_>) -> f32 {
    match candidate.first.len() {
        1 => 1.0,
        _ if candidate.whole < 1.0 => 0.0,
        _ if page.word(candidate.first.start).is_english => PHRASE_HANDICAP.recip(),
        _ => 1.0,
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
