//! Telling a query from the keystrokes that lead to it, without knowing who types.
//!
//! A search that lengthens or shortens one of the last few seconds is taken to replace it. Two
//! visitors are thus now and then taken for one, which costs a single count.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A query that stands for this long was meant.
const PAUSE: Duration = Duration::from_secs(4);
/// Each search is compared with this many at most.
const MAX_TYPISTS: usize = 128;

#[derive(Debug)]
pub(super) struct Search {
    pub text: String,
    pub is_fruitless: bool,
}

/// How a typist came to their latest search.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stroke {
    /// It arrived whole.
    Entered,
    Added,
    Erased,
}

struct Typist {
    search: Search,
    stroke: Stroke,
    at: Instant,
}

/// The searches that may still change, oldest first.
#[derive(Default)]
pub(super) struct Typists(VecDeque<Typist>);

impl Typists {
    /// Takes a search, and gives up the oldest if there is no room for both.
    pub fn note(&mut self, search: Search, now: Instant) -> Option<Search> {
        let mut recent = self.0.iter().enumerate().rev().take_while(|(_, it)| now < it.at + PAUSE);
        let continued = recent.find_map(|(at, typist)| Some((at, typist.stroke_to(&search.text)?)));
        let stroke = continued.map_or(Stroke::Entered, |(at, stroke)| {
            self.0.remove(at);
            stroke
        });
        self.0.push_back(Typist { search, stroke, at: now });
        (self.0.len() > MAX_TYPISTS).then(|| self.0.pop_front()?.meant()).flatten()
    }

    /// Gives up the searches that have stood until `now`, or all.
    pub fn finish(&mut self, now: Option<Instant>) -> Vec<Search> {
        let done = self.0.partition_point(|typist| now.is_none_or(|now| typist.at + PAUSE <= now));
        self.0.drain(..done).filter_map(Typist::meant).collect()
    }
}

impl Typist {
    fn stroke_to(&self, text: &str) -> Option<Stroke> {
        let before = &self.search.text;
        if text == before {
            // Enter, after results as you type. A whole query that comes twice is two searches.
            (self.stroke != Stroke::Entered).then_some(Stroke::Entered)
        } else if text.starts_with(before) {
            Some(Stroke::Added)
        } else {
            // Backspace takes a letter or two at a time. A much shorter query is someone else's.
            let erased = before.strip_prefix(text)?.chars().count();
            (erased <= 2 || self.stroke != Stroke::Entered).then_some(Stroke::Erased)
        }
    }

    /// What is left when someone erases a query is no query.
    fn meant(self) -> Option<Search> {
        (self.stroke != Stroke::Erased).then_some(self.search)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is counted of these searches, which come a second apart. A `|` is a long pause.
    fn counted(searches: &str) -> Vec<String> {
        let (mut typists, mut now) = (Typists::default(), Instant::now());
        for text in searches.split(' ') {
            now += if text == "|" { PAUSE } else { Duration::from_secs(1) };
            if text != "|" {
                typists.note(Search { text: text.into(), is_fruitless: false }, now);
            }
        }
        typists.finish(None).into_iter().map(|search| search.text).collect()
    }

    #[test]
    fn only_the_query_that_was_meant_is_counted() {
        assert_eq!(counted("r ro rotate rotate"), ["rotate"]);
        assert_eq!(counted("rot rotaet rota rotate"), ["rotate"]);
        assert_eq!(counted("rotate | rotat rota r"), ["rotate"]);
        assert_eq!(counted("key | keys"), ["key", "keys"]);
    }

    #[test]
    fn visitors_who_type_at_once_are_each_counted() {
        assert_eq!(counted("ro ke rotate keys"), ["rotate", "keys"]);
        assert_eq!(counted("keys keys keys"), ["keys"; 3]);
        assert_eq!(counted("keystore keys"), ["keystore", "keys"]);
    }
}
