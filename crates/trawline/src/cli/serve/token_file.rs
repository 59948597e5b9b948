//! The file from which scripts on this machine read the operator's token.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// The token that the running servers of a data folder share.
pub struct TokenFile {
    pub path: PathBuf,
    pub secret: String,
    /// Its shared lock tells a server that starts later to keep the token.
    _file: File,
}

impl TokenFile {
    /// Reads the token of a server that is running, or else writes `new_secret`. Only the file's
    /// owner can read it.
    pub fn open(path: &Path, new_secret: &str) -> io::Result<Self> {
        if fs::symlink_metadata(path).is_ok_and(|found| !is_private_file(&found)) {
            fs::remove_file(path)?;
        }
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.open(path)?;
        match file.try_lock() {
            Ok(()) => {
                file.set_len(0)?;
                file.write_all(format!("{new_secret}\n").as_bytes())?;
                file.unlock()?;
            }
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error),
        }
        file.lock_shared()?;
        let mut text = String::new();
        file.rewind()?;
        file.read_to_string(&mut text)?;
        let secret = text.trim().to_owned();
        if secret.len() != new_secret.len() {
            return Err(io::Error::other("it was changed while another server was using it"));
        }
        Ok(Self { path: std::path::absolute(path)?, secret, _file: file })
    }
}

/// A link, or a file that others can read, may have been put there to catch the token.
fn is_private_file(found: &fs::Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(found) & 0o077 != 0 {
        return false;
    }
    found.is_file()
}
