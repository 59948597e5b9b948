//! Crawls of folders, files, archives and standard input. Every file is listed, so links matter only to
//! the order in which a topic crawl spends its budget (`agenda`).

mod agenda;
mod bad_line;
mod documents;
pub(crate) mod items;
mod job;
mod kind;
mod pipeline;
mod shells;
mod walk;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use trawline_model::{
    CrawlRecord, FetchStatus, FrontierEntry, LinkScorer, Status, StatusClass, StoreError,
};

use self::agenda::Agenda;
pub(crate) use self::bad_line::BadLine;
use self::items::{Body, Bytes, Item};
use self::job::{Job, Read};
pub(crate) use self::kind::Kind;
pub use self::kind::is_readable;
pub(crate) use self::pipeline::Pipeline;
use self::shells::{Shell, Shells};
pub use self::walk::is_hidden;
use crate::address::{Parts, decode, page_id, url_of};
use crate::ledger::Ledger;
use crate::reader::Reader;
use crate::render::Renderer;
use crate::{Crawl, CrawlError, Ending, Source};

/// The files that stand for their folder, the likeliest first.
const INDEX_FILES: [&str; 6] =
    ["index.html", "index.htm", "index.md", "index.mdx", "_index.md", "readme.md"];

pub(crate) fn crawl(
    crawl: &Crawl,
    source: &Source,
    ledger: &mut Ledger,
) -> Result<Ending, CrawlError> {
    let options = &crawl.spec.options;
    let root = items::root(&crawl.spec.name, options)?;
    let reader = Arc::new(Reader::new(options, Some(root.clone()))?);
    let items = items::list(source, options, &root)?;
    ledger.notes.root.clone_from(&root);
    let scorer = crawl.focus.map(|focus| Arc::clone(&focus.scorer));
    let (pipeline, indexes, agenda) = (Pipeline::new(), BTreeMap::new(), Agenda::default());
    let renderer = Renderer::of(crawl)?;
    let shells = (renderer.is_some() && matches!(source, Source::Folder(_))).then(VecDeque::new);
    let mut run = Run { ledger, root, reader, scorer, pipeline, indexes, agenda, shells };
    // Without a budget every file is read, so their order is of no account.
    let focus = crawl.focus.filter(|_| options.is_best_first() && options.max_pages.is_some());
    for item in items {
        if crawl.stop.load(Ordering::Relaxed) {
            return Ok(Ending::Stopped);
        }
        match (focus, &item.body) {
            (Some(focus), Body::Page(Bytes::OnDisk(_), _)) => run.put_off(item, &*focus.scorer),
            _ => {
                if !run.take(item)? {
                    break;
                }
            }
        }
    }
    if let Some(focus) = focus {
        run.put_first(&focus.start_pages);
    }
    // Each file may change which is the most promising one.
    while run.settle_next()? || run.agenda.pop().map_or(Ok(false), |item| run.take(item))? {
        if crawl.stop.load(Ordering::Relaxed) {
            return Ok(Ending::Stopped);
        }
    }
    run.record_indexes()?;
    if crawl.tools.warc.is_some() {
        run.ledger
            .warn(format!("--warc archives only web sites, which {} is not", crawl.spec.name));
    }
    match (renderer, source, run.shells) {
        (Some(renderer), Source::Folder(folder), Some(queue)) if !queue.is_empty() => {
            let (ledger, reader, texts) = (run.ledger, &*run.reader, foldhash::HashSet::default());
            return Shells { ledger, reader, queue, texts }.render(crawl, &renderer, folder);
        }
        (Some(_), _, None) => {
            run.ledger.warn("--render applies only to web sites and folders".to_owned());
        }
        _ => {}
    }
    Ok(Ending::Finished)
}

/// An item that a worker has read.
struct Done {
    frontier_entry: FrontierEntry,
    known: Option<CrawlRecord>,
    origin: Origin,
    read: Result<Read, StoreError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    File,
    /// A capture of a URL that an earlier one has settled.
    Recapture,
    Other,
}

struct Run<'a, 'b> {
    ledger: &'a mut Ledger<'b>,
    /// What the URLs of files lie below. An archive gives its site another root.
    root: String,
    reader: Arc<Reader>,
    scorer: Option<Arc<dyn LinkScorer>>,
    pipeline: Pipeline<Done>,
    /// For each folder's URL, its best index file so far: its place in [`INDEX_FILES`], and its URL.
    indexes: BTreeMap<String, (usize, String)>,
    agenda: Agenda,
    /// The files that are empty without JavaScript, if they are to be rendered.
    shells: Option<VecDeque<Shell>>,
}

impl Run<'_, '_> {
    /// Starts on an item. Returns false if `--max-pages` leaves no room for it.
    fn take(&mut self, item: Item) -> Result<bool, StoreError> {
        // Any page under way may turn out to count against --max-pages.
        while (self.pipeline.is_full() || self.pipeline.len() >= self.ledger.room())
            && self.settle_next()?
        {}
        if self.ledger.room() == 0 && !matches!(item.body, Body::Skipped(_)) {
            self.ledger.mark_capped();
            return Ok(false);
        }
        self.start(item).map(|()| true)
    }

    fn put_off(&mut self, item: Item, scorer: &dyn LinkScorer) {
        self.note_index(&item.url);
        let path = item.url.strip_prefix(&self.ledger.notes.root).unwrap_or_default();
        let promise = scorer.appraise_path(&decode(path));
        self.agenda.add(item, promise);
    }

    /// Moves the folder's index file and these pages to the top of the agenda.
    fn put_first(&mut self, start_pages: &[String]) {
        let root = self.ledger.notes.root.clone();
        for url in start_pages.iter().filter_map(|name| url_of(&root, name)).chain([root.clone()]) {
            self.raise(&url, f64::INFINITY);
        }
    }

    fn raise(&mut self, url: &str, gain: f64) {
        let index = self.indexes.get(&format!("{}/", url.trim_end_matches('/')));
        self.agenda.raise(index.map_or(url, |(_, file)| file), gain);
    }

    fn start(&mut self, Item { url, depth, body }: Item) -> Result<(), StoreError> {
        if let Body::Skipped(fetch_status) = body {
            if fetch_status.status == Status::Redirect {
                self.note_index(&url);
            }
            return self.ledger.refuse(url, fetch_status);
        }
        let frontier_entry = FrontierEntry { url, depth, ..FrontierEntry::default() };
        let origin = match (self.ledger.offer(&frontier_entry)?, &body) {
            (true, Body::Page(..)) => Origin::File,
            (true, _) => Origin::Other,
            (false, Body::Captured(_)) => Origin::Recapture,
            (false, _) => return self.report_repeat(&frontier_entry.url, body),
        };
        let known = self.ledger.frontier.claim(1)?.pop().and_then(|claim| claim.known);
        let bytes = match &body {
            Body::Document(document, _) => {
                if let Some(field) = &document.unread_field {
                    self.ledger.warn(format!(
                        "documents without a \"text\" are indexed by their title alone; if their {field:?} is the text, rename it"
                    ));
                }
                document.len()
            }
            Body::Lost(fetch_status) => {
                let id = page_id(&self.root, &frontier_entry.url);
                self.ledger
                    .mark_incomplete(format!("{id} could not be read ({})", fetch_status.detail));
                0
            }
            Body::Captured(capture) => {
                if let Some(root) = &capture.root {
                    let notes = &mut self.ledger.notes;
                    (notes.root, notes.start) = (root.clone(), Some(frontier_entry.url.clone()));
                    notes.is_archive = true;
                }
                capture.len()
            }
            Body::Page(..) | Body::Skipped(_) => 0,
        };
        if origin == Origin::File {
            self.note_index(&frontier_entry.url);
        }
        let (reader, scorer) = (Arc::clone(&self.reader), self.scorer.clone());
        self.pipeline.push(bytes, move || {
            let job = Job {
                reader: &reader,
                scorer: scorer.as_deref(),
                url: &frontier_entry.url,
                known: known.as_ref(),
            };
            let read = job.read(body);
            Done { frontier_entry, known, origin, read }
        });
        Ok(())
    }

    /// Reports a document or file whose id an earlier one has taken.
    fn report_repeat(&mut self, url: &str, body: Body) -> Result<(), StoreError> {
        let (place, detail) = match body {
            Body::Document(document, line_url) => {
                let line = line_url.rsplit(':').next().unwrap_or_default();
                let detail = format!(
                    "line {line}: the id {:?} is taken already; give each document its own",
                    document.id
                );
                (line_url, detail)
            }
            _ => (format!("{url}:0"), "a document has this file's path as its id".to_owned()),
        };
        self.record(place, FetchStatus::new(Status::Unreadable, detail))
    }

    /// Settles a URL that needs no reading, unless it is taken.
    fn record(&mut self, url: String, fetch_status: FetchStatus) -> Result<(), StoreError> {
        let frontier_entry = FrontierEntry { url, ..FrontierEntry::default() };
        if self.ledger.offer(&frontier_entry)? {
            self.ledger.settle(&frontier_entry.url, fetch_status.into())?;
        }
        Ok(())
    }

    /// Returns whether there was anything left to settle.
    fn settle_next(&mut self) -> Result<bool, StoreError> {
        let Some(Done { frontier_entry, known, origin, read }) = self.pipeline.pop() else {
            return Ok(false);
        };
        let (outcome, gains) = read?;
        for (target, gain) in gains {
            self.raise(&target, gain);
        }
        match (origin, outcome.fetch_status.status, &mut self.shells) {
            (Origin::File, Status::NeedsJavaScript, Some(shells)) => {
                shells.push_back(Shell { frontier_entry, known });
            }
            (Origin::Recapture, status, _) if status.class() == StatusClass::Failed => {}
            (Origin::Recapture, ..) => self.ledger.resettle(&frontier_entry.url, outcome)?,
            _ => self.ledger.settle(&frontier_entry.url, outcome)?,
        }
        self.ledger.commit_if_due()?;
        Ok(true)
    }

    fn note_index(&mut self, url: &str) {
        let parts = Parts::of(url);
        if let Some(place) =
            INDEX_FILES.iter().position(|name| name.eq_ignore_ascii_case(parts.file))
        {
            let candidate = (place, url.to_owned());
            let best =
                self.indexes.entry(parts.folder.to_owned()).or_insert_with(|| candidate.clone());
            if candidate < *best {
                *best = candidate;
            }
        }
    }

    /// Redirects each folder to its index file, as a web server would, so that links reach it.
    fn record_indexes(&mut self) -> Result<(), StoreError> {
        for (folder, (_, index)) in std::mem::take(&mut self.indexes) {
            let redirect = FetchStatus::new(Status::Redirect, &index);
            if folder == self.ledger.notes.root {
                self.ledger.notes.start = Some(index);
            } else {
                self.record(folder.trim_end_matches('/').to_owned(), redirect.clone())?;
            }
            self.record(folder, redirect)?;
        }
        Ok(())
    }
}

fn unreadable(error: &std::io::Error) -> FetchStatus {
    FetchStatus::new(Status::Unreadable, error.to_string())
}
