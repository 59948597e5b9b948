//! Databases that are reached over HTTP.

mod cache;
mod connectors;
mod reply;
mod secrets;
mod web;

use std::path::Path;
use std::time::Duration;

use trawline_crawl::Credentials;
use trawline_model::CrawlOptions;

use self::cache::Cache;
use self::connectors::{Connector, Opened};
pub use self::connectors::{is_remote, kinds};
use self::reply::Fault;
use self::web::Web;
use crate::{Accuracy, Answer, ClassifyError, Database, Probe};

/// The pauses before a reply without a whole count is asked for again. Failures of the network and
/// of HTTP have been retried by the fetcher.
const PAUSES: [Duration; 2] = [Duration::from_millis(250), Duration::from_secs(1)];

/// How a remote database is probed.
#[derive(Clone, Debug, Default)]
pub struct RemoteOptions {
    /// The value of a connector's `{site}` slot, or one site of another Trawline.
    pub site: Option<String>,
    /// The fields to search and sample; all of them if this is empty.
    pub fields: Vec<String>,
    /// Whether a count that is only a lower bound is used, and marked, rather than refused.
    pub accept_bounds: bool,
    /// Whether the answers of an earlier run are ignored.
    pub fresh: bool,
    /// The fetcher's pace, time-out and trust.
    pub fetching: CrawlOptions,
    /// What lets the fetcher in.
    pub credentials: Credentials,
}

impl RemoteOptions {
    /// Keeps an option that narrows the counts from being ignored by a `target` that can't take it.
    ///
    /// # Errors
    /// If such an option is given.
    pub fn refuse_unused(
        &self,
        target: &str,
        takes_fields: bool,
        takes_site: bool,
    ) -> Result<(), ClassifyError> {
        let unused = if !takes_fields && !self.fields.is_empty() {
            "--field"
        } else if !takes_site && self.site.is_some() {
            "--site"
        } else {
            return Ok(());
        };
        Err(ClassifyError::option(unused, format!("{target} has no use for it; leave it out")))
    }
}

/// A database behind a connector. Its answers are cached until [`Remote::discard_cache`].
pub struct Remote {
    name: String,
    connector: Box<dyn Connector>,
    web: Web,
    cache: Cache,
    accept_bounds: bool,
    cached: usize,
}

impl Remote {
    /// Opens `kind:URL` or a connector's `FILE.toml`, with its cache in the folder `caches`.
    ///
    /// # Errors
    /// If the target or an option is malformed, or the cache can't be opened.
    pub fn open(
        target: &str,
        options: &RemoteOptions,
        caches: &Path,
    ) -> Result<Self, ClassifyError> {
        let Opened { connector, source, url, address, name, identity } =
            connectors::open(target, options)?;
        let mut credentials = options.credentials.clone();
        credentials.basic_auth = credentials.basic_auth.or(source.credentials().basic_auth);
        let mut fetching = options.fetching.clone();
        fetching.allow_hosts.extend(connector.result_host());
        // A renewed token must resume a run, so only the fact of being logged in counts.
        let identity = (identity, &options.site, &options.fields, credentials.is_secret());
        Ok(Self {
            name,
            connector,
            web: Web::new(&url, address, &fetching, &credentials)?,
            cache: Cache::open(caches, &format!("{identity:?}"), options.fresh)?,
            accept_bounds: options.accept_bounds,
            cached: 0,
        })
    }

    /// Its host and collection, in a form that suits a file name.
    #[must_use]
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How many probes were answered from the cache rather than sent.
    #[must_use]
    pub fn cached(&self) -> usize {
        self.cached
    }

    /// Ends a run that is complete, so that the next one sees the database as it is then.
    ///
    /// # Errors
    /// If the cache can't be deleted.
    pub fn discard_cache(self) -> Result<(), ClassifyError> {
        self.cache.discard()
    }

    fn search(&mut self, probe: &Probe, top: usize) -> Result<Answer, Fault> {
        let (mut answer, reply) = patiently(|| self.connector.search(&self.web, probe, top))?;
        let count = answer.count;
        if count.accuracy == Accuracy::LowerBound && !self.accept_bounds {
            let remedy = self.connector.cap_remedy();
            return Err(reply.fault(
                format!("it stopped counting at {}", count.value),
                format!("{remedy}, or pass --accept-bounds to go on with lower bounds"),
            ));
        }
        // A page that says "no results" may go on to suggest others.
        answer.hits.truncate(if count.value == 0 { 0 } else { top });
        Ok(answer)
    }
}

impl Database for Remote {
    type Error = ClassifyError;

    fn ask(&mut self, probe: &Probe, top: usize) -> Result<Answer, ClassifyError> {
        let is_usable =
            |it: &&Answer| self.accept_bounds || it.count.accuracy != Accuracy::LowerBound;
        if let Some(answer) = self.cache.answer(probe, top).filter(is_usable) {
            self.cached += 1;
            return Ok(answer.clone());
        }
        let answer = self.search(probe, top).map_err(|fault| ClassifyError::NoCount {
            database: self.name.as_str().into(),
            probe: probe.as_str().into(),
            problem: fault.problem,
            reply: fault.reply,
            remedy: fault.remedy,
            kept: self.cache.answers(),
        })?;
        self.cache.keep_answer(probe, top, &answer)?;
        Ok(answer)
    }

    fn text(&mut self, id: &str) -> Result<Result<String, String>, ClassifyError> {
        if let Some(text) = self.cache.take_text(id) {
            return Ok(Ok(text));
        }
        let text = patiently(|| self.connector.text(&self.web, id));
        if let Ok(text) = &text {
            self.cache.keep_text(id, text)?;
        }
        Ok(text.map_err(|fault| format!("{}; {}", fault.problem, fault.remedy)))
    }
}

fn patiently<T>(mut attempt: impl FnMut() -> Result<T, Fault>) -> Result<T, Fault> {
    for pause in PAUSES {
        match attempt() {
            Err(Fault { retry_after: Some(wait), .. }) => std::thread::sleep(wait.max(pause)),
            settled => return settled,
        }
    }
    attempt()
}
