//! What a crawl uses beside its source, for this once: a browser, and an archive to write.

use std::path::PathBuf;
use std::sync::Arc;

use crate::render::Cache;
use crate::warc::WarcWriter;

/// What all the runs of one crawl share. No site remembers any of it.
#[derive(Default)]
pub struct Tools {
    pub(crate) browser: Option<PathBuf>,
    pub(crate) warc: Option<Arc<WarcWriter>>,
    pub(crate) cache: Cache,
}

impl Tools {
    /// Tools that render with `browser` in place of the one that is found, and that write all
    /// that is fetched to `warc`.
    #[must_use]
    pub fn new(browser: Option<PathBuf>, warc: Option<Arc<WarcWriter>>) -> Self {
        Self { browser, warc, cache: Cache::default() }
    }
}
