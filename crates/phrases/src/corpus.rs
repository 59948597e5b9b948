//! Pages that have been read, and the questions that they answer.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use trawline_model::Page;

use crate::count::Totals;
use crate::key::Repeats;
use crate::ngrams::each_phrase;
use crate::occurrences::occurrences;
use crate::read::{Shard, Zone, blocks};
use crate::{By, MAX_WORDS, Options, Phrase, key};

/// A phrase is a corpus's own if it is this many times denser there than in the other.
const CONTRAST: u128 = 10;

/// The words of any number of pages.
#[derive(Debug)]
pub struct Corpus {
    pub(crate) options: Options,
    pub(crate) shards: Vec<Shard>,
    pages: usize,
}

/// The counts of a corpus's phrases, to compare others of the same options with.
#[derive(Debug)]
pub struct Contrast {
    counts: Totals,
    words: u128,
}

impl Corpus {
    /// A corpus without pages.
    #[must_use]
    pub fn new(mut options: Options) -> Self {
        options.max_words = options.max_words.clamp(1, MAX_WORDS);
        Self { options, shards: vec![Shard::default()], pages: 0 }
    }

    /// Adds plain text as one page. No phrase crosses a line break.
    pub fn add_text(&mut self, text: &str, language: &str) {
        self.shards[0].read(self.pages, language, [(Zone::Prose, text)].into_iter(), &self.options);
        self.pages += 1;
    }

    /// Adds pages, on all cores. A large site can come in batches, which need not be kept.
    pub fn add_pages(&mut self, pages: &[Page]) {
        let threads = pages.len().min(rayon::current_num_threads());
        self.shards.resize_with(self.shards.len().max(threads), Shard::default);
        let next = AtomicUsize::new(0);
        self.shards.par_iter_mut().for_each(|shard| {
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(page) = pages.get(at) else { break };
                shard.read(self.pages + at, &page.metadata.language, blocks(page), &self.options);
            }
        });
        self.pages += pages.len();
    }

    /// Forgets the pages but not how words are analysed, which speeds up one short page after another.
    pub fn clear(&mut self) {
        self.shards.iter_mut().for_each(Shard::clear);
        self.pages = 0;
    }

    /// The number of pages.
    #[must_use]
    pub fn pages(&self) -> usize {
        self.pages
    }

    /// The number of words, stop words included.
    #[must_use]
    pub fn words(&self) -> usize {
        self.shards.iter().map(Shard::words).sum()
    }

    /// The `top` phrases, best first.
    #[must_use]
    pub fn top(&self, top: usize) -> Vec<Phrase> {
        self.pick(&self.totals(), top)
    }

    /// Every occurrence of a phrase of several words: the number of its page, and its
    /// [`Phrase::key`].
    #[must_use]
    pub fn compounds(&self) -> Vec<(usize, u64)> {
        let mut found = Vec::new();
        for text in self.shards.iter().flat_map(Shard::texts) {
            each_phrase(text, &self.options, |key, at| {
                found.extend((at.len() > 1).then_some((text.page as usize, key)));
            });
        }
        found
    }

    /// What [`Corpus::top_unlike`] needs to know of this corpus as the other one.
    #[must_use]
    pub fn contrast(&self) -> Contrast {
        Contrast { counts: Totals::counts(self), words: self.words() as u128 }
    }

    /// The `top` phrases among those that `other` lacks, or uses ten times less densely.
    #[must_use]
    pub fn top_unlike(&self, other: &Contrast, top: usize) -> Vec<Phrase> {
        let own = self.contrast();
        let mut totals = self.totals();
        totals.retain(|key| {
            u128::from(own.counts.get(key)) * other.words
                >= CONTRAST * u128::from(other.counts.get(key)) * own.words
        });
        self.pick(&totals, top)
    }

    fn totals(&self) -> Totals {
        match self.options.by {
            By::Score => {
                let [totals] = key::totals(self, &Repeats::of(self), |_, _| [1.0]);
                totals
            }
            By::Count => Totals::counts(self),
        }
    }

    #[expect(clippy::cast_precision_loss, reason = "counts of words are far below 2^52")]
    fn pick(&self, totals: &Totals, top: usize) -> Vec<Phrase> {
        if self.options.by == By::Score {
            return key::pick(self, totals, top, |_| true);
        }
        let best = totals.best(top);
        let found = occurrences(self, &best).into_iter().zip(&best);
        found.map(|(seen, &(key, count))| seen.phrase(key, count as f64, self)).collect()
    }
}
