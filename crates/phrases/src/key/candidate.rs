//! What one page shows of each of its noun phrases.

use std::ops::Range;

use foldhash::HashMap;
use trawline_model::narrow;

use crate::Options;
use crate::ngrams::each_phrase;
use crate::read::{Class, PageTokens, Role, Zone};

/// An occurrence is passed over if another is this many times as novel.
const NOVELTY_RATIO: f32 = 16.0;

/// A phrase is a fragment if one longer phrase holds this share of its occurrences.
const FRAGMENT_SHARE: f32 = 0.8;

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
    /// How often it starts or ends between two capitalised words.
    pub splits_name: f32,
    /// How often punctuation follows it.
    pub punctuated: f32,
    /// How often a determiner or a preposition precedes it.
    pub introduced: f32,
    /// How often a link such as "of" follows it.
    pub linked: f32,
    /// The count of the commonest longer candidate that holds it.
    nested: f32,
    pub in_title: bool,
    pub in_heading: bool,
    /// The novelty of the most novel sentence that holds it.
    pub novelty: f32,
}

/// Scratch space for one page after another.
#[derive(Default)]
pub(super) struct Candidates {
    index: HashMap<u64, u32>,
    found: Vec<Candidate>,
    /// For each start and length, one more than the candidate's place in `found`, or 0 for none.
    spans: Vec<u32>,
}

impl Candidates {
    /// The candidates of a page that are no fragments, given the `novelty` of each of its words.
    pub fn gather(
        &mut self,
        page: PageTokens<'_>,
        novelty: &[f32],
        options: &Options,
    ) -> impl Iterator<Item = &Candidate> {
        // Clearing takes time for all the room, which one huge page would make every other pay.
        self.index.clear();
        self.index.shrink_to(page.tokens.len() * 4);
        self.found.clear();
        self.spans.clear();
        self.spans.resize(page.tokens.len() * options.max_words, 0);
        let span = |start: usize, end: usize| start * options.max_words + (end - start - 1);
        each_phrase(page, options, |key, at| {
            if !is_noun_phrase(page, &at) {
                return;
            }
            let index = *self.index.entry(key).or_insert(narrow(self.found.len()));
            if index as usize == self.found.len() {
                self.found.push(Candidate { key, ..Candidate::default() });
            }
            self.spans[span(at.start, at.end)] = index + 1;
            self.found[index as usize].add(page, &at, novelty[at.start]);
        });
        for longer in 0..self.found.len() {
            let (Range { start, end }, count) =
                (self.found[longer].first.clone(), self.found[longer].count);
            let parts = (start..end).flat_map(|from| (from + 1..=end).map(move |to| (from, to)));
            for (from, to) in parts.filter(|&part| part != (start, end)) {
                if let Some(part) = self.spans[span(from, to)].checked_sub(1) {
                    let nested = &mut self.found[part as usize].nested;
                    *nested = nested.max(count);
                }
            }
        }
        self.found.iter().filter(move |candidate| !candidate.is_fragment(page))
    }
}

impl Candidate {
    fn add(&mut self, page: PageTokens<'_>, at: &Range<usize>, novelty: f32) {
        // What a template says is no evidence beside what the page's author wrote.
        if novelty * NOVELTY_RATIO < self.novelty {
            return;
        }
        if self.novelty * NOVELTY_RATIO < novelty {
            *self = Self { key: self.key, first: at.clone(), ..Self::default() };
        }
        let first = page.tokens[at.start];
        let before = first.gap.joins().then(|| at.start - 1);
        let after = page.tokens.get(at.end).is_some_and(|next| next.gap.joins()).then_some(at.end);
        let opened = before.is_none_or(|before| page.tokens[before].role == Role::Other);
        let closed = after.is_none_or(|after| page.tokens[after].role != Role::Noun);
        let in_name =
            |one: usize| page.word(one).is_capitalised && page.tokens[one].role != Role::Other;
        let named =
            first.is_mid_sentence() && at.clone().all(|one| in_name(one) || page.word(one).is_stop);
        let splits_name = first.zone == Zone::Prose
            && (before.is_some_and(|before| in_name(before) && in_name(at.start))
                || after.is_some_and(|after| in_name(after) && in_name(at.end - 1)));
        let introduces =
            |one| matches!(page.word(one).class, Class::Determiner | Class::Preposition);
        self.count += 1.0;
        self.whole += f32::from(opened && closed);
        self.opened += f32::from(opened);
        self.closed += f32::from(closed);
        self.named += f32::from(named);
        self.splits_name += f32::from(splits_name);
        self.punctuated += f32::from(after.is_none());
        self.introduced += f32::from(before.is_some_and(introduces));
        self.linked += f32::from(after.is_some_and(|after| page.word(after).is_link));
        self.in_title |= first.zone.is_title();
        self.in_heading |= first.zone.is_heading();
        self.novelty = self.novelty.max(novelty);
    }

    /// Whether it is only a piece of something longer, as "Zealand" and "mise" are, or a chance
    /// meeting of ideographs.
    fn is_fragment(&self, page: PageTokens<'_>) -> bool {
        let Range { start, end } = self.first;
        let follows_name_adjective = page.tokens[start].gap.joins()
            && page.tokens[start - 1].role == Role::Modifier
            && page.word(start - 1).class == Class::NameAdjective;
        let is_cut_from_name =
            self.splits_name >= self.count && (end - start == 1 || follows_name_adjective);
        if self.count < 2.0 {
            is_cut_from_name || (start..end).any(|at| page.word(at).class == Class::Ideograph)
        } else {
            self.nested >= FRAGMENT_SHARE * self.count
        }
    }
}

/// Whether the words end in a noun, hold no verb or number, say something, and do not stutter.
pub(crate) fn is_noun_phrase(page: PageTokens<'_>, at: &Range<usize>) -> bool {
    let last = page.tokens[at.end - 1];
    let fits = |one: usize| match page.word(one) {
        word if word.is_link => {
            page.tokens[one - 1].role == Role::Noun || page.word(one - 1).is_stop
        }
        word if word.is_stop => !matches!(word.class, Class::Auxiliary | Class::BeforeVerb),
        _ => {
            page.tokens[one].role != Role::Other
                && (at.start..one).all(|earlier| page.key(earlier) != page.key(one))
        }
    };
    let says_something = |one: usize| match page.word(one) {
        word if word.class == Class::Ideograph => at.len() > 1,
        word => !word.is_stop && !matches!(word.class, Class::Vague | Class::NameAdjective),
    };
    last.role == Role::Noun
        && last.zone != Zone::NonProse
        && at.clone().all(fits)
        && at.clone().any(says_something)
}
