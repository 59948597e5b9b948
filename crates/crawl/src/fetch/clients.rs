//! The HTTP clients, one for each way of reaching a host.

use std::sync::OnceLock;
use std::time::Duration;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::header::HeaderValue;
use reqwest::{Certificate, Client, Proxy};
use trawline_model::{CrawlOptions, FetchStatus, Status};
use url::Url;

use super::address_guard::AddressGuard;
use super::credentials::malformed_proxy;
use super::network_error::describe;
use crate::error::CrawlError;
use crate::limits;

/// Idle connections to many hosts would use up the files that a process may open.
const IDLE_CONNECTION: Duration = Duration::from_secs(10);

/// Clients are built on first use: loading the system's certificates takes longer than crawling
/// a small site, and a plain HTTP site needs none.
pub(crate) struct Clients {
    guard: AddressGuard,
    user_agent: HeaderValue,
    proxy: Option<Proxy>,
    proxy_variables: Matcher,
    authorities: Vec<Certificate>,
    direct_http: OnceLock<reqwest::Result<Client>>,
    direct_https: OnceLock<reqwest::Result<Client>>,
    proxied: OnceLock<reqwest::Result<Client>>,
}

impl Clients {
    pub fn new(
        start: &Url,
        options: &CrawlOptions,
        proxy: Option<Url>,
        user_agent: HeaderValue,
    ) -> Result<Self, CrawlError> {
        // This fails only if the process has chosen a provider already, which serves as well.
        #[expect(
            deprecated,
            reason = "ring lacks post-quantum key exchange, but builds in seconds"
        )]
        let _ = rustls::crypto::ring::default_provider().install_default();
        Ok(Self {
            guard: AddressGuard::new(start, options)?,
            user_agent,
            proxy: proxy.map(Proxy::all).transpose().map_err(|_| malformed_proxy())?,
            proxy_variables: Matcher::from_env(),
            authorities: options.ca_cert.as_deref().map_or(Ok(Vec::new()), read_authorities)?,
            direct_http: OnceLock::new(),
            direct_https: OnceLock::new(),
            proxied: OnceLock::new(),
        })
    }

    /// The client that reaches `url`, if the guard lets it be reached.
    pub async fn to(&self, url: &Url) -> Result<&Client, FetchStatus> {
        let is_proxied = self.proxy.is_some()
            || url
                .origin()
                .ascii_serialization()
                .parse()
                .is_ok_and(|origin| self.proxy_variables.intercept(&origin).is_some());
        self.guard.check(url, is_proxied).await.map_err(|refusal| refusal.fetch_status())?;

        let common = || {
            Client::builder()
                .user_agent(self.user_agent.clone())
                // Browsers put up with all of these.
                .http1_allow_obsolete_multiline_headers_in_responses(true)
                .http1_allow_spaces_after_header_name_in_responses(true)
                .http1_ignore_invalid_headers_in_responses(true)
                .http1_max_headers(limits::HEADERS)
                .pool_idle_timeout(IDLE_CONNECTION)
                .redirect(reqwest::redirect::Policy::none())
        };
        let direct = || common().no_proxy().dns_resolver(self.guard.clone());
        let authorities = || self.authorities.iter().cloned();
        let client = if is_proxied {
            self.proxied.get_or_init(|| {
                // Without a proxy of its own, a client follows the variables.
                let builder =
                    self.proxy.iter().cloned().fold(common(), reqwest::ClientBuilder::proxy);
                builder.tls_certs_merge(authorities()).build()
            })
        } else if url.scheme() == "https" {
            self.direct_https.get_or_init(|| direct().tls_certs_merge(authorities()).build())
        } else {
            self.direct_http.get_or_init(|| direct().tls_certs_only([]).build())
        };
        client.as_ref().map_err(|error| FetchStatus::new(Status::Unreachable, describe(error)))
    }
}

fn read_authorities(path: &str) -> Result<Vec<Certificate>, CrawlError> {
    let pem = std::fs::read(path).map_err(|cause| CrawlError::io(path, cause))?;
    Certificate::from_pem_bundle(&pem).ok().filter(|found| !found.is_empty()).ok_or_else(|| {
        let problem = format!("{path} holds no PEM certificate; convert it with `openssl x509`");
        CrawlError::option("--ca-cert", problem)
    })
}
