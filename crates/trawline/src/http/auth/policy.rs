//! Who is the operator, and what everyone else may see.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::Request;
use axum::http::{HeaderMap, StatusCode};
use trawline_engine::{Audience, Engine, Network};

use super::origin::{is_for_loopback, is_foreign, is_proxied};
use super::rate::RateLimit;
use super::token::{Token, bearer};
use crate::http::Access;
use crate::http::problem::Problem;

/// A visitor may use this many seconds' allowance at once.
const BURST_SECONDS: u32 = 5;

/// The rules that the server was started with.
pub struct Policy {
    /// Without one, the server is on loopback, and whoever is on this machine is the operator.
    pub(super) token: Option<Token>,
    public: Arc<[String]>,
    visits: RateLimit,
    proxies: Vec<Network>,
}

impl Policy {
    /// Visitors may make `rate` requests a second to the `public` sites. `proxies` are believed
    /// about whom they forward for.
    pub fn new(token: Option<Token>, public: &[String], rate: u32, proxies: &[Network]) -> Self {
        let interval = Duration::from_secs(1) / rate.max(1);
        let visits = RateLimit::new(interval, rate.saturating_mul(BURST_SECONDS));
        Self { token, public: public.into(), visits, proxies: proxies.to_vec() }
    }

    /// Whether the operator signs in, and so can sign out.
    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// The sites of `--public`, stored or not.
    pub fn public_sites(&self) -> &[String] {
        &self.public
    }

    /// The address that limits apply to: the last in the chain that no trusted proxy has.
    pub(super) fn client(&self, peer: IpAddr, headers: &HeaderMap) -> IpAddr {
        let lines = headers.get_all("x-forwarded-for").iter().rev();
        let mut hops = lines.flat_map(|line| line.to_str().unwrap_or_default().rsplit(','));
        let mut client = peer.to_canonical();
        while self.proxies.iter().any(|proxy| proxy.contains(&client))
            && let Some(hop) = hops.next().and_then(|hop| hop.trim().parse::<IpAddr>().ok())
        {
            client = hop.to_canonical();
        }
        client
    }

    /// Says why a request is not the operator's, if it is not.
    pub(super) fn check_operator(&self, request: &Request, client: IpAddr) -> Result<(), Problem> {
        let headers = request.headers();
        let forbidden = |detail| Err(Problem::new(StatusCode::FORBIDDEN, detail));
        match (&self.token, bearer(headers)) {
            // A browser never sends this header unasked, so its origin does not matter.
            (Some(token), Some(claim)) => return token.verify(claim, client),
            (Some(token), None) if !token.cookies.is_signed_in(headers) => {
                let detail = "this needs the server's token; send it as `Authorization: Bearer TOKEN`, or sign in at /login";
                return Err(Problem::new(StatusCode::UNAUTHORIZED, detail));
            }
            (None, _) if !is_for_loopback(headers) || is_proxied(request.version(), headers) => {
                return forbidden(
                    "without a token, this server answers only to localhost, and not through a proxy; start it with --token or --public",
                );
            }
            _ => {}
        }
        if is_foreign(request.method(), headers) {
            return forbidden(
                "a page of another origin may not use this; --public SITE opens a site's search to such pages",
            );
        }
        Ok(())
    }

    /// Lets a visitor in, within the rate limit.
    pub(super) fn admit(&self, engine: &Engine, client: IpAddr) -> Result<Access, Problem> {
        self.visits.take(client).map_err(|wait| {
            let detail = "too many requests came from this address; slow down";
            Problem::new(StatusCode::TOO_MANY_REQUESTS, detail).retry_after(wait)
        })?;
        Ok(Access::Visitor(engine.visible_sites(Audience::Public)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_trusted_proxies_are_believed_about_the_client() {
        let mut headers = HeaderMap::new();
        headers.insert("x-forwarded-for", "192.0.2.1, 192.0.2.2, 10.0.0.9".parse().unwrap());
        let client = |proxies: &[&str]| {
            let proxies: Vec<Network> = proxies.iter().map(|it| it.parse().unwrap()).collect();
            Policy::new(None, &[], 1, &proxies).client([127, 0, 0, 1].into(), &headers).to_string()
        };
        assert_eq!(client(&[]), "127.0.0.1");
        assert_eq!(client(&["127.0.0.1/32"]), "10.0.0.9");
        assert_eq!(client(&["127.0.0.1/32", "10.0.0.0/8"]), "192.0.2.2");
    }
}
