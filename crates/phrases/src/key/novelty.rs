//! How much each sentence is its page's own. "Copyright Acme Ltd" on a thousand pages was written
//! once, and a byline or a picture's credit is no sentence at all.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use trawline_model::narrow;

use crate::Corpus;
use crate::ngrams::extend;
use crate::read::{Class, Gap, PageTokens, Shard, Zone};

/// The weight of text that stands among sentences and is none: a credit, a menu, a table's cell.
const LABEL_WEIGHT: f32 = 0.1;

/// The most words of a label that opens a line, such as "Image caption,".
const MAX_LABEL_WORDS: usize = 3;

/// The sentences of each page of a corpus.
pub(crate) struct Novelty(Vec<Vec<Sentence>>);

struct Sentence {
    /// Sentences that differ only in numbers have one key.
    key: u64,
    /// The token after its last.
    end: u32,
    weight: f32,
}

impl Novelty {
    /// Shares the weight of each sentence among its copies.
    #[expect(clippy::cast_precision_loss, reason = "a rough share is enough")]
    pub fn of(corpus: &Corpus) -> Self {
        let mut pages: Vec<_> = corpus.shards().iter().flat_map(Shard::pages).collect();
        if let [only] = pages[..] {
            let sentences = sentences(only);
            // A page that is all labels, such as a list of words, has nothing to rank them below.
            let has_prose = sentences.iter().any(|it| {
                it.weight > LABEL_WEIGHT && only.tokens[it.end as usize - 1].zone == Zone::Prose
            });
            return Self(if has_prose { vec![sentences] } else { Vec::new() });
        }
        pages.sort_unstable_by_key(|page| page.page);
        let mut pages: Vec<_> = pages.into_par_iter().map(sentences).collect();

        // Each thread counts its own share of the keys, so nothing has to be merged.
        let parts = corpus.shards().len().next_power_of_two();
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
            sentence.weight /= copies[part_of(sentence.key)][&sentence.key] as f32;
        });
        Self(pages)
    }

    /// For each word of a page, the weight of its sentence.
    pub fn by_token(&self, page: PageTokens<'_>) -> Vec<f32> {
        let mut novelty = Vec::with_capacity(page.tokens.len());
        for sentence in self.0.get(page.page as usize).into_iter().flatten() {
            novelty.resize(sentence.end as usize, sentence.weight);
        }
        novelty.resize(page.tokens.len(), 1.0);
        novelty
    }
}

/// The sentences of a page, each at the weight that it would have without copies.
fn sentences(page: PageTokens<'_>) -> Vec<Sentence> {
    let (mut sentences, mut key, mut start, mut follows_label) = (Vec::new(), 0, 0, false);
    for at in 0..page.tokens.len() {
        key = extend(key, if page.word(at).class == Class::Number { 1 } else { page.key(at) });
        let next = page.tokens.get(at + 1);
        if next.is_some_and(|next| next.gap.joins()) {
            continue;
        }
        let opens_line = page.tokens[start].gap == Gap::Line;
        let may_be_label = if next.is_none_or(|next| next.gap == Gap::Line) {
            opens_line || follows_label
        } else {
            (opens_line || follows_label) && at - start < MAX_LABEL_WORDS
        };
        let is_label = may_be_label && lacks_grammar(page, start..at + 1);
        // A title joins the page's name to the site's with a dash, a bar or brackets.
        if is_label || next.is_none_or(|next| next.gap.starts_sentence() || next.zone.is_title()) {
            let weight = if is_label { LABEL_WEIGHT } else { 1.0 };
            sentences.push(Sentence { key, end: narrow(at + 1), weight });
            (key, start, follows_label) = (0, at + 1, is_label);
        }
    }
    sentences
}

/// Whether words in prose lack what a sentence has: a stop word, and a word that is no name.
fn lacks_grammar(page: PageTokens<'_>, at: Range<usize>) -> bool {
    let words = || at.clone().map(|at| page.word(at));
    page.tokens[at.start].zone == Zone::Prose
        && (words().all(|word| !word.is_stop && !word.class.is_grammar())
            || words().all(|word| word.is_capitalised || !word.is_content()))
}
