//! Keyphrases. Each page rates its own noun phrases, and a site adds up its pages' ratings.

mod evidence;
mod novelty;
mod rating;

use foldhash::HashMap;

use crate::count::Totals;
use crate::runs::extend;
use crate::survey::survey;
use crate::{Corpus, Phrase};
use evidence::Candidates;
use novelty::Repeats;

/// A score of one, in the fixed point that scores are added in.
const ONE: f64 = 1e9;

/// The score of every candidate.
pub(crate) fn totals(corpus: &Corpus) -> Totals {
    let repeats = Repeats::of(corpus);
    Totals::of(corpus, |shard, totals| {
        let mut candidates = Candidates::default();
        for text in shard.texts() {
            let novelty = repeats.novelty(text);
            for candidate in candidates.gather(text, &novelty, &corpus.options) {
                let score = rating::rate(candidate, text) * candidate.novelty;
                #[expect(
                    clippy::cast_possible_truncation,
                    clippy::cast_sign_loss,
                    reason = "it is from 0 to 1"
                )]
                let amount = (f64::from(score) * ONE) as u64;
                totals.add(candidate.key, amount, text, candidate.first.start);
            }
        }
    })
}

/// The `top` candidates that are not fragments of better ones.
pub(crate) fn pick(corpus: &Corpus, totals: &Totals, top: usize) -> Vec<Phrase> {
    let mut reach = top.saturating_mul(2);
    loop {
        let best = totals.best(reach);
        let mut picked = Vec::new();
        // For each part of a picked phrase, the most occurrences that one such phrase accounts for.
        let mut covered: HashMap<u64, u64> = HashMap::default();
        for (seen, &(key, sum)) in survey(corpus, &best).iter().zip(&best) {
            if picked.len() == top {
                break;
            }
            if covered.get(&key).is_some_and(|&inside| inside * 2 >= seen.count) {
                continue;
            }
            for part in parts(&seen.word_keys()) {
                let inside = covered.entry(part).or_default();
                *inside = seen.count.max(*inside);
            }
            #[expect(clippy::cast_precision_loss, reason = "the last digits do not matter")]
            picked.push(seen.phrase(key, sum as f64 / ONE, corpus));
        }
        if picked.len() == top || reach >= totals.len() {
            return picked;
        }
        reach *= 4;
    }
}

/// The keys of all the stretches of a phrase's words.
fn parts(words: &[u64]) -> impl Iterator<Item = u64> {
    (0..words.len()).flat_map(|start| {
        words[start..].iter().scan(0, |key, &word| {
            *key = extend(*key, word);
            Some(*key)
        })
    })
}
