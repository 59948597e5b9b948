//! Sentences that a site repeats. "Copyright Acme Ltd" on a thousand pages was written once.

use std::ops::Range;

use crate::Corpus;
use crate::count::Totals;
use crate::read::{Class, Gap, Text, Zone};
use crate::runs::extend;

/// The worth of running text without a single stop word: a signature, a menu, a table's cell.
const FRAGMENT: f32 = 0.1;

/// How often each sentence occurs in a corpus of several pages.
pub(crate) struct Repeats(Option<Totals>);

impl Repeats {
    pub fn of(corpus: &Corpus) -> Self {
        Self((corpus.pages() > 1).then(|| {
            Totals::of(corpus, |shard, totals| {
                for text in shard.texts() {
                    sentences(text, |key, at| totals.add(key, 1, text, at.start));
                }
            })
        }))
    }

    /// For each word of a page, the worth of its sentence, shared among the copies.
    #[expect(clippy::cast_precision_loss, reason = "a rough share is enough")]
    pub fn novelty(&self, text: Text<'_>) -> Vec<f32> {
        let mut novelty = vec![1.0; text.slots.len()];
        if let Some(copies) = &self.0 {
            sentences(text, |key, at| {
                let is_fragment = text.slots[at.start].zone == Zone::Prose
                    && !at.clone().any(|at| text.word(at).is_stop);
                let worth = if is_fragment { FRAGMENT } else { 1.0 };
                novelty[at].fill(worth / copies.get(key) as f32);
            });
        }
        novelty
    }
}

/// Passes on the key and slots of each sentence. Sentences that differ in numbers are the same.
fn sentences(text: Text<'_>, mut each: impl FnMut(u64, Range<usize>)) {
    let (mut key, mut start) = (0, 0);
    for at in 0..text.slots.len() {
        let word = text.word(at);
        key = extend(key, if word.class == Class::Number { 1 } else { word.key });
        // A title joins the page's name to the site's with a dash, a bar or brackets.
        let goes_on = text.slots.get(at + 1).is_some_and(|next| {
            next.gap.joins() || (next.gap != Gap::Sentence && !next.zone.is_title())
        });
        if !goes_on {
            each(key, start..at + 1);
            (key, start) = (0, at + 1);
        }
    }
}
