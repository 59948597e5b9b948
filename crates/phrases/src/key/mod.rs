//! Keyphrases. Each page scores its own noun phrases, and a site adds up its pages' scores.

mod candidate;
mod features;
mod model;
mod novelty;

use foldhash::HashMap;

use crate::count::Totals;
use crate::ngrams::extend;
use crate::occurrences::occurrences;
use crate::read::{PageTokens, Shard};
use crate::spelling::Speller;
use crate::{Corpus, Phrase};
use candidate::Candidates;
pub(crate) use candidate::{Candidate, is_noun_phrase};
pub use features::{FEATURES, Features};
use features::{PageStatistics, features};
pub use model::Model;
pub(crate) use novelty::Novelty;

/// A score of one, in the fixed point that scores are added in.
pub(crate) const ONE: f64 = 1e10;

/// A number from 0 to 1 in fixed point.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it is from 0 to 1")]
pub(crate) fn fixed(share: f32) -> u64 {
    (f64::from(share) * ONE).ceil() as u64
}

/// Passes on each candidate of each page of a shard, with its features and the page's length.
pub(crate) fn each_candidate(
    corpus: &Corpus,
    shard: &Shard,
    novelty: &Novelty,
    mut each: impl FnMut(&Candidate, &Features, PageTokens<'_>, f32),
) {
    let (mut candidates, mut statistics) = (Candidates::default(), PageStatistics::default());
    for page in shard.pages() {
        statistics.read(page);
        for candidate in candidates.gather(page, &novelty.by_token(page), &corpus.options) {
            if candidate.first.len() >= corpus.options.limits.min_words {
                each(candidate, &features(candidate, page, &statistics), page, statistics.length);
            }
        }
    }
}

/// Sums over all pages of each candidate's score. `shares` says how much of it goes to each sum,
/// from 0 to 1.
pub(crate) fn totals<const N: usize>(
    corpus: &Corpus,
    novelty: &Novelty,
    shares: impl Fn(&Candidate, PageTokens<'_>) -> [f32; N] + Sync,
) -> [Totals; N] {
    Totals::several(corpus, |shard, totals| {
        each_candidate(corpus, shard, novelty, |candidate, features, page, length| {
            // With the square, a few pages that are about a phrase outweigh many that mention it. A
            // stub scores its few phrases highly, but says little about its site.
            let score = corpus.model.probability(candidate, features).powi(2)
                * (length / 2.0).min(1.0)
                * candidate.novelty
                * corpus.weight(page);
            for (totals, share) in totals.iter_mut().zip(shares(candidate, page)) {
                if score * share > 0.0 {
                    totals.add(candidate.key, fixed(score * share), page, candidate.first.start);
                }
            }
        });
    })
}

/// The `top` candidates that are fit, and not mostly parts of better ones.
pub(crate) fn pick(
    corpus: &Corpus,
    totals: &Totals,
    top: usize,
    is_fit: impl Fn(&Phrase) -> bool,
) -> Vec<Phrase> {
    let (mut depth, mut speller) = (top.saturating_mul(2), Speller::new(corpus));
    loop {
        let best = totals.best(depth);
        let mut picked = Vec::new();
        // For each part of a picked phrase, the most occurrences that one such phrase accounts for.
        let mut covered: HashMap<u64, u64> = HashMap::default();
        for (seen, &(key, sum)) in occurrences(corpus, &best).iter().zip(&best) {
            if picked.len() == top {
                break;
            }
            if seen.count < corpus.options.limits.min_count
                || covered.get(&key).is_some_and(|&inside| inside * 2 >= seen.count)
            {
                continue;
            }
            #[expect(clippy::cast_precision_loss, reason = "the last digits do not matter")]
            let phrase = seen.phrase(key, sum as f64 / ONE, &mut speller);
            if is_fit(&phrase) {
                for part in parts(&seen.word_keys()) {
                    let inside = covered.entry(part).or_default();
                    *inside = seen.count.max(*inside);
                }
                picked.push(phrase);
            }
        }
        if picked.len() == top || depth >= totals.len() {
            return picked;
        }
        depth *= 4;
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
