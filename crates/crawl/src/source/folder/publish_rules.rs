//! Which files of a folder its site would publish.
//!
//! Only what lies at or below the folder counts, so a build folder that its repository ignores is
//! still read. A file or folder that a rule leaves out is read if an `--include` glob names it.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use foldhash::HashMap;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use trawline_extract::markdown::FrontMatter;
use trawline_model::{FetchStatus, Status};

use crate::fetch::decompress;
use crate::fetch::robots::{PRODUCT, Robots};
use crate::own_output;
use crate::parse::by_product;
use crate::parse::file_kind::FileKind;
use crate::uri::globs::GlobList;
use crate::uri::{Parts, below};

/// The ignore files of a folder. The rules of a later one take precedence.
const IGNORE_FILES: [&str; 4] = [".git/info/exclude", ".gitignore", ".ignore", ".trawlineignore"];
const ROBOTS_FILE: &str = "robots.txt";
/// No longer path can be opened on Linux or macOS.
const LONGEST_PATH: usize = 4096;

/// The rules of one folder. Paths are relative to it and joined by slashes, and that of a folder
/// ends in one.
pub struct PublishRules {
    root: PathBuf,
    /// The URL path at which the folder is published, such as `/docs/`.
    base_path: String,
    include: GlobList,
    robots: Robots,
    /// What is known of each folder that has been asked about.
    folders: RefCell<HashMap<String, Rc<Folder>>>,
}

struct Folder {
    parent: Option<Rc<Folder>>,
    path: String,
    ignore: Gitignore,
    /// Its name and the rule that leaves it out, if one does.
    refusal: Option<(String, FetchStatus)>,
}

impl PublishRules {
    /// The rules of the folder at `root`, a real path, whose pages have URLs below `root_url`.
    #[must_use]
    pub fn new(root: &Path, root_url: &str, include: GlobList) -> Self {
        let robots = read(&root.join(ROBOTS_FILE));
        Self {
            root: root.to_owned(),
            base_path: Parts::of(root_url).path.to_owned(),
            include,
            robots: Robots::parse(robots.as_bytes(), PRODUCT),
            folders: RefCell::default(),
        }
    }

    /// Whether a change to the file or folder at `path` can change what a crawl reads.
    #[must_use]
    pub fn is_affected_by(&self, path: &str) -> bool {
        let rules_of = IGNORE_FILES.iter().find_map(|name| path.strip_suffix(name));
        let path = rules_of.or((path == ROBOTS_FILE).then_some("")).unwrap_or(path);
        let is_source = path.is_empty() || path.ends_with('/') || FileKind::of(path).is_some();
        is_source && !path.split('/').any(is_hidden) && self.refusal(path).is_none()
    }

    /// Why the file or folder at `path` is left out, if it is.
    pub(crate) fn refusal(&self, path: &str) -> Option<FetchStatus> {
        // `explain` passes on whatever was typed, which need not be a path inside the folder.
        if path.len() > LONGEST_PATH
            || path.starts_with('/')
            || path.split('/').any(|name| name == "..")
        {
            return None;
        }
        let (folder, name) = split(path);
        let folder = self.folder(folder);
        // A folder is entered if a glob names it. Each file in it must then match that glob.
        let is_included = |part: &str| match name {
            "" => self.include.names(part),
            _ => self.include.names_within(part, path),
        };
        let mut above = folder.ancestors().filter_map(|folder| folder.refusal.as_ref());
        if let Some((_, refusal)) = above.find(|(name, _)| !is_included(name)) {
            return Some(refusal.clone());
        }
        if name.is_empty() {
            return None;
        }
        let own = || {
            (self.ignored(&folder, path, false))
                .or_else(|| by_product::by_name(name))
                .or_else(|| self.own_output(path))
        };
        let banned = || self.banned(path).filter(|(name, _)| !is_included(name));
        own().filter(|_| !is_included(name)).or_else(|| Some(banned()?.1))
    }

    fn folder(&self, path: &str) -> Rc<Folder> {
        let known = self.folders.borrow().get(path).cloned();
        known.unwrap_or_else(|| {
            let (above, name) = split(path.trim_end_matches('/'));
            let parent = (!path.is_empty()).then(|| self.folder(above));
            let on_disk = self.root.join(path);
            let refusal = parent.as_ref().and_then(|parent| {
                let content = content_of(&on_disk, name).map(unpublished);
                content.or_else(|| self.ignored(parent, path.trim_end_matches('/'), true))
            });
            // The named folder, or one that a glob names, is read even if it ignores itself.
            let is_named = parent.is_none() || self.include.names(name);
            let folder = Rc::new(Folder {
                parent,
                path: path.to_owned(),
                ignore: read_ignore_files(&on_disk, path, is_named),
                refusal: refusal.map(|refusal| (name.to_owned(), refusal)),
            });
            self.folders.borrow_mut().insert(path.to_owned(), Rc::clone(&folder));
            folder
        })
    }

    /// The rule that ignores an entry of `folder`. The nearest ignore file that matches decides.
    fn ignored(&self, folder: &Folder, path: &str, is_folder: bool) -> Option<FetchStatus> {
        let mut matches =
            folder.ancestors().map(|it| it.ignore.matched(&path[it.path.len()..], is_folder));
        let Match::Ignore(rule) = matches.find(|found| !found.is_none())? else { return None };
        let (pattern, file) = (rule.original(), rule.from()?.display());
        // To repeat a pattern such as `private/*` is to name all that it matches.
        let is_repeated = |glob: &String| glob.trim_matches('/') == pattern.trim_matches('/');
        let is_included = pattern.contains('/') && self.include.typed.iter().any(is_repeated);
        (!is_included).then(|| unpublished(&format!("{pattern} in {file}")))
    }

    fn own_output(&self, path: &str) -> Option<FetchStatus> {
        let file = self.root.join(path);
        let is_own = own_output::is_marked(&file)
            || (FileKind::of(path) == Some(FileKind::Documents)
                && own_output::has_own_fields(&file));
        is_own.then(|| unpublished("Trawline's own output"))
    }

    /// The rule of robots.txt that bans a file, and the name of the outermost part of its path
    /// that is banned.
    fn banned<'a>(&self, path: &'a str) -> Option<(&'a str, FetchStatus)> {
        // The rules may be written for the folder as the top of a host, or for its real place.
        let ban = |path: &str| {
            let mut tops = ["/", &self.base_path].into_iter();
            tops.find_map(|top| self.robots.ban(&below(top, path.as_bytes())))
        };
        // A rule may name the page that is built from a file, or the folder of an index file.
        let (folder, name) = split(path);
        let index = name.starts_with("index.").then(|| folder.to_owned());
        let mut aliases = by_product::twins_of(path).into_iter().chain(index);
        let rule = ban(path).or_else(|| aliases.find_map(|alias| ban(&alias)))?;
        let mut folders = path.match_indices('/').map(|(end, _)| &path[..=end]);
        let outermost = folders.find(|folder| ban(folder).is_some()).unwrap_or(path);
        let (_, name) = split(outermost.trim_end_matches('/'));
        Some((name, FetchStatus::new(Status::Robots, rule.to_string())))
    }
}

impl Folder {
    /// This folder, and then each one above it.
    fn ancestors(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |folder| folder.parent.as_deref())
    }
}

/// Whether a crawl passes over a file or folder of this name without a word.
pub(crate) fn is_hidden(name: &str) -> bool {
    // Word keeps a lock file, `~$report.docx`, beside each open document.
    name.starts_with('.') || name.starts_with("~$")
}

/// The folder part of a path, with its last slash, and the name after it.
fn split(path: &str) -> (&str, &str) {
    path.split_at(path.rfind('/').map_or(0, |slash| slash + 1))
}

/// What a folder holds, if that is never part of a site.
fn content_of(folder: &Path, name: &str) -> Option<&'static str> {
    match name {
        "node_modules" => Some("installed packages"),
        "_drafts" => Some("drafts"),
        "_sources" if folder.with_file_name("searchindex.js").exists() => {
            Some("the sources of Sphinx pages")
        }
        "fonts" if folder.ends_with("_static/fonts") => Some("the fonts of a Sphinx theme"),
        _ if folder.join("pyvenv.cfg").exists() => Some("a Python environment"),
        _ if folder.join("store.sqlite").exists() => Some("Trawline's data folder"),
        // Hugo passes the `cascade` of a section's index on to all pages below it.
        _ if FrontMatter::split(&read(&folder.join("_index.md"))).0.withheld_by()
            == Some("cascade") =>
        {
            Some("drafts, by the cascade of _index.md")
        }
        _ => None,
    }
}

/// The rules of the ignore files in `folder`, whose relative path is `path`.
fn read_ignore_files(folder: &Path, path: &str, is_named: bool) -> Gitignore {
    let mut builder = GitignoreBuilder::new(".");
    for name in IGNORE_FILES {
        let text = read(&folder.join(name));
        if !(is_named && ignores_own_folder(&text)) {
            for line in text.lines() {
                // Git passes over a malformed pattern too.
                let _ = builder.add_line(Some(format!("{path}{name}").into()), line);
            }
        }
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}

/// Whether an ignore file does nothing but keep its whole folder out of git, as in a build folder.
fn ignores_own_folder(text: &str) -> bool {
    let is_idle = |line: &str| line.is_empty() || line.starts_with('#') || line.starts_with("!.");
    text.lines().map(str::trim).all(|line| is_idle(line) || matches!(line, "*" | "/*" | "**"))
}

/// The text of a file, or nothing if there is none.
fn read(file: &Path) -> String {
    let bytes = file.is_file().then(|| decompress::read_file(file).ok()).flatten();
    trawline_extract::decode(&bytes.unwrap_or_default(), Some("utf-8")).into_owned()
}

fn unpublished(reason: &str) -> FetchStatus {
    FetchStatus::new(Status::Unpublished, reason)
}
