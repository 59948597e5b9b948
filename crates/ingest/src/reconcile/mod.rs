//! Reconciling: laying the records of a crawl over the entries that are published.
//!
//! A URL that was read replaces its entry, and one that is gone, excluded or withdrawn by its site
//! loses it. A URL keeps its entry if it failed, if an outage masks its failure, or if an incomplete
//! crawl did not reach it.

mod duplicates;
mod loss_guard;
mod off_topic;
mod outage;

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use trawline_crawl::Unreached;
use trawline_model::{
    CrawlId, CrawlNotes, Entry, PageMetadata, Site, SiteSpec, Status, StatusClass, StoreError,
    StoreWriter, UrlKey,
};
use trawline_topic::Topic;

use crate::commit::MAX_EDITS;
use crate::indexing::Edit;
use duplicates::merge_duplicates;
pub use loss_guard::Loss;
use loss_guard::PreviousSnapshot;
pub(crate) use loss_guard::{FEW_PAGES, ShownLoss};
use outage::MaskedFailure;

/// The examples that a summary gives of each status.
const EXAMPLES: usize = 3;

/// A site as it will be published, and how that differs from what it was.
#[derive(Default)]
pub(crate) struct Reconciliation {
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
    /// When the oldest of them was read.
    pub oldest_copy_at: Option<i64>,
    pub duplicates: u64,
    /// The pages that were read, and are not about the topic of the crawl.
    pub off_topic: u64,
    /// The pages that have new content, if all other URLs lead where they did, and those are few.
    pub edits: Option<Vec<Edit>>,
    pub loss: Option<Loss>,
    /// For each status, its first few URLs and their details.
    pub examples: BTreeMap<Status, Vec<(String, String)>>,
}

/// Lays the records of a crawl of `spec` over `published_site`, which an earlier crawl made.
pub(crate) fn reconcile(
    store: &mut dyn StoreWriter,
    crawl_id: CrawlId,
    spec: &SiteSpec,
    published_site: Option<&Site>,
    notes: &CrawlNotes,
    accept_loss: bool,
    topic: Option<&Topic>,
) -> Result<Reconciliation, StoreError> {
    let before = published_site;
    let published =
        before.map(|site| store.entries(&site.spec.name)).transpose()?.unwrap_or_default();
    let previous = PreviousSnapshot::of(&published);
    let mut published: HashMap<_, _> =
        published.into_iter().map(|entry| (UrlKey::of(&entry.url), entry)).collect();
    // What was read with credentials must not live on in a site that anyone may see.
    if before.is_some_and(|site| site.spec.needs_credentials && !spec.needs_credentials) {
        published.clear();
    }
    // Pages under a root that the site has left could never be reached again.
    let before = before.filter(|site| site.notes.root == notes.root || notes.is_archive);
    let masked = match before {
        Some(_) if spec.is_web() => {
            outage::find_masked_failures(store, crawl_id, &published, accept_loss)?
        }
        _ => Vec::new(),
    };
    let masked_urls: HashSet<_> = masked.iter().map(|failure| UrlKey::of(&failure.url)).collect();

    let (mut result, gaps) =
        (Reconciliation::default(), Unreached::new(spec, notes, before.map(|site| &site.notes)));
    let (mut kept, mut failed) = (Vec::new(), HashSet::default());
    store.records(crawl_id, &mut |found| {
        result.note(&found);
        let key = UrlKey::of(&found.url);
        let status = found.record.fetch_status.status;
        if status.class() == StatusClass::Failed && previous.page(&found.url).is_some() {
            failed.insert(key);
        }
        match status {
            _ if masked_urls.contains(&key) => return,
            // These statuses are about one link to the page, so the page counts as not reached.
            Status::NoFollow | Status::Trap | Status::TooDeep => return,
            _ if status.keeps_copy() => kept.extend(published.remove(&key)),
            Status::Redirect => result.entries.push(found),
            // A crawl ends at once if its start page fails and has no entry. Later crawls must go
            // on, so that the loss of the pages behind a withdrawn start page can be accepted.
            Status::Denied if notes.start.as_ref() == Some(&found.url) => {
                result.entries.push(found);
            }
            _ => result.entries.extend(found.record.capture.is_some().then_some(found)),
        }
        published.remove(&key);
    })?;
    let mut suspected_losses = keep_masked(store, &masked, &mut published, &mut kept)?;
    // If most pages fail, keeping their copies would pass an outage off as a fresh crawl.
    if failed.len() as u64 > result.read.max(previous.pages() / 2).max(FEW_PAGES - 1) {
        if accept_loss {
            kept.retain(|entry| !failed.contains(&UrlKey::of(&entry.url)));
        } else {
            suspected_losses.extend(failed);
        }
    }
    if before.is_some() && notes.incomplete.is_some() {
        for entry in published.into_values() {
            if gaps.may_hold(&entry, own_id(store, spec, &entry)?.as_deref()) {
                kept.push(entry);
            }
        }
    }
    for entry in kept {
        // Globs choose among files, not among the documents in them.
        let is_ruled_out = entry.text().is_some() && gaps.rules_out(&entry.url);
        if !is_ruled_out || own_id(store, spec, &entry)?.is_some() {
            result.keep(entry, published_site);
        }
    }

    // A folder's files are judged as they are read, and never stored if they are off the topic.
    if let Some(topic) = topic.filter(|_| spec.is_web()) {
        result.leave_out_off_topic(store, topic, &previous)?;
    }
    result.conclude(store, notes, &previous, &suspected_losses)?;
    Ok(result)
}

/// Moves the entries of masked failures, and those that they used to link to, from `unread` to
/// `kept`. Returns the ones that the site may have removed on purpose.
fn keep_masked(
    store: &dyn StoreWriter,
    masked: &[MaskedFailure],
    unread: &mut HashMap<UrlKey, Entry>,
    kept: &mut Vec<Entry>,
) -> Result<HashSet<UrlKey>, StoreError> {
    let mut suspected_losses = HashSet::default();
    for may_be_intended in [false, true] {
        let masked = masked.iter().filter(|failure| failure.may_be_intended == may_be_intended);
        let mut pending: Vec<_> = masked.map(|failure| UrlKey::of(&failure.url)).collect();
        while let Some(key) = pending.pop() {
            let Some(entry) = unread.remove(&key) else { continue };
            pending.extend(entry.leads_to().map(UrlKey::of));
            if let Some(copy) = &entry.record.capture {
                let metadata = PageMetadata::unpack(&store.metadata(copy.content)?)?;
                let targets = metadata.links.targets.iter().chain(&metadata.canonical);
                pending.extend(targets.map(|url| UrlKey::of(url)));
            }
            suspected_losses.extend(may_be_intended.then_some(key));
            kept.push(entry);
        }
    }
    Ok(suspected_losses)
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

    /// Carries over an entry of the `previous` site that this crawl did not read.
    fn keep(&mut self, mut entry: Entry, previous: Option<&Site>) {
        entry.read_at = entry.read_at.or(previous.map(Site::read_at));
        if entry.page().is_some() {
            self.kept += 1;
            self.oldest_copy_at = self.oldest_copy_at.into_iter().chain(entry.read_at).min();
        }
        self.entries.push(entry);
    }

    fn add_example(&mut self, status: Status, url: &str, detail: &str) {
        let examples = self.examples.entry(status).or_default();
        if examples.len() < EXAMPLES {
            examples.push((url.to_owned(), detail.to_owned()));
        }
    }

    /// Sorts and merges the entries, and compares them with `previous`. The `suspected_losses`
    /// count as lost although their entries stay.
    fn conclude(
        &mut self,
        store: &dyn StoreWriter,
        notes: &CrawlNotes,
        previous: &PreviousSnapshot,
        suspected_losses: &HashSet<UrlKey>,
    ) -> Result<(), StoreError> {
        self.entries.sort_unstable_by(|a, b| a.url.cmp(&b.url));
        merge_duplicates(store, &mut self.entries, notes)?;
        self.edits = previous.has_same_urls(&self.entries).then(Vec::new);
        self.compare(store, previous)?;
        let is_sure = |entry: &&Entry| !suspected_losses.contains(&UrlKey::of(&entry.url));
        self.loss = previous.loss(&self.entries.iter().filter(is_sure).collect::<Vec<_>>());
        Ok(())
    }

    /// Counts the pages by how they differ from those of `previous`.
    fn compare(
        &mut self,
        store: &dyn StoreWriter,
        previous: &PreviousSnapshot,
    ) -> Result<(), StoreError> {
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
            match previous.page(&entry.url) {
                None => self.added += 1,
                Some(old) if old.content == capture.content => {}
                // Other bytes, such as a new timestamp in a footer, can give the very same page.
                Some(old)
                    if old.text_hash == capture.validators.text_hash
                        && store.content(old.content)? == store.content(capture.content)? =>
                {
                    capture.content = old.content;
                }
                Some(_) => {
                    self.changed += 1;
                    self.edits.take_if(|edits| edits.len() == MAX_EDITS);
                    if let Some(edits) = &mut self.edits {
                        edits.push(Edit { url: entry.url.clone(), content: capture.content });
                    }
                }
            }
        }
        self.entries = entries;
        self.removed = previous.pages() - (self.pages - self.added);
        Ok(())
    }
}
