//! What a crawl is given to run with.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use trawline_model::SiteSpec;

use crate::fetch::credentials::Credentials;
use crate::fetch::warc_writer::WarcWriter;
use crate::frontier::focus::Focus;
use crate::render::cache::ResourceCache;

/// A crawl that is ready to run.
#[derive(Clone, Copy)]
pub struct Crawl<'a> {
    /// What to crawl, and how.
    pub spec: &'a SiteSpec,
    /// What lets it into a private site.
    pub credentials: &'a Credentials,
    /// Its focused-crawl settings, if it has a topic.
    pub focus: Option<&'a Focus>,
    /// Its browser, and the archive that it writes.
    pub resources: &'a CrawlResources,
    /// Set to end the run at once, with its work so far committed.
    pub stop: &'a AtomicBool,
}

/// The browser, WARC writer and resource cache that all runs of one crawl share. None of them is
/// stored with the site.
#[derive(Default)]
pub struct CrawlResources {
    pub(crate) browser: Option<PathBuf>,
    pub(crate) warc: Option<Arc<WarcWriter>>,
    pub(crate) cache: ResourceCache,
}

impl CrawlResources {
    /// Resources that render with `browser` in place of the one that is found, and that write all
    /// that is fetched to `warc`.
    #[must_use]
    pub fn new(browser: Option<PathBuf>, warc: Option<Arc<WarcWriter>>) -> Self {
        Self { browser, warc, cache: ResourceCache::default() }
    }
}
