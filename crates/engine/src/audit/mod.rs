//! Auditing stored sites, or a source that is crawled for that alone.

mod unindexed;

use std::path::Path;

use serde_json::Value;
use trawline_audit::{Audit, Baseline, FaultKind, Requests, audit};
use trawline_crawl::link_check::{LinkChecker, LinkToCheck};
use trawline_crawl::{Credentials, Source};
use trawline_model::Site;

use crate::backends::Backends;
use crate::input::{Record, parse_records};
use crate::locate::chosen_sites;
use crate::{CrawlEvent, CrawlRequest, Engine, Error};
use unindexed::Unindexed;

/// How an audit asks servers about the addresses that a crawl does not fetch: a web site's
/// pictures, scripts, style sheets, downloads and `nofollow` links.
pub struct LinkChecks<'a> {
    /// Whether links to other sites are checked too.
    pub external: bool,
    /// Its options of access, its credentials and its stop flag count.
    pub request: &'a CrawlRequest,
    /// Is told how far the checks have come.
    pub observe: &'a mut dyn FnMut(CrawlEvent<'_>),
}

impl Engine {
    /// Audits one site, or each, for these kinds of fault. No request is sent.
    pub fn audit(&self, site: Option<&str>, kinds: &[FaultKind]) -> Result<Vec<Audit>, Error> {
        let store = self.published()?;
        chosen_sites(&*store, site)?.iter().map(|site| audit(&*store, site, kinds, None)).collect()
    }

    /// As [`Engine::audit`], and also checks what the crawls did not fetch.
    pub fn audit_with_checks(
        &self,
        site: Option<&str>,
        kinds: &[FaultKind],
        LinkChecks { external, request, observe }: LinkChecks<'_>,
    ) -> Result<Vec<Audit>, Error> {
        let store = self.published()?;
        let sites = chosen_sites(&*store, site)?;
        // Secrets go to a site only if there is no doubt which they are for.
        let credentials = match Source::parse(&request.source) {
            _ if sites.len() > 1 => {
                Credentials { proxy: request.credentials.proxy.clone(), ..Credentials::default() }
            }
            Ok(source) => request.credentials.with(source.credentials()),
            Err(_) => request.credentials.clone(),
        };
        let audit_site = |site: &Site| {
            let (mut site, mut credentials) = (site.clone(), credentials.clone());
            let options = &mut site.spec.options;
            (request.tuning)(options);
            credentials.share_proxy(options)?;
            let check = &mut |links: &[LinkToCheck]| {
                let checker = LinkChecker::new(&site.spec, &site.notes.root, &credentials)?;
                let report = &mut |progress: crate::Progress<'_>| {
                    observe(CrawlEvent::Progress(progress));
                };
                checker.check_all(links, &request.stop, report).ok_or(Error::Stopped)
            };
            audit(&*store, &site, kinds, Some(Requests { external, check }))
        };
        sites.iter().map(audit_site).collect()
    }
}

/// Crawls the source of `checks.request` and audits it, keeping nothing and building no index.
pub fn audit_source(kinds: &[FaultKind], checks: LinkChecks<'_>) -> Result<Vec<Audit>, Error> {
    let folder = tempfile::tempdir().map_err(Error::Scratch)?;
    let mut scratch = Engine::new(folder.path());
    scratch.backends = Backends::with_index(folder.path(), Unindexed);
    scratch.crawl(checks.request, checks.observe)?;
    scratch.audit_with_checks(None, kinds, checks)
}

/// Reads the faults that an audit wrote as JSON Lines, or that the API gave as an array. Errors
/// call the text `name`.
pub fn parse_baseline(text: &str, name: &Path) -> Result<Baseline, Error> {
    let wrong = |line| {
        let problem = "is no fault as JSON; write a baseline with `audit --json`".to_owned();
        Error::Malformed { path: name.into(), line, problem }
    };
    let records = parse_records(text, name).map_err(|error| match error {
        Error::Malformed { line, .. } => wrong(line),
        other => other,
    })?;
    let fault = |record: Record<'_>| {
        serde_json::from_value(Value::Object(record.fields)).map_err(|_| wrong(record.line))
    };
    records.into_iter().map(fault).collect()
}
