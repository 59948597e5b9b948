//! Crawls of folders, files and standard input. Every file is listed, so no link is followed.

mod documents;
pub(crate) mod items;
mod kind;
mod pipeline;
mod walk;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use trawline_model::{Finding, Lead, Status, StoreError, Verdict};

use self::items::{Body, Item};
pub(crate) use self::kind::Kind;
pub(crate) use self::pipeline::Pipeline;
use crate::address::{Parts, page_id};
use crate::ledger::Ledger;
use crate::reader::{Outcome, Raw, Reader, Reading};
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
    ledger.notes.root = root;
    let mut run = Run { ledger, reader, pipeline: Pipeline::new(), indexes: BTreeMap::new() };
    for item in items {
        if crawl.stop.load(Ordering::Relaxed) {
            return Ok(Ending::Stopped);
        }
        // Any page under way may turn out to count against --max-pages.
        while (run.pipeline.is_full() || run.pipeline.len() >= run.ledger.room())
            && run.settle_next()?
        {}
        if run.ledger.room() == 0 && !matches!(item.body, Body::Skipped(_)) {
            run.ledger.mark_capped();
            break;
        }
        run.start(item)?;
    }
    while run.settle_next()? {}
    run.record_indexes()?;
    Ok(Ending::Finished)
}

struct Run<'a, 'b> {
    ledger: &'a mut Ledger<'b>,
    reader: Arc<Reader>,
    pipeline: Pipeline<(String, Result<Outcome, StoreError>)>,
    /// For each folder's URL, its best index file so far: its place in [`INDEX_FILES`], and its URL.
    indexes: BTreeMap<String, (usize, String)>,
}

impl Run<'_, '_> {
    fn start(&mut self, Item { url, depth, body }: Item) -> Result<(), StoreError> {
        if let Body::Skipped(verdict) = body {
            return self.ledger.refuse(url, verdict);
        }
        let lead = Lead { url, depth, ..Lead::default() };
        if !self.ledger.offer(&lead)? {
            return self.report_repeat(&lead.url, body);
        }
        let known = self.ledger.frontier.claim(1)?.pop().and_then(|claim| claim.known);
        let bytes = match &body {
            Body::Document(document, _) => document.len(),
            Body::Lost(verdict) => {
                let id = page_id(&self.ledger.notes.root, &lead.url);
                self.ledger.mark_incomplete(format!("{id} could not be read ({})", verdict.detail));
                0
            }
            Body::Page(..) | Body::Skipped(_) => 0,
        };
        if matches!(body, Body::Page(..)) {
            self.note_index(&lead.url);
        }
        let reader = Arc::clone(&self.reader);
        self.pipeline.push(bytes, move || {
            let outcome = read(&reader, &lead.url, body, known.as_ref());
            (lead.url, outcome)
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
        self.record(place, Verdict::new(Status::Unreadable, detail))
    }

    /// Settles a URL that needs no reading, unless it is taken.
    fn record(&mut self, url: String, verdict: Verdict) -> Result<(), StoreError> {
        let lead = Lead { url, ..Lead::default() };
        if self.ledger.offer(&lead)? {
            self.ledger.settle(&lead.url, verdict.into())?;
        }
        Ok(())
    }

    /// Returns whether there was anything left to settle.
    fn settle_next(&mut self) -> Result<bool, StoreError> {
        let Some((url, outcome)) = self.pipeline.pop() else { return Ok(false) };
        self.ledger.settle(&url, outcome?)?;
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
            let redirect = Verdict::new(Status::Redirect, &index);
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

fn read(
    reader: &Reader,
    url: &str,
    body: Body,
    known: Option<&Finding>,
) -> Result<Outcome, StoreError> {
    let store = |hash, read: &mut dyn FnMut() -> Result<Reading, Verdict>| match reader
        .unchanged(known, hash)
    {
        Some(outcome) => Ok(outcome),
        None => read().map_or_else(
            |verdict| Ok(verdict.into()),
            |reading| reader.store(&reading, hash, known),
        ),
    };
    match body {
        Body::Page(bytes, format) => match bytes.load() {
            Ok(bytes) => {
                let raw = Raw::file(url, &bytes, format);
                store(raw.hash(), &mut || reader.read(&raw))
            }
            Err(verdict) => Ok(verdict.into()),
        },
        Body::Document(document, _) => {
            store(document.source_hash, &mut || Ok(Reading::of_document(document.page())))
        }
        Body::Skipped(verdict) | Body::Lost(verdict) => Ok(verdict.into()),
    }
}

fn unreadable(error: &std::io::Error) -> Verdict {
    Verdict::new(Status::Unreadable, error.to_string())
}
