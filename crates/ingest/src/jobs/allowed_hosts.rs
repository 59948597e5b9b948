//! The hosts that a server's clients may ask it to fetch.

use trawline_crawl::{Source, fetch};
use trawline_model::is_web_address;

use crate::{CrawlRequest, IngestError, JobError};

/// Public addresses, and the private ones that the operator allowed at the start. Never a path.
#[derive(Clone, Debug, Default)]
pub struct AllowedHosts {
    hosts: Vec<String>,
    origins: Vec<String>,
}

impl AllowedHosts {
    /// Allows these hosts and networks, and the origins of those `sources` that are URLs.
    pub fn new(hosts: &[String], sources: &[String]) -> Result<Self, IngestError> {
        fetch::Allowed::parse(hosts)?;
        let origins = sources.iter().filter_map(|source| match Source::parse(source) {
            Ok(Source::Web(url)) => Some(url.origin().ascii_serialization()),
            _ => None,
        });
        Ok(Self { hosts: hosts.to_vec(), origins: origins.collect() })
    }

    /// A request to read a URL that a client named. This looks its host up, so that a refusal comes
    /// at once; the request checks each connection again, since a name's addresses can change.
    pub fn request(&self, url: &str) -> Result<CrawlRequest, IngestError> {
        // Anything else would be looked for on the disk.
        let source = is_web_address(url).then(|| Source::parse(url)).transpose()?;
        let Some(Source::Web(parsed)) = source else { return Err(JobError::NotWeb.into()) };
        let is_named = self.origins.contains(&parsed.origin().ascii_serialization());
        if !is_named && fetch::Allowed::parse(&self.hosts)?.refuses(&parsed) {
            let host = parsed.host_str().unwrap_or_default().trim_matches(['[', ']']);
            return Err(JobError::PrivateHost(host.to_owned()).into());
        }
        let hosts = self.hosts.clone();
        Ok(CrawlRequest::new(url).tuned(move |options| {
            options.allow_hosts.clone_from(&hosts);
            options.guard_start = !is_named;
        }))
    }
}
