//! Per-host state: the robots.txt cache, and the host's own queue.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use tokio::sync::{Mutex, Semaphore};
use trawline_model::{FetchStatus, Status};

use super::fetcher::Fetcher;
use super::request::Request;
use super::response::redirect_target;
use super::robots::{PRODUCT, Robots};
use crate::limits;
use crate::uri::{Parts, login, parse_url};

/// The seconds for which a host's URLs wait each time that its robots.txt gives a server error.
const RETRY_PAUSES: [u64; 3] = [1, 2, 4];
/// How soon a robots.txt that could not be read is asked for again. Meanwhile its URLs fail.
const FAILURE_AGE: Duration = Duration::from_secs(30);

pub(crate) struct Hosts {
    by_origin: RefCell<HashMap<String, Rc<Host>>>,
    slots_per_host: usize,
}

pub(crate) struct Host {
    /// Tasks wait here, so that a slow host does not hold up the others.
    pub slots: Semaphore,
    origin: String,
    /// The last rules that were read, or else why none could be.
    robots: RefCell<Option<Result<Rc<Robots>, FetchStatus>>>,
    /// When robots.txt is to be fetched again.
    expires_at: Cell<Instant>,
    /// Held while robots.txt is fetched, so that only one task does it.
    fetching: Mutex<()>,
}

impl Hosts {
    /// A table in which each host has up to `slots_per_host` tasks in flight.
    pub fn new(slots_per_host: usize) -> Self {
        Self { by_origin: RefCell::default(), slots_per_host }
    }

    /// Drops what is known of the host of `url`.
    pub fn forget(&self, url: &str) {
        self.by_origin.borrow_mut().remove(Parts::of(url).origin);
    }

    pub fn of(&self, url: &str) -> Rc<Host> {
        let origin = Parts::of(url).origin;
        let mut hosts = self.by_origin.borrow_mut();
        Rc::clone(hosts.entry(origin.to_owned()).or_insert_with(|| {
            Rc::new(Host {
                slots: Semaphore::new(self.slots_per_host),
                origin: origin.to_owned(),
                robots: RefCell::default(),
                expires_at: Cell::new(Instant::now()),
                fetching: Mutex::default(),
            })
        }))
    }
}

impl Host {
    /// The host's rules, or why they are unknown, in which case nothing may be fetched from it.
    pub async fn robots(&self, fetcher: &Fetcher) -> Result<Rc<Robots>, FetchStatus> {
        let _fetching = self.fetching.lock().await;
        let cached = self.robots.borrow().clone();
        let robots = match cached {
            Some(cached) if Instant::now() < self.expires_at.get() => return cached,
            // While the file can't be reached, the known rules hold.
            Some(Ok(known)) => Ok(self.fetch_robots(fetcher, true).await.unwrap_or(known)),
            _ => self.fetch_robots_with_pauses(fetcher).await,
        };
        let age = if robots.is_ok() { limits::ROBOTS_AGE } else { FAILURE_AGE };
        self.expires_at.set(Instant::now() + age);
        self.robots.replace(Some(robots.clone()));
        robots
    }

    /// The host's rules, if they have been read.
    pub fn known_robots(&self) -> Option<Rc<Robots>> {
        self.robots.borrow().clone()?.ok()
    }

    /// Checks that `url` may be fetched.
    pub async fn permit(&self, fetcher: &Fetcher, url: &str) -> Result<(), FetchStatus> {
        let robots = self.robots(fetcher).await?;
        let ban = robots.ban(&url[self.origin.len()..]);
        ban.map_or(Ok(()), |rule| Err(FetchStatus::new(Status::Robots, rule.to_string())))
    }

    /// Fetches the rules, and waits out a server error that lasts a few seconds, as in a deploy.
    async fn fetch_robots_with_pauses(&self, fetcher: &Fetcher) -> Result<Rc<Robots>, FetchStatus> {
        let mut robots = self.fetch_robots(fetcher, true).await;
        for pause in RETRY_PAUSES {
            if robots.as_ref().is_err_and(|failure| failure.status == Status::ServerError) {
                tokio::time::sleep(Duration::from_secs(pause)).await;
                robots = self.fetch_robots(fetcher, false).await;
            }
        }
        robots
    }

    async fn fetch_robots(
        &self,
        fetcher: &Fetcher,
        retry: bool,
    ) -> Result<Rc<Robots>, FetchStatus> {
        let url = parse_url(&format!("{}/robots.txt", self.origin))?;
        let bytes = download(fetcher, Request { retry, ..Request::get(url.clone()) })
            .await
            .map_err(|fetch_status| match fetch_status.status {
                Status::PrivateAddress => fetch_status,
                status => FetchStatus::new(status, format!("robots.txt: {}", fetch_status.detail)),
            })?;
        let robots = Robots::parse(whole_lines(&bytes), PRODUCT);
        if let Some(delay) = robots.delay {
            fetcher.set_crawl_delay(&url, delay);
        }
        Ok(Rc::new(robots))
    }
}

/// The file's bytes, which are none if the server says that there is no such file for us.
async fn download(fetcher: &Fetcher, mut request: Request) -> Result<Vec<u8>, FetchStatus> {
    for _ in 0..=limits::REDIRECTS {
        let mut response = fetcher.send(&request).await?;
        let is_passing = response.status.is_server_error()
            || matches!(response.status.as_u16(), 407 | 408 | 429);
        match (redirect_target(&request.url, &response), response.failure()) {
            (Some(target), _)
                if !login::gains_login_name(request.url.as_str(), target.as_str()) =>
            {
                request.url = target;
            }
            (_, Some(fetch_status)) if is_passing => return Err(fetch_status),
            (_, Some(_)) => break,
            (_, None) => return response.take_body(),
        }
    }
    Ok(Vec::new())
}

/// The lines within the limit. Half a rule would ban or allow more than the whole.
fn whole_lines(bytes: &[u8]) -> &[u8] {
    match bytes.get(..limits::ROBOTS_BYTES) {
        Some(head) => &head[..memchr::memrchr2(b'\n', b'\r', head).unwrap_or(0)],
        None => bytes,
    }
}

#[cfg(test)]
mod tests {
    use trawline_mock::{Mock, status, text};
    use trawline_model::CrawlOptions;

    use super::*;
    use crate::fetch::credentials::Credentials;

    #[test]
    fn old_rules_are_read_again_and_hold_while_that_fails() {
        let mock = Mock::new(|_| Some(text("User-agent: *\nDisallow: /a")));
        let start = mock.url("/").parse().unwrap();
        let fetcher = Fetcher::new(&start, &CrawlOptions::default(), &Credentials::default());
        let (fetcher, host) = (fetcher.unwrap(), Hosts::new(1).of(start.as_str()));
        let permits = async |path| host.permit(&fetcher, &mock.url(path)).await.is_ok();
        let allowed = async || [permits("/a").await, permits("/b").await];
        trawline_runtime::block_on(async {
            assert_eq!(allowed().await, [false, true]);
            mock.change(|_| Some(text("User-agent: *\nDisallow: /b")));
            assert_eq!(allowed().await, [false, true]);
            host.expires_at.set(Instant::now());
            assert_eq!(allowed().await, [true, false]);
            mock.change(|_| Some(status(500)));
            host.expires_at.set(Instant::now());
            assert_eq!(allowed().await, [true, false]);
        });
    }
}
