//! The loss guard: how much of a site would be lost by publishing a crawl.

use std::fmt;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use trawline_corpus::without_secrets;
use trawline_model::{ContentId, Entry, Published, Status, StoreError, UrlKey, stable_hash};

/// Losing fewer pages than this is never taken for an accident, unless they are all there were.
pub(crate) const FEW_PAGES: u64 = 5;
/// The most pages that a [`Loss`] lists, and that its message names.
const LISTED_PAGES: usize = 500;
const NAMED_PAGES: usize = 3;

/// A loss too large to publish unless the operator accepts it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(default)]
pub struct Loss {
    /// Tells this loss from one of other pages.
    #[schema(format = "uint32")]
    pub id: u32,
    /// The site's name.
    pub site: String,
    /// Its published pages.
    pub pages: u64,
    /// Those that would be lost. A page that only moved is not.
    pub lost_pages: u64,
    /// The first 500 of those, by URL.
    pub urls: Vec<String>,
    /// The bytes of its published text.
    pub text: u64,
    /// The bytes of text that it would have.
    pub remaining_text: u64,
    /// What most of the URLs that failed have in common, if any failed.
    #[schema(value_type = Option<String>)]
    pub failure: Option<Status>,
    /// Every page that would be lost.
    #[serde(skip)]
    pub(crate) keys: Arc<[UrlKey]>,
}

/// A loss that was held back and shown to the operator, who now accepts it.
pub(crate) struct ShownLoss {
    pub id: u32,
    pub pages: HashSet<UrlKey>,
    pub remaining_text: u64,
}

impl Loss {
    /// The share of the site's text that would be lost, out of 100.
    #[must_use]
    pub fn lost_percent(&self) -> u64 {
        self.text.saturating_sub(self.remaining_text) * 100 / self.text.max(1)
    }

    /// Whether what it loses beyond `shown` would be held back by itself.
    pub(crate) fn exceeds(&self, shown: &ShownLoss) -> bool {
        let further = self.keys.iter().filter(|key| !shown.pages.contains(key)).count() as u64;
        let pages = self.pages.saturating_sub(shown.pages.len() as u64);
        is_too_large((further, pages), (self.remaining_text, shown.remaining_text))
    }

    /// The same loss, with the site's name and the list of pages.
    pub(crate) fn describe(self, store: &dyn Published, site: &str) -> Result<Self, StoreError> {
        let lost: HashSet<_> = self.keys.iter().copied().collect();
        let urls = store.entries(site)?.into_iter().map(|entry| entry.url);
        let mut urls: Vec<_> = urls.filter(|url| lost.contains(&UrlKey::of(url))).collect();
        urls.sort_unstable();
        let id = u32::try_from(stable_hash(&urls) >> 32).unwrap_or_default();
        let urls = urls.iter().take(LISTED_PAGES).map(|url| without_secrets(url)).collect();
        Ok(Self { id, site: site.to_owned(), urls, ..self })
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { site, pages, lost_pages, urls, .. } = self;
        if let Some(failure) = self.failure {
            write!(f, "pages failed ({}): ", failure.meaning())?;
        }
        let is_outage = self.failure.is_some_and(Status::keeps_copy);
        let verb = if is_outage { "did not get" } else { "would lose" };
        write!(f, "this crawl of \"{site}\" {verb} {lost_pages} of its {pages} pages")?;
        if !urls.is_empty() {
            let rest = if urls.len() > NAMED_PAGES { ", …" } else { "" };
            write!(f, " ({}{rest})", urls[..urls.len().min(NAMED_PAGES)].join(", "))?;
        }
        write!(
            f,
            " and {}% of its text, so nothing was published and search is unchanged; if the site \
             has really shrunk, run it again with --accept-loss",
            self.lost_percent()
        )
    }
}

fn is_too_large((lost, pages): (u64, u64), (remaining_text, text): (u64, u64)) -> bool {
    let is_many = lost >= FEW_PAGES && lost * 10 > pages;
    pages > 0 && (is_many || lost == pages || remaining_text * 2 <= text)
}

/// A summary of a site's published entries, to compare a crawl with.
pub(super) struct PreviousSnapshot {
    pages: HashMap<UrlKey, PreviousPage>,
    text: u64,
    checksum: u64,
}

#[derive(Clone, Copy)]
pub(super) struct PreviousPage {
    pub content: ContentId,
    pub text_hash: u64,
}

impl PreviousSnapshot {
    pub fn of(entries: &[Entry]) -> Self {
        let page = |entry: &Entry| {
            let (content, text_hash) =
                entry.page().map(|it| (it.content, it.validators.text_hash))?;
            Some((UrlKey::of(&entry.url), PreviousPage { content, text_hash }))
        };
        Self {
            pages: entries.iter().filter_map(page).collect(),
            text: text(entries.iter()),
            checksum: checksum(entries),
        }
    }

    pub fn page(&self, url: &str) -> Option<PreviousPage> {
        self.pages.get(&UrlKey::of(url)).copied()
    }

    pub fn pages(&self) -> u64 {
        self.pages.len() as u64
    }

    /// Whether `entries` differ from these in the content of pages at most.
    pub fn has_same_urls(&self, entries: &[Entry]) -> bool {
        self.checksum == checksum(entries)
    }

    /// The loss in replacing these entries with `entries`, if it is too large. It has yet to be
    /// [described](Loss::describe).
    pub fn loss(&self, entries: &[&Entry]) -> Option<Loss> {
        let (keys, remaining_text) = (self.lost_pages(entries), text(entries.iter().copied()));
        let (pages, lost_pages, text) = (self.pages(), keys.len() as u64, self.text);
        is_too_large((lost_pages, pages), (remaining_text, text)).then(|| Loss {
            pages,
            lost_pages,
            text,
            remaining_text,
            keys,
            ..Loss::default()
        })
    }

    /// The pages that have not stayed, nor moved with their text, nor redirect to a new page
    /// of their own.
    fn lost_pages(&self, entries: &[&Entry]) -> Arc<[UrlKey]> {
        if self.pages.is_empty() {
            return Arc::default();
        }
        let pages = || entries.iter().copied().filter(|entry| entry.page().is_some());
        let texts: HashSet<u64> =
            pages().filter_map(Entry::page).map(|page| page.validators.text_hash).collect();
        let mut missing = self.pages.clone();
        // For each new page, the missing ones that redirect to it or are merged into it.
        let mut sources: HashMap<UrlKey, Vec<UrlKey>> = pages()
            .map(|entry| (UrlKey::of(&entry.url), Vec::new()))
            .filter(|(key, _)| missing.remove(key).is_none())
            .collect();
        missing.retain(|_, old| !texts.contains(&old.text_hash));
        for entry in entries {
            let key = UrlKey::of(&entry.url);
            if let Some(to) = entry.leads_to().filter(|_| missing.contains_key(&key)) {
                sources.entry(UrlKey::of(to)).and_modify(|from| from.push(key));
            }
        }
        let moved: HashSet<_> =
            sources.into_values().filter(|it| it.len() == 1).flatten().collect();
        // If a whole site redirects to one page, the crawl sees only the start page do so.
        let is_replaced =
            moved.len() == 1 && missing.len() == self.pages.len() && missing.len() > 1;
        missing.into_keys().filter(|key| is_replaced || !moved.contains(key)).collect()
    }
}

fn text<'a>(entries: impl Iterator<Item = &'a Entry>) -> u64 {
    entries.filter_map(Entry::page).map(|page| u64::from(page.validators.text_len)).sum()
}

/// A hash of where each URL leads, whatever their order. It is never stored.
fn checksum(entries: &[Entry]) -> u64 {
    let hash = |entry: &Entry| {
        let duplicate =
            entry.text().map(|text| entry.merged_into.is_some().then_some(text.content));
        FixedState::default().hash_one((&entry.url, duplicate, entry.leads_to()))
    };
    entries.iter().map(hash).fold(0, u64::wrapping_add)
}
