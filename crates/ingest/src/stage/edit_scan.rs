//! Recrawling a folder or file in which only the text of some pages has changed, if anything.
//!
//! The crawl runs against a frontier in memory, which compares each record with the published one
//! and writes nothing. It gives up at any other difference, and an ordinary crawl follows.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};
use trawline_crawl::{Crawl, RunOutcome, is_page_file};
use trawline_model::{
    Claim, ContentId, ContentKey, ContentStore, CrawlCounts, CrawlNotes, CrawlRecord, CrawlWriter,
    DepthChange, Entry, Frontier, FrontierEntry, PackedPage, Published, Site, Status, StoreError,
    StoreWriter, UrlKey, UrlState,
};

use super::StagedCrawl;
use crate::commit::MAX_EDITS;
use crate::indexing::Edit;
use crate::{CrawlEvent, IngestError, Unread};

/// The bytes of new content that are held in memory.
const MAX_BYTES: usize = 32 << 20;

/// The new entry of a page, with its content unless that is the same as before.
type EditedPage = (Entry, Option<PackedPage>);

/// The pages that were read anew.
#[derive(Clone, Default)]
pub(crate) struct Amendment {
    pub entries: Vec<Entry>,
    /// Those that differ in more than their bytes.
    pub edits: Vec<Edit>,
}

impl StagedCrawl {
    /// Stages the edited pages alone, if the source differs in nothing else from what is published.
    pub(super) fn stage_edits(
        &self,
        writer: &mut dyn StoreWriter,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<Option<Amendment>, IngestError> {
        let Some(site) = self.previous.as_ref().filter(|site| self.can_amend(site)) else {
            return Ok(None);
        };
        let Some(edited) = self.scan(writer, site, observe)? else { return Ok(None) };
        let (mut frontier, mut amendment) = (writer.open_crawl(self.id)?, Amendment::default());
        for (mut entry, page) in edited {
            if let Some((capture, page)) = entry.record.capture.as_mut().zip(page) {
                let key = ContentKey::new(&entry.url, &capture.validators);
                capture.content = frontier.put(&page, key)?;
                amendment.edits.push(Edit { url: entry.url.clone(), content: capture.content });
            }
            frontier
                .offer(&FrontierEntry { url: entry.url.clone(), ..FrontierEntry::default() })?;
            frontier.settle(&entry.url, &entry.record)?;
            amendment.entries.push(entry);
        }
        Ok(frontier.commit().map(|()| Some(amendment))?)
    }

    /// Whether `site` is just what its crawl read, and this crawl would read it in the same way.
    fn can_amend(&self, Site { spec, notes, .. }: &Site) -> bool {
        let is_whole = notes.incomplete.is_none() && notes.kept_pages == 0 && !notes.is_archive;
        let is_plain = self.focus.is_none() && self.request.warc.is_none() && !spec.options.render;
        is_whole
            && is_plain
            && notes.left_out.is_some()
            && *spec == self.spec
            && self.request.is_on_disk()
    }

    fn scan(
        &self,
        store: &dyn Published,
        site: &Site,
        observe: &mut dyn FnMut(CrawlEvent<'_>),
    ) -> Result<Option<Vec<EditedPage>>, IngestError> {
        let files = self.request.changed_files.as_deref();
        let files =
            files.filter(|it| !site.notes.has_partials && it.iter().all(|it| is_page_file(it)));
        let mut records = files.is_none().then(HashMap::default);
        if let Some(records) = &mut records {
            store.records(site.crawl, &mut |it| {
                records.insert(UrlKey::of(&it.url), it.record);
            })?;
        }
        let differs = AtomicBool::default();
        let mut scan = EditScan::new(store, site, records, &differs);
        let (crawler, mut failures) = (Crawl { stop: &differs, ..self.crawler() }, Vec::new());
        let outcome = match files {
            Some(files) => crawler.run_on_files(files, &mut scan)?,
            None => crawler.run(&mut scan, &mut |progress| {
                observe(CrawlEvent::Progress(progress));
                failures.extend(progress.problem.map(|(url, status)| Unread::at(url, status)));
                differs.fetch_or(self.request.is_stopped(), Ordering::Relaxed);
                ControlFlow::Continue(())
            })?,
        };
        let (now, before) = (&scan.notes, &site.notes);
        let met_all = match (files, &scan.records) {
            (Some(files), _) => scan.pages == files.len(),
            (None, rest) => {
                rest.as_ref().is_some_and(HashMap::is_empty)
                    && (&now.start, &now.warnings) == (&before.start, &before.warnings)
            }
        };
        let is_alike = now.incomplete.is_none() && now.has_partials <= before.has_partials;
        if outcome != RunOutcome::Finished
            || differs.load(Ordering::Relaxed)
            || !(met_all && is_alike)
        {
            return Ok(None);
        }
        for failure in &failures {
            observe(CrawlEvent::Failed(failure));
        }
        Ok(Some(scan.edited))
    }
}

/// A frontier for the crawl of a folder, which claims each URL right after it has offered it.
struct EditScan<'a> {
    store: &'a dyn Published,
    site: &'a Site,
    /// The published records that have not been met again. A scan of a few files looks them up.
    records: Option<HashMap<UrlKey, CrawlRecord>>,
    differs: &'a AtomicBool,
    seen: HashSet<UrlKey>,
    offered: Option<FrontierEntry>,
    /// The content for the record that is settled next.
    content: Option<PackedPage>,
    pages: usize,
    notes: CrawlNotes,
    edited: Vec<EditedPage>,
    /// The hashes of the new texts, and the bytes of their content.
    texts: HashSet<u64>,
    bytes: usize,
}

impl<'a> EditScan<'a> {
    fn new(
        store: &'a dyn Published,
        site: &'a Site,
        records: Option<HashMap<UrlKey, CrawlRecord>>,
        differs: &'a AtomicBool,
    ) -> Self {
        let (seen, offered, content, pages, notes, edited, texts, bytes) = Default::default();
        Self {
            store,
            site,
            records,
            differs,
            seen,
            offered,
            content,
            pages,
            notes,
            edited,
            texts,
            bytes,
        }
    }

    fn give_up(&self) {
        self.differs.store(true, Ordering::Relaxed);
    }

    fn known(&self, url: &str) -> Result<Option<CrawlRecord>, StoreError> {
        Ok(match &self.records {
            Some(records) => records.get(&UrlKey::of(url)).cloned(),
            None => self.store.entry(&self.site.spec.name, url)?.map(|entry| entry.record),
        })
    }

    /// Notes the new record of a URL. Returns false unless it is a page that stays one, has no
    /// duplicate before or after, and keeps over half of its text, as the loss guard wants of a site.
    fn note_edit(&mut self, url: &str, record: &CrawlRecord) -> Result<bool, StoreError> {
        let (store, name, content) = (self.store, &self.site.spec.name, self.content.take());
        let before =
            store.entry(name, url)?.filter(|it| it.record.fetch_status == record.fetch_status);
        let Some(before) = before else { return Ok(false) };
        let (Some(old), Some(mut new)) = (before.page(), record.capture.clone()) else {
            return Ok(false);
        };
        let (was, is) = (&old.validators, &new.validators);
        let is_shared = was.text_hash != is.text_hash
            && (!self.texts.insert(is.text_hash)
                || store.has_text(name, is.text_hash.cast_signed())?);
        if is_shared || is.text_len <= was.text_len / 2 || store.index_context(name, url)?.is_none()
        {
            return Ok(false);
        }
        // Other bytes, such as a new timestamp in a footer, can give the very same page.
        let published = store.content(old.content)?;
        let content = content.filter(|page| *page != published);
        new.content = old.content;
        self.bytes += content.as_ref().map_or(0, |page| page.metadata.len() + page.body.len());
        let record = CrawlRecord { capture: Some(new), ..record.clone() };
        self.edited.push((Entry { record, ..before }, content));
        Ok(self.edited.len() <= MAX_EDITS && self.bytes <= MAX_BYTES)
    }
}

impl Frontier for EditScan<'_> {
    fn offer(&mut self, entry: &FrontierEntry) -> Result<bool, StoreError> {
        let is_new = self.seen.insert(UrlKey::of(&entry.url));
        if let Some(fetch_status) = entry.refusal.clone().filter(|_| is_new) {
            self.settle(&entry.url, &CrawlRecord { fetch_status, capture: None })?;
            return Ok(false);
        }
        self.offered = is_new.then(|| entry.clone());
        Ok(is_new)
    }

    fn claim(&mut self, _: usize) -> Result<Vec<Claim>, StoreError> {
        let Some(frontier_entry) = self.offered.take() else { return Ok(Vec::new()) };
        Ok(vec![Claim { known: self.known(&frontier_entry.url)?, frontier_entry }])
    }

    fn settle(&mut self, url: &str, record: &CrawlRecord) -> Result<(), StoreError> {
        let known = match &mut self.records {
            Some(records) => records.remove(&UrlKey::of(url)),
            None => self.known(url)?,
        };
        self.pages += usize::from(record.fetch_status.status == Status::Indexed);
        if known.as_ref() != Some(record) && !self.note_edit(url, record)? {
            self.give_up();
        }
        Ok(())
    }

    // Only web sites, archives and rendered pages call for the rest.

    fn raise_priority(&mut self, _: &str, _: i64, _: Option<&[u8]>) -> Result<(), StoreError> {
        Ok(())
    }

    fn lower_depth(&mut self, _: &str, _: u32) -> Result<(), StoreError> {
        Ok(())
    }

    fn claim_depth_changes(&mut self) -> Vec<DepthChange> {
        Vec::new()
    }

    fn forget(&mut self, _: &str) -> Result<(), StoreError> {
        self.give_up();
        Ok(())
    }

    fn url_state(&mut self, _: &str) -> Result<Option<UrlState>, StoreError> {
        self.give_up();
        Ok(None)
    }
}

impl ContentStore for EditScan<'_> {
    /// The content gets its id once the scan has succeeded. No store gives out a negative one.
    fn put(&mut self, page: &PackedPage, _: ContentKey) -> Result<ContentId, StoreError> {
        self.content = Some(page.clone());
        Ok(ContentId(-1))
    }

    fn metadata(&mut self, content: ContentId) -> Result<Vec<u8>, StoreError> {
        self.store.metadata(content)
    }

    fn content(&mut self, content: ContentId) -> Result<PackedPage, StoreError> {
        self.store.content(content)
    }
}

impl CrawlWriter for EditScan<'_> {
    fn notes(&mut self) -> Result<CrawlNotes, StoreError> {
        Ok(self.notes.clone())
    }

    fn set_notes(&mut self, notes: &CrawlNotes) -> Result<(), StoreError> {
        self.notes.clone_from(notes);
        Ok(())
    }

    fn counts(&mut self) -> Result<CrawlCounts, StoreError> {
        Ok(CrawlCounts::default())
    }

    fn commit(&mut self) -> Result<(), StoreError> {
        Ok(())
    }
}
