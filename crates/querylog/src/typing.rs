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

/// The searches of one visitor, as far as can be told. Each has its text and a `T`.
struct Session<T> {
    latest: (String, T),
    /// Whether `latest` changed an earlier search, and did not arrive whole.
    is_edited: bool,
    /// While the visitor erases, the text that they began with, and its search if they had typed it.
    erased: Option<(String, Option<T>)>,
    at: Instant,
}

/// The searches that may still change, oldest first.
pub(super) struct Debouncer<T>(VecDeque<Session<T>>);

impl<T> Default for Debouncer<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

impl<T> Debouncer<T> {
    /// Takes a search, and returns the oldest, to be logged, if there is no room for both.
    pub fn note(&mut self, text: String, search: T, now: Instant) -> Option<T> {
        let mut recent = self.0.iter().enumerate().rev().take_while(|(_, it)| now < it.at + PAUSE);
        let continued = recent.find(|(_, session)| session.leads_to(&text)).map(|(at, _)| at);
        let (is_edited, erased) = match continued.and_then(|at| self.0.remove(at)) {
            Some(Session { latest: (before, search), is_edited, erased, .. })
                if text.len() < before.len() && before.starts_with(&text) =>
            {
                (true, erased.or(Some((before, is_edited.then_some(search)))))
            }
            Some(session) => (session.latest.0 != text, None),
            None => (false, None),
        };
        self.0.push_back(Session { latest: (text, search), is_edited, erased, at: now });
        (self.0.len() > MAX_SESSIONS).then(|| self.0.pop_front()?.meant()).flatten()
    }

    /// Returns, to be logged, the search for `text`, which someone has shown to be meant.
    pub fn settle(&mut self, text: &str) -> Option<T> {
        let at = self.0.iter().rposition(|session| session.latest.0 == text)?;
        Some(self.0.remove(at)?.latest.1)
    }

    /// Returns, to be logged, the searches that are unchanged until `now`, or all.
    pub fn finish(&mut self, now: Option<Instant>) -> Vec<T> {
        let done =
            self.0.partition_point(|session| now.is_none_or(|now| session.at + PAUSE <= now));
        self.0.drain(..done).filter_map(Session::meant).collect()
    }
}

impl<T> Session<T> {
    fn leads_to(&self, text: &str) -> bool {
        let before = &self.latest.0;
        match before.strip_prefix(text) {
            // Enter, after results as you type. A whole query that comes twice is two searches.
            Some("") => self.is_edited,
            // Backspace takes a letter or two at a time. A much shorter query is someone else's.
            Some(erased) => self.is_edited || erased.chars().count() <= 2,
            None => text.starts_with(before) || is_edit_within(before, text),
        }
    }

    /// What is left after Backspace is a query if it ends with a word, or is most of what was there.
    /// Otherwise the box was being emptied.
    fn meant(self) -> Option<T> {
        let (text, search) = self.latest;
        match self.erased {
            Some((whole, typed))
                if text.len() * 2 <= whole.len() && !whole[text.len()..].starts_with(' ') =>
            {
                typed
            }
            _ => Some(search),
        }
    }
}

/// Whether one text is the other with a letter or two more, in one place.
fn is_edit_within(one: &str, other: &str) -> bool {
    let (short, long) = if one.len() < other.len() { (one, other) } else { (other, one) };
    let start = short.chars().zip(long.chars()).take_while(|(a, b)| a == b);
    let start: usize = start.map(|(c, _)| c.len_utf8()).sum();
    long[start..].strip_suffix(&short[start..]).is_some_and(|added| added.chars().count() <= 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What is counted of these searches, which come a second apart. A `|` is a long pause, and a
    /// `+` a space.
    fn counted(searches: &str) -> Vec<&str> {
        let (mut debouncer, mut now) = (Debouncer::default(), Instant::now());
        for text in searches.split(' ') {
            now += if text == "|" { PAUSE } else { Duration::from_secs(1) };
            if text != "|" {
                debouncer.note(text.replace('+', " "), text, now);
            }
        }
        debouncer.finish(None)
    }

    #[test]
    fn only_the_query_that_was_meant_is_counted() {
        assert_eq!(counted("r ro rotate rotate"), ["rotate"]);
        assert_eq!(counted("rot rotaet rota rotate"), ["rotate"]);
        assert_eq!(counted("stash dstash drstash dropstash drop+stash"), ["drop+stash"]);
        assert_eq!(counted("größe gröe grüe grüße"), ["gröe", "grüße"]);
        assert_eq!(counted("key | keys"), ["key", "keys"]);
    }

    #[test]
    fn a_query_may_end_in_backspace_but_an_emptied_box_is_none() {
        assert_eq!(counted("rot rotatex rotate"), ["rotate"]);
        assert_eq!(counted("ssh ssh+certificates ssh+cert ssh"), ["ssh"]);
        assert_eq!(counted("rotate | rotat rota r"), ["rotate"]);
        assert_eq!(counted("ro rotate rota r"), ["rotate"]);
    }

    #[test]
    fn visitors_who_type_at_once_are_each_counted() {
        assert_eq!(counted("ro ke rotate keys"), ["rotate", "keys"]);
        assert_eq!(counted("keys keys keys"), ["keys"; 3]);
        assert_eq!(counted("keystore keys"), ["keystore", "keys"]);
    }
}
