//! Pages that have been read, and the questions that they answer.

use std::sync::Once;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use trawline_model::Page;

use crate::count::Totals;
use crate::key::{Features, Model, Novelty};
use crate::ngrams::each_phrase;
use crate::occurrences::occurrences;
use crate::read::{PageTokens, Shard, Zone, blocks, merge_keys};
use crate::spelling::Speller;
use crate::{By, Limits, MAX_WORDS, Options, Phrase, key};

/// The words of any number of pages.
#[derive(Debug)]
pub struct Corpus {
    pub(crate) options: Options,
    pub(crate) model: Model,
    weights: Vec<f32>,
    shards: Vec<Shard>,
    /// Whether the keys of the shards' languages have been merged since pages last changed.
    merged: Once,
    pages: usize,
}

impl Corpus {
    /// A corpus without pages.
    #[must_use]
    pub fn new(mut options: Options) -> Self {
        options.max_words = options.max_words.clamp(1, MAX_WORDS);
        let (model, shards) = (Model::default(), vec![Shard::default()]);
        Self { options, model, weights: Vec::new(), shards, merged: Once::new(), pages: 0 }
    }

    /// Adds plain text as one page. No phrase crosses a line break.
    pub fn add_text(&mut self, text: &str, language: &str) {
        self.forget_merged_keys();
        self.shards[0].read(self.pages, language, [(Zone::Prose, text)].into_iter(), &self.options);
        self.pages += 1;
    }

    /// Adds pages, on all cores. A large site can come in batches, which need not be kept.
    pub fn add_pages(&mut self, pages: &[Page]) {
        self.forget_merged_keys();
        let threads = pages.len().min(rayon::current_num_threads());
        self.shards.resize_with(self.shards.len().max(threads), Shard::default);
        let next = AtomicUsize::new(0);
        let read = |shard: &mut Shard| {
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(page) = pages.get(at) else { break };
                shard.read(self.pages + at, &page.metadata.language, blocks(page), &self.options);
            }
        };
        self.shards[..threads].par_iter_mut().for_each(read);
        self.pages += pages.len();
    }

    /// Forgets the pages but not how words are analysed, which speeds up one short page after another.
    pub fn clear(&mut self) {
        self.forget_merged_keys();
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

    /// Every occurrence of a phrase of several words without a link: the number of its page, and
    /// the [`Phrase::key`] that it has in a corpus of that page's language alone.
    #[must_use]
    pub fn compounds(&self) -> Vec<(usize, u64)> {
        let mut found = Vec::new();
        for text in self.shards.iter().flat_map(Shard::pages).map(PageTokens::unmerged) {
            each_phrase(text, &self.options, |key, at| {
                let is_compound = at.len() > 1 && at.clone().all(|at| !text.word(at).is_link);
                found.extend(is_compound.then_some((text.page as usize, key)));
            });
        }
        found
    }

    /// Says how much each page counts for keyphrases and terms, from 0 to 1, in the order that they
    /// were added. Pages beyond the end count in full.
    pub fn set_weights(&mut self, weights: Vec<f32>) {
        self.weights = weights;
    }

    pub(crate) fn weight(&self, page: PageTokens<'_>) -> f32 {
        self.weights.get(page.page as usize).copied().unwrap_or(1.0)
    }

    /// Whether its options leave out any phrases.
    #[must_use]
    pub fn has_limits(&self) -> bool {
        let Limits { language, min_words, min_count } = &self.options.limits;
        language.is_some() || *min_words > 1 || *min_count > 1
    }

    /// Has its keyphrases scored by another model.
    pub fn set_model(&mut self, model: Model) {
        self.model = model;
    }

    /// Every candidate for a keyphrase of each page, as text and features, to fit a [`Model`] to.
    #[must_use]
    pub fn candidates(&self) -> Vec<(String, Features)> {
        let (novelty, mut speller, mut found) = (Novelty::of(self), Speller::new(self), Vec::new());
        for shard in self.shards() {
            key::each_candidate(self, shard, &novelty, |candidate, features, page, _| {
                found.push((speller.write(page, candidate.first.clone()), *features));
            });
        }
        found
    }

    /// The shards, in which a word has one key in all languages.
    pub(crate) fn shards(&self) -> &[Shard] {
        self.merged.call_once(|| merge_keys(&self.shards));
        &self.shards
    }

    fn forget_merged_keys(&mut self) {
        self.merged = Once::new();
        self.shards.iter_mut().for_each(Shard::unmerge_keys);
    }

    pub(crate) fn totals(&self) -> Totals {
        match self.options.by {
            By::Score => {
                let [mut totals] = key::totals(self, &Novelty::of(self), |_, _| [1.0]);
                totals.drop_padding();
                totals
            }
            By::Count => {
                let mut totals = Totals::counts(self);
                totals.retain(|_, count| count >= self.options.limits.min_count);
                totals
            }
        }
    }

    #[expect(clippy::cast_precision_loss, reason = "counts of words are far below 2^52")]
    pub(crate) fn pick(&self, totals: &Totals, top: usize) -> Vec<Phrase> {
        if self.options.by == By::Score {
            return key::pick(self, totals, top, |_| true);
        }
        let (best, mut speller) = (totals.best(top), Speller::new(self));
        let found = occurrences(self, &best).into_iter().zip(&best);
        found.map(|(seen, &(key, count))| seen.phrase(key, count as f64, &mut speller)).collect()
    }
}
