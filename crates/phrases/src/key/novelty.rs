//! Sentences that a site repeats. "Copyright Acme Ltd" on a thousand pages was written once.

use foldhash::HashMap;
use rayon::prelude::*;
use trawline_model::narrow;

use crate::Corpus;
use crate::ngrams::extend;
use crate::read::{Class, Gap, PageTokens, Shard, Zone};

/// The worth of running text without a single stop word: a signature, a menu, a table's cell.
const FRAGMENT: f32 = 0.1;

/// For each page of a corpus that has several, its sentences.
pub(crate) struct Repeats(Vec<Vec<Sentence>>);

struct Sentence {
    /// Sentences that differ only in numbers have one key.
    key: u64,
    /// The token after its last.
    end: u32,
    worth: f32,
}

impl Repeats {
    /// Shares the worth of each sentence among its copies.
    #[expect(clippy::cast_precision_loss, reason = "a rough share is enough")]
    pub fn of(corpus: &Corpus) -> Self {
        if corpus.pages() < 2 {
            return Self(Vec::new());
        }
        let mut texts: Vec<_> = corpus.shards.iter().flat_map(Shard::texts).collect();
        texts.sort_unstable_by_key(|text| text.page);
        let mut pages: Vec<_> = texts.into_par_iter().map(sentences).collect();

        // Each thread counts its own share of the keys, so nothing has to be merged.
        let parts = corpus.shards.len().next_power_of_two();
        let part_of = |key: u64| usize::from(key.to_le_bytes()[0]) & (parts - 1);
        let count = |part| {
            let mut copies: HashMap<u64, u32> = HashMap::default();
            for sentence in pages.iter().flatten().filter(|it| part_of(it.key) == part) {
                *copies.entry(sentence.key).or_default() += 1;
            }
            copies
        };
        let copies: Vec<_> = (0..parts).into_par_iter().map(count).collect();
        pages.par_iter_mut().flatten_iter().for_each(|sentence| {
            sentence.worth /= copies[part_of(sentence.key)][&sentence.key] as f32;
        });
        Self(pages)
    }

    /// For each word of a page, the worth of its sentence.
    pub fn novelty(&self, text: PageTokens<'_>) -> Vec<f32> {
        let mut novelty = Vec::with_capacity(text.tokens.len());
        for sentence in self.0.get(text.page as usize).into_iter().flatten() {
            novelty.resize(sentence.end as usize, sentence.worth);
        }
        novelty.resize(text.tokens.len(), 1.0);
        novelty
    }
}

/// The sentences of a page, each at the worth that it would have without copies.
fn sentences(text: PageTokens<'_>) -> Vec<Sentence> {
    let (mut sentences, mut key, mut has_stop_word) = (Vec::new(), 0, false);
    for (at, token) in text.tokens.iter().enumerate() {
        let word = text.word(at);
        key = extend(key, if word.class == Class::Number { 1 } else { word.key });
        has_stop_word |= word.is_stop;
        // A title joins the page's name to the site's with a dash, a bar or brackets.
        let goes_on = text.tokens.get(at + 1).is_some_and(|next| {
            next.gap.joins() || (next.gap != Gap::Sentence && !next.zone.is_title())
        });
        if !goes_on {
            let worth = if token.zone == Zone::Prose && !has_stop_word { FRAGMENT } else { 1.0 };
            sentences.push(Sentence { key, end: narrow(at + 1), worth });
            (key, has_stop_word) = (0, false);
        }
    }
    sentences
}
