//! Where each address that a site links to ends up.

use foldhash::HashMap;
use trawline_corpus::{MAX_HOPS, file_aliases};
use trawline_crawl::GlobList;
use trawline_model::{Entry, FetchStatus, Published, Site, Status, StatusClass, StoreError};

use crate::folder::Folder;
use crate::profile::Profile;

/// Where a link leads, and through which redirects.
pub(crate) struct Route {
    /// The addresses that it is redirected to, in order.
    pub redirects: Vec<String>,
    pub end: End,
}

pub(crate) enum End {
    /// At the page with this place among the profiles.
    Page(usize),
    /// At something that is there, but was not read as a page.
    File,
    Failure(FetchStatus),
    /// The crawl did not go there, or was not let in.
    Unknown,
}

enum Step {
    Redirect(String),
    End(End),
}

/// What a site's last crawl knows about any URL.
pub(crate) struct Targets<'a> {
    pub site: &'a Site,
    /// What each URL is: a redirect, or a page with its place among the profiles.
    entries: HashMap<&'a str, (&'a Entry, Option<usize>)>,
    /// The other names by which site generators link to a file.
    aliases: HashMap<String, &'a str>,
    folder: Option<Folder>,
    excluded: Option<GlobList>,
    /// What the entries leave out: the latest failures, and the files that were not read.
    fetch_statuses: HashMap<String, FetchStatus>,
}

impl<'a> Targets<'a> {
    pub fn new(
        store: &dyn Published,
        site: &'a Site,
        entries: &'a [Entry],
        profiles: &[Profile<'a>],
    ) -> Result<Self, StoreError> {
        let mut by_url: HashMap<_, _> =
            entries.iter().map(|entry| (&*entry.url, (entry, None))).collect();
        let pages = profiles.iter().enumerate();
        by_url.extend(pages.map(|(at, page)| (&*page.entry.url, (page.entry, Some(at)))));
        let mut aliases = HashMap::default();
        for entry in entries.iter().filter(|_| site.has_files()) {
            for alias in file_aliases(&entry.url) {
                aliases.entry(alias).or_insert(&*entry.url);
            }
        }
        let mut fetch_statuses = HashMap::default();
        store.records(site.crawl, &mut |Entry { url, record, .. }| {
            let is_unread = site.has_files() && record.capture.is_none();
            if is_unread || is_failure(record.fetch_status.status) {
                fetch_statuses.insert(url, record.fetch_status);
            }
        })?;
        let folder = site.has_files().then(|| Folder::of(site));
        let excluded = GlobList::new("--exclude", &site.spec.options.exclude).ok();
        Ok(Self { site, excluded, entries: by_url, aliases, folder, fetch_statuses })
    }

    /// Whether a page or a redirect is stored under `url`.
    pub fn has(&self, url: &str) -> bool {
        self.entries.contains_key(url) || self.aliases.contains_key(url.trim_end_matches('/'))
    }

    pub fn route(&self, url: &str) -> Route {
        let mut redirects: Vec<String> = Vec::new();
        loop {
            let at = redirects.last().map_or(url, String::as_str);
            let step = match &self.folder {
                Some(folder) => self.step_in_folder(folder, at),
                None => self.step_on_web(at),
            };
            let next = match step {
                Step::End(end) => return Route { redirects, end },
                Step::Redirect(next) => next,
            };
            let is_endless =
                next == url || redirects.contains(&next) || redirects.len() == MAX_HOPS;
            redirects.push(next);
            if is_endless {
                return Route { redirects, end: End::Failure(Status::RedirectLoop.into()) };
            }
        }
    }

    fn stored(&self, url: &str) -> Option<Step> {
        Some(match *self.entries.get(url)? {
            (_, Some(page)) => Step::End(End::Page(page)),
            (entry, None) => match entry.leads_to() {
                Some(next) => Step::Redirect(next.to_owned()),
                None => Step::End(End::File),
            },
        })
    }

    fn step_on_web(&self, url: &str) -> Step {
        // A page that fails keeps its last good copy, so the latest answer comes first.
        match self.fetch_statuses.get(url) {
            Some(fetch_status) => Step::End(End::Failure(fetch_status.clone())),
            None => self.stored(url).unwrap_or(Step::End(End::Unknown)),
        }
    }

    fn step_in_folder(&self, folder: &Folder, url: &str) -> Step {
        let alias = || self.stored(self.aliases.get(url.trim_end_matches('/'))?);
        if let Some(step) = self.stored(url).or_else(alias) {
            return step;
        }
        Step::End(match self.fetch_statuses.get(url) {
            Some(FetchStatus { status: Status::Redirect, detail }) => {
                return Step::Redirect(detail.clone());
            }
            Some(fetch_status) if is_failure(fetch_status.status) => {
                End::Failure(fetch_status.clone())
            }
            Some(_) => End::File,
            None => match folder.has(url) {
                Some(true) => End::File,
                Some(false) if !self.is_left_out(url) => {
                    End::Failure(FetchStatus::new(Status::NotFound, "no such file"))
                }
                _ => End::Unknown,
            },
        })
    }

    /// Whether `--exclude` or the crawl's own rules cover a file that is missing. It may be one
    /// that a later step of the site's build makes.
    fn is_left_out(&self, url: &str) -> bool {
        let mut folders =
            url.match_indices('/').filter_map(|(at, _)| self.fetch_statuses.get(&url[..=at]));
        folders.any(|fetch_status| fetch_status.status != Status::Redirect)
            || self
                .excluded
                .as_ref()
                .is_some_and(|globs| globs.matching(&url[self.site.notes.root.len()..]).is_some())
    }
}

/// Whether a visitor would meet it too. A refusal or a page past our limits is a problem of the crawl alone.
fn is_failure(status: Status) -> bool {
    use Status::{RedirectLoop, ServerError, Timeout, Unreachable};
    status.class() == StatusClass::Gone
        || matches!(status, RedirectLoop | ServerError | Timeout | Unreachable)
}
