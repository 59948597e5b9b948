//! Lists the readable files of a folder, in path order.

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use trawline_model::{FetchStatus, Status};

use crate::error::unreadable;
use crate::parse::file_kind::FileKind;

/// A file that is to be read, or a file or folder that is left out for a reason.
pub(crate) struct Found {
    pub path: PathBuf,
    /// Its path below the walk's folder, joined by slashes. A folder's ends in one.
    pub relative: Vec<u8>,
    /// How to read it, or why not to.
    pub kind: Result<FileKind, FetchStatus>,
    /// If it is a symbolic link to a file that the walk lists too, that file's `relative`.
    pub original: Option<Vec<u8>>,
}

/// A depth-first walk that skips hidden files, and never leaves its folder.
pub(crate) struct Walk {
    root: PathBuf,
    include: Vec<String>,
    /// What is still to come, last first.
    pending: Vec<(DirEntry, Vec<u8>)>,
}

impl Walk {
    /// Starts a walk of `root`, a real path. It passes over folders that hold other projects'
    /// pages or the sources of this one's, unless a glob of `include` names them.
    pub fn new(root: &Path, include: &[String]) -> io::Result<Self> {
        let mut walk =
            Self { root: root.to_owned(), include: include.to_vec(), pending: Vec::new() };
        walk.enter(root, b"")?;
        Ok(walk)
    }

    fn enter(&mut self, folder: &Path, prefix: &[u8]) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            if !is_hidden(&name) {
                entries.push((entry, [prefix, name.as_encoded_bytes()].concat()));
            }
        }
        entries.sort_unstable_by(|(_, left), (_, right)| right.cmp(left));
        self.pending.append(&mut entries);
        Ok(())
    }

    fn examine(&mut self, entry: &DirEntry, mut relative: Vec<u8>) -> Option<Found> {
        let (path, file_type) = (entry.path(), entry.file_type().ok()?);
        if file_type.is_dir() {
            relative.push(b'/');
            let fetch_status = match self.unwanted(&path) {
                Some(what) => {
                    FetchStatus::new(Status::Excluded, format!("{what}; name them with --include"))
                }
                None => unreadable(&self.enter(&path, &relative).err()?),
            };
            return Some(Found { path, relative, kind: Err(fetch_status), original: None });
        }
        let name = entry.file_name();
        let Some(kind) = FileKind::of(&name.to_string_lossy()) else {
            let kind = Err(FileKind::unsupported(&name.to_string_lossy())?);
            return Some(Found { path, relative, kind, original: None });
        };
        if file_type.is_symlink() {
            // A link to a folder inside is not followed either: the walk gets there by itself.
            let target = path.canonicalize().ok().filter(|target| target.is_file())?;
            let stays =
                target.strip_prefix(&self.root).is_ok_and(|below| !below.iter().any(is_hidden));
            let refusal = || {
                FetchStatus::new(
                    Status::OutOfScope,
                    "a symbolic link out of the folder, or to a hidden file",
                )
            };
            return Some(Found {
                original: self.listed_as(&target).filter(|_| stays),
                path: target,
                relative,
                kind: stays.then_some(kind).ok_or_else(refusal),
            });
        }
        // Reading a pipe or a device might never end.
        file_type.is_file().then_some(Found { path, relative, kind: Ok(kind), original: None })
    }

    /// The path under which the walk lists the file at a real path, if it does.
    fn listed_as(&self, file: &Path) -> Option<Vec<u8>> {
        let below = file.strip_prefix(&self.root).ok()?;
        FileKind::of(&below.file_name()?.to_string_lossy())?;
        let mut folders = file.ancestors().take_while(|&folder| folder != self.root);
        let names: Vec<_> = below.iter().map(OsStr::as_encoded_bytes).collect();
        folders.all(|folder| self.unwanted(folder).is_none()).then(|| names.join(&b'/'))
    }

    /// What a folder holds, if it is to be passed over.
    fn unwanted(&self, folder: &Path) -> Option<&'static str> {
        let name = folder.file_name()?.to_str()?;
        copies_in(folder).filter(|_| !self.include.iter().any(|glob| glob.contains(name)))
    }
}

impl Iterator for Walk {
    type Item = Found;

    fn next(&mut self) -> Option<Found> {
        loop {
            let (entry, relative) = self.pending.pop()?;
            if let Some(found) = self.examine(&entry, relative) {
                return Some(found);
            }
        }
    }
}

/// Whether a crawl passes over a file or folder of this name without a word.
#[must_use]
pub fn is_hidden(name: &OsStr) -> bool {
    // Word keeps a lock file, `~$report.docx`, beside each open document.
    matches!(name.as_encoded_bytes(), [b'.', ..] | [b'~', b'$', ..])
}

fn copies_in(folder: &Path) -> Option<&'static str> {
    match folder.file_name()?.to_str()? {
        "node_modules" => Some("installed packages"),
        "_sources" if folder.with_file_name("searchindex.js").exists() => {
            Some("the sources of Sphinx pages")
        }
        _ => None,
    }
}
