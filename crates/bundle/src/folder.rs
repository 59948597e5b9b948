//! Writing a bundle into a folder that may hold an earlier one, and files of the user's.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashSet;

use crate::scripts::{BANNER, SEARCH, WIDGET};
use crate::{BundleError, File, Scripts};

/// Ends the name of a file that is being written.
const UNFINISHED: &str = ".trawline-new";

/// A folder that a bundle may be written to.
pub struct OutputFolder(PathBuf);

/// What a folder holds once a bundle is written.
#[derive(Clone, Copy, Debug)]
pub struct Written {
    /// The files of the bundle.
    pub files: usize,
    /// Their bytes.
    pub bytes: usize,
    /// Those of them that the folder did not hold already.
    pub changed: usize,
}

impl OutputFolder {
    /// The folder at `path`, which need not exist yet.
    ///
    /// # Errors
    /// If it is a file, or holds a script of the user's that a bundle would replace.
    pub fn new(path: &Path) -> Result<Self, BundleError> {
        if path.exists() && !path.is_dir() {
            return Err(BundleError::ForeignFile(path.to_owned()));
        }
        for script in [SEARCH, WIDGET].map(|name| path.join(name)) {
            match fs::read(&script) {
                // A script of ours that was cut short is still ours.
                Ok(text) if text.iter().zip(BANNER.as_bytes()).all(|(a, b)| a == b) => {}
                Ok(_) => return Err(BundleError::ForeignFile(script)),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
                Err(cause) => return Err(BundleError::at(&script)(cause)),
            }
        }
        Ok(Self(path.to_owned()))
    }

    /// Writes the bundle, and then removes what is left of earlier ones.
    ///
    /// New files have new names, and `search.js`, which leads to them, is replaced last. So the
    /// folder has a whole bundle at every moment.
    ///
    /// # Errors
    /// If a file can't be written. Those that were added are then removed again.
    pub fn write(&self, Scripts { files, entry_points }: &Scripts) -> Result<Written, BundleError> {
        fs::create_dir_all(&self.0).map_err(BundleError::at(&self.0))?;
        let (mut names, mut added) = (HashSet::default(), Vec::new());
        let mut written = Written { files: 0, bytes: 0, changed: 0 };
        for File { name, bytes } in
            files.iter().chain(entry_points).filter(|it| names.insert(&*it.name))
        {
            (written.files, written.bytes) = (written.files + 1, written.bytes + bytes.len());
            let path = self.0.join(name);
            let old = fs::read(&path).ok();
            if old.as_ref() == Some(bytes) {
                continue;
            }
            if let Err(error) = replace(&path, bytes) {
                for path in added {
                    let _ = fs::remove_file(path);
                }
                return Err(error);
            }
            written.changed += 1;
            added.extend(old.is_none().then_some(path));
        }
        for entry in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            if entry.file_name().to_str().is_some_and(|it| is_ours(it) && !names.contains(it)) {
                // One that stays does no harm, and the next bundle tries again.
                let _ = fs::remove_file(entry.path());
            }
        }
        Ok(written)
    }
}

fn is_ours(name: &str) -> bool {
    let hash = name.strip_prefix("tl-").and_then(|rest| rest.strip_suffix(".bin"));
    hash.is_some_and(|hash| hash.len() == 10 && hash.bytes().all(|byte| byte.is_ascii_hexdigit()))
        || name.ends_with(UNFINISHED)
}

/// Gives a file all of its new content or none, and keeps its permissions.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<(), BundleError> {
    let mut unfinished = path.as_os_str().to_owned();
    unfinished.push(UNFINISHED);
    let write = || {
        fs::write(&unfinished, bytes)?;
        if let Ok(old) = fs::metadata(path) {
            fs::set_permissions(&unfinished, old.permissions())?;
        }
        fs::rename(&unfinished, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&unfinished))).map_err(BundleError::at(path))
}
