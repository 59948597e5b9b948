//! Why a bundle can't be written.

use std::io;
use std::path::{Path, PathBuf};

/// Why a bundle can't be written. Each message names the cause and a remedy.
#[derive(Debug, thiserror::Error)]
pub enum BundleError {
    /// A file or folder can't be read or written.
    #[error("can't write {}: {cause}; check the path, its permissions and the free space", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// What went wrong.
        cause: io::Error,
    },
    /// The output folder has a file of the user's with the name of one of the bundle's.
    #[error("{} is not part of a bundle, and would be replaced; name another folder with -o", .0.display())]
    ForeignFile(PathBuf),
    /// A site was crawled with credentials, and nothing says that its pages are public.
    #[error(
        "the site \"{0}\" is crawled with credentials, and anyone can read a bundle; if anyone may \
         read what those unlock, add --public-with-credentials"
    )]
    PrivateSite(String),
    /// A source needs credentials, and nothing says that its pages are public.
    #[error(
        "the source is crawled with credentials, and anyone can read a bundle; if anyone may read \
         what those unlock, add --public-with-credentials"
    )]
    PrivateSource,
    /// Options of a crawl are given for a stored site that was crawled without them.
    #[error(
        "the stored site \"{0}\" was crawled with other options than these; give them to `trawline \
         crawl` first, or name a source to crawl for the bundle"
    )]
    OtherOptions(String),
    /// Most of a source could not be read.
    #[error("{0}")]
    FailedCrawl(String),
    /// The tag can't be added, as no source folder holds the output folder.
    #[error(
        "--inject needs the bundle to be inside a source folder, so that its pages can load it; \
         write it like `trawline bundle public -o public/trawline --inject`"
    )]
    NowhereToInject,
    /// The sites have no page.
    #[error("there is no page to search; `trawline crawl` says what was left out, and why")]
    NoPages,
    /// Fewer files are allowed than any bundle of these pages has.
    #[error("a bundle of these pages has at least {0} files; raise --max-files")]
    TooFewFiles(usize),
}

impl BundleError {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}
