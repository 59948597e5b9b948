//! Crawler traps: rules that cut off the endless URL spaces that some servers generate.
//!
//! No rule judges by the numbers in a URL alone, since the URLs of real pages often differ in
//! nothing else. Rules that can be wrong need evidence from the pages on the discovery path, and
//! refuse only links.

pub(crate) mod calendar;

use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use trawline_model::{FetchStatus, Links, Status, Validators};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::calendar::Calendar;
use crate::limits;
use crate::parse::words::{hash_words, is_number, words};
use crate::uri::{Parts, decode};

const MAX_SEGMENTS: usize = 48;
/// How many of a path's segments may repeat an earlier one.
const MAX_REPEATS: usize = 6;
/// How many links in a row may lengthen the query of one path.
const MAX_GROWTH: u8 = 5;
/// How many pages in a row, or queries of one path, may have the same text and links.
const MAX_COPIES: u8 = 20;
/// How many pages in a row may have the same text, whatever they link to.
const MAX_SAME_TEXT: u8 = 250;
const REMEMBERED_TEXTS: usize = 1 << 16;

/// What the pages on the way to a URL were like.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct TrapHistory {
    /// A hash of the last page's text.
    last_text: u64,
    /// The run of pages with the same text, their own paths aside.
    same_text: Repetition,
    /// The run of pages that also have the same links, numbered siblings aside.
    same_page: Repetition,
    /// The links in a row that made the query longer.
    growth: u8,
    calendar: Calendar,
}

/// A value, and how often in a row it has come again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Repetition {
    hash: u64,
    repeats: u8,
}

impl Repetition {
    fn advance(&mut self, hash: u64) {
        let repeats = if hash == self.hash { self.repeats.saturating_add(1) } else { 0 };
        *self = Self { hash, repeats };
    }
}

/// Whether the rules need the text of a page on every crawl, even if it has not changed.
pub(crate) fn needs_text(url: &str, links: &Links) -> bool {
    let url = Parts::of(url);
    calendar::is_dated(url) || recurses(url, links)
}

/// Counts the queries under which a path has served the same text. Unlike a [`TrapHistory`] it sees
/// across paths of links, which is what catches session ids of unknown names and sort orders.
#[derive(Default)]
pub(crate) struct QueryVariants(Mutex<HashMap<u64, u8>>);

impl QueryVariants {
    fn count(&self, url: Parts, page_hash: u64) -> u8 {
        let mut counts = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if counts.len() >= REMEMBERED_TEXTS {
            counts.clear();
        }
        let count = counts.entry(xxh3_64_with_seed(url.path.as_bytes(), page_hash)).or_default();
        *count = count.saturating_add(1);
        *count
    }
}

/// Applies the trap rules to the links of one page.
pub(crate) struct TrapDetector<'a> {
    url: Parts<'a>,
    history: TrapHistory,
    /// See [`recurses`].
    recurses: bool,
    variants: u8,
}

impl<'a> TrapDetector<'a> {
    /// A page about which nothing is known but its URL.
    pub fn unknown(url: &'a str) -> Self {
        Self { url: Parts::of(url), history: TrapHistory::default(), recurses: false, variants: 0 }
    }

    /// A page that was reached with `history`. Its `text` is given where [`needs_text`] asks for it.
    pub fn new(
        url: &'a str,
        mut history: TrapHistory,
        validators: &Validators,
        text: Option<&str>,
        links: &Links,
        variants: &QueryVariants,
    ) -> Self {
        let url = Parts::of(url);
        let recurses = recurses(url, links);
        let text_hash = match text {
            // A page without text is known by the labels of its links.
            _ if validators.text_len == 0 => {
                xxh3_64_with_seed(links.strings.as_bytes(), validators.text_hash)
            }
            Some(text) if recurses => hash_without_path(text, url),
            _ => validators.text_hash,
        };
        if std::mem::replace(&mut history.last_text, validators.text_hash) == validators.text_hash
            && validators.text_len > 0
        {
            // Removing two different paths from the same text can give different hashes, so the raw
            // hashes decide here.
            history.same_text.hash = text_hash;
        }
        history.same_text.advance(text_hash);
        // Hashing the links is costly, so it is done only for a likely duplicate.
        let may_be_copy = history.same_text.repeats > 0 || !url.query.is_empty();
        let page_hash =
            if may_be_copy { text_hash ^ hash_of_other_kinds(url, links) } else { text_hash };
        history.same_page.advance(page_hash);
        history.calendar.advance(url, text, links);
        let variants = if url.query.is_empty() { 0 } else { variants.count(url, page_hash) };
        Self { url, history, recurses, variants }
    }

    /// The history to pass on to a link's target, or the rule that cuts the link off.
    pub fn judge(&self, target: &str) -> Result<TrapHistory, FetchStatus> {
        let to = Parts::of(target);
        let grows = to.path == self.url.path && to.query.len() > self.url.query.len();
        let growth = if grows { self.history.growth.saturating_add(1) } else { 0 };
        let rule = if growth > MAX_GROWTH {
            Some("growing query: each page links to itself with a longer query")
        } else if self.is_path_recursion(to) {
            Some("endless path: the same page is served at ever longer paths")
        } else if self.is_endless_copy(to) {
            Some("endless copies: the same text is served at one URL after another")
        } else if self.history.calendar.is_endless() && calendar::is_dated(to) {
            Some("calendar: its pages differ only in their dates")
        } else {
            None
        };
        match rule.map(trap).or_else(|| by_url_shape(target)) {
            Some(fetch_status) => Err(fetch_status),
            None => Ok(TrapHistory { growth, ..self.history.clone() }),
        }
    }

    /// Whether a link repeats a page at a longer path. One duplicate is allowed, as it may be an
    /// alias such as `latest/` with real pages below it.
    fn is_path_recursion(&self, to: Parts) -> bool {
        let Some(rest) = to.folder.strip_prefix(self.url.folder).filter(|_| self.recurses) else {
            return false;
        };
        match self.history.same_text.repeats {
            0 => false,
            1 => repeats_folder(self.url, rest),
            _ => !rest.is_empty(),
        }
    }

    fn is_endless_copy(&self, to: Parts) -> bool {
        self.history.same_page.repeats >= MAX_COPIES
            || self.history.same_text.repeats >= MAX_SAME_TEXT
            || (self.variants > MAX_COPIES && !to.query.is_empty())
    }
}

/// The fetch status of a URL whose shape alone shows that it is made up.
pub(crate) fn by_url_shape(url: &str) -> Option<FetchStatus> {
    let parts = Parts::of(url);
    if url.len() > limits::URL_BYTES {
        Some(trap(&format!("overlong URL: more than {} bytes", limits::URL_BYTES)))
    } else if parts.segments().count() > MAX_SEGMENTS || repeats(parts) > MAX_REPEATS {
        Some(trap("endless path: its segments repeat, or there are too many"))
    } else {
        None
    }
}

/// The fetch status that stands for all links from which the session id `name` was dropped.
pub(crate) fn session_id(name: &str) -> FetchStatus {
    trap(&format!("session id: {name} was dropped from links, so that each page is read once"))
}

fn trap(rule: &str) -> FetchStatus {
    FetchStatus::new(Status::Trap, rule)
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

/// Whether a page links to its own folder's name once more, as a relative link does at any depth.
fn recurses(page: Parts, links: &Links) -> bool {
    let mut below = links.targets.iter().filter_map(|target| target.strip_prefix(page.folder));
    below.any(|rest| repeats_folder(page, rest))
}

/// Whether `rest`, a path below the folder of `page`, has that folder's name in it.
fn repeats_folder(page: Parts, rest: &str) -> bool {
    rest.rsplit_once('/').is_some_and(|(folders, _)| {
        let own = page.folder.trim_end_matches('/').rsplit('/').next();
        folders.split('/').any(|name| Some(name) == own)
    })
}

/// A hash of the paths that a page links to, except those that differ from its own only in their
/// numbers.
fn hash_of_other_kinds(page: Parts, links: &Links) -> u64 {
    let shape = |path: &str| path.replace(|c: char| c.is_ascii_digit(), "");
    let own = shape(page.path);
    let paths = links.targets.iter().map(|target| Parts::of(target).path);
    hash_words(paths.filter(|path| !shape(path).ends_with(&own)))
}

/// A hash of a text without the words of its own path, which a made-up page often shows.
fn hash_without_path(text: &str, url: Parts) -> u64 {
    let path = decode(url.path).to_lowercase();
    let own: HashSet<&str> = words(&path).filter(|word| !is_number(word)).collect();
    hash_words(words(&text.to_lowercase()).filter(|word| !own.contains(word)))
}
