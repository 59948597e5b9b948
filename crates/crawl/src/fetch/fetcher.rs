//! The HTTP client that applies politeness, retries, limits and credentials.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use foldhash::HashMap;
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Client, RequestBuilder, StatusCode};
use tokio::time::{Instant, sleep, timeout};
use trawline_model::{CrawlOptions, FetchStatus, HostDelay, Status};
use url::{Origin, Url};

use super::clients::Clients;
use super::connections::{DEFAULT_CONNECTIONS, LeaseGuard};
use super::cookies::Cookies;
use super::credentials::Credentials;
use super::network_error::network_failure;
use super::politeness::Politeness;
use super::query_secrets::QuerySecrets;
use super::request::{Request, USER_AGENT};
use super::response::{Response, redirect_target, too_many_redirects};
use super::retry::{asked_wait, retryable};
use super::warc_writer::WarcWriter;
use crate::error::CrawlError;
use crate::limits;
use crate::uri::without_userinfo;

const ACCEPT: &str = "text/html,application/xhtml+xml,*/*;q=0.8";
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// Longer delays and time-outs are typing mistakes.
const LONGEST_OPTION: Duration = Duration::from_hours(24);

/// An HTTP client that paces itself for each host, retries with back-off, bounds time and size,
/// keeps off private addresses, and sends credentials only where they belong.
///
/// Its futures need a tokio runtime: pass them to [`trawline_runtime::block_on`].
pub struct Fetcher {
    clients: Clients,
    start: Url,
    user_agent: HeaderValue,
    secrets: HeaderMap,
    query_secrets: Option<QuerySecrets>,
    cookies: Cookies,
    connections: usize,
    delay: Option<Duration>,
    timeout: Duration,
    hosts: Mutex<HashMap<Origin, Arc<Politeness>>>,
    /// Set in a cluster, where requests may go out only while the worker holds its leases.
    pub(crate) lease_guard: Option<Arc<LeaseGuard>>,
    warc: Option<Arc<WarcWriter>>,
}

impl Fetcher {
    /// A fetcher for an operator who named `start`: its host may be private, and its origin alone
    /// gets the credentials.
    ///
    /// # Errors
    /// If an option or credential is malformed.
    pub fn new(
        start: &Url,
        options: &CrawlOptions,
        credentials: &Credentials,
    ) -> Result<Self, CrawlError> {
        let connections = options.concurrency.unwrap_or(DEFAULT_CONNECTIONS);
        if !(1..=limits::CONNECTIONS).contains(&connections) {
            let problem = format!("give a number from 1 to {}", limits::CONNECTIONS);
            return Err(CrawlError::option("--concurrency", problem));
        }
        let user_agent = user_agent_of(options)?;
        Ok(Self {
            clients: Clients::new(start, options, credentials.proxy_url()?, user_agent.clone())?,
            user_agent,
            start: start.clone(),
            secrets: credentials.header_map()?,
            query_secrets: QuerySecrets::new(&credentials.query)?,
            cookies: Cookies::default(),
            connections,
            delay: seconds("--delay", options.delay, Duration::ZERO)?,
            timeout: timeout_of(options)?,
            hosts: Mutex::default(),
            lease_guard: None,
            warc: None,
        })
    }

    /// This fetcher, writing every exchange to `warc`.
    pub(crate) fn archiving(self, warc: Option<Arc<WarcWriter>>) -> Self {
        if let Some(warc) = warc.as_ref().filter(|_| self.has_secrets_for(&self.start)) {
            warc.mark_private();
        }
        Self { warc, ..self }
    }

    pub(crate) fn warc(&self) -> Option<&WarcWriter> {
        self.warc.as_deref()
    }

    /// Whether a request for `url` carries credentials.
    pub(crate) fn has_secrets_for(&self, url: &Url) -> bool {
        (!self.secrets.is_empty() || self.query_secrets.is_some())
            && shares_credentials(&self.start, url)
    }

    fn query_secrets_for(&self, url: &Url) -> Option<&QuerySecrets> {
        self.query_secrets.as_ref().filter(|_| shares_credentials(&self.start, url))
    }

    /// The most requests that are open to one host at a time.
    #[must_use]
    pub fn connections(&self) -> usize {
        self.connections
    }

    /// Keeps requests to the host of `url` at least `delay` apart, up to [`limits::CRAWL_DELAY`].
    pub fn set_crawl_delay(&self, url: &Url, delay: Duration) {
        self.politeness(url).set_crawl_delay(delay);
    }

    /// The politeness state of the host of `url`, to hand on to other workers.
    pub(crate) fn host_delay(&self, url: &Url) -> HostDelay {
        self.politeness(url).host_delay()
    }

    /// Takes over the politeness state of a host that another worker last used `idle` ago.
    pub(crate) fn inherit_politeness(&self, url: &Url, idle: Option<Duration>, delay: &HostDelay) {
        self.politeness(url).inherit_politeness(idle, delay);
    }

    /// Delays the next request to the host of `url` by `time`, for which this thread was blocked.
    pub(crate) fn defer(&self, url: &Url, time: Duration) {
        self.politeness(url).defer(time);
    }

    /// Drops what is known of the host of `url`.
    pub(crate) fn forget(&self, url: &Url) {
        self.hosts.lock().unwrap_or_else(PoisonError::into_inner).remove(&url.origin());
        self.cookies.forget(url);
    }

    /// Sends a request, and returns the last response whatever its status. Redirects are not followed.
    ///
    /// # Errors
    /// If no whole response arrives, or the address is not allowed.
    pub async fn send(&self, request: &Request) -> Result<Response, FetchStatus> {
        let client = self.clients.to(&request.url).await?;
        let politeness = self.politeness(&request.url);
        let (mut retries, mut waited) = (0, Duration::ZERO);
        loop {
            let permit = politeness.admit(self.lease_guard.as_deref()).await?;
            let (result, has_answered) = self.attempt(client, request, &politeness).await;
            let Some(retryable) = retryable(&result, has_answered) else {
                politeness.record_success();
                return result;
            };
            let backoff = FIRST_BACKOFF * 2_u32.pow(retries);
            let asked = result.as_ref().ok().and_then(|response| asked_wait(response, backoff));
            if let Some(wait) = asked {
                politeness.hold(wait, &retryable.fetch_status);
                if let Some(lease_guard) = &self.lease_guard {
                    lease_guard.has_update.store(true, Ordering::Relaxed);
                }
                waited = waited.saturating_add(wait);
            }
            drop(permit);
            let may_retry = retries < retryable.retries && waited <= limits::RETRY_AFTER;
            if !(request.retry && may_retry && politeness.may_retry()) {
                politeness.record_failure(&retryable.fetch_status, retryable.is_fault_of_host);
                return result;
            }
            sleep(backoff).await;
            retries += 1;
        }
    }

    /// Like [`Fetcher::send`], but follows redirects, and also returns the URL that answered.
    ///
    /// # Errors
    /// As for [`Fetcher::send`], and if the redirects do not end.
    pub async fn follow(&self, mut request: Request) -> Result<(Url, Response), FetchStatus> {
        for _ in 0..=limits::REDIRECTS {
            let response = self.send(&request).await?;
            match redirect_target(&request.url, &response) {
                Some(target) => request.url = target,
                None => return Ok((request.url, response)),
            }
            // This redirect names the result of what was posted, rather than where to post it.
            if response.status == StatusCode::SEE_OTHER {
                request.body = None;
                request.headers.remove(header::CONTENT_TYPE);
            }
        }
        Err(too_many_redirects())
    }

    /// Sends a request once. Also returns whether the server began to answer.
    async fn attempt(
        &self,
        client: &Client,
        request: &Request,
        politeness: &Arc<Politeness>,
    ) -> (Result<Response, FetchStatus>, bool) {
        let (sending, politeness) = (self.build(client, request).send(), Arc::clone(politeness));
        let (wants_body, is_archived, limit) =
            (request.wants_body, self.warc.is_some(), self.timeout);
        let exchange = async move {
            let mut has_answered = false;
            let download = async {
                let started = Instant::now();
                let stream = sending.await.map_err(|error| network_failure(&error))?;
                politeness.record_response_time(started.elapsed());
                has_answered = true;
                // An archive holds redirects and error pages whole.
                let is_wanted =
                    |it: &Response| wants_body(it) || (is_archived && !it.status.is_success());
                Response::download(stream, is_wanted).await
            };
            let result = timeout(limit, download).await.unwrap_or_else(|_| {
                let detail = format!("no whole answer within {} s", limit.as_secs_f64());
                Err(FetchStatus::new(Status::Timeout, detail))
            });
            (result, has_answered)
        };
        // As a task, it runs beside its connection, and wakes this thread once and not for each chunk.
        let (result, has_answered) = trawline_runtime::spawned(exchange).await;
        let result = result.and_then(|mut response| {
            let secrets = self.query_secrets_for(&request.url);
            secrets.map_or(Ok(()), |secrets| secrets.redact(&request.url, &mut response))?;
            Ok(response)
        });
        if let Ok(response) = &result {
            self.cookies.note(&request.url, response);
            if let Some(warc) = &self.warc {
                warc.exchange(request, &self.public_headers(request), response, &self.secrets);
            }
        }
        (result, has_answered)
    }

    fn build(&self, client: &Client, request: &Request) -> RequestBuilder {
        // A user name and password in a redirect's target are not sent.
        let mut url = without_userinfo(&request.url);
        if let Some(secrets) = self.query_secrets_for(&url) {
            secrets.add_to(&mut url);
        }
        let builder = match &request.body {
            Some(body) => client.post(url).body(body.clone()),
            None => client.get(url),
        };
        let mut headers = self.public_headers(request);
        if self.has_secrets_for(&request.url) {
            headers.extend(self.secrets.clone());
        }
        self.cookies.add(&request.url, &mut headers);
        builder.headers(headers)
    }

    /// The headers of a request, but for the credentials.
    fn public_headers(&self, request: &Request) -> HeaderMap {
        let mut headers = HeaderMap::from_iter([
            (header::USER_AGENT, self.user_agent.clone()),
            (header::ACCEPT, HeaderValue::from_static(ACCEPT)),
            (header::ACCEPT_ENCODING, HeaderValue::from_static("gzip, br, zstd")),
        ]);
        headers.extend(request.headers.clone());
        headers
    }

    fn politeness(&self, url: &Url) -> Arc<Politeness> {
        let mut hosts = self.hosts.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || Arc::new(Politeness::new(self.connections, self.delay));
        Arc::clone(hosts.entry(url.origin()).or_insert_with(new))
    }
}

fn user_agent_of(options: &CrawlOptions) -> Result<HeaderValue, CrawlError> {
    let text = options.user_agent.as_deref().unwrap_or(USER_AGENT).trim();
    HeaderValue::try_from(text).ok().filter(|it| !it.is_empty()).ok_or_else(|| {
        CrawlError::option("--user-agent", "give one line, such as 'DocsBot (ops@example.com)'")
    })
}

/// The time for one request.
pub(crate) fn timeout_of(options: &CrawlOptions) -> Result<Duration, CrawlError> {
    Ok(seconds("--timeout", options.timeout, Duration::from_millis(1))?.unwrap_or(limits::TIMEOUT))
}

/// Whether credentials given for `start` go to `url`: on its origin, or that origin's https twin.
fn shares_credentials(start: &Url, url: &Url) -> bool {
    let is_twin = url.scheme() == "https" && start.port().is_none();
    (url.scheme() == start.scheme() || is_twin)
        && url.host() == start.host()
        && url.port() == start.port()
}

fn seconds(
    option: &'static str,
    value: Option<f64>,
    least: Duration,
) -> Result<Option<Duration>, CrawlError> {
    let checked = |value| {
        let time = Duration::try_from_secs_f64(value).ok();
        time.filter(|time| (least..=LONGEST_OPTION).contains(time)).ok_or_else(|| {
            let (least, most) = (least.as_secs_f64(), LONGEST_OPTION.as_secs());
            CrawlError::option(option, format!("give a number of seconds from {least} to {most}"))
        })
    };
    value.map(checked).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_follow_an_upgrade_to_https_and_nothing_else() {
        let shares = |start: &str, url: &str| {
            shares_credentials(&start.parse().unwrap(), &url.parse().unwrap())
        };
        assert!(shares("http://a.test/docs/", "http://a.test/other"));
        assert!(shares("http://a.test/", "https://a.test/"));
        assert!(!shares("https://a.test/", "http://a.test/"));
        assert!(!shares("http://a.test/", "https://a.test:8443/"));
        assert!(!shares("http://a.test:8080/", "http://a.test:8081/"));
        assert!(!shares("https://a.test/", "https://www.a.test/"));
    }
}
