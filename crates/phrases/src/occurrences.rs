//! The exact figures and the spelling of chosen phrases.
//!
//! Ranking handles keys alone. Only the few phrases that win are looked up again and spelled out.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::ngrams::{each_phrase, extend};
use crate::read::{Class, PageTokens, Role, Shard};
use crate::spelling::Speller;
use crate::{Corpus, Phrase};

/// All that was seen of one phrase.
#[derive(Clone, Default)]
pub(crate) struct Occurrences<'a> {
    pub count: u64,
    pages: u32,
    last_page: Option<u32>,
    in_title: bool,
    in_heading: bool,
    spellings: Vec<Spelling<'a>>,
}

/// One way to write a phrase.
#[derive(Clone)]
struct Spelling<'a> {
    /// A hash of it in lower case.
    form: u64,
    /// Which of its words have capitals, and how many.
    case: u64,
    /// Whether it stands within a sentence, where capitals mean something.
    is_mid_sentence: bool,
    count: u64,
    /// How often it is a noun. "installation" names the topic that "installed" only touches.
    as_noun: u64,
    /// How often it may be in its base form, in a language with cases.
    as_nominative: u64,
    /// Its first occurrence.
    page: PageTokens<'a>,
    at: Range<usize>,
}

/// What the corpus holds of each of `keys`, in their order.
pub(crate) fn occurrences<'a>(corpus: &'a Corpus, keys: &[(u64, u64)]) -> Vec<Occurrences<'a>> {
    let index: HashMap<u64, usize> = keys.iter().map(|entry| entry.0).zip(0..).collect();
    let of_shard = |shard: &'a Shard| {
        let mut all = vec![Occurrences::default(); keys.len()];
        for page in shard.pages() {
            each_phrase(page, &corpus.options, |key, at| {
                if let Some(&found) = index.get(&key) {
                    all[found].add(page, at);
                }
            });
        }
        all
    };
    let merge = |mut all: Vec<Occurrences<'a>>, more: Vec<Occurrences<'a>>| {
        all.iter_mut().zip(more).for_each(|(one, more)| one.merge(more));
        all
    };
    corpus.shards().par_iter().map(of_shard).reduce_with(merge).unwrap_or_default()
}

impl<'a> Occurrences<'a> {
    fn add(&mut self, page: PageTokens<'a>, at: Range<usize>) {
        let first = page.tokens[at.start];
        self.count += 1;
        self.pages += u32::from(self.last_page.replace(page.page) != Some(page.page));
        self.in_title |= first.zone.is_title();
        self.in_heading |= first.zone.is_heading();
        let (form, case) = (at.clone().map(|at| page.word(at)))
            .fold((0, 0), |(form, case), word| {
                (extend(form, word.form), extend(case, word.capitals.into()))
            });
        let is_mid_sentence = first.is_mid_sentence();
        let as_noun = u64::from(page.tokens[at.end - 1].role == Role::Noun);
        // A noun or a preposition before it would govern another case.
        let is_governed = first.gap.joins() && {
            let before = page.word(at.start - 1);
            !before.is_stop || before.class == Class::Preposition
        };
        let as_nominative =
            as_noun * u64::from(page.word(at.start).may_be_nominative && !is_governed);
        self.vote(Spelling {
            form,
            case,
            is_mid_sentence,
            count: 1,
            as_noun,
            as_nominative,
            page,
            at,
        });
    }

    fn vote(&mut self, new: Spelling<'a>) {
        /// Text can be made to spell a phrase in endless ways; prose has a few dozen at most.
        const MAX_SPELLINGS: usize = 128;
        let identity =
            |spelling: &Spelling<'_>| (spelling.form, spelling.case, spelling.is_mid_sentence);
        if let Some(old) = self.spellings.iter_mut().find(|old| identity(old) == identity(&new)) {
            let sums = (
                old.count + new.count,
                old.as_noun + new.as_noun,
                old.as_nominative + new.as_nominative,
            );
            if new.place() < old.place() {
                *old = new;
            }
            (old.count, old.as_noun, old.as_nominative) = sums;
        } else if self.spellings.len() < MAX_SPELLINGS {
            self.spellings.push(new);
        }
    }

    fn merge(&mut self, other: Self) {
        self.count += other.count;
        self.pages += other.pages;
        self.in_title |= other.in_title;
        self.in_heading |= other.in_heading;
        other.spellings.into_iter().for_each(|spelling| self.vote(spelling));
    }

    /// The keys of the phrase's words.
    pub fn word_keys(&self) -> Vec<u64> {
        let keys = |one: &Spelling<'_>| one.at.clone().map(|at| one.page.key(at)).collect();
        self.spellings.first().map(keys).unwrap_or_default()
    }

    #[expect(clippy::cast_precision_loss, reason = "counts of words are far below 2^52")]
    pub fn phrase(&self, key: u64, score: f64, speller: &mut Speller<'_>) -> Phrase {
        let uses = |form| {
            let same = self.spellings.iter().filter(|one| one.form == form);
            same.fold((0, 0, 0), |(nominatives, nouns, all), one| {
                (nominatives + one.as_nominative, nouns + one.as_noun, all + one.count)
            })
        };
        let commonest = (self.spellings.iter()).max_by_key(|one| {
            (uses(one.form), one.as_noun > 0, one.is_mid_sentence, one.count, Reverse(one.place()))
        });
        let words = commonest.map_or(0, |spelling| spelling.at.len());
        Phrase {
            text: commonest
                .map(|spelling| speller.write(spelling.page, spelling.at.clone()))
                .unwrap_or_default(),
            words,
            count: self.count,
            density: self.count as f64 * words as f64 / speller.corpus.words() as f64,
            score,
            pages: self.pages,
            in_title: self.in_title,
            in_heading: self.in_heading,
            other_count: None,
            other_density: None,
            key,
        }
    }
}

impl Spelling<'_> {
    fn place(&self) -> (u32, usize) {
        (self.page.page, self.at.start)
    }
}
