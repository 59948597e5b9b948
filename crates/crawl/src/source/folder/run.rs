//! The crawl loop of a folder, file or archive.
//!
//! Every file is listed, so links matter only to the order in which a focused crawl spends its budget.

use std::collections::{BTreeMap, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use trawline_model::BadLine;
use trawline_model::{
    CrawlRecord, FetchStatus, FrontierEntry, LinkScorer, Status, StatusClass, StoreError,
};

use super::focus_order::FocusOrder;
use super::item_parser::{ItemParser, ParsedItem};
use super::items::{self, Body, Bytes, Item};
use super::pipeline::Pipeline;
use super::shells::{Shell, ShellRenderer};
use crate::crawl::Crawl;
use crate::error::CrawlError;
use crate::frontier::recorder::CrawlRecorder;
use crate::parse::file_kind::FileKind;
use crate::parse::page::PageParser;
use crate::progress::RunOutcome;
use crate::render::renderer::Renderer;
use crate::source::location::Source;
use crate::uri::{Parts, decode, page_id, url_of};

/// The files that stand for their folder, the likeliest first.
const INDEX_FILES: [&str; 6] =
    ["index.html", "index.htm", "index.md", "index.mdx", "_index.md", "readme.md"];

/// With more bad lines than this, a crawl removes no document that it did not meet.
const REMEMBERED_BAD_LINES: usize = 1000;

/// Reads all that `source` holds or, of a folder, `only` some files.
pub(crate) fn crawl_files(
    crawl: &Crawl,
    source: &Source,
    only: Option<&[PathBuf]>,
    recorder: &mut CrawlRecorder,
) -> Result<RunOutcome, CrawlError> {
    let options = &crawl.spec.options;
    let root = items::root(&crawl.spec.name, options)?;
    let mut parser = PageParser::new(options, Some(root.clone()))?;
    if let Some(layout) = items::layout_of(source, options).filter(|_| options.base_url.is_some()) {
        parser = parser.with_layout(layout);
    }
    let parser = Arc::new(parser);
    let items = items::list(source, only, options, &root)?;
    recorder.notes.root.clone_from(&root);
    let scorer = crawl.focus.map(|focus| Arc::clone(&focus.scorer));
    let (pipeline, indexes, queue) = (Pipeline::new(), BTreeMap::new(), FocusOrder::default());
    let renderer = Renderer::of(&crawl.spec.options, crawl.resources.browser.as_deref())?;
    let shells = (renderer.is_some() && matches!(source, Source::Folder(_))).then(VecDeque::new);
    let mut run = FolderCrawl {
        recorder,
        root,
        parser,
        scorer,
        pipeline,
        indexes,
        published: Vec::new(),
        queue,
        shells,
    };
    // Without a budget every file is read, so their order does not matter.
    let focus = crawl.focus.filter(|_| options.is_best_first() && options.max_pages.is_some());
    let mut markdown = None;
    for item in items {
        if let Body::Page(Bytes::Markdown(_, folder), _) = &item.body {
            markdown.get_or_insert_with(|| Arc::clone(folder));
        }
        if crawl.stop.load(Ordering::Relaxed) {
            return Ok(RunOutcome::Stopped);
        }
        match (focus, &item.body) {
            (Some(focus), Body::Page(Bytes::OnDisk(_) | Bytes::Markdown(..), _)) => {
                run.defer(item, &*focus.scorer);
            }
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
    while run.settle_next()? || run.queue.pop().map_or(Ok(false), |item| run.take(item))? {
        if crawl.stop.load(Ordering::Relaxed) {
            return Ok(RunOutcome::Stopped);
        }
    }
    run.record_redirects()?;
    run.recorder.notes.has_partials =
        markdown.is_some_and(|it| it.has_partials.load(Ordering::Relaxed));
    if crawl.resources.warc.is_some() {
        run.recorder
            .warn(format!("--warc archives only web sites, which {} is not", crawl.spec.name));
    }
    match (renderer, source, run.shells) {
        (Some(renderer), Source::Folder(folder), Some(queue)) if !queue.is_empty() => {
            let (recorder, parser, texts) =
                (run.recorder, &*run.parser, foldhash::HashSet::default());
            return ShellRenderer { recorder, parser, queue, texts }
                .render(crawl, &renderer, folder);
        }
        (Some(_), _, None) => {
            run.recorder.warn("--render applies only to web sites and folders".to_owned());
        }
        _ => {}
    }
    Ok(RunOutcome::Finished)
}

/// An item that has been parsed.
struct Done {
    entry: FrontierEntry,
    known: Option<CrawlRecord>,
    kind: ItemKind,
    read: Result<ParsedItem, StoreError>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ItemKind {
    File,
    /// A capture of a URL that an earlier one has settled.
    Recapture,
    Other,
}

struct FolderCrawl<'a, 'b> {
    recorder: &'a mut CrawlRecorder<'b>,
    /// What the URLs of files lie below. An archive gives its site another root.
    root: String,
    parser: Arc<PageParser>,
    scorer: Option<Arc<dyn LinkScorer>>,
    pipeline: Pipeline<Done>,
    /// For each folder's URL, its best index file so far: its place in [`INDEX_FILES`], and its URL.
    indexes: BTreeMap<String, (usize, String)>,
    /// The URL of each page that a site generator builds, and that of its Markdown file.
    published: Vec<(String, String)>,
    queue: FocusOrder,
    /// The files that are empty without JavaScript, if they are to be rendered.
    shells: Option<VecDeque<Shell>>,
}

impl FolderCrawl<'_, '_> {
    /// Starts on an item. Returns false if `--max-pages` leaves no room for it.
    fn take(&mut self, item: Item) -> Result<bool, StoreError> {
        // Any page under way may turn out to count against --max-pages.
        while (self.pipeline.is_full() || self.pipeline.len() >= self.recorder.room())
            && self.settle_next()?
        {}
        if self.recorder.room() == 0 && !matches!(item.body, Body::Skipped(_)) {
            self.recorder.mark_capped();
            return Ok(false);
        }
        self.start(item).map(|()| true)
    }

    fn defer(&mut self, item: Item, scorer: &dyn LinkScorer) {
        self.note_index(&item.url);
        let path = item.url.strip_prefix(&self.recorder.notes.root).unwrap_or_default();
        let link_score = scorer.score_path(&decode(path));
        self.queue.add(item, link_score);
    }

    /// Moves the folder's index file and these pages to the front of the queue.
    fn put_first(&mut self, start_pages: &[String]) {
        let root = self.recorder.notes.root.clone();
        for url in start_pages.iter().filter_map(|name| url_of(&root, name)).chain([root.clone()]) {
            self.raise(&url, f64::INFINITY);
        }
    }

    fn raise(&mut self, url: &str, gain: f64) {
        let index = self.indexes.get(&format!("{}/", url.trim_end_matches('/')));
        self.queue.raise(index.map_or(url, |(_, file)| file), gain);
    }

    fn start(&mut self, Item { url, depth, body }: Item) -> Result<(), StoreError> {
        if let Body::Skipped(fetch_status) = body {
            if fetch_status.status == Status::Redirect {
                self.note_index(&url);
            }
            self.recorder.notes.gaps.has_deep_documents |=
                fetch_status.status == Status::TooDeep && may_hold_documents(&url);
            return self.recorder.refuse(url, fetch_status);
        }
        let entry = FrontierEntry { url, depth, ..FrontierEntry::default() };
        let kind = match (self.recorder.offer(&entry)?, &body) {
            (true, Body::Page(..)) => ItemKind::File,
            (true, _) => ItemKind::Other,
            (false, Body::Captured(_)) => ItemKind::Recapture,
            (false, _) => return self.report_repeat(&entry.url, body),
        };
        let known = self.recorder.frontier.claim(1)?.pop().and_then(|claim| claim.known);
        let bytes = match &body {
            Body::Document(document, _) => {
                if let Some(field) = &document.unread_field {
                    self.recorder.warn(format!(
                        "documents without a \"text\" are indexed by their title alone; if their {field:?} is the text, rename it"
                    ));
                }
                document.len()
            }
            Body::Failed(failure) => {
                self.note_gap(&entry.url, failure, None);
                0
            }
            Body::BadLine(failure, line) => {
                self.note_gap(&entry.url, failure, Some(line));
                0
            }
            Body::Captured(capture) => {
                if let Some(root) = &capture.root {
                    let notes = &mut self.recorder.notes;
                    (notes.root, notes.start) = (root.clone(), Some(entry.url.clone()));
                    notes.is_archive = true;
                }
                capture.len()
            }
            Body::Page(..) | Body::Skipped(_) => 0,
        };
        if kind == ItemKind::File {
            self.note_index(&entry.url);
        }
        let (parser, scorer) = (Arc::clone(&self.parser), self.scorer.clone());
        self.pipeline.push(bytes, move || {
            let item_parser = ItemParser {
                parser: &parser,
                scorer: scorer.as_deref(),
                url: &entry.url,
                known: known.as_ref(),
            };
            let read = item_parser.read(body);
            Done { entry, known, kind, read }
        });
        Ok(())
    }

    /// Notes that what is at `url` could not be read, so that stored pages may lie in it.
    fn note_gap(&mut self, url: &str, failure: &FetchStatus, line: Option<&BadLine>) {
        let id = page_id(&self.root, url);
        self.recorder.mark_incomplete(format!("{id} could not be read ({})", failure.detail));
        let gaps = &mut self.recorder.notes.gaps;
        match line.filter(|_| gaps.bad_lines.len() < REMEMBERED_BAD_LINES) {
            Some(line) => gaps.bad_lines.push(line.clone()),
            None => gaps.has_unread_documents |= may_hold_documents(url),
        }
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
        let entry = FrontierEntry { url, ..FrontierEntry::default() };
        if self.recorder.offer(&entry)? {
            self.recorder.settle(&entry.url, fetch_status.into())?;
        }
        Ok(())
    }

    /// Returns whether there was anything left to settle.
    fn settle_next(&mut self) -> Result<bool, StoreError> {
        let Some(Done { entry, known, kind, read }) = self.pipeline.pop() else {
            return Ok(false);
        };
        let ParsedItem { outcome, gains, published_url } = read?;
        self.published.extend(published_url.map(|url| (url, entry.url.clone())));
        for (target, gain) in gains {
            self.raise(&target, gain);
        }
        match (kind, outcome.fetch_status.status, &mut self.shells) {
            (ItemKind::File, Status::NeedsJavaScript, Some(shells)) => {
                shells.push_back(Shell { entry, known });
            }
            (ItemKind::Recapture, status, _) if status.class() == StatusClass::Failed => {}
            (ItemKind::Recapture, ..) => self.recorder.resettle(&entry.url, outcome)?,
            _ => self.recorder.settle(&entry.url, outcome)?,
        }
        self.recorder.commit_if_due()?;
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

    /// Redirects each folder to its index file, as a web server would, and each published address
    /// to its Markdown file, so that links reach them.
    fn record_redirects(&mut self) -> Result<(), StoreError> {
        for (folder, (_, index)) in std::mem::take(&mut self.indexes) {
            let redirect = FetchStatus::new(Status::Redirect, &index);
            if folder == self.recorder.notes.root {
                self.recorder.notes.start = Some(index);
            } else {
                self.record(folder.trim_end_matches('/').to_owned(), redirect.clone())?;
            }
            self.record(folder, redirect)?;
        }
        for (page, file) in std::mem::take(&mut self.published) {
            self.record(page, FetchStatus::new(Status::Redirect, file))?;
        }
        Ok(())
    }
}

/// Whether the folder, file or line at `url` may hold documents with ids of their own.
fn may_hold_documents(url: &str) -> bool {
    matches!(FileKind::of(url), None | Some(FileKind::Documents))
}
