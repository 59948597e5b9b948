//! The address guard (SSRF protection), which keeps links and redirects from steering a crawl into
//! the operator's own network.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

pub use ipnet::IpNet as Network;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use trawline_model::{CrawlOptions, FetchStatus, Status};
use url::{Host, Url};

use crate::error::CrawlError;

/// Whether anyone on the internet could reach `address`.
#[must_use]
pub fn is_public(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => is_public_v4(address),
        IpAddr::V6(address) => embedded_v4(address).map_or_else(
            // Global unicast, less Teredo and the range for documentation.
            || {
                matches!(address.segments(), [0x2000..=0x3fff, ..])
                    && !matches!(address.segments(), [0x2001, 0 | 0xdb8, ..])
            },
            is_public_v4,
        ),
    }
}

fn is_public_v4(address: Ipv4Addr) -> bool {
    // "This network", multicast and reserved; carrier-grade NAT; protocol assignments; benchmarks.
    let is_special = matches!(
        address.octets(),
        [0 | 224..=255, ..] | [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
    );
    !(is_special
        || address.is_private()
        || address.is_loopback()
        || address.is_link_local()
        || address.is_documentation())
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address leads to.
fn embedded_v4(address: Ipv6Addr) -> Option<Ipv4Addr> {
    match address.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => Some(Ipv4Addr::from(u32::from(high) << 16 | u32::from(low))),
        _ => None,
    }
}

/// A host that the operator did not name has no public address.
#[derive(Debug, thiserror::Error)]
#[error("{0} is not a public address")]
pub(crate) struct PrivateHost(String);

impl PrivateHost {
    pub fn fetch_status(&self) -> FetchStatus {
        FetchStatus::new(Status::PrivateAddress, self.to_string())
    }
}

/// The addresses that may be fetched: public ones, any of a host that the operator named, and any
/// in a network that the operator named.
#[derive(Clone, Default)]
pub struct Allowed {
    hosts: Vec<String>,
    networks: Vec<Network>,
}

impl Allowed {
    /// Reads the values of `--allow-host`.
    ///
    /// # Errors
    /// If one is neither a host nor a network.
    pub fn parse(values: &[String]) -> Result<Self, CrawlError> {
        let mut allowed = Self::default();
        for text in values {
            // A port, or a whole URL, is a natural thing to paste.
            let spellings = [text.clone(), format!("http://{text}"), format!("http://[{text}]")];
            let host =
                spellings.iter().find_map(|url| Some(Url::parse(url).ok()?.host_str()?.to_owned()));
            match (text.parse(), host) {
                (Ok(network), _) => allowed.networks.push(network),
                (_, Some(host)) => allowed.hosts.push(host),
                _ => {
                    let remedy = "give a host name, an IP address, or a network like 10.0.0.0/8";
                    return Err(CrawlError::option("--allow-host", remedy));
                }
            }
        }
        Ok(allowed)
    }

    /// Whether the host of `url` has addresses, and none is allowed. This blocks to look it up.
    #[must_use]
    pub fn refuses(&self, url: &Url) -> bool {
        let (host, found) = (url.host_str().unwrap_or_default(), url.socket_addrs(|| None));
        found.is_ok_and(|found| !found.iter().any(|address| self.admits(host, address.ip())))
    }

    fn admits(&self, host: &str, address: IpAddr) -> bool {
        is_public(address)
            || self.hosts.iter().any(|named| named == host)
            || self.networks.iter().any(|network| network.contains(&address.to_canonical()))
    }
}

/// Holds every connection to what is [`Allowed`].
#[derive(Clone)]
pub(crate) struct AddressGuard(Arc<Allowed>);

impl AddressGuard {
    pub fn new(start: &Url, options: &CrawlOptions) -> Result<Self, CrawlError> {
        let mut allowed = Allowed::parse(&options.allow_hosts)?;
        allowed.hosts.extend(start.host_str().filter(|_| !options.guard_start).map(str::to_owned));
        Ok(Self(Arc::new(allowed)))
    }

    /// Checks what [`AddressGuard::resolve`] never sees: an IP literal, or a name that a proxy looks up.
    pub async fn check(&self, url: &Url, is_proxied: bool) -> Result<(), PrivateHost> {
        let host = url.host_str().unwrap_or_default();
        let is_allowed = match url.host() {
            _ if self.0.hosts.iter().any(|named| named == host) => true,
            Some(Host::Ipv4(address)) => self.0.admits(host, address.into()),
            Some(Host::Ipv6(address)) => self.0.admits(host, address.into()),
            // Behind a proxy, outside names often resolve only at the proxy.
            _ if is_proxied => look_up(host)
                .await
                .map_or(true, |mut found| found.all(|address| self.0.admits(host, address.ip()))),
            _ => true,
        };
        if is_allowed { Ok(()) } else { Err(PrivateHost(host.to_owned())) }
    }
}

/// Connections are made to the very addresses that were checked, so DNS rebinding gains nothing.
impl Resolve for AddressGuard {
    fn resolve(&self, name: Name) -> Resolving {
        let allowed = Arc::clone(&self.0);
        Box::pin(async move {
            let found = look_up(name.as_str()).await?;
            let admitted: Vec<SocketAddr> =
                found.filter(|address| allowed.admits(name.as_str(), address.ip())).collect();
            if admitted.is_empty() {
                return Err(PrivateHost(name.as_str().to_owned()).into());
            }
            Ok(Box::new(admitted.into_iter()) as Addrs)
        })
    }
}

/// Resolves a host name. A task does it, so that the blocking thread which tokio starts for the
/// look-up does not inherit a crawl's low priority.
async fn look_up(host: &str) -> io::Result<impl Iterator<Item = SocketAddr> + use<>> {
    trawline_runtime::spawned(tokio::net::lookup_host((host.to_owned(), 0))).await
}
