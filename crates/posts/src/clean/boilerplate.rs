//! Sentences that many posts of a sheet repeat, in whatever language.
//!
//! A common question is repeated too. It differs from boilerplate in that it comes first, or alone.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use trawline_search::Post;
use xxhash_rust::xxh3::xxh3_64;

use super::text::{Text, asks, is_first_person, is_name, sentences, word_count};
use super::{Kind, by_structure, letter};

/// The fewest different posts, and the least percentage, that make a sentence boilerplate at the
/// end of a post, anywhere in it, or even though it is a question or in the first person.
const AT_THE_END: (usize, usize) = (3, 2);
const ANYWHERE: (usize, usize) = (5, 40);
const AS_A_QUESTION: (usize, usize) = (5, 70);
/// The letters of the shortest footer. "It does not work." ends many posts, and belongs to each.
const FOOTER_LETTERS: usize = 40;

/// The boilerplate of a sheet. The default is that of a post which comes alone: none.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Boilerplate {
    /// The keys of its sentences, and whether each is boilerplate wherever it stands.
    sentences: BTreeMap<u64, bool>,
    /// The keys of the titles, and tags of titles, that a form or a desk gives every post.
    titles: BTreeSet<u64>,
}

impl Boilerplate {
    /// Learns from some posts of a sheet, which have no HTML.
    pub fn learn(posts: impl Iterator<Item = Post>) -> Self {
        // The keys of a post's title and its tag, and of each of its sentences with whether that asks.
        let keys = |post: Post| {
            let (title, text) = by_structure(&post);
            let words = |(at, _): (Range<usize>, _)| &text.left()[at];
            let own: BTreeMap<_, _> = units(&text)
                .into_iter()
                .map(words)
                .map(|it| (key(it), asks(it) || is_first_person(it)))
                .collect();
            let tag = tag(title.left()).map(|at| key(&title.left()[at]));
            ([Some(key(title.left())), tag], own)
        };
        let keyed: Vec<_> = posts.collect::<Vec<_>>().into_par_iter().map(keys).collect();
        let (mut seen, mut alone) = (BTreeSet::new(), BTreeSet::new());
        let (mut counts, mut titles) = (BTreeMap::new(), BTreeMap::new());
        for (title, own) in keyed {
            if own.len() == 1 {
                alone.extend(own.keys().copied());
            }
            // Copies of one post count once.
            if seen.insert(own.clone()) {
                for key in title.into_iter().flatten() {
                    *titles.entry(key).or_insert(0) += 1;
                }
                for sentence in own {
                    *counts.entry(sentence).or_insert(0) += 1;
                }
            }
        }
        let reaches = |count: usize, (least, percent): (usize, usize)| {
            count >= least && count * 100 >= seen.len() * percent
        };
        let judge = |((key, is_question), count)| {
            let is_anywhere = reaches(count, if is_question { AS_A_QUESTION } else { ANYWHERE });
            let is_common = reaches(count, AT_THE_END) && !is_question && !alone.contains(&key);
            (is_anywhere || is_common).then_some((key, is_anywhere))
        };
        titles.retain(|_, count| reaches(*count, AS_A_QUESTION));
        Self {
            sentences: counts.into_iter().filter_map(judge).collect(),
            titles: titles.into_keys().collect(),
        }
    }

    pub(super) fn strip(&self, title: &mut Text<'_>, text: &mut Text<'_>) {
        if !self.sentences.is_empty() {
            self.strip_text(text);
        }
        let is_repeated = |at: &Range<usize>| self.titles.contains(&key(&title.left()[at.clone()]));
        if let Some(at) = tag(title.left()).filter(is_repeated) {
            title.remove(at, Kind::Repeated);
        }
        if title.has_words() && text.has_words() && self.titles.contains(&key(title.left())) {
            title.remove(0..title.left().len(), Kind::Repeated);
        }
    }

    fn strip_text(&self, text: &mut Text<'_>) {
        let mut units = units(text);
        let words = |at: &Range<usize>| &text.left()[at.clone()];
        let found: Vec<_> =
            units.iter().map(|(at, _)| self.sentences.get(&key(words(at))).copied()).collect();
        let Some(first_own) = found.iter().position(|&it| it != Some(true)) else { return };

        // A short line that many posts have, above a name, is a sign-off.
        let is_sign_off = |&place: &usize| {
            let ((line, is_line), (next, _)) = (&units[place], &units[place + 1]);
            found[place].is_some()
                && *is_line
                && word_count(words(line)) <= 4
                && !words(line).ends_with(':')
                && is_name(words(next))
        };
        let sign_off = (first_own + 1..units.len() - 1).find(is_sign_off);
        let run = found[first_own + 1..].iter().rev().take_while(|it| it.is_some()).count();
        let tail = units[units.len() - run..].iter().map(|(at, _)| words(at).len());
        let footer = units.len() - if tail.sum::<usize>() >= FOOTER_LETTERS { run } else { 0 };
        if let Some(place) = sign_off {
            let start = units[place].0.start;
            let lines: Vec<_> = text
                .lines()
                .into_iter()
                .filter(|line| line.at.start >= start && !line.is_code)
                .collect();
            letter::remove_signature(text, start, &lines);
            units.truncate(place);
        }
        for (place, (at, _)) in units.into_iter().enumerate() {
            if found[place] == Some(true) || place >= footer {
                text.remove(at, Kind::Repeated);
            }
        }
    }
}

/// The bytes of a tag in brackets that opens a title, as the name of a desk or a list does.
fn tag(title: &str) -> Option<Range<usize>> {
    let start = title.find(|it| it != ' ').filter(|&at| title[at..].starts_with('['))?;
    Some(start..start + title[start..].find(']')? + 1)
}

/// The sentences that are left outside code, and whether each is a whole line.
fn units(text: &Text<'_>) -> Vec<(Range<usize>, bool)> {
    let mut units = Vec::new();
    for line in text.prose() {
        let own = sentences(text.of(&line), line.at.start);
        let own = own.filter(|at| text.left()[at.clone()].contains(char::is_alphabetic));
        units.extend(own.map(|at| (at.clone(), at == line.at)));
    }
    units
}

/// The same for sentences that differ only in case, punctuation and numbers.
fn key(sentence: &str) -> u64 {
    let letters: String =
        sentence.chars().filter(|it| it.is_alphabetic()).flat_map(char::to_lowercase).collect();
    xxh3_64(letters.as_bytes())
}
