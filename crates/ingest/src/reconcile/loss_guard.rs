//! The loss guard: how much of a site would be lost by publishing it.

use std::fmt;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use trawline_model::{ContentId, Entry, UrlKey};

/// Losing fewer pages than this is never taken for an accident, unless they are all there were.
const FEW_PAGES: u64 = 5;

/// A loss too large to publish unless the operator accepts it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Loss {
    /// The site's name.
    pub site: String,
    /// Its published pages.
    pub pages: u64,
    /// Those that would be lost. A page that only moved is not.
    pub lost_pages: u64,
    /// The bytes of its published text.
    pub text: u64,
    /// The bytes of text that it would have.
    pub remaining_text: u64,
}

impl Loss {
    /// The share of the site's text that would be lost, out of 100.
    #[must_use]
    pub fn lost_percent(&self) -> u64 {
        self.text.saturating_sub(self.remaining_text) * 100 / self.text.max(1)
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { site, pages, lost_pages, .. } = self;
        let lost_share = self.lost_percent();
        write!(
            f,
            "this crawl of \"{site}\" would lose {lost_pages} of its {pages} pages and \
             {lost_share}% of its text, so nothing was published and search is unchanged; if the \
             site has really shrunk, run it again with --accept-loss"
        )
    }
}

/// A summary of a site's published entries, to compare a crawl with.
pub(crate) struct PreviousSnapshot {
    pages: HashMap<UrlKey, PreviousPage>,
    text: u64,
    digest: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct PreviousPage {
    pub content: ContentId,
    pub text_hash: u64,
}

impl PreviousSnapshot {
    pub fn of(entries: &[Entry]) -> Self {
        let page = |entry: &Entry| {
            let capture = entry.page()?;
            Some((
                UrlKey::of(&entry.url),
                PreviousPage { content: capture.content, text_hash: capture.validators.text_hash },
            ))
        };
        Self {
            pages: entries.iter().filter_map(page).collect(),
            text: text(entries.iter()),
            digest: digest(entries),
        }
    }

    pub fn page(&self, url: &str) -> Option<PreviousPage> {
        self.pages.get(&UrlKey::of(url)).copied()
    }

    pub fn pages(&self) -> u64 {
        self.pages.len() as u64
    }

    /// Whether `entries` would publish the same pages and links.
    pub fn is_same_as(&self, entries: &[Entry]) -> bool {
        self.digest == digest(entries)
    }

    /// The loss in replacing these entries with `entries`, if it is too large.
    pub fn loss(&self, entries: &[&Entry]) -> Option<Loss> {
        let (pages, lost_pages, remaining_text) =
            (self.pages(), self.lost_pages(entries), text(entries.iter().copied()));
        let is_too_large = (lost_pages >= FEW_PAGES && lost_pages * 10 > pages)
            || lost_pages == pages
            || remaining_text * 2 <= self.text;
        let site = String::new();
        (pages > 0 && is_too_large).then_some(Loss {
            site,
            pages,
            lost_pages,
            text: self.text,
            remaining_text,
        })
    }

    /// The pages that have not stayed, nor moved with their text, nor redirect to a new page
    /// of their own.
    fn lost_pages(&self, entries: &[&Entry]) -> u64 {
        if self.pages.is_empty() {
            return 0;
        }
        let pages = || entries.iter().copied().filter(|entry| entry.page().is_some());
        let texts: HashSet<u64> =
            pages().filter_map(Entry::page).map(|page| page.validators.text_hash).collect();
        let mut missing = self.pages.clone();
        // For each new page, the missing ones that lead to it.
        let mut arrivals: HashMap<UrlKey, usize> = pages()
            .map(|entry| (UrlKey::of(&entry.url), 0))
            .filter(|(key, _)| missing.remove(key).is_none())
            .collect();
        missing.retain(|_, old| !texts.contains(&old.text_hash));
        let left = entries.iter().filter(|entry| missing.contains_key(&UrlKey::of(&entry.url)));
        for to in left.filter_map(|entry| entry.leads_to()) {
            arrivals.entry(UrlKey::of(to)).and_modify(|count| *count += 1);
        }
        let moved = arrivals.values().filter(|&&count| count == 1).count();
        // If a whole site redirects to one page, the crawl sees only the start page do so.
        let is_replaced = moved == 1 && missing.len() == self.pages.len() && missing.len() > 1;
        (missing.len() - if is_replaced { 0 } else { moved }) as u64
    }
}

fn text<'a>(entries: impl Iterator<Item = &'a Entry>) -> u64 {
    entries.filter_map(Entry::page).map(|page| u64::from(page.validators.text_len)).sum()
}

/// A hash of where each URL leads, whatever their order.
fn digest(entries: &[Entry]) -> u64 {
    let hash = |entry: &Entry| {
        FixedState::default().hash_one((
            &entry.url,
            entry.text().map(|text| text.content),
            entry.leads_to(),
        ))
    };
    entries.iter().map(hash).fold(0, u64::wrapping_add)
}
