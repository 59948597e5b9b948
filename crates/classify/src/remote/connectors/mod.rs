//! How each kind of service is asked. A kind is one file that defines a [`Kind`], named in [`KINDS`].

mod described;
mod json;
mod mediawiki;
mod meilisearch;
mod opensearch;
mod solr;
mod trawline;

use std::path::Path;

use trawline_crawl::{CrawlError, Source};
use trawline_model::{FetchStatus, Status};
use url::Url;

use super::RemoteOptions;
use super::reply::{Fault, Reply};
use super::web::Web;
use crate::{Answer, ClassifyError, Probe};

const KINDS: &[Kind] =
    &[opensearch::KIND, solr::KIND, mediawiki::KIND, meilisearch::KIND, trawline::KIND];

/// A service that is named as `kind:URL`.
struct Kind {
    names: &'static [&'static str],
    /// What its URL should look like, as a remedy.
    address: &'static str,
    takes_fields: bool,
    takes_site: bool,
    connect: fn(Url, &RemoteOptions) -> Box<dyn Connector>,
}

/// The requests and replies of one service.
pub(super) trait Connector {
    /// Asks for a probe's count and its best `top` documents.
    fn search(&mut self, web: &Web, probe: &Probe, top: usize) -> Result<(Answer, Reply), Fault>;

    /// The text of a hit that came without any. Unless the service has a better way, the hit's id
    /// is the address of a page.
    fn text(&self, web: &Web, id: &str) -> Result<String, Fault> {
        let url = Url::parse(id).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| FetchStatus::new(Status::Unsupported, "not a web address"))?;
        let page = web.visit(url)?;
        Ok(format!("{}\n{}", page.metadata.title, page.body.text))
    }

    /// How to make the service count every match.
    fn cap_remedy(&self) -> &'static str;

    /// A host that the operator named as the home of the results.
    fn result_host(&self) -> Option<String> {
        None
    }
}

/// A connector, and what is known of its target.
pub(super) struct Opened {
    pub connector: Box<dyn Connector>,
    /// The address as it was given, perhaps with a password.
    pub source: Source,
    /// The address without one.
    pub url: Url,
    /// The remedy for an address at which there is nothing.
    pub address: &'static str,
    pub name: String,
    /// All that decides what the connector is told.
    pub identity: String,
}

/// The names that can stand before a URL in a target.
pub fn kinds() -> impl Iterator<Item = &'static str> {
    KINDS.iter().flat_map(|kind| kind.names).copied()
}

/// Whether a target is meant as an address or a connector's file, rather than as a site's name.
#[must_use]
pub fn is_remote(target: &str) -> bool {
    target.contains(':') || is_file(target)
}

fn is_file(target: &str) -> bool {
    let ending = Path::new(target).extension();
    !target.contains("://") && ending.is_some_and(|ending| ending.eq_ignore_ascii_case("toml"))
}

pub(super) fn open(target: &str, options: &RemoteOptions) -> Result<Opened, ClassifyError> {
    if is_file(target) {
        return described::open(Path::new(target), options);
    }
    let (prefix, address) = target.split_once(':').unwrap_or_default();
    let is_named = |kind: &&Kind| kind.names.iter().any(|name| name.eq_ignore_ascii_case(prefix));
    let kind = KINDS.iter().find(is_named).ok_or_else(|| {
        let kinds = kinds().collect::<Vec<_>>().join(", ");
        let problem = format!(
            "write KIND:URL, where KIND is one of {kinds}; or name a connector's FILE.toml, or a \
             site that you have crawled"
        );
        ClassifyError::option("the target", problem)
    })?;
    options.refuse_unused(prefix, kind.takes_fields, kind.takes_site)?;
    let (source, url) = parse_address(address.trim())?;
    let name =
        options.site.iter().fold(source.default_name(), |name, site| format!("{name}-{site}"));
    let identity = format!("{}:{url}", kind.names[0]);
    Ok(Opened {
        connector: (kind.connect)(url.clone(), options),
        source,
        url,
        address: kind.address,
        name,
        identity,
    })
}

fn parse_address(address: &str) -> Result<(Source, Url), CrawlError> {
    let not_web = || CrawlError::BadUrl("it starts with neither http:// nor https://".to_owned());
    let source = Source::parse(Some(address).filter(|it| it.contains("://")).ok_or_else(not_web)?)?;
    let Source::Web(mut url) = source.clone() else { return Err(not_web()) };
    let _ = (url.set_username(""), url.set_password(None));
    Ok((source, url))
}

/// `base` with `path` at its end, whether or not it was given with that already.
fn endpoint(base: &Url, path: &str) -> Url {
    let start = base.path().trim_end_matches('/');
    let mut url = base.clone();
    url.set_path(&format!("{}{path}", start.strip_suffix(path).unwrap_or(start)));
    url
}

/// `url` with further parameters, each in place of any that has its name.
fn with_parameters(url: &Url, parameters: &[(&str, &str)]) -> Url {
    let kept = url.query_pairs().filter(|(name, _)| parameters.iter().all(|(own, _)| own != name));
    let mut extended = url.clone();
    extended.query_pairs_mut().clear().extend_pairs(kept).extend_pairs(parameters);
    extended
}
