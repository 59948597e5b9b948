//! Deciding a client's role, by the options that the server was started with.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode};
use trawline_engine::{Engine, Network};

use super::origin::{is_for_loopback, is_foreign, is_proxied};
use super::token::{Token, bearer};
use crate::http::access::Role;
use crate::http::problem::Problem;

const FOREIGN_PAGE: &str =
    "a page of another origin may not use this; --public SITE opens a site's search to such pages";
const NOT_LOCAL: &str = "without the token, this server answers only to localhost, and not through \
    a proxy; send the token, sign in at /login, or start the server with --public";

/// The rules that the server was started with.
pub struct Policy {
    pub token: Token,
    /// Whether clients on this machine may read without the token.
    pub has_local_readers: bool,
    /// The sites that are named as public, stored or not.
    pub public_sites: Vec<String>,
    /// The requests a second that each visitor may make.
    pub rate_limit: u32,
    /// The proxies whose `X-Forwarded-For` is believed.
    pub trusted_proxies: Vec<Network>,
}

impl Policy {
    pub fn has_public_sites(&self) -> bool {
        !self.public_sites.is_empty()
    }

    /// Whether many clients may connect from this address, so that no limit for one client fits it.
    pub(in crate::http) fn is_shared_address(&self, peer: IpAddr) -> bool {
        self.has_local_readers || is_among(&self.trusted_proxies, peer.to_canonical())
    }

    /// The address that limits on requests apply to.
    pub(in crate::http) fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        last_untrusted_hop(&self.trusted_proxies, peer, headers)
    }

    /// The role of whoever sent a request, or why they have none.
    pub(in crate::http) fn authenticate(
        &self,
        engine: &Engine,
        request: &Request,
        client: IpAddr,
    ) -> Result<Role, Problem> {
        let headers = request.headers();
        // A browser never sends this header unasked, so its origin does not matter. A wrong token
        // is refused, so that its sender does not see fewer sites without noticing.
        if let Some(claim) = bearer(headers) {
            return self.token.verify(claim, client).map(|()| Role::Operator);
        }
        let is_signed_in = self.token.sessions.is_signed_in(engine, headers)?;
        let is_foreign = is_foreign(request.method(), headers);
        let forbidden = |detail| Err(Problem::new(StatusCode::FORBIDDEN, detail));
        if is_signed_in && !is_foreign {
            Ok(Role::Operator)
        } else if self.has_public_sites() {
            Ok(Role::Visitor)
        } else if !is_signed_in && !self.has_local_readers {
            Err(Problem::unauthorized())
        } else if is_foreign {
            forbidden(FOREIGN_PAGE)
        } else if !is_for_loopback(headers) || is_proxied(request.version(), headers) {
            forbidden(NOT_LOCAL)
        } else {
            Ok(Role::LocalReader)
        }
    }
}

fn is_among(networks: &[Network], address: IpAddr) -> bool {
    networks.iter().any(|network| network.contains(&address))
}

fn last_untrusted_hop(proxies: &[Network], peer: IpAddr, headers: &HeaderMap) -> IpAddr {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let mut client = peer.to_canonical();
    while is_among(proxies, client)
        && let Some(hop) = hops.next().and_then(parse_hop)
    {
        client = hop.to_canonical();
    }
    client
}

/// Some proxies, such as Azure's, add the client's port.
fn parse_hop(hop: &[u8]) -> Option<IpAddr> {
    let hop = str::from_utf8(hop).ok()?.trim();
    hop.parse().or_else(|_| hop.parse::<std::net::SocketAddr>().map(|it| it.ip())).ok()
}

#[cfg(test)]
mod tests {
    use axum::http::HeaderValue;

    use super::*;

    #[test]
    fn only_trusted_proxies_are_believed_about_the_client() {
        // The client wrote the first entry, and can't make the rest unreadable with it.
        let chain = HeaderValue::from_bytes(b"\xff, 192.0.2.2:4711, 10.0.0.9").unwrap();
        let mut headers = HeaderMap::new();
        headers.insert("x-forwarded-for", chain);
        let client = |proxies: &[&str]| {
            let proxies: Vec<Network> = proxies.iter().map(|it| it.parse().unwrap()).collect();
            last_untrusted_hop(&proxies, [127, 0, 0, 1].into(), &headers).to_string()
        };
        assert_eq!(client(&[]), "127.0.0.1");
        assert_eq!(client(&["127.0.0.1/32"]), "10.0.0.9");
        assert_eq!(client(&["127.0.0.1/32", "10.0.0.0/8"]), "192.0.2.2");
    }
}
