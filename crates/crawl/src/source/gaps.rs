//! Decides whether a stored page that a crawl did not reach may still exist.

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashSet;
use trawline_model::{CrawlNotes, Entry, SiteSpec, Status, StatusClass};
use url::Url;

use super::folder::bad_line::BadLine;
use super::location::Source;
use crate::fetch::credentials::Credentials;
use crate::fetch::fetcher::Fetcher;
use crate::fetch::hosts::Hosts;
use crate::fetch::robots::Robots;
use crate::frontier::recorder::{BEYOND_DEPTH, CAPPED};
use crate::frontier::scope::{Globs, Scope};
use crate::parse::file_kind::FileKind;
use crate::render::routes::document_of;
use crate::uri::{Parts, decode};

/// The parts of a source that a crawl did not see, in which a stored page may still exist.
pub struct Gaps<'a> {
    spec: &'a SiteSpec,
    credentials: &'a Credentials,
    incomplete: Option<&'a str>,
    is_archive: bool,
    source: Option<Source>,
    scope: Option<Scope>,
    robots: OnceCell<Option<Robots>>,
    /// The URLs of the folders that the walk passed over by a rule.
    skipped_folders: Vec<String>,
    /// Whether any document at all may lie in what could not be read.
    hides_documents: bool,
    has_deep_documents: bool,
    /// The bad lines that the crawl before did not meet.
    new_bad_lines: HashSet<BadLine>,
    /// The ids that can be made out in bad lines.
    broken_ids: HashSet<String>,
}

impl<'a> Gaps<'a> {
    /// The gaps of a crawl that ended with these notes.
    #[must_use]
    pub fn new(spec: &'a SiteSpec, notes: &'a CrawlNotes, credentials: &'a Credentials) -> Self {
        Self {
            spec,
            credentials,
            incomplete: notes.incomplete.as_deref(),
            is_archive: notes.is_archive,
            source: Source::parse(&spec.source).ok(),
            scope: Globs::new(&spec.options).ok().map(|globs| Scope::noted(notes, globs)),
            robots: OnceCell::new(),
            skipped_folders: Vec::new(),
            hides_documents: false,
            has_deep_documents: false,
            new_bad_lines: HashSet::default(),
            broken_ids: HashSet::default(),
        }
    }

    /// Takes in one of the crawl's records.
    pub fn note(&mut self, found: &Entry) {
        let (url, fetch_status) = (&found.url, &found.record.fetch_status);
        if self.spec.is_web() || fetch_status.status == Status::Indexed {
            return;
        }
        let holds_documents = url.ends_with('/') || FileKind::of(url) == Some(FileKind::Documents);
        if let Some(line) = BadLine::of(url, fetch_status) {
            self.broken_ids.extend(line.id());
            self.new_bad_lines.insert(line);
        } else if fetch_status.status.class() == StatusClass::Failed {
            self.hides_documents |= FileKind::of(url).is_none() || holds_documents;
        } else if fetch_status.status == Status::TooDeep {
            self.has_deep_documents |= holds_documents;
        } else if fetch_status.status == Status::Excluded && url.ends_with('/') {
            self.skipped_folders.push(url.clone());
        }
    }

    /// Whether [`Gaps::note_earlier`] has anything to learn.
    #[must_use]
    pub fn has_bad_lines(&self) -> bool {
        !self.new_bad_lines.is_empty()
    }

    /// Takes in a record of the crawl before, after all of this one's. A new bad line may be
    /// where a file was cut off, but one that lasts hides only its own document.
    pub fn note_earlier(&mut self, found: &Entry) {
        if let Some(line) = BadLine::of(&found.url, &found.record.fetch_status) {
            self.new_bad_lines.remove(&line);
        }
    }

    /// Whether the scope or a glob now leaves out the page at `url`.
    #[must_use]
    pub fn rules_out(&self, url: &str) -> bool {
        let options = &self.spec.options;
        let may_leave =
            options.follow_external || options.search_api.is_some() || !self.spec.is_web();
        self.scope.as_ref().is_some_and(|scope| scope.judge(url, may_leave).is_some())
    }

    /// Whether an entry that the crawl did not reach may lie in a gap. `own_id` is that of a
    /// JSON Lines document. For a web site, this may ask for robots.txt, once.
    #[must_use]
    pub fn may_hold(&self, entry: &Entry, own_id: Option<&str>) -> bool {
        let Some(reason) = self.incomplete else { return false };
        let is_too_deep = self.spec.options.max_depth.is_some_and(|max| entry.depth > max);
        match (own_id, &self.source) {
            (Some(id), _) => {
                reason.starts_with(CAPPED)
                    || self.hides_documents
                    || self.has_bad_lines()
                    || self.broken_ids.contains(id)
                    || (is_too_deep && self.has_deep_documents)
            }
            (None, Some(Source::Web(start))) => {
                (is_too_deep || reason != BEYOND_DEPTH) && !self.is_banned(start, &entry.url)
            }
            // A damaged record may have been of any URL.
            (None, _) if self.is_captured(&entry.url) => true,
            (None, Some(Source::Folder(folder))) => {
                self.is_on_disk(folder, document_of(&entry.url))
            }
            (None, _) => false,
        }
    }

    /// Whether the page at `url`, of a source that is no web site, came from an archive.
    fn is_captured(&self, url: &str) -> bool {
        let is_foreign = self.scope.as_ref().is_some_and(|scope| !scope.contains(url));
        self.is_archive || (is_foreign && !trawline_model::is_local(url))
    }

    fn is_on_disk(&self, folder: &Path, url: &str) -> bool {
        let Some(path) = self.scope.as_ref().map(|scope| decode(scope.path(url))) else {
            return true;
        };
        // A name that is not Unicode can't be looked up, and an error says nothing either way.
        let is_gone = !path.contains(char::REPLACEMENT_CHARACTER)
            && matches!(folder.join(&*path).try_exists(), Ok(false));
        !is_gone && !self.skipped_folders.iter().any(|skipped| url.starts_with(skipped))
    }

    /// Whether `url` is on the site's own host, and its robots.txt bans it.
    fn is_banned(&self, start: &Url, url: &str) -> bool {
        let origin = Parts::of(url).origin;
        if self.scope.as_ref().is_none_or(|scope| Parts::of(&scope.root).origin != origin) {
            return false;
        }
        let robots = self.robots.get_or_init(|| {
            let fetcher = Fetcher::new(start, &self.spec.options, self.credentials).ok()?;
            trawline_runtime::block_on(Hosts::new(1).of(url).fetch_robots(&fetcher)).ok()
        });
        robots.as_ref().is_some_and(|robots| robots.ban(&url[origin.len()..]).is_some())
    }
}
