//! Where each address that a site links to ends up.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use trawline_corpus::{MAX_HOPS, file_aliases, without_own_folder};
use trawline_crawl::{GlobList, Resolver};
use trawline_extract::Format;
use trawline_model::{Entry, FetchStatus, Published, Site, Status, StatusClass, StoreError};

use crate::CheckedLinks;
use crate::folder::Folder;
use crate::profile::Profile;
use crate::redirect_rules::Answer;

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
    pub folder: Option<Folder>,
    /// What servers have said of addresses that the crawl did not visit.
    pub checked: CheckedLinks,
    excluded: Option<GlobList>,
    /// What the entries leave out: the latest failures, and the URLs that were not read.
    fetch_statuses: HashMap<String, FetchStatus>,
}

impl<'a> Targets<'a> {
    pub fn new(
        store: &dyn Published,
        site: &'a Site,
        entries: &'a [Entry],
        profiles: &[Profile<'a>],
        folder: Option<Folder>,
    ) -> Result<Self, StoreError> {
        let mut by_url: HashMap<_, _> =
            entries.iter().map(|entry| (&*entry.url, (entry, None))).collect();
        let pages = profiles.iter().enumerate();
        by_url.extend(pages.map(|(at, page)| (&*page.entry.url, (page.entry, Some(at)))));
        let published = profiles.iter().filter_map(|page| {
            Some((page.published_url.as_ref()?.trim_end_matches('/').to_owned(), &*page.entry.url))
        });
        let mut aliases: HashMap<_, _> = published.collect();
        for entry in entries.iter().filter(|_| site.has_files()) {
            for alias in file_aliases(&entry.url) {
                aliases.entry(alias).or_insert(&*entry.url);
            }
        }
        let mut fetch_statuses = HashMap::default();
        store.records(site.crawl, &mut |Entry { url, record, .. }| {
            if record.capture.is_none() || is_failure(record.fetch_status.status) {
                fetch_statuses.insert(url, record.fetch_status);
            }
        })?;
        let excluded = GlobList::new("--exclude", &site.spec.options.exclude).ok();
        let checked = CheckedLinks::new();
        Ok(Self { site, excluded, entries: by_url, aliases, folder, checked, fetch_statuses })
    }

    /// Whether `url` has the scheme, host and port of the site.
    pub fn is_on_own_host(&self, url: &str) -> bool {
        url.splitn(4, '/').take(3).eq(self.site.notes.root.splitn(4, '/').take(3))
    }

    /// Whether the crawl was told to keep away from `url`, or was turned away there.
    pub fn is_ruled_out(&self, url: &str) -> bool {
        use Status::{NoFollow, OutOfScope, Redirect, Unsupported};
        let status = self.fetch_statuses.get(url).map(|it| it.status);
        !matches!(status, None | Some(NoFollow | OutOfScope | Redirect | Unsupported))
            || self.is_excluded(url)
    }

    /// The place of the page at `url`, which may be only a copy from an earlier crawl.
    pub fn page_at(&self, url: &str) -> Option<usize> {
        self.entries.get(url)?.1
    }

    /// A page of the site that failed and has no earlier copy, so that its links are not known.
    pub fn unread_page(&self) -> Option<&str> {
        let failed = self.fetch_statuses.iter().filter(|(url, fetch_status)| {
            fetch_status.status.keeps_copy()
                && fetch_status.status != Status::RedirectLoop
                && url.starts_with(&self.site.notes.root)
                && self.page_at(url).is_none()
        });
        failed.map(|(url, _)| &**url).min()
    }

    /// The URL that a Markdown page means by `url`, where that is not the file that it names.
    /// It is empty if only the page's generator can tell.
    pub fn meant_by(&self, page: &Profile<'_>, url: &str) -> Option<String> {
        let is_missing = |url: &str| matches!(self.route(url).end, End::Failure(_));
        let path = url.strip_prefix(&self.site.notes.root).filter(|_| page.is_markdown)?;
        if !is_missing(url) {
            return None;
        }
        let decoded = percent_decode_str(path).decode_utf8_lossy();
        // A template's variable, or a bundler's alias such as `@site/`.
        if decoded.contains('{') || decoded.split('/').any(|name| name.starts_with(['@', '~'])) {
            return Some(String::new());
        }
        // A page that is published as a folder lies one level deeper than its file.
        let as_folder = page.entry.url.rsplit_once('.').map(|(stem, _)| format!("{stem}/"));
        let deeper = as_folder
            .filter(|_| page.published_url.as_ref().is_some_and(|url| url.ends_with('/')))
            .filter(|_| Format::from_path(path) != Some(Format::Markdown))
            .and_then(|folder| {
                let mut ends = folder.match_indices('/').map(|(slash, _)| slash + 1);
                let end = ends.find(|&end| !url.starts_with(&folder[..end]))?;
                let shared = folder[..end - 1].rfind('/')? + 1;
                Some(format!("{}{}", &folder[..end], &url[shared..]))
            });
        deeper.into_iter().chain(without_own_folder(self.site, url)).find(|url| !is_missing(url))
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
                Step::End(End::Unknown) if let Some(checked) = self.checked.get(at) => {
                    let end = self.end_of_check(at, checked.failure.as_ref());
                    // The redirects of other sites are not this one's to mend.
                    if self.is_on_own_host(at) || !matches!(end, End::File) {
                        redirects.extend_from_slice(&checked.redirects);
                    }
                    return Route { redirects, end };
                }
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

    fn end_of_check(&self, url: &str, failure: Option<&FetchStatus>) -> End {
        let Some(failure) = failure else { return End::File };
        let is_refusal = matches!(failure.status, Status::Denied | Status::Robots);
        if is_failure(failure.status) || (is_refusal && !self.is_on_own_host(url)) {
            End::Failure(failure.clone())
        } else {
            End::Unknown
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
        match self.fetch_statuses.get(url).filter(|it| is_failure(it.status)) {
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
                Some(false) if !self.is_left_out(url) => return step_without_file(folder, url),
                _ => End::Unknown,
            },
        })
    }

    /// Whether `--exclude` or the crawl's own rules cover a file that is missing. It may be one
    /// that a later step of the site's build makes.
    fn is_left_out(&self, url: &str) -> bool {
        let mut folders =
            url.match_indices('/').filter_map(|(at, _)| self.fetch_statuses.get(&url[..=at]));
        folders.any(|fetch_status| fetch_status.status != Status::Redirect) || self.is_excluded(url)
    }

    /// A glob is matched against a path below the site, or against the whole of another address,
    /// with or without its scheme.
    fn is_excluded(&self, url: &str) -> bool {
        let inside = url.strip_prefix(&self.site.notes.root);
        let outside = [Some(url), url.split_once("://").map(|(_, rest)| rest)];
        let mut names = inside.map_or(outside, |path| [Some(path), None]).into_iter().flatten();
        self.excluded.as_ref().is_some_and(|globs| names.any(|name| globs.matching(name).is_some()))
    }
}

/// What a static host does for a URL of `folder` that has no file.
fn step_without_file(folder: &Folder, url: &str) -> Step {
    let path = url.match_indices('/').nth(2).map_or("", |(slash, _)| &url[slash..]);
    match folder.redirect_rules.answer(&percent_decode_str(path).decode_utf8_lossy()) {
        Some(Answer::Redirect(to)) => Resolver::new(url, Some(&folder.root))
            .resolve(&to)
            .map_or(Step::End(End::Unknown), Step::Redirect),
        Some(Answer::Rewrite) => Step::End(End::File),
        None => Step::End(End::Failure(FetchStatus::new(Status::NotFound, "no such file"))),
    }
}

/// Whether a visitor would meet it too. A refusal or a page past our limits is a problem of the crawl alone.
fn is_failure(status: Status) -> bool {
    use Status::{RedirectLoop, ServerError, Timeout, Unreachable};
    status.class() == StatusClass::Gone
        || matches!(status, RedirectLoop | ServerError | Timeout | Unreachable)
}
