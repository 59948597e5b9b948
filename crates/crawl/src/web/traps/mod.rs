//! Rules that cut off the endless spaces of URLs that some servers make up.
//!
//! A rule never judges by numbers alone, since real pages differ in nothing else often enough.
//! Those that can be wrong need evidence from the pages read on the way, and refuse only links.

mod calendar;
mod not_found;

use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use trawline_model::{Links, Stamp, Status, Verdict};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use self::calendar::Calendar;
pub(super) use self::not_found::is_soft_404;
use crate::address::{Parts, decode};
use crate::limits;

const MAX_SEGMENTS: usize = 48;
/// How many of a path's segments may repeat an earlier one.
const MAX_REPEATS: usize = 6;
/// How many links in a row may lengthen the query of one path.
const MAX_GROWTH: u8 = 5;
/// How many pages in a row, or queries of one path, may have the same text.
const MAX_COPIES: u8 = 20;
const REMEMBERED_TEXTS: usize = 1 << 16;

/// What the pages on the way to a URL were like.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct History {
    /// A hash of the last page's text.
    likeness: u64,
    /// The pages in a row that had the text of the one before.
    copies: u8,
    /// The links in a row that made the query longer.
    growth: u8,
    calendar: Calendar,
}

/// Whether the rules need the text of the page at `url`, even if it has not changed.
pub(super) fn needs_text(url: &str) -> bool {
    let url = Parts::of(url);
    calendar::is_dated(url) || repeats(url) > 0
}

/// Counts the queries under which a path has served the same text. Unlike a [`History`] it sees
/// across paths of links, which is what catches session ids of unknown names and sort orders.
#[derive(Default)]
pub(super) struct Variants(Mutex<HashMap<u64, u8>>);

impl Variants {
    fn count(&self, url: Parts, likeness: u64) -> u8 {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if counts.len() >= REMEMBERED_TEXTS {
            counts.clear();
        }
        let count = counts.entry(xxh3_64_with_seed(url.path.as_bytes(), likeness)).or_default();
        *count = count.saturating_add(1);
        *count
    }
}

/// A page whose links are about to be judged.
pub(super) struct Suspect<'a> {
    url: Parts<'a>,
    history: History,
    /// Whether it links to its own last segment again, as a relative link does at any depth.
    recurses: bool,
    variants: u8,
}

impl<'a> Suspect<'a> {
    /// A page about which nothing is known but its URL.
    pub fn unknown(url: &'a str) -> Self {
        Self { url: Parts::of(url), history: History::default(), recurses: false, variants: 0 }
    }

    /// A page that was reached with `history`. Its `text` is given where [`needs_text`] asks for it.
    pub fn new(
        url: &'a str,
        mut history: History,
        stamp: &Stamp,
        text: Option<&str>,
        links: &Links,
        variants: &Variants,
    ) -> Self {
        let url = Parts::of(url);
        let likeness = match text {
            // A page without text is known by its links.
            _ if stamp.text_len == 0 => {
                xxh3_64_with_seed(links.strings.as_bytes(), stamp.text_hash)
            }
            Some(text) if repeats(url) > 0 => hash_without_path(text, url),
            _ => stamp.text_hash,
        };
        history.copies =
            if likeness == history.likeness { history.copies.saturating_add(1) } else { 0 };
        history.likeness = likeness;
        history.calendar.advance(url, text, links);
        let recurses = history.copies > 0
            && links.targets.iter().any(|target| repeats_below(url, Parts::of(target)));
        let variants = if url.query.is_empty() { 0 } else { variants.count(url, likeness) };
        Self { url, history, recurses, variants }
    }

    /// The history to pass on to a link's target, or the rule that cuts the link off.
    pub fn judge(&self, target: &str) -> Result<History, Verdict> {
        let to = Parts::of(target);
        let grows = to.path == self.url.path && to.query.len() > self.url.query.len();
        let growth = if grows { self.history.growth.saturating_add(1) } else { 0 };
        let rule = if growth > MAX_GROWTH {
            Some("growing query: each page links to itself with a longer query")
        } else if self.echoes(to) {
            Some("endless path: the same page is served at ever longer paths")
        } else if self.history.copies >= MAX_COPIES
            || (self.variants > MAX_COPIES && !to.query.is_empty())
        {
            Some("endless copies: the same text is served at one URL after another")
        } else if self.history.calendar.is_endless() && calendar::is_dated(to) {
            Some("calendar: its pages differ only in their dates")
        } else {
            None
        };
        match rule.map(trap).or_else(|| misshapen(target)) {
            Some(verdict) => Err(verdict),
            None => Ok(History { growth, ..self.history.clone() }),
        }
    }

    /// One copy may be an alias, such as `latest/`, with real pages below it. Two in a row are not.
    fn echoes(&self, to: Parts) -> bool {
        let is_below =
            to.folder.len() > self.url.folder.len() && to.folder.starts_with(self.url.folder);
        self.recurses && (repeats_below(self.url, to) || (self.history.copies > 1 && is_below))
    }
}

/// The verdict on a URL whose shape alone shows that it is made up.
pub(super) fn misshapen(url: &str) -> Option<Verdict> {
    let parts = Parts::of(url);
    if url.len() > limits::URL_BYTES {
        Some(trap(&format!("overlong URL: more than {} bytes", limits::URL_BYTES)))
    } else if parts.segments().count() > MAX_SEGMENTS || repeats(parts) > MAX_REPEATS {
        Some(trap("endless path: its segments repeat, or there are too many"))
    } else {
        None
    }
}

/// The verdict that stands for all links from which the session id `name` was dropped.
pub(super) fn session_id(name: &str) -> Verdict {
    trap(&format!("session id: {name} was dropped from links, so that each page is read once"))
}

fn trap(rule: &str) -> Verdict {
    Verdict::new(Status::Trap, rule)
}

/// How many segments, numbers aside, repeat an earlier one.
fn repeats(url: Parts) -> usize {
    let words = url.segments().take(MAX_SEGMENTS).filter(|segment| !is_number(segment));
    words
        .clone()
        .enumerate()
        .filter(|&(at, word)| words.clone().take(at).any(|earlier| earlier == word))
        .count()
}

/// Whether `to` lies below `page` and has the name of that page's folder once more.
fn repeats_below(page: Parts, to: Parts) -> bool {
    let last = page.folder.trim_end_matches('/').rsplit('/').next();
    to.folder
        .strip_prefix(page.folder)
        .is_some_and(|rest| rest.split('/').any(|name| Some(name) == last))
}

/// A hash of a text without the words of its own path, which a made-up page often shows.
fn hash_without_path(text: &str, url: Parts) -> u64 {
    let path = decode(url.path).to_lowercase();
    let own: HashSet<&str> = words(&path).filter(|word| !is_number(word)).collect();
    hash_words(words(&text.to_lowercase()).filter(|word| !own.contains(word)))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn hash_words<'a>(words: impl Iterator<Item = &'a str>) -> u64 {
    let mut hash = Xxh3::new();
    for word in words {
        hash.update(word.as_bytes());
        hash.update(b" ");
    }
    hash.digest()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
