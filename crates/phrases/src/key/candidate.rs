//! What one page shows of each of its noun phrases.

use std::ops::Range;

use foldhash::HashMap;

use crate::Options;
use crate::ngrams::each_phrase;
use crate::read::{Class, Gap, PageTokens, Role, Zone};

/// An occurrence is passed over if another is this many times as novel.
const NOVELTY_RATIO: f32 = 16.0;

/// A phrase that stands as a noun phrase, or as a part of one, on a page.
#[derive(Debug, Default)]
pub(crate) struct Candidate {
    pub key: u64,
    /// The tokens of its first occurrence that counts.
    pub first: Range<usize>,
    pub count: f32,
    /// How often it is a whole noun phrase.
    pub whole: f32,
    /// How often no noun follows it.
    pub closed: f32,
    /// How often no noun or modifier precedes it.
    pub opened: f32,
    /// How often it has capitals in the middle of a sentence.
    pub named: f32,
    /// How often punctuation follows it.
    pub punctuated: f32,
    pub in_title: bool,
    pub in_heading: bool,
    /// The novelty of the most novel sentence that holds it.
    pub novelty: f32,
}

/// Scratch space for one page after another.
#[derive(Default)]
pub(super) struct Candidates {
    index: HashMap<u64, usize>,
    found: Vec<Candidate>,
}

impl Candidates {
    /// The candidates of a page, given the `novelty` of each of its words.
    pub fn gather(
        &mut self,
        text: PageTokens<'_>,
        novelty: &[f32],
        options: &Options,
    ) -> &[Candidate] {
        // Clearing takes time for all the room, which one huge page would make every other pay.
        self.index.clear();
        self.index.shrink_to(text.tokens.len() * 4);
        self.found.clear();
        each_phrase(text, options, |key, at| {
            if !is_noun_phrase(text, &at) {
                return;
            }
            let index = *self.index.entry(key).or_insert(self.found.len());
            if index == self.found.len() {
                self.found.push(Candidate { key, ..Candidate::default() });
            }
            self.found[index].add(text, &at, novelty[at.start]);
        });
        &self.found
    }
}

impl Candidate {
    fn add(&mut self, text: PageTokens<'_>, at: &Range<usize>, novelty: f32) {
        // What a template says is no evidence beside what the page's author wrote.
        if novelty * NOVELTY_RATIO < self.novelty {
            return;
        }
        if self.novelty * NOVELTY_RATIO < novelty {
            *self = Self { key: self.key, first: at.clone(), ..Self::default() };
        }
        let first = text.tokens[at.start];
        let next = text.tokens.get(at.end).filter(|next| next.gap.joins());
        let opened = !first.gap.joins() || text.tokens[at.start - 1].role == Role::Other;
        let closed = next.is_none_or(|next| next.role != Role::Noun);
        let named = first.zone == Zone::Prose
            && first.gap != Gap::Sentence
            && at.clone().all(|at| text.word(at).capitals != 0);
        self.count += 1.0;
        self.whole += f32::from(opened && closed);
        self.opened += f32::from(opened);
        self.closed += f32::from(closed);
        self.named += f32::from(named);
        self.punctuated += f32::from(next.is_none());
        self.in_title |= first.zone.is_title();
        self.in_heading |= first.zone.is_heading();
        self.novelty = self.novelty.max(novelty);
    }
}

/// Whether the words end in a noun, hold no verb or number, say something, and do not stutter.
fn is_noun_phrase(text: PageTokens<'_>, at: &Range<usize>) -> bool {
    let last = text.tokens[at.end - 1];
    let fits = |one: usize| {
        let word = text.word(one);
        let links = word.is_stop && !matches!(word.class, Class::Auxiliary | Class::BeforeVerb);
        links
            || (text.tokens[one].role != Role::Other
                && (at.start..one).all(|earlier| text.word(earlier).key != word.key))
    };
    last.role == Role::Noun
        && last.zone != Zone::NonProse
        && at.clone().all(fits)
        && at.clone().any(|one| text.word(one).class != Class::Vague && !text.word(one).is_stop)
}
