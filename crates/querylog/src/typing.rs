//! Telling a query from the keystrokes that lead to it, without knowing who types.
//!
//! A search that lengthens or shortens one of the last few seconds is taken to replace it. Two
//! visitors are thus now and then taken for one, which costs a single count.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// A query that is unchanged for this long is logged.
const PAUSE: Duration = Duration::from_secs(4);
/// Each search is compared with this many at most.
const MAX_SESSIONS: usize = 128;

#[derive(Debug)]
pub(super) struct Search {
    pub text: String,
    pub has_no_hits: bool,
}

/// How the latest search of a session differs from the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Edit {
    /// It arrived whole.
    Entered,
    Added,
    Erased,
}

struct Session {
    search: Search,
    edit: Edit,
    at: Instant,
}

/// The searches that may still change, oldest first.
#[derive(Default)]
pub(super) struct Debouncer(VecDeque<Session>);

impl Debouncer {
    /// Takes a search, and returns the oldest, to be logged, if there is no room for both.
    pub fn note(&mut self, search: Search, now: Instant) -> Option<Search> {
        let mut recent = self.0.iter().enumerate().rev().take_while(|(_, it)| now < it.at + PAUSE);
        let continued = recent.find_map(|(at, session)| Some((at, session.edit_to(&search.text)?)));
        let edit = continued.map_or(Edit::Entered, |(at, edit)| {
            self.0.remove(at);
            edit
        });
        self.0.push_back(Session { search, edit, at: now });
        (self.0.len() > MAX_SESSIONS).then(|| self.0.pop_front()?.meant()).flatten()
    }

    /// Returns, to be logged, the searches that are unchanged until `now`, or all.
    pub fn finish(&mut self, now: Option<Instant>) -> Vec<Search> {
        let done =
            self.0.partition_point(|session| now.is_none_or(|now| session.at + PAUSE <= now));
        self.0.drain(..done).filter_map(Session::meant).collect()
    }
}

impl Session {
    fn edit_to(&self, text: &str) -> Option<Edit> {
        let before = &self.search.text;
        if text == before {
            // Enter, after results as you type. A whole query that comes twice is two searches.
            (self.edit != Edit::Entered).then_some(Edit::Entered)
        } else if text.starts_with(before) {
            Some(Edit::Added)
        } else {
            // Backspace takes a letter or two at a time. A much shorter query is someone else's.
            let erased = before.strip_prefix(text)?.chars().count();
            (erased <= 2 || self.edit != Edit::Entered).then_some(Edit::Erased)
        }
    }

    /// What is left when someone erases a query is no query.
    fn meant(self) -> Option<Search> {
        (self.edit != Edit::Erased).then_some(self.search)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is counted of these searches, which come a second apart. A `|` is a long pause.
    fn counted(searches: &str) -> Vec<String> {
        let (mut debouncer, mut now) = (Debouncer::default(), Instant::now());
        for text in searches.split(' ') {
            now += if text == "|" { PAUSE } else { Duration::from_secs(1) };
            if text != "|" {
                debouncer.note(Search { text: text.into(), has_no_hits: false }, now);
            }
        }
        debouncer.finish(None).into_iter().map(|search| search.text).collect()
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
