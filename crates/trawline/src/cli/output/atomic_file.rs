//! The file that `-o` names, which is written as a temporary file and then renamed.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

pub(super) struct AtomicFile {
    /// The file that is written, and the path that it will take. A device or a pipe has nothing
    /// to replace, so it is written directly.
    temporary: Option<(NamedTempFile, PathBuf)>,
}

impl AtomicFile {
    /// Begins the file at `path`, following links and keeping the permissions of the one there.
    pub fn begin(path: &Path) -> io::Result<(Self, File)> {
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|file| !file.is_file()) || is_descriptor(path) {
            return Ok((Self { temporary: None }, File::options().append(true).open(path)?));
        }
        let target = match fs::read_link(path) {
            Ok(to) if existing.is_none() => path.parent().unwrap_or(path).join(to),
            _ => fs::canonicalize(path).or_else(|_| std::path::absolute(path))?,
        };
        let folder = target.parent().unwrap_or(&target);
        // Unlike the default, this gives the permissions that any new file would get.
        let temporary = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        if let Some(existing) = existing {
            temporary.as_file().set_permissions(existing.permissions())?;
        }
        let file = temporary.as_file().try_clone()?;
        trawline_engine::own_output::mark(&file);
        Ok((Self { temporary: Some((temporary, target)) }, file))
    }

    pub fn has_bytes(&self) -> bool {
        self.temporary
            .as_ref()
            .is_some_and(|(file, _)| file.as_file().metadata().is_ok_and(|file| file.len() > 0))
    }

    pub fn finish(self) -> io::Result<()> {
        self.temporary.map_or(Ok(()), |(file, target)| Ok(file.persist(target).map(drop)?))
    }
}

/// Whether the path stands for an open file of this process, whatever kind of file that is.
fn is_descriptor(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd"].iter().any(|prefix| path.starts_with(prefix))
}
