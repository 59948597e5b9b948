//! Per-host state: the robots.txt cache, and the host's own queue.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Instant;

use foldhash::HashMap;
use tokio::sync::{OnceCell, Semaphore};
use trawline_model::{FetchStatus, Status};
use url::Url;

use super::fetcher::Fetcher;
use super::request::Request;
use super::response::redirect_target;
use super::robots::{PRODUCT, Robots};
use crate::limits;
use crate::uri::{Parts, login, parse_url};

pub(crate) struct Hosts {
    by_origin: RefCell<HashMap<String, Rc<Host>>>,
    slots_per_host: usize,
}

pub(crate) struct Host {
    /// Tasks wait here, so that a slow host does not hold up the others.
    pub slots: Semaphore,
    origin: String,
    robots: OnceCell<Result<Robots, FetchStatus>>,
    /// The rules that have taken the place of those, in a long crawl.
    renewed: RefCell<Option<Robots>>,
    renew_at: Cell<Instant>,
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
                robots: OnceCell::new(),
                renewed: RefCell::default(),
                renew_at: Cell::new(Instant::now() + limits::ROBOTS_AGE),
            })
        }))
    }
}

impl Host {
    /// The host's rules, or why they are unknown, in which case nothing may be fetched from it.
    pub async fn robots(&self, fetcher: &Fetcher) -> Result<&Robots, FetchStatus> {
        self.robots.get_or_init(|| self.fetch_robots(fetcher)).await.as_ref().map_err(Clone::clone)
    }

    /// The host's rules, if they have been read.
    pub fn known_robots(&self) -> Option<&Robots> {
        self.robots.get()?.as_ref().ok()
    }

    /// Checks that `url` may be fetched.
    pub async fn permit(&self, fetcher: &Fetcher, url: &str) -> Result<(), FetchStatus> {
        let first = self.robots(fetcher).await?;
        if Instant::now() >= self.renew_at.get() {
            self.renew_at.set(Instant::now() + limits::ROBOTS_AGE);
            // While the file can't be reached, the known rules hold.
            if let Ok(robots) = self.fetch_robots(fetcher).await {
                self.renewed.replace(Some(robots));
            }
        }
        let renewed = self.renewed.borrow();
        let ban = renewed.as_ref().unwrap_or(first).ban(&url[self.origin.len()..]);
        ban.map_or(Ok(()), |rule| Err(FetchStatus::new(Status::Robots, rule.to_string())))
    }

    /// Asks the host for its rules.
    pub async fn fetch_robots(&self, fetcher: &Fetcher) -> Result<Robots, FetchStatus> {
        let url = parse_url(&format!("{}/robots.txt", self.origin))?;
        let bytes =
            download(fetcher, url.clone()).await.map_err(|fetch_status| {
                match fetch_status.status {
                    Status::PrivateAddress => fetch_status,
                    status => {
                        FetchStatus::new(status, format!("robots.txt: {}", fetch_status.detail))
                    }
                }
            })?;
        let robots = Robots::parse(whole_lines(&bytes), PRODUCT);
        if let Some(delay) = robots.delay {
            fetcher.set_crawl_delay(&url, delay);
        }
        Ok(robots)
    }
}

/// The file's bytes, which are none if the server says that there is no such file for us.
async fn download(fetcher: &Fetcher, url: Url) -> Result<Vec<u8>, FetchStatus> {
    let mut request = Request::get(url);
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
            host.renew_at.set(Instant::now());
            assert_eq!(allowed().await, [true, false]);
            mock.change(|_| Some(status(500)));
            host.renew_at.set(Instant::now());
            assert_eq!(allowed().await, [true, false]);
        });
    }
}
