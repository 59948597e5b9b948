//! Failures of the store and the index, whichever back end they run on.

use std::error::Error;
use std::fmt::Display;
use std::path::PathBuf;

/// A failure of the store or the index.
#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    /// Another process holds the write lock.
    #[error(
        "another trawline process is writing to {}; wait for it to finish, or name another \
         folder with --data", .0.display()
    )]
    Locked(PathBuf),
    /// Another process of a cluster is doing this.
    #[error("another trawline process is {0}; wait for it to finish")]
    Busy(String),
    /// A server of a cluster is down or overloaded, which may pass. The text holds no secret.
    #[error("{0}")]
    Unavailable(String),
    /// A server of a cluster can't be used as it is named or set up. The text holds no secret.
    #[error("{0}")]
    Refused(String),
    /// A build of the index is over, so takes no more pages.
    #[error(
        "the build of the index was ended by another process, or its index was deleted; run the \
         command again"
    )]
    BuildEnded,
    /// The data was written by a later release.
    #[error(
        "the data folder has format {found}, and this release reads formats up to {supported}; \
         upgrade trawline, or name another folder with --data"
    )]
    NewerFormat {
        /// The format of the data.
        found: u32,
        /// The latest format that this release reads.
        supported: u32,
    },
    /// There is no room to write.
    #[error(
        "the disk that holds the data folder is full; free some space and run the command again \
         (what was published before is unchanged)"
    )]
    DiskFull,
    /// A file or folder can't be used.
    #[error("can't use {}: {cause}; check its permissions, or name another folder with --data", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: std::io::Error,
    },
    /// The data folder is where locks and memory maps can't be relied on.
    #[error(
        "{} is on a network file system ({kind}), where the store could be damaged; name a folder \
         on a local disk with --data or, if no other machine will ever open it, set \
         TRAWLINE_ALLOW_NETWORK_FOLDER=1", folder.display()
    )]
    NetworkFolder {
        /// The data folder.
        folder: PathBuf,
        /// The name of the file system.
        kind: String,
    },
    /// The temporary files of a large link graph can't be used.
    #[error("can't keep the link graph in temporary files: {0}; set TMPDIR to a folder with room")]
    Scratch(std::io::Error),
    /// A stored value can't be decoded.
    #[error(
        "the store is damaged ({0}); restore it from a backup, or remove the site or the posts \
         that you asked for and add them again"
    )]
    Damaged(String),
    /// One database of a data folder can't be read. The others are not affected.
    #[error(
        "{file} in the data folder is damaged ({cause}); restore that file from a backup, or \
         delete it, which loses only {contents}"
    )]
    DamagedFile {
        /// The file's name.
        file: &'static str,
        /// What it holds, and how that is made again.
        contents: &'static str,
        /// What SQLite reported.
        cause: String,
    },
    /// The data was written by an earlier release, and can't be migrated where it is.
    #[error(
        "the data folder has format {found}, and upgrading it needs write access; run the command \
         once as its owner, or on a copy on a writable disk"
    )]
    OlderFormat {
        /// The format of the data.
        found: u32,
    },
    /// The index is missing, damaged or made by another analyser. The store can rebuild it.
    #[error(
        "the index must be rebuilt ({0}); run `trawline crawl` with write access to the data folder"
    )]
    StaleIndex(String),
    /// A server is rebuilding its index in the background.
    #[error("the index is being rebuilt from the store; try again shortly")]
    Rebuilding,
    /// Trawline's own code has failed on intact data.
    #[error("this is a bug in trawline, and no data is damaged ({0}); please report it")]
    Bug(String),
    /// Any other failure of a back end.
    #[error("storage failed: {0}; check the data folder's disk and permissions, and try again")]
    Backend(Box<dyn Error + Send + Sync>),
}

impl StoreError {
    /// Whether trying again later may succeed, with no change to any setting.
    #[must_use]
    pub fn is_transient(&self) -> bool {
        matches!(
            self,
            Self::Locked(_)
                | Self::Busy(_)
                | Self::Unavailable(_)
                | Self::BuildEnded
                | Self::Rebuilding
        )
    }

    /// Wraps a back end's own error.
    pub fn backend(cause: impl Error + Send + Sync + 'static) -> Self {
        Self::Backend(Box::new(cause))
    }

    /// Reports a stored value that can't be decoded.
    pub fn damaged(cause: impl Display) -> Self {
        Self::Damaged(cause.to_string())
    }

    /// Reports a failure to use `path`, telling a full disk from other causes.
    pub fn io(path: impl Into<PathBuf>, cause: std::io::Error) -> Self {
        use std::io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
        match cause.kind() {
            StorageFull | QuotaExceeded | FileTooLarge => Self::DiskFull,
            _ => Self::Io { path: path.into(), cause },
        }
    }
}
