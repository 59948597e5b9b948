//! Reconciling what a crawl found with what is published.
//!
//! A URL that was read replaces its entry. One that is gone or ruled out loses it. One that
//! failed keeps it, and so does one that an incomplete crawl did not reach.

use std::collections::BTreeMap;

use foldhash::HashMap;
use trawline_model::{CrawlId, CrawlNotes, Entry, Site, Status, StoreError, StoreWriter, UrlKey};

use super::loss::{Census, Loss};
use super::merge::merge_duplicates;

/// The examples that a summary gives of each status.
const EXAMPLES: usize = 3;

/// A site as it will be published, and how that differs from what it was.
#[derive(Default)]
pub(super) struct Reconciliation {
    /// Ordered by URL.
    pub entries: Vec<Entry>,
    pub pages: u64,
    /// The pages that this crawl read, duplicates included.
    pub read: u64,
    pub added: u64,
    pub changed: u64,
    pub removed: u64,
    /// The earlier copies that stay although this crawl did not read them.
    pub kept: u64,
    pub duplicates: u64,
    /// Whether every URL leads to the same content as before.
    pub is_unchanged: bool,
    pub loss: Option<Loss>,
    /// For each status, its first few URLs and their particulars.
    pub examples: BTreeMap<Status, Vec<(String, String)>>,
}

pub(super) fn reconcile(
    store: &dyn StoreWriter,
    crawl: CrawlId,
    notes: &CrawlNotes,
    before: Option<&Site>,
) -> Result<Reconciliation, StoreError> {
    let earlier =
        before.map(|site| store.entries(&site.spec.name)).transpose()?.unwrap_or_default();
    let census = Census::of(&earlier);
    let mut earlier: HashMap<_, _> =
        earlier.into_iter().map(|entry| (UrlKey::of(&entry.url), entry)).collect();

    let mut result = Reconciliation::default();
    store.findings(crawl, &mut |found| {
        let earlier = earlier.remove(&UrlKey::of(&found.url));
        result.note(&found);
        match found.finding.verdict.status {
            status if status.keeps_copy() => result.keep(earlier),
            // These judge one link, and a page that was not read may hold a better one.
            Status::NoFollow | Status::Trap if notes.incomplete.is_some() => result.keep(earlier),
            Status::Redirect => result.entries.push(found),
            _ => result.entries.extend(found.finding.capture.is_some().then_some(found)),
        }
    })?;
    // Pages under a root that the site has left could never be reached again.
    if notes.incomplete.is_some() && before.is_some_and(|site| site.notes.root == notes.root) {
        for entry in earlier.into_values() {
            result.keep(Some(entry));
        }
    }

    result.entries.sort_unstable_by(|a, b| a.url.cmp(&b.url));
    merge_duplicates(store, &mut result.entries, notes)?;
    result.compare(store, &census)?;
    result.is_unchanged = census.is_same_as(&result.entries);
    result.loss = census.loss(&result.entries);
    Ok(result)
}

impl Reconciliation {
    fn note(&mut self, found: &Entry) {
        self.read += u64::from(found.text().is_some());
        let verdict = &found.finding.verdict;
        self.add_example(verdict.status, &found.url, &verdict.detail);
    }

    fn add_example(&mut self, status: Status, url: &str, detail: &str) {
        let examples = self.examples.entry(status).or_default();
        if examples.len() < EXAMPLES {
            examples.push((url.to_owned(), detail.to_owned()));
        }
    }

    fn keep(&mut self, earlier: Option<Entry>) {
        self.kept += u64::from(earlier.as_ref().is_some_and(|entry| entry.page().is_some()));
        self.entries.extend(earlier);
    }

    /// Counts the pages by how they differ from those of `census`.
    fn compare(&mut self, store: &dyn StoreWriter, census: &Census) -> Result<(), StoreError> {
        let mut entries = std::mem::take(&mut self.entries);
        for entry in &mut entries {
            if let Some(into) = &entry.merged_into {
                self.duplicates += 1;
                self.add_example(Status::Duplicate, &entry.url, into);
            }
            let is_page = entry.page().is_some();
            let Some(capture) = entry.finding.capture.as_mut().filter(|_| is_page) else {
                continue;
            };
            self.pages += 1;
            match census.page(&entry.url) {
                None => self.added += 1,
                Some(old) if old.content == capture.content => {}
                // Other bytes, such as a new timestamp in a footer, can give the very same page.
                Some(old)
                    if old.text_hash == capture.stamp.text_hash
                        && store.content(old.content)? == store.content(capture.content)? =>
                {
                    capture.content = old.content;
                }
                Some(_) => self.changed += 1,
            }
        }
        self.entries = entries;
        self.removed = census.pages() - (self.pages - self.added);
        Ok(())
    }
}
