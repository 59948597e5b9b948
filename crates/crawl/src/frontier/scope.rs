//! Which URLs belong to a site: its root, and the operator's globs.

use trawline_model::{CrawlNotes, CrawlOptions, FetchStatus, Links, Status};

use crate::error::CrawlError;
use crate::uri::Parts;
use crate::uri::globs::GlobList;

/// The compiled `--include` and `--exclude` options.
#[derive(Clone)]
pub(crate) struct Globs {
    pub include: GlobList,
    pub exclude: GlobList,
}

impl Globs {
    pub fn new(options: &CrawlOptions) -> Result<Self, CrawlError> {
        Ok(Self {
            include: GlobList::new("--include", &options.include)?,
            exclude: GlobList::new("--exclude", &options.exclude)?,
        })
    }
}

/// The URLs of one site.
pub(crate) struct Scope {
    pub root: String,
    pub start: Option<String>,
    /// A second folder that is in scope. See [`CrawlNotes::second_root`].
    pub second_root: Option<String>,
    /// Further hosts, as [`host_of`] gives them.
    hosts: Vec<String>,
    globs: Globs,
}

impl Scope {
    pub fn new(root: String, start: Option<String>, globs: Globs) -> Self {
        Self { root, start, second_root: None, hosts: Vec::new(), globs }
    }

    /// The scope of a crawl that was asked to start at `asked`, and found the page `start` there.
    pub fn of_start(asked: &str, start: &str, links: Option<&Links>, globs: Globs) -> Self {
        let mut scope = Self::new(choose_root(asked, start, links), Some(start.to_owned()), globs);
        let asked = format!("{}{}", Parts::of(start).origin, folder_of(Parts::of(asked)));
        let leads_below = |folder: &str| {
            let mut targets = links.into_iter().flat_map(Links::followed).map(|(_, url, _)| url);
            targets.any(|url| url != start && url.len() > folder.len() && url.starts_with(folder))
        };
        // A site may redirect /help/ to /help-91/ and keep its pages below /help/. The top of
        // another host is no such folder.
        let is_apart = !asked.starts_with(&scope.root) && !scope.root.starts_with(&asked);
        if is_apart && leads_below(&asked) {
            scope.second_root = Some(if leads_below(&scope.root) {
                asked
            } else {
                std::mem::replace(&mut scope.root, asked)
            });
        }
        scope
    }

    /// The scope that a crawl has chosen.
    pub fn noted(notes: &CrawlNotes, globs: Globs) -> Self {
        let CrawlNotes { root, start, second_root, hosts, .. } = notes.clone();
        Self { root, start, second_root, hosts, globs }
    }

    pub fn contains(&self, url: &str) -> bool {
        // A link to the root often leaves out the last slash.
        url.starts_with(&self.root)
            || self.root.strip_suffix('/') == Some(url)
            || self.start.as_deref() == Some(url)
            || self.second_root.as_ref().is_some_and(|root| url.starts_with(root))
            || self.hosts.iter().any(|host| host == host_of(url))
    }

    /// The fetch status of a URL that is not to be indexed, for any reason that the scope knows.
    pub fn judge(&self, url: &str, may_leave: bool) -> Option<FetchStatus> {
        let outside = self.outside(url).filter(|_| !may_leave);
        outside.or_else(|| self.excluded(url)).or_else(|| self.not_included(url))
    }

    pub fn outside(&self, url: &str) -> Option<FetchStatus> {
        let detail = || match self.hosts.as_slice() {
            [] => format!("not below {}", self.shown_root()),
            _ => "not on the host of any search result".to_owned(),
        };
        (!self.contains(url)).then(|| FetchStatus::new(Status::OutOfScope, detail()))
    }

    /// The fetch status of a URL that is not to be read at all.
    pub fn excluded(&self, url: &str) -> Option<FetchStatus> {
        let glob = self.globs.exclude.matching(self.path(url))?;
        Some(FetchStatus::new(Status::Excluded, format!("--exclude {glob}")))
    }

    /// The fetch status of a URL that gives its links but is not indexed.
    pub fn not_included(&self, url: &str) -> Option<FetchStatus> {
        let include = &self.globs.include;
        (!include.typed.is_empty() && include.matching(self.path(url)).is_none()).then(|| {
            FetchStatus::new(
                Status::Excluded,
                format!("matches no --include ({})", include.typed.join(", ")),
            )
        })
    }

    fn shown_root(&self) -> &str {
        if trawline_model::is_local(&self.root) { "the source folder" } else { &self.root }
    }

    /// What globs are matched against: the path below the root, else below the URL's own host.
    pub fn path<'a>(&self, url: &'a str) -> &'a str {
        url.strip_prefix(&self.root)
            .or_else(|| url.strip_prefix(self.second_root.as_ref()?))
            .unwrap_or_else(|| url[Parts::of(url).origin.len()..].trim_start_matches('/'))
    }
}

/// A URL's host and port, without the `www.` that sites redirect to and from.
pub(crate) fn host_of(url: &str) -> &str {
    Parts::of(url).authority().trim_start_matches("www.")
}

/// The root of a crawl that was asked to start at `asked` and found the page `start` there.
pub(crate) fn choose_root(asked: &str, start: &str, links: Option<&Links>) -> String {
    let (asked, landed) = (Parts::of(asked), Parts::of(start));
    // Whoever asks for /docs/ wants all of it, even if it redirects to /docs/intro/welcome.
    let asked_folder = folder_of(asked);
    if landed.path.starts_with(&asked_folder) {
        return format!("{}{asked_folder}", landed.origin);
    }
    let own_folder = format!("{}{}/", landed.folder, landed.file);
    if links.is_some_and(|links| mostly_below(links, start, &own_folder)) {
        own_folder
    } else {
        landed.folder.to_owned()
    }
}

/// Whether most of a page's content links within its host lie below `folder`, as a book's do.
fn mostly_below(links: &Links, page: &str, folder: &str) -> bool {
    let origin = Parts::of(page).origin;
    let targets = |content_only: bool| -> foldhash::HashSet<&str> {
        let chosen = links.items.iter().filter(|link| link.block.is_some() || !content_only);
        chosen
            .map(|link| links.target(link))
            .filter(|&target| target != page && Parts::of(target).origin == origin)
            .collect()
    };
    // Where the content links to nothing, the navigation is the table of contents.
    let targets =
        Some(targets(true)).filter(|found| !found.is_empty()).unwrap_or_else(|| targets(false));
    2 * targets.iter().filter(|target| target.starts_with(folder)).count() > targets.len()
}

/// The path of the folder that a start URL stands for.
fn folder_of(asked: Parts) -> String {
    if asked.file.is_empty() || asked.file.starts_with("index.") {
        asked.folder[asked.origin.len()..].to_owned()
    } else {
        format!("{}/", asked.path)
    }
}
