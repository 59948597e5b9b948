//! Reconciling what a crawl found with what is published.
//!
//! A URL that was read replaces its entry. One that is gone or ruled out loses it. One that
//! failed keeps it, and so does one that an outage hides or that lies in a gap of the crawl.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use trawline_crawl::Gaps;
use trawline_model::{
    CrawlNotes, Entry, PageMetadata, SiteSpec, Status, StoreError, StoreWriter, UrlKey,
};

use super::loss::{Census, Loss};
use super::merge::merge_duplicates;
use super::outage::{self, Hold};
use super::run::Run;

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
    store: &mut dyn StoreWriter,
    run: &Run<'_>,
    notes: &CrawlNotes,
) -> Result<Reconciliation, StoreError> {
    let (crawl, spec, before) = (run.crawl, &run.spec, run.before.as_ref());
    let earlier =
        before.map(|site| store.entries(&site.spec.name)).transpose()?.unwrap_or_default();
    let census = Census::of(&earlier);
    let mut earlier: HashMap<_, _> =
        earlier.into_iter().map(|entry| (UrlKey::of(&entry.url), entry)).collect();
    // Pages under a root that the site has left could never be reached again.
    let before = before.filter(|site| site.notes.root == notes.root || notes.is_archive);
    let holds = match before {
        Some(_) if spec.is_web() => outage::hold(store, crawl, &earlier, run.request.accept_loss)?,
        _ => Vec::new(),
    };
    let held: HashSet<_> = holds.iter().map(|hold| UrlKey::of(&hold.url)).collect();

    let (mut result, mut gaps) =
        (Reconciliation::default(), Gaps::new(spec, notes, &run.credentials));
    let mut kept = Vec::new();
    store.records(crawl, &mut |found| {
        result.note(&found);
        gaps.note(&found);
        let key = UrlKey::of(&found.url);
        match found.record.fetch_status.status {
            _ if held.contains(&key) => return,
            // These judge one link, so the page counts as not reached.
            Status::NoFollow | Status::Trap | Status::TooDeep => return,
            status if status.keeps_copy() => kept.extend(earlier.remove(&key)),
            Status::Redirect => result.entries.push(found),
            _ => result.entries.extend(found.record.capture.is_some().then_some(found)),
        }
        earlier.remove(&key);
    })?;
    let doubted = take_held(store, &holds, &mut earlier, &mut kept)?;
    if let Some(before) = before.filter(|_| notes.incomplete.is_some()) {
        if gaps.has_bad_lines() {
            store.records(before.crawl, &mut |found| gaps.note_earlier(&found))?;
        }
        for entry in earlier.into_values() {
            if gaps.may_hold(&entry, own_id(store, spec, &entry)?.as_deref()) {
                kept.push(entry);
            }
        }
    }
    for entry in kept {
        // Globs choose among files, not among the documents in them.
        let is_ruled_out = entry.text().is_some() && gaps.rules_out(&entry.url);
        if !is_ruled_out || own_id(store, spec, &entry)?.is_some() {
            result.kept += u64::from(entry.page().is_some());
            result.entries.push(entry);
        }
    }

    result.conclude(store, notes, &census, &doubted)?;
    Ok(result)
}

/// Moves the entries that are held, and those that they used to lead to, from `unread` to `kept`.
/// Returns the ones that the site may have meant to lose.
fn take_held(
    store: &dyn StoreWriter,
    holds: &[Hold],
    unread: &mut HashMap<UrlKey, Entry>,
    kept: &mut Vec<Entry>,
) -> Result<HashSet<UrlKey>, StoreError> {
    let mut doubted = HashSet::default();
    for is_doubt in [false, true] {
        let holds = holds.iter().filter(|hold| hold.is_doubt == is_doubt);
        let mut pending: Vec<_> = holds.map(|hold| UrlKey::of(&hold.url)).collect();
        while let Some(key) = pending.pop() {
            let Some(entry) = unread.remove(&key) else { continue };
            pending.extend(entry.leads_to().map(UrlKey::of));
            if let Some(copy) = &entry.record.capture {
                let metadata = PageMetadata::unpack(&store.metadata(copy.content)?)?;
                let targets = metadata.links.targets.iter().chain(&metadata.canonical);
                pending.extend(targets.map(|url| UrlKey::of(url)));
            }
            doubted.extend(is_doubt.then_some(key));
            kept.push(entry);
        }
    }
    Ok(doubted)
}

/// The id that an entry came with, if it is a JSON Lines document.
fn own_id(
    store: &dyn StoreWriter,
    spec: &SiteSpec,
    entry: &Entry,
) -> Result<Option<String>, StoreError> {
    match entry.record.capture.as_ref().filter(|_| !spec.is_web()) {
        Some(copy) => Ok(PageMetadata::unpack(&store.metadata(copy.content)?)?.own_id),
        None => Ok(None),
    }
}

impl Reconciliation {
    fn note(&mut self, found: &Entry) {
        self.read += u64::from(found.text().is_some());
        let fetch_status = &found.record.fetch_status;
        self.add_example(fetch_status.status, &found.url, &fetch_status.detail);
    }

    fn add_example(&mut self, status: Status, url: &str, detail: &str) {
        let examples = self.examples.entry(status).or_default();
        if examples.len() < EXAMPLES {
            examples.push((url.to_owned(), detail.to_owned()));
        }
    }

    /// Orders and merges the entries, and sets them against `census`. Those that are `doubted`
    /// count as lost.
    fn conclude(
        &mut self,
        store: &dyn StoreWriter,
        notes: &CrawlNotes,
        census: &Census,
        doubted: &HashSet<UrlKey>,
    ) -> Result<(), StoreError> {
        self.entries.sort_unstable_by(|a, b| a.url.cmp(&b.url));
        merge_duplicates(store, &mut self.entries, notes)?;
        self.compare(store, census)?;
        self.is_unchanged = census.is_same_as(&self.entries);
        let is_sure = |entry: &&Entry| !doubted.contains(&UrlKey::of(&entry.url));
        self.loss = census.loss(&self.entries.iter().filter(is_sure).collect::<Vec<_>>());
        Ok(())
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
            let Some(capture) = entry.record.capture.as_mut().filter(|_| is_page) else {
                continue;
            };
            self.pages += 1;
            match census.page(&entry.url) {
                None => self.added += 1,
                Some(old) if old.content == capture.content => {}
                // Other bytes, such as a new timestamp in a footer, can give the very same page.
                Some(old)
                    if old.text_hash == capture.validators.text_hash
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
