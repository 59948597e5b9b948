//! A request to crawl, and the site that it stands for.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use trawline_crawl::{Credentials, Source, WarcWriter};
use trawline_model::{CrawlOptions, SiteSpec, is_web_address};

use crate::Error;

/// Sets the options that a request names, and leaves the others as the site remembers them.
pub type Tuning = Arc<dyn Fn(&mut CrawlOptions) + Send + Sync>;

/// A request to crawl one source.
#[derive(Clone)]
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
    /// Publish however much of the site is lost.
    pub accept_loss: bool,
    /// List the relevant pages of a topic crawl in its summary, with the rules behind each score.
    pub explain: bool,
    /// The Chromium or Chrome that renders pages, in place of the one that is found.
    pub browser: Option<PathBuf>,
    /// The archive that all that is fetched is written to.
    pub warc: Option<Arc<WarcWriter>>,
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
            explain: false,
            browser: None,
            warc: None,
            stop: Arc::default(),
        }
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

    /// This request for each of `specs`, of which the last of a name counts; `None` if there are none.
    pub(super) fn for_each(
        &self,
        specs: impl Iterator<Item = SiteSpec>,
    ) -> Result<Option<Vec<Self>>, Error> {
        let mut specs: BTreeMap<_, _> = specs.map(|spec| (spec.name.clone(), spec)).collect();
        if let Some(name) = &self.site {
            specs =
                [specs.remove_entry(name).ok_or_else(|| Error::UnknownSite(name.clone()))?].into();
        }
        if self.site.is_some() && specs.values().all(|spec| spec.source == "-") {
            return Err(Error::NotRecrawlable(self.site.clone().unwrap_or_default()));
        }
        // Secrets go only to a site that was crawled with some, and only if there is no doubt which.
        let private = specs.values().filter(|spec| spec.needs_credentials).count();
        let request = |spec: &SiteSpec| {
            let is_trusted = spec.needs_credentials && private == 1;
            let bare =
                Credentials { proxy: self.credentials.proxy.clone(), ..Credentials::default() };
            let credentials = if is_trusted { self.credentials.clone() } else { bare };
            Self {
                source: spec.source.clone(),
                site: Some(spec.name.clone()),
                credentials,
                ..self.clone()
            }
        };
        let requests = specs.values().filter(|spec| spec.source != "-").map(request);
        Ok((!specs.is_empty()).then(|| requests.collect()))
    }

    /// The site to crawl and its credentials, given the sites that are stored, oldest spec first.
    pub(super) fn resolve(
        &self,
        source: &Source,
        known: &[&SiteSpec],
    ) -> Result<(SiteSpec, Credentials), Error> {
        let canonical = source.canonical();
        let same_source = known
            .iter()
            .find(|spec| is_same_source(&spec.source, &canonical))
            .map(|spec| spec.name.clone());
        let name = self.site.clone().or(same_source).unwrap_or_else(|| free_name(source, known));
        let remembered =
            known.iter().rev().find(|spec| spec.name == name).filter(|_| !self.reset_options);

        let credentials = self.credentials_for(source);
        if remembered
            .is_some_and(|spec| spec.needs_credentials && is_same_source(&spec.source, &canonical))
            && !credentials.is_secret()
        {
            return Err(Error::NeedsCredentials(name));
        }
        let mut options = remembered.map(|spec| spec.options.clone()).unwrap_or_default();
        (self.tuning)(&mut options);
        let needs_credentials = credentials.is_secret();
        Ok((SiteSpec { name, source: canonical, options, needs_credentials }, credentials))
    }

    /// The request's credentials, and any in the source's URL. A folder has no use for them.
    pub(crate) fn credentials_for(&self, source: &Source) -> Credentials {
        if !is_web_address(&source.canonical()) {
            return Credentials::default();
        }
        let basic_auth = self.credentials.basic_auth.clone().or(source.credentials().basic_auth);
        Credentials { basic_auth, ..self.credentials.clone() }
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

/// The source's default name, numbered if another site has it.
fn free_name(source: &Source, known: &[&SiteSpec]) -> String {
    let name = source.default_name();
    let numbered = (2..=known.len() + 1).map(|number| format!("{name}-{number}"));
    let mut names = [name.clone()].into_iter().chain(numbered);
    names.find(|name| known.iter().all(|spec| spec.name != *name)).unwrap_or_default()
}

/// Whether `spec` asks for the pages that a `staged` crawl was fetching, at whatever pace.
pub(super) fn continues(staged: &SiteSpec, spec: &SiteSpec) -> bool {
    let CrawlOptions { concurrency, delay, timeout, .. } = spec.options;
    let options = CrawlOptions { concurrency, delay, timeout, ..staged.options.clone() };
    SiteSpec { options, ..staged.clone() } == *spec
}
