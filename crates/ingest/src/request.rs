//! A request to crawl.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use trawline_crawl::{Credentials, Source, WarcWriter};
use trawline_model::{CrawlOptions, is_web_address};

/// Sets the options that a request names, and leaves the others as the site remembers them.
pub type Tuning = Arc<dyn Fn(&mut CrawlOptions) + Send + Sync>;

/// A request to crawl one source.
#[derive(Clone)]
#[expect(clippy::struct_excessive_bools, reason = "each is an option of its own")]
pub struct CrawlRequest {
    /// An http(s) URL, a folder, a file, or `-` for standard input.
    pub source: String,
    /// The site's name. By default, that of the site with this source, else one made from it.
    pub site: Option<String>,
    /// The changes to the site's options.
    pub tuning: Tuning,
    /// Start from the default options, not from those that the site remembers.
    pub reset_options: bool,
    /// Secrets for this run. They are never stored.
    pub credentials: Credentials,
    /// Publish although much of the site is lost. If a loss was held back since the site was last
    /// published, this accepts that loss, and any further one is held back as usual.
    pub accept_loss: bool,
    /// The [`Loss::id`](crate::Loss::id) that `accept_loss` refers to. If another loss has been
    /// held back since, nothing is accepted.
    pub loss_id: Option<u32>,
    /// Whether to carry on with an unfinished web crawl, or to read everything afresh. By default
    /// a site's first crawl carries on, and a recrawl reads afresh.
    pub resume: Option<bool>,
    /// Fail if the site does not exist, so that a scheduled crawl never brings back a removed one.
    pub existing_only: bool,
    /// Remember a new site and its options although its crawl fails, so that it can be tried again.
    pub keep_if_failed: bool,
    /// List the relevant pages of a topic crawl in its summary, with the rules behind each score.
    pub explain: bool,
    /// The Chromium or Chrome that renders pages, in place of the one that is found.
    pub browser: Option<PathBuf>,
    /// The archive that all that is fetched is written to.
    pub warc: Option<Arc<WarcWriter>>,
    /// The only files of a folder that can have changed since its last crawl, if that is known.
    pub changed_files: Option<Vec<PathBuf>>,
    /// Set this to stop the crawl, keeping what it has read.
    pub stop: Arc<AtomicBool>,
}

impl CrawlRequest {
    /// A crawl of `source` with the options that its site remembers, else the defaults.
    pub fn new(source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            site: None,
            tuning: Arc::new(|_| {}),
            reset_options: false,
            credentials: Credentials::default(),
            accept_loss: false,
            loss_id: None,
            resume: None,
            existing_only: false,
            keep_if_failed: false,
            explain: false,
            browser: None,
            warc: None,
            changed_files: None,
            stop: Arc::default(),
        }
    }

    /// Whether its source is a file or a folder.
    #[must_use]
    pub fn is_on_disk(&self) -> bool {
        matches!(Source::parse(&self.source), Ok(Source::File(_) | Source::Folder(_)))
    }

    /// Whether [`CrawlRequest::stop`] has been set.
    #[must_use]
    pub fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    /// The same request, with further changes to the site's options.
    #[must_use]
    pub fn tuned(self, tune: impl Fn(&mut CrawlOptions) + Send + Sync + 'static) -> Self {
        let before = self.tuning;
        let tuning = Arc::new(move |options: &mut CrawlOptions| {
            before(options);
            tune(options);
        });
        Self { tuning, ..self }
    }

    /// Whether its crawl would send a secret, given as an option or in the source's URL.
    #[must_use]
    pub fn has_credentials(&self) -> bool {
        Source::parse(&self.source).is_ok_and(|source| self.credentials_for(&source).is_secret())
    }

    /// The request's credentials, and any in the source's URL. A folder has no use for them.
    #[must_use]
    pub fn credentials_for(&self, source: &Source) -> Credentials {
        if !is_web_address(&source.canonical()) {
            return Credentials::default();
        }
        self.credentials.with(source.credentials())
    }
}

/// Whether a site may have this name.
#[must_use]
pub fn is_site_name(text: &str) -> bool {
    text.chars().any(char::is_alphanumeric) && text.len() <= 200 && !text.contains(char::is_control)
}

/// Whether two canonical sources are one, as `/docs`, `/docs/` and `/docs/index.html` are.
pub(crate) fn is_same_source(one: &str, other: &str) -> bool {
    let folder = |url| str::trim_end_matches(url, "/index.html").trim_end_matches('/');
    one == other || (is_web_address(one) && folder(one) == folder(other))
}
