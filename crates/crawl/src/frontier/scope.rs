//! Which URLs belong to a site: its root, and the operator's globs.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use trawline_model::{CrawlNotes, CrawlOptions, FetchStatus, Links, SiteSpec, Status};

use crate::error::CrawlError;
use crate::uri::{Parts, decode, normalise};

/// Why the scope and globs of a site leave `url` out, or `None` if they let it in.
#[must_use]
pub fn judge(spec: &SiteSpec, notes: &CrawlNotes, url: &str) -> Option<FetchStatus> {
    let url = normalise(url)?;
    let scope = Scope::noted(notes, Globs::new(&spec.options).ok()?);
    scope.judge(&url, spec.options.follow_external)
}

/// The compiled `--include` and `--exclude` options.
#[derive(Clone)]
pub(crate) struct Globs {
    include: GlobList,
    exclude: GlobList,
}

impl Globs {
    pub fn new(options: &CrawlOptions) -> Result<Self, CrawlError> {
        Ok(Self {
            include: GlobList::new("--include", &options.include)?,
            exclude: GlobList::new("--exclude", &options.exclude)?,
        })
    }
}

/// The globs of one option, which are matched against paths below a site.
#[derive(Clone)]
pub struct GlobList {
    typed: Vec<String>,
    /// Two globs for each typed one: itself, and all that lies below a folder of that name.
    set: GlobSet,
}

impl GlobList {
    /// The globs that were typed for `option`.
    ///
    /// # Errors
    /// If one is malformed.
    pub fn new(option: &'static str, typed: &[String]) -> Result<Self, CrawlError> {
        let mut set = GlobSetBuilder::new();
        for glob in typed {
            let bare = glob.trim_start_matches("./").trim_matches('/');
            for pattern in [bare, &format!("{bare}/*")] {
                let built = GlobBuilder::new(pattern).backslash_escape(true).build();
                set.add(built.map_err(|error| {
                    CrawlError::option(option, format!("{glob:?} is not a glob: {}", error.kind()))
                })?);
            }
        }
        let set = set.build().map_err(|error| CrawlError::option(option, error.to_string()))?;
        Ok(Self { typed: typed.to_vec(), set })
    }

    /// The first glob that matches `path`, with or without its query.
    #[must_use]
    pub fn matching(&self, path: &str) -> Option<&str> {
        if self.typed.is_empty() {
            return None;
        }
        let first = |path: &str| self.set.matches(&*decode(path)).first().copied();
        let index = first(path).or_else(|| first(path.split_once('?')?.0))?;
        self.typed.get(index / 2).map(String::as_str)
    }
}

/// The URLs of one site.
pub(crate) struct Scope {
    pub root: String,
    pub start: Option<String>,
    /// Further hosts, as [`host_of`] gives them.
    hosts: Vec<String>,
    globs: Globs,
}

impl Scope {
    pub fn new(root: String, start: Option<String>, globs: Globs) -> Self {
        Self { root, start, hosts: Vec::new(), globs }
    }

    /// The scope that a crawl has chosen.
    pub fn noted(notes: &CrawlNotes, globs: Globs) -> Self {
        let CrawlNotes { root, start, hosts, .. } = notes.clone();
        Self { root, start, hosts, globs }
    }

    pub fn contains(&self, url: &str) -> bool {
        // A link to the root often leaves out the last slash.
        url.starts_with(&self.root)
            || self.root.strip_suffix('/') == Some(url)
            || self.start.as_deref() == Some(url)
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
    let asked_folder = if asked.file.is_empty() || asked.file.starts_with("index.") {
        asked.folder[asked.origin.len()..].to_owned()
    } else {
        format!("{}/", asked.path)
    };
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
