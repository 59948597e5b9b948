//! The phrases that one corpus uses and another does not.

use foldhash::HashMap;

use crate::count::Totals;
use crate::ngrams::{each_phrase, extend};
use crate::read::Shard;
use crate::{Corpus, Phrase};

/// A phrase is a corpus's own if it is this many times denser there than in the other.
const CONTRAST: u128 = 10;

/// The counts of a corpus's phrases, to compare others of the same options with.
#[derive(Debug)]
pub struct Contrast {
    counts: Totals,
    /// The key of each spelling, which a corpus in another language stems differently.
    keys: HashMap<u64, u64>,
    words: usize,
}

impl Corpus {
    /// What [`Corpus::top_unlike`] needs to know of this corpus as the other one.
    #[must_use]
    pub fn contrast(&self) -> Contrast {
        let pages = self.shards().iter().flat_map(Shard::pages);
        let keys = pages.flat_map(|page| (0..page.tokens.len()).map(move |at| (page, at)));
        let keys = keys.filter(|(page, at)| !page.word(*at).is_stop);
        Contrast {
            counts: Totals::counts(self),
            keys: keys.map(|(page, at)| (page.word(at).form, page.key(at))).collect(),
            words: self.words(),
        }
    }

    /// The `top` phrases among those that `other` lacks, or uses ten times less densely, each with
    /// its figures on both sides.
    #[must_use]
    #[expect(clippy::cast_precision_loss, reason = "counts of words are far below 2^52")]
    pub fn top_unlike(&self, other: &Contrast, top: usize) -> Vec<Phrase> {
        let (own, theirs) = (Totals::counts(self), self.counts_in(other));
        let their_count = |key| theirs.get(&key).copied().unwrap_or(0);
        let mut totals = self.totals();
        totals.retain(|key, _| {
            u128::from(own.get(key)) * other.words as u128
                >= CONTRAST * u128::from(their_count(key)) * self.words() as u128
        });
        let mut phrases = self.pick(&totals, top);
        for phrase in &mut phrases {
            let count = their_count(phrase.key);
            phrase.other_count = Some(count);
            phrase.other_density =
                Some(count as f64 * phrase.words as f64 / other.words.max(1) as f64);
        }
        phrases
    }

    /// How often `other` has each phrase of this corpus that it has at all.
    fn counts_in(&self, other: &Contrast) -> HashMap<u64, u64> {
        let mut counts: HashMap<u64, u64> = HashMap::default();
        for page in self.shards().iter().flat_map(Shard::pages) {
            let their_key =
                |at| other.keys.get(&page.word(at).form).map_or(page.key(at), |key| *key);
            let their_keys: Vec<u64> = (0..page.tokens.len()).map(their_key).collect();
            each_phrase(page, &self.options, |key, at| {
                let count =
                    other.counts.get(their_keys[at].iter().fold(0, |key, &it| extend(key, it)));
                if count > 0 {
                    let most = counts.entry(key).or_default();
                    *most = count.max(*most);
                }
            });
        }
        counts
    }
}
