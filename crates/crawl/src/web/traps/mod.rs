//! Rules that cut off the endless spaces of URLs that some servers make up.
//!
//! A rule never judges by numbers alone, since real pages differ in nothing else often enough.
//! Those that can be wrong need evidence from the pages read on the way, and refuse only links.

mod calendar;
mod not_found;

use std::sync::{Mutex, PoisonError};

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use trawline_model::{FetchStatus, Links, Status, Validators};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_seed};

use self::calendar::Calendar;
pub(crate) use self::not_found::is_soft_404;
use crate::address::{Parts, decode};
use crate::limits;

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
pub(super) struct History {
    /// A hash of the last page's text.
    last_text: u64,
    /// The run of pages with the same text, their own paths aside.
    same_text: Run,
    /// The run of pages that also lead to nothing but more of their kind.
    same_page: Run,
    /// The links in a row that made the query longer.
    growth: u8,
    calendar: Calendar,
}

/// A value, and how often in a row it has come again.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Run {
    hash: u64,
    repeats: u8,
}

impl Run {
    fn advance(&mut self, hash: u64) {
        let repeats = if hash == self.hash { self.repeats.saturating_add(1) } else { 0 };
        *self = Self { hash, repeats };
    }
}

/// Whether the rules need the text of a page on every crawl, even if it has not changed.
pub(super) fn needs_text(url: &str, links: &Links) -> bool {
    let url = Parts::of(url);
    calendar::is_dated(url) || recurses(url, links)
}

/// Counts the queries under which a path has served the same text. Unlike a [`History`] it sees
/// across paths of links, which is what catches session ids of unknown names and sort orders.
#[derive(Default)]
pub(super) struct Variants(Mutex<HashMap<u64, u8>>);

impl Variants {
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

/// A page whose links are about to be judged.
pub(super) struct Suspect<'a> {
    url: Parts<'a>,
    history: History,
    /// See [`recurses`].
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
        validators: &Validators,
        text: Option<&str>,
        links: &Links,
        variants: &Variants,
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
            // The text is the same even if leaving out two different paths hides that.
            history.same_text.hash = text_hash;
        }
        history.same_text.advance(text_hash);
        // Only a likely copy is worth a look at each of its links.
        let may_be_copy = history.same_text.repeats > 0 || !url.query.is_empty();
        let page_hash =
            if may_be_copy { text_hash ^ hash_of_other_kinds(url, links) } else { text_hash };
        history.same_page.advance(page_hash);
        history.calendar.advance(url, text, links);
        let variants = if url.query.is_empty() { 0 } else { variants.count(url, page_hash) };
        Self { url, history, recurses, variants }
    }

    /// The history to pass on to a link's target, or the rule that cuts the link off.
    pub fn judge(&self, target: &str) -> Result<History, FetchStatus> {
        let to = Parts::of(target);
        let grows = to.path == self.url.path && to.query.len() > self.url.query.len();
        let growth = if grows { self.history.growth.saturating_add(1) } else { 0 };
        let rule = if growth > MAX_GROWTH {
            Some("growing query: each page links to itself with a longer query")
        } else if self.echoes(to) {
            Some("endless path: the same page is served at ever longer paths")
        } else if self.is_endless_copy(to) {
            Some("endless copies: the same text is served at one URL after another")
        } else if self.history.calendar.is_endless() && calendar::is_dated(to) {
            Some("calendar: its pages differ only in their dates")
        } else {
            None
        };
        match rule.map(trap).or_else(|| misshapen(target)) {
            Some(fetch_status) => Err(fetch_status),
            None => Ok(History { growth, ..self.history.clone() }),
        }
    }

    /// One copy may be an alias, such as `latest/`, with real pages below it. Two in a row are not.
    fn echoes(&self, to: Parts) -> bool {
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

/// The verdict on a URL whose shape alone shows that it is made up.
pub(super) fn misshapen(url: &str) -> Option<FetchStatus> {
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
pub(super) fn session_id(name: &str) -> FetchStatus {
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

/// A hash of the paths that a page links to, less those that are its own but for their numbers.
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
