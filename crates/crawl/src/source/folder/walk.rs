//! Lists the readable files of a folder, in path order.

use std::ffi::OsStr;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};

use trawline_model::{FetchStatus, Status};

use super::publish_rules::{PublishRules, is_hidden};
use crate::error::unreadable;
use crate::fetch::decompress;
use crate::parse::by_product;
use crate::parse::file_kind::FileKind;

/// A file that is to be read, or a file or folder that is left out for a reason.
pub(crate) struct WalkEntry {
    pub path: PathBuf,
    /// Its path below the walk's folder, joined by slashes. A folder's ends in one.
    pub relative: Vec<u8>,
    /// How to read it, or why not to.
    pub kind: Result<FileKind, FetchStatus>,
    /// The `relative` of another file that the walk lists and that has the same page: the target
    /// of a symbolic link, or the HTML that was built from a Markdown file.
    pub original: Option<Vec<u8>>,
}

/// A depth-first walk that skips hidden files, and never leaves its folder.
pub(crate) struct Walk {
    root: PathBuf,
    rules: PublishRules,
    /// What is still to come, last first.
    pending: Vec<(PathBuf, FileType, Vec<u8>)>,
}

impl Walk {
    /// Starts a walk of `root`, a real path, or of `only` some files in it.
    pub fn new(root: &Path, only: Option<&[PathBuf]>, rules: PublishRules) -> io::Result<Self> {
        let mut walk = Self { root: root.to_owned(), rules, pending: Vec::new() };
        let Some(files) = only else { return walk.enter(root, b"").map(|()| walk) };
        for file in files {
            let (relative, metadata) = (walk.relative_to_root(file), file.symlink_metadata().ok());
            let found = relative.zip(metadata);
            walk.pending
                .extend(found.map(|(relative, it)| (file.clone(), it.file_type(), relative)));
        }
        Ok(walk)
    }

    fn enter(&mut self, folder: &Path, prefix: &[u8]) -> io::Result<()> {
        let mut entries = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name();
            if let (Ok(file_type), false) = (entry.file_type(), is_hidden(&name.to_string_lossy()))
            {
                entries.push((entry.path(), file_type, [prefix, name.as_encoded_bytes()].concat()));
            }
        }
        entries.sort_unstable_by(|(.., left), (.., right)| right.cmp(left));
        self.pending.append(&mut entries);
        Ok(())
    }

    fn examine(
        &mut self,
        mut path: PathBuf,
        file_type: FileType,
        mut relative: Vec<u8>,
    ) -> Option<WalkEntry> {
        if file_type.is_dir() {
            relative.push(b'/');
            let refusal = self.refusal(&relative);
            let refusal =
                refusal.or_else(|| Some(unreadable(&self.enter(&path, &relative).err()?)))?;
            return Some(WalkEntry { path, relative, kind: Err(refusal), original: None });
        }
        let name = String::from_utf8_lossy(&relative);
        let mut kind =
            FileKind::of(&name).map(Ok).or_else(|| FileKind::unsupported(&name).map(Err))?;
        let (mut refusal, mut original) = (self.refusal(&relative), None);
        if file_type.is_symlink() {
            // A link to a folder inside is not followed either: the walk gets there by itself.
            let target = path.canonicalize().ok().filter(|target| target.is_file())?;
            let link = std::mem::replace(&mut path, target);
            if let Some(target) = self.relative_to_root(&path) {
                // What the site does not publish is not read through a link either.
                refusal = refusal.or_else(|| self.refusal(&target));
                let is_listed = FileKind::of(&String::from_utf8_lossy(&target)).is_some();
                // A link of the same name is how a translation or version shares a page, which must
                // be found there too.
                let is_shared = path.file_name() == link.file_name();
                original = (is_listed && !is_shared).then_some(target);
            } else {
                let reason = "a symbolic link out of the folder, or to a hidden file";
                kind = Err(FetchStatus::new(Status::OutOfScope, reason));
            }
        } else if !file_type.is_file() {
            // Reading a pipe or a device might never end.
            return None;
        } else if refusal.is_none() {
            original = self.built_twin(&name, &path).map(String::into_bytes);
        }
        let original = original.filter(|_| refusal.is_none());
        Some(WalkEntry { path, relative, kind: refusal.map_or(kind, Err), original })
    }

    fn refusal(&self, relative: &[u8]) -> Option<FetchStatus> {
        self.rules.refusal(&String::from_utf8_lossy(relative))
    }

    /// The relative path of the file at a real path, unless it is hidden or outside the folder.
    fn relative_to_root(&self, file: &Path) -> Option<Vec<u8>> {
        let below = file.strip_prefix(&self.root).ok()?;
        let names: Vec<_> = below.iter().map(OsStr::as_encoded_bytes).collect();
        (!below.iter().any(|name| is_hidden(&name.to_string_lossy()))).then(|| names.join(&b'/'))
    }

    /// The HTML file that has the same page as the Markdown file at `path`.
    fn built_twin(&self, relative: &str, path: &Path) -> Option<String> {
        let text = |file: &Path| {
            Some(String::from_utf8_lossy(&decompress::read_file(file).ok()?).into_owned())
        };
        by_product::twins_of(relative).into_iter().find(|twin| {
            let file = self.root.join(twin);
            FileKind::of(twin).is_some()
                && file.symlink_metadata().is_ok_and(|file| file.is_file())
                && self.rules.refusal(twin).is_none()
                && text(path)
                    .zip(text(&file))
                    .is_some_and(|(markdown, html)| by_product::is_markdown_twin(&markdown, &html))
        })
    }
}

impl Iterator for Walk {
    type Item = WalkEntry;

    fn next(&mut self) -> Option<WalkEntry> {
        loop {
            let (path, file_type, relative) = self.pending.pop()?;
            if let Some(found) = self.examine(path, file_type, relative) {
                return Some(found);
            }
        }
    }
}
