//! Sentences that a site repeats. "Copyright Acme Ltd" on a thousand pages was written once.

use std::ops::Range;

use crate::Corpus;
use crate::count::Totals;
use crate::read::{Class, Gap, Text};
use crate::runs::extend;

/// How often each sentence occurs in a corpus of several pages.
pub(super) struct Repeats(Option<Totals>);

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

    /// For each word of a page, one over the number of copies of its sentence.
    #[expect(clippy::cast_precision_loss, reason = "a rough share is enough")]
    pub fn novelty(&self, text: Text<'_>) -> Vec<f32> {
        let mut novelty = vec![1.0; text.slots.len()];
        if let Some(copies) = &self.0 {
            sentences(text, |key, at| novelty[at].fill(1.0 / copies.get(key) as f32));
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
