//! Totals by phrase, gathered on all cores.

use std::array::from_fn;

use foldhash::HashMap;
use rayon::prelude::*;
use trawline_model::narrow;

use crate::ngrams::each_phrase;
use crate::read::{PageTokens, Shard};
use crate::{Corpus, key};

/// A keyphrase must score at least the best one's score, or 1 if that is less, over this.
const PADDING_RATIO: u64 = 50;

/// A sum for one phrase. It is an integer, so that no result depends on how threads share pages.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Total {
    pub sum: u64,
    /// The page and token where the phrase first stands. The earlier phrase wins a tie.
    first: (u32, u32),
}

/// Sums by the keys of phrases.
#[derive(Debug, Default)]
pub(crate) struct Totals(HashMap<u64, Total>);

impl Totals {
    /// Lets `gather` add up each shard, and merges the results.
    pub fn of(corpus: &Corpus, gather: impl Fn(&Shard, &mut Self) + Sync) -> Self {
        let [totals] = Self::several(corpus, |shard, [totals]| gather(shard, totals));
        totals
    }

    /// The same for several kinds of sum, in one pass.
    pub fn several<const N: usize>(
        corpus: &Corpus,
        gather: impl Fn(&Shard, &mut [Self; N]) + Sync,
    ) -> [Self; N] {
        let empty = || from_fn(|_| Self::default());
        let totals = corpus.shards().par_iter().map(|shard| {
            let mut totals = empty();
            gather(shard, &mut totals);
            totals
        });
        let merge = |mut all: [Self; N], more: [Self; N]| {
            all.par_iter_mut().zip(more).for_each(|(totals, more)| totals.merge(more));
            all
        };
        totals.reduce_with(merge).unwrap_or_else(empty)
    }

    /// How often each phrase occurs.
    pub fn counts(corpus: &Corpus) -> Self {
        Self::of(corpus, |shard, totals| {
            for page in shard.pages() {
                each_phrase(page, &corpus.options, |key, at| {
                    if at.len() >= corpus.options.limits.min_words {
                        totals.add(key, 1, page, at.start);
                    }
                });
            }
        })
    }

    pub fn add(&mut self, key: u64, amount: u64, page: PageTokens<'_>, token: usize) {
        self.absorb(key, Total { sum: amount, first: (page.page, narrow(token)) });
    }

    pub fn get(&self, key: u64) -> u64 {
        self.0.get(&key).map_or(0, |total| total.sum)
    }

    /// The greatest sum.
    fn max(&self) -> u64 {
        self.0.values().map(|total| total.sum).max().unwrap_or(0)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Drops the keyphrases that score so far below the best that they would only pad a list.
    pub fn drop_padding(&mut self) {
        let least = self.max().min(key::fixed(1.0)) / PADDING_RATIO;
        self.retain(|_, sum| sum >= least);
    }

    pub fn retain(&mut self, mut keep: impl FnMut(u64, u64) -> bool) {
        self.0.retain(|&key, total| keep(key, total.sum));
    }

    /// The `top` keys and their sums, greatest first.
    pub fn best(&self, top: usize) -> Vec<(u64, u64)> {
        let order =
            |&(&key, total): &(&u64, &Total)| (std::cmp::Reverse(total.sum), total.first, key);
        let mut all: Vec<_> = self.0.iter().collect();
        if top < all.len() {
            all.select_nth_unstable_by_key(top, order);
            all.truncate(top);
        }
        all.sort_unstable_by_key(order);
        all.into_iter().map(|(&key, total)| (key, total.sum)).collect()
    }

    fn absorb(&mut self, key: u64, more: Total) {
        let total = self.0.entry(key).or_insert(Total { sum: 0, ..more });
        total.sum += more.sum;
        total.first = total.first.min(more.first);
    }

    fn merge(&mut self, other: Self) {
        for (key, total) in other.0 {
            self.absorb(key, total);
        }
    }
}
