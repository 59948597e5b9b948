//! Lists the readable files of a folder, in path order.

use std::ffi::OsStr;
use std::fs::{self, DirEntry};
use std::io;
use std::path::{Path, PathBuf};

use trawline_model::{Status, Verdict};

use super::Kind;

/// A file or folder that a walk has something to say about.
pub(super) struct Found {
    pub path: PathBuf,
    /// Its path below the walk's folder, joined by slashes. A folder's ends in one.
    pub relative: Vec<u8>,
    /// How to read it, or why not to.
    pub kind: Result<Kind, Verdict>,
}

/// A depth-first walk that skips hidden files, and never leaves its folder.
pub(super) struct Walk {
    root: PathBuf,
    reads_copies: bool,
    /// What is still to come, last first.
    pending: Vec<(DirEntry, Vec<u8>)>,
}

impl Walk {
    /// Starts a walk of `root`, a real path. Unless it `reads_copies`, it passes over folders that
    /// hold other projects' pages or the sources of this one's.
    pub fn new(root: &Path, reads_copies: bool) -> io::Result<Self> {
        let mut walk = Self { root: root.to_owned(), reads_copies, pending: Vec::new() };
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
            let verdict = match copies_in(&path).filter(|_| !self.reads_copies) {
                Some(what) => {
                    Verdict::new(Status::Excluded, format!("{what}; name them with --include"))
                }
                None => super::unreadable(&self.enter(&path, &relative).err()?),
            };
            return Some(Found { path, relative, kind: Err(verdict) });
        }
        let kind = Kind::of(&entry.file_name().to_string_lossy())?;
        if file_type.is_symlink() {
            // A link to a folder inside is not followed either: the walk gets there by itself.
            let target = path.canonicalize().ok().filter(|target| target.is_file())?;
            let stays =
                target.strip_prefix(&self.root).is_ok_and(|below| !below.iter().any(is_hidden));
            let refusal = || {
                Verdict::new(
                    Status::OutOfScope,
                    "a symbolic link out of the folder, or to a hidden file",
                )
            };
            return Some(Found {
                path: target,
                relative,
                kind: stays.then_some(kind).ok_or_else(refusal),
            });
        }
        // Reading a pipe or a device might never end.
        file_type.is_file().then_some(Found { path, relative, kind: Ok(kind) })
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

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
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
