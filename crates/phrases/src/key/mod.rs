//! Keyphrases. Each page rates its own noun phrases, and a site adds up its pages' ratings.

mod candidate;
mod model;
mod novelty;

use foldhash::HashMap;

use crate::count::Totals;
use crate::ngrams::extend;
use crate::occurrences::occurrences;
use crate::read::PageTokens;
use crate::{Corpus, Phrase};
pub(crate) use candidate::Candidate;
use candidate::Candidates;
use model::Scorer;
pub(crate) use novelty::Repeats;

/// A score of one, in the fixed point that scores are added in.
pub(crate) const ONE: f64 = 1e10;

/// A number from 0 to 1 in fixed point.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is from 0 to 1")]
pub(crate) fn fixed(share: f32) -> u64 {
    (f64::from(share) * ONE).ceil() as u64
}

/// Sums over all pages of each candidate's rating. `shares` says how much of it goes to each sum,
/// from 0 to 1.
pub(crate) fn totals<const N: usize>(
    corpus: &Corpus,
    repeats: &Repeats,
    shares: impl Fn(&Candidate, PageTokens<'_>) -> [f32; N] + Sync,
) -> [Totals; N] {
    Totals::several(corpus, |shard, totals| {
        let mut candidates = Candidates::default();
        for text in shard.texts() {
            let scorer = Scorer::of(text);
            for candidate in candidates.gather(text, &repeats.novelty(text), &corpus.options) {
                let rating = scorer.rate(candidate);
                for (totals, share) in totals.iter_mut().zip(shares(candidate, text)) {
                    let score = rating * share * candidate.novelty;
                    if score > 0.0 {
                        totals.add(candidate.key, fixed(score), text, candidate.first.start);
                    }
                }
            }
        }
    })
}

/// The `top` candidates that are fit, and not fragments of better ones.
pub(crate) fn pick(
    corpus: &Corpus,
    totals: &Totals,
    top: usize,
    is_fit: impl Fn(&Phrase) -> bool,
) -> Vec<Phrase> {
    let mut reach = top.saturating_mul(2);
    loop {
        let best = totals.best(reach);
        let mut picked = Vec::new();
        // For each part of a picked phrase, the most occurrences that one such phrase accounts for.
        let mut covered: HashMap<u64, u64> = HashMap::default();
        for (seen, &(key, sum)) in occurrences(corpus, &best).iter().zip(&best) {
            if picked.len() == top {
                break;
            }
            #[expect(clippy::cast_precision_loss, reason = "the last digits do not matter")]
            let phrase = seen.phrase(key, sum as f64 / ONE, corpus);
            if !is_fit(&phrase) || covered.get(&key).is_some_and(|&inside| inside * 2 >= seen.count)
            {
                continue;
            }
            for part in parts(&seen.word_keys()) {
                let inside = covered.entry(part).or_default();
                *inside = seen.count.max(*inside);
            }
            picked.push(phrase);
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
