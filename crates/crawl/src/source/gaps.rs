//! What can be said about the URLs that a crawl did not reach. None of it needs a request.

use std::path::PathBuf;

use foldhash::HashSet;
use trawline_model::{CrawlNotes, Entry, FetchStatus, IncompleteReason, SiteSpec};

use super::folder::publish_rules::PublishRules;
use super::location::Source;
use crate::fetch::robots::{PRODUCT, Robots};
use crate::frontier::scope::{Globs, Scope};
use crate::render::routes::document_of;
use crate::uri::{Parts, decode, normalise};

/// Why the rules of a site leave `url` out, or `None` if they let it in.
#[must_use]
pub fn judge(spec: &SiteSpec, notes: &CrawlNotes, url: &str) -> Option<FetchStatus> {
    let (url, gaps) = (normalise(url)?, Unreached::new(spec, notes, None));
    let refusal = gaps.scope.as_ref()?.judge(&url, spec.options.follow_external);
    refusal.or_else(|| gaps.unpublished(&url))
}

/// The parts of a source that a crawl did not see, in which a stored page may still exist.
pub struct Unreached<'a> {
    spec: &'a SiteSpec,
    notes: &'a CrawlNotes,
    scope: Option<Scope>,
    /// The path and the rules of a source that is a folder.
    folder: Option<(PathBuf, PublishRules)>,
    robots: Robots,
    /// Whether a JSON line fails to parse that did not in the previous crawl. The file may have
    /// been cut off there, whereas a line that stays bad hides only its own document.
    has_new_bad_lines: bool,
    /// The ids that can be made out in bad lines.
    bad_ids: HashSet<&'a str>,
}

impl<'a> Unreached<'a> {
    /// The gaps of a crawl that ended with `notes`, given those of the crawl before it.
    #[must_use]
    pub fn new(spec: &'a SiteSpec, notes: &'a CrawlNotes, earlier: Option<&CrawlNotes>) -> Self {
        let globs = Globs::new(&spec.options).ok();
        let folder = match (Source::parse(&spec.source), &globs) {
            (Ok(Source::Folder(path)), Some(globs)) => {
                let rules = PublishRules::new(&path, &notes.root, globs.include.clone());
                Some((path, rules))
            }
            _ => None,
        };
        let known_lines = earlier.iter().flat_map(|earlier| &earlier.gaps.bad_lines);
        let known_lines: HashSet<u64> = known_lines.map(|line| line.hash).collect();
        let bad_lines = &notes.gaps.bad_lines;
        Self {
            spec,
            notes,
            scope: globs.map(|globs| Scope::noted(notes, globs)),
            folder,
            robots: Robots::parse(notes.gaps.robots.as_bytes(), PRODUCT),
            has_new_bad_lines: bad_lines.iter().any(|line| !known_lines.contains(&line.hash)),
            bad_ids: bad_lines.iter().filter_map(|line| line.id.as_deref()).collect(),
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
    /// JSON Lines document.
    #[must_use]
    pub fn may_hold(&self, entry: &Entry, own_id: Option<&str>) -> bool {
        let (gaps, url) = (&self.notes.gaps, &entry.url);
        let is_too_deep = self.spec.options.max_depth.is_some_and(|max| entry.depth > max);
        if self.notes.incomplete.is_none() {
            false
        } else if let Some(id) = own_id {
            gaps.reason == IncompleteReason::PageLimit
                || gaps.has_unread_documents
                || self.has_new_bad_lines
                || self.bad_ids.contains(id)
                || (is_too_deep && gaps.has_deep_documents)
        } else if self.spec.is_web() {
            (is_too_deep || gaps.reason != IncompleteReason::DepthLimit) && !self.is_banned(url)
        } else {
            // A damaged WARC record may have been of any URL.
            self.is_captured(url) || self.is_on_disk(document_of(url))
        }
    }

    /// Whether the page at `url`, of a source that is no web site, came from an archive.
    fn is_captured(&self, url: &str) -> bool {
        let is_foreign = self.scope.as_ref().is_some_and(|scope| !scope.contains(url));
        self.notes.is_archive || (is_foreign && !trawline_model::is_local(url))
    }

    /// Whether the folder may still have a file for `url` that a crawl would read.
    fn is_on_disk(&self, url: &str) -> bool {
        let Some(((folder, _), scope)) = self.folder.as_ref().zip(self.scope.as_ref()) else {
            return false;
        };
        let path = decode(scope.path(url));
        // A name that is not Unicode can't be looked up, and an error says nothing either way.
        let is_gone = !path.contains(char::REPLACEMENT_CHARACTER)
            && matches!(folder.join(&*path).try_exists(), Ok(false));
        !is_gone && self.unpublished(url).is_none()
    }

    /// The rule of the folder that leaves out the file for `url`.
    fn unpublished(&self, url: &str) -> Option<FetchStatus> {
        let (_, rules) = self.folder.as_ref()?;
        rules.refusal(&decode(url.strip_prefix(&self.notes.root)?))
    }

    /// Whether `url` is on the site's own host, and its robots.txt bans it.
    fn is_banned(&self, url: &str) -> bool {
        let origin = Parts::of(url).origin;
        origin == Parts::of(&self.notes.root).origin
            && self.robots.ban(&url[origin.len()..]).is_some()
    }
}
