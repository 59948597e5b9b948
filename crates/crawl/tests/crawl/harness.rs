//! Runs crawls into a real store, and reads back what they found.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use tempfile::TempDir;
use trawline_crawl::{Crawl, CrawlError, Credentials, Progress, RunOutcome, page_id};
use trawline_model::{
    Capture, CrawlId, CrawlNotes, CrawlOptions, Entry, FetchStatus, Page, Publication, Site,
    SiteSpec, SiteUpdate, Status, StatusClass, Store,
};
use trawline_store::SqliteStore;

/// One site in a data folder of its own.
pub struct Bench {
    pub spec: SiteSpec,
    pub credentials: Credentials,
    pub stop: AtomicBool,
    store: SqliteStore,
    pub folder: TempDir,
}

/// What a finished crawl found, by page id.
pub struct Found {
    pub notes: CrawlNotes,
    pub entries: BTreeMap<String, Entry>,
    pages: BTreeMap<String, Page>,
}

/// Crawls `source` once, with default options.
pub fn crawl(source: &str) -> Found {
    Bench::new(source).crawl()
}

/// A temporary folder with these files.
pub fn folder<B: AsRef<[u8]>>(files: &[(&str, B)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

pub fn name(path: impl AsRef<Path>) -> String {
    path.as_ref().to_str().unwrap().to_owned()
}

/// A folder of third-party test data.
pub fn test_data(path: &str) -> std::path::PathBuf {
    Path::new(&std::env::var_os("TRAWLINE_TEST_DATA").expect("TRAWLINE_TEST_DATA")).join(path)
}

impl Bench {
    pub fn new(source: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        // A busy test machine must not look like a slow server.
        let options = CrawlOptions { delay: Some(0.0), ..CrawlOptions::default() };
        Self {
            spec: SiteSpec {
                name: "site".into(),
                source: source.into(),
                options,
                needs_credentials: false,
            },
            credentials: Credentials::default(),
            stop: false.into(),
            store: SqliteStore::open(folder.path()).unwrap(),
            folder,
        }
    }

    pub fn with(mut self, change: impl FnOnce(&mut CrawlOptions)) -> Self {
        change(&mut self.spec.options);
        self
    }

    /// Begins a crawl, or carries on with the one that is staged.
    pub fn run(
        &self,
        mut on_progress: impl FnMut(Progress) -> ControlFlow<()>,
    ) -> Result<(CrawlId, RunOutcome), CrawlError> {
        let mut writer = self.store.write()?;
        let staged = writer.staged()?.pop().map(|staged| staged.crawl);
        let id = staged.map_or_else(|| writer.stage(&self.spec), Ok)?;
        let crawl = Crawl {
            spec: &self.spec,
            credentials: &self.credentials,
            focus: None,
            resources: &trawline_crawl::CrawlResources::default(),
            stop: &self.stop,
        };
        let ending = crawl.run(&mut *writer.open_crawl(id)?, &mut on_progress)?;
        Ok((id, ending))
    }

    /// Does what a new process does before it carries on with a crawl.
    pub fn resume(&self, crawl: CrawlId) {
        trawline_crawl::requeue_doubtful(&mut *self.store.write().unwrap(), crawl, None).unwrap();
    }

    /// The message with which a crawl fails.
    pub fn error(&self) -> String {
        self.run(|_| ControlFlow::Continue(())).unwrap_err().to_string()
    }

    /// Crawls to the end, and publishes all that was read, for the next crawl to know.
    pub fn crawl(&self) -> Found {
        let (crawl, ending) = self.run(|_| ControlFlow::Continue(())).unwrap();
        assert_eq!(ending, RunOutcome::Finished);
        let mut writer = self.store.write().unwrap();
        let notes = writer.open_crawl(crawl).unwrap().notes().unwrap();
        let mut entries = Vec::new();
        writer.records(crawl, &mut |entry| entries.push(entry)).unwrap();
        let mut found =
            Found { notes: notes.clone(), entries: BTreeMap::new(), pages: BTreeMap::new() };
        for entry in &entries {
            let id = page_id(&notes.root, &entry.url);
            if let Some(copy) = &entry.record.capture {
                found
                    .pages
                    .insert(id.clone(), writer.content(copy.content).unwrap().unpack().unwrap());
            }
            found.entries.insert(id, entry.clone());
        }
        entries.retain(|entry| {
            entry.record.capture.is_some()
                || entry.record.fetch_status.status.class() == StatusClass::Stored
        });
        let site = Site {
            crawl,
            spec: self.spec.clone(),
            notes,
            boilerplate: Vec::new(),
            pages: 0,
            crawled_at: 0,
        };
        let updates = &[SiteUpdate::Put { site: &site, entries: &entries, finished: true }];
        let generation = writer.generation().unwrap().next();
        let await_index = Box::new(|| Ok(()));
        let pages = &mut std::iter::empty();
        writer.publish(Publication { generation, updates, pages, await_index }).unwrap();
        found
    }
}

impl Found {
    /// The ids with this status, in order.
    pub fn ids(&self, status: Status) -> Vec<&str> {
        self.entries.keys().map(String::as_str).filter(|id| self.status(id) == status).collect()
    }

    pub fn indexed(&self) -> Vec<&str> {
        self.ids(Status::Indexed)
    }

    #[track_caller]
    pub fn fetch_status(&self, id: &str) -> &FetchStatus {
        let Some(entry) = self.entries.get(id) else {
            panic!("no {id} among {:?}", self.entries.keys())
        };
        &entry.record.fetch_status
    }

    #[track_caller]
    pub fn status(&self, id: &str) -> Status {
        self.fetch_status(id).status
    }

    /// Asserts an id's status, and a part of its detail.
    #[track_caller]
    pub fn expect(&self, id: &str, status: Status, detail: &str) {
        let fetch_status = self.fetch_status(id);
        assert!(
            fetch_status.status == status && fetch_status.detail.contains(detail),
            "{id}: {fetch_status:?}"
        );
    }

    pub fn capture(&self, id: &str) -> &Capture {
        self.entries[id].record.capture.as_ref().unwrap()
    }

    pub fn page(&self, id: &str) -> &Page {
        &self.pages[id]
    }
}

#[track_caller]
pub fn assert_says(message: &str, parts: &[&str]) {
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}
