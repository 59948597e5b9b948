//! Crawls of web sites.
//!
//! A URL is claimed (`record`), fetched (`visit`), read on a worker (`digest`), which also judges
//! its links (`admission`, `traps`, `guide`), and recorded together with them (`record`).

mod admission;
mod digest;
pub(crate) mod guide;
pub(crate) mod hosts;
pub(crate) mod login;
pub(crate) mod media;
mod record;
mod seen;
pub(crate) mod shift;
mod trail;
mod traps;
mod visit;

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::{sleep, timeout};
use trawline_model::{
    CrawlNotes, CrawlOptions, FetchStatus, FrontierEntry, SearchApi, Status, StatusClass,
    StoreError, Strategy,
};
use url::Url;

use self::admission::{Admission, listing};
use self::digest::Digester;
pub(crate) use self::digest::content_only;
use self::record::Recorder;
use self::trail::Role;
pub(crate) use self::traps::is_soft_404;
use self::visit::Visitor;
use crate::address::{Parts, Resolver, web_form};
use crate::fetch::Fetcher;
use crate::ledger::Ledger;
use crate::reader::Reader;
use crate::{Crawl, CrawlError, Ending, endpoint, limits, scope};

/// How often the stop flag is looked at, and how long a silence counts as idleness.
const TICK: Duration = Duration::from_millis(50);
/// Pages that may wait for each worker, so that none runs dry while the store is busy.
const PAGES_PER_WORKER: usize = 4;
/// Claims held when there are many hosts, so that some are for one that is free.
const CLAIMS_ACROSS_HOSTS: usize = 2048;
/// The pages of `--max-pages` for each URL that a best-first crawl claims at a time.
const BUDGET_PER_CLAIM: u64 = 32;

/// Crawls the site at `asked`, a normalised URL.
pub(crate) fn crawl(crawl: &Crawl, asked: &str, ledger: &mut Ledger) -> Result<Ending, CrawlError> {
    let (visitor, window) = prepare(crawl, asked, &ledger.notes)?;
    let mut run = Run::new(&visitor, ledger, window);
    let run = async {
        run.begin(&crawl.spec.options, asked, true).await?;
        run.run().await
    };
    until_stopped(crawl.stop, run)
}

/// Queues the first leads of the site at `asked`, for workers, and sends the site no request.
pub(crate) fn seed(crawl: &Crawl, asked: &str, ledger: &mut Ledger) -> Result<Ending, CrawlError> {
    let (visitor, window) = prepare(crawl, asked, &ledger.notes)?;
    let mut run = Run::new(&visitor, ledger, window);
    let begin = run.begin(&crawl.spec.options, asked, false);
    until_stopped(crawl.stop, begin.map(|begun| begun.map(|()| Ending::Paused)))
}

/// The visitor for a crawl that has these notes so far, and how many URLs to claim at a time.
fn prepare<'a>(
    crawl: &Crawl<'a>,
    asked: &str,
    notes: &CrawlNotes,
) -> Result<(Visitor<'a>, usize), CrawlError> {
    let options = &crawl.spec.options;
    let fetcher = Fetcher::new(&start_url(asked)?, options, crawl.credentials)?;
    let fetcher = fetcher.archiving(crawl.tools.warc.clone());
    let digester = Digester {
        reader: Reader::new(options, None)?,
        admission: Admission::new(crawl, asked)?,
        variants: traps::Variants::default(),
    };
    digester.admission.restore(notes);
    let lane_width = fetcher.connections() + PAGES_PER_WORKER * rayon::current_num_threads();
    let window = window(options, fetcher.connections(), lane_width);
    Ok((Visitor::new(crawl, fetcher, digester, lane_width)?, window))
}

fn start_url(asked: &str) -> Result<Url, CrawlError> {
    parse(asked).map_err(|fetch_status| CrawlError::BadUrl(fetch_status.detail))
}

/// A run awaits only between pages, so dropping it there leaves the frontier whole.
pub(crate) fn until_stopped(
    stop: &AtomicBool,
    run: impl Future<Output = Result<Ending, CrawlError>>,
) -> Result<Ending, CrawlError> {
    trawline_runtime::block_on(async {
        tokio::select! {
            biased;
            () = stopped(stop) => Ok(Ending::Stopped),
            ending = run => ending,
        }
    })
}

/// The lead for a sitemap, if its verdict says that it could not be read.
pub(crate) fn unread_listing(url: String, fetch_status: &FetchStatus) -> Option<FrontierEntry> {
    fetch_status.detail.starts_with(record::NOT_READ).then(|| listing(url, Role::Listing(0)))
}

/// How many URLs are claimed at a time.
fn window(options: &CrawlOptions, connections: usize, lane_width: usize) -> usize {
    match options.strategy {
        // What is claimed ahead is read before the links of the latest page.
        Strategy::Dfs => connections,
        // Each page is chosen without knowing those under way, which a small budget can't afford.
        Strategy::Best => options.max_pages.map_or(connections, |budget| {
            usize::try_from(budget / BUDGET_PER_CLAIM).unwrap_or(usize::MAX).clamp(1, connections)
        }),
        Strategy::Bfs if options.follow_external => CLAIMS_ACROSS_HOSTS,
        // One connection gives the same order on every run.
        Strategy::Bfs if connections == 1 => 1,
        Strategy::Bfs => lane_width,
    }
}

async fn stopped(stop: &AtomicBool) {
    while !stop.load(Ordering::Relaxed) {
        sleep(TICK).await;
    }
}

/// Where leads come from. Each stage begins when the one before has run dry, so that linked
/// pages come first under `--max-pages`, and get the depth that their links give them.
#[derive(Clone, Copy)]
enum Stage {
    Links,
    Sitemaps,
    LlmsTxt,
}

impl Stage {
    fn numbered(number: u8) -> Self {
        *[Self::Links, Self::Sitemaps].get(usize::from(number)).unwrap_or(&Self::LlmsTxt)
    }
}

struct Run<'a, 'b> {
    visitor: &'a Visitor<'a>,
    recorder: Recorder<'a, 'b>,
    window: usize,
    stage: Stage,
}

impl<'a, 'b> Run<'a, 'b> {
    fn new(visitor: &'a Visitor, ledger: &'a mut Ledger<'b>, window: usize) -> Self {
        let recorder = Recorder::new(ledger, &visitor.digester.admission);
        Self { visitor, recorder, window, stage: Stage::Links }
    }

    async fn run(&mut self) -> Result<Ending, CrawlError> {
        let mut visits = FuturesUnordered::new();
        loop {
            let ledger = &*self.recorder.ledger;
            let is_pausing = ledger.is_pausing && !ledger.notes.root.is_empty();
            self.visitor.is_winding_down.set(is_pausing);
            // Any visit under way may turn out to count against --max-pages.
            let free = self.window.min(ledger.room()).saturating_sub(visits.len());
            if free > 0 && !is_pausing {
                visits.extend(
                    self.recorder.claim(free)?.into_iter().map(|task| self.visitor.visit(task)),
                );
            }
            if visits.is_empty() {
                if self.recorder.ledger.room() == 0 {
                    self.recorder.ledger.mark_capped();
                    return Ok(Ending::Finished);
                } else if is_pausing {
                    return Ok(Ending::Paused);
                } else if !self.next_stage(None)? {
                    return Ok(Ending::Finished);
                }
                continue;
            }
            let Ok(mut done) = timeout(TICK, visits.next()).await else {
                self.recorder.ledger.commit_if_needed()?;
                continue;
            };
            while let Some(report) = done {
                report.map(|report| self.recorder.record(report?)).transpose()?;
                done = visits.next().now_or_never().flatten();
            }
            self.recorder.ledger.commit_if_due()?;
        }
    }

    /// Queues the start URL, or the results of a search endpoint.
    async fn begin(
        &mut self,
        options: &CrawlOptions,
        asked: &str,
        reads_rules: bool,
    ) -> Result<(), CrawlError> {
        let asked = start_url(asked)?;
        if let Some((api, topic)) = options.search_api.zip(options.topic.as_deref()) {
            return self.begin_with_search(api, &asked, topic).await;
        }
        let url = web_form(&asked);
        if reads_rules {
            let start = self.recorder.ledger.notes.start.clone();
            self.read_rules(start.as_ref().unwrap_or(&url)).await?;
        }
        Ok(self.recorder.offer(vec![FrontierEntry { url, ..FrontierEntry::default() }])?)
    }

    /// Reads the robots.txt of the start page, without which nothing may be fetched.
    async fn read_rules(&mut self, start: &str) -> Result<(), CrawlError> {
        let host = self.visitor.hosts.of(start);
        let robots = host.robots(&self.visitor.fetcher).await;
        let robots = robots
            .map_err(|fetch_status| CrawlError::Start { url: start.to_owned(), fetch_status })?;
        if let Some(delay) = robots.delay.filter(|&delay| delay > limits::CRAWL_DELAY) {
            let (wanted, kept) = (delay.as_secs(), limits::CRAWL_DELAY.as_secs());
            self.recorder.ledger.warn(format!(
                "robots.txt asks for {wanted} s between requests, which was cut to {kept} s; pass --delay {wanted} to keep it"
            ));
        }
        Ok(())
    }

    /// Queues the results of a search endpoint, unless an earlier run has.
    async fn begin_with_search(
        &mut self,
        api: SearchApi,
        endpoint: &Url,
        topic: &str,
    ) -> Result<(), CrawlError> {
        let (notes, admission) =
            (&mut self.recorder.ledger.notes, &self.visitor.digester.admission);
        if admission.scope().is_some() {
            return Ok(());
        }
        let results = endpoint::search(&self.visitor.fetcher, api, endpoint, topic).await?;
        notes.root = format!("{}/", Parts::of(endpoint.as_str()).origin);
        notes.hosts = results.iter().map(|url| scope::host_of(url).to_owned()).collect();
        admission.restore(notes);
        Ok(self
            .recorder
            .offer(admission.start_pages(&[results, admission.hits.clone()].concat()))?)
    }

    /// Offers the leads of the next stage. Returns whether there is one. The sitemaps that
    /// robots.txt names are given if another run has read it.
    fn next_stage(&mut self, named: Option<&[String]>) -> Result<bool, StoreError> {
        let admission = &self.visitor.digester.admission;
        // A depth is counted in links, and a page that only a sitemap names has none.
        let Some(scope) = admission.scope().filter(|_| !admission.limits_depth()) else {
            return Ok(false);
        };
        // A search endpoint has no pages of its own to list.
        let Some(start) = &scope.start else { return Ok(false) };
        let start = self.recorder.ledger.frontier.url_state(start)?;
        // Without its start page, the scope is a guess that may be far too wide.
        if start
            .and_then(|start| start.fetch_status)
            .is_some_and(|fetch_status| fetch_status.status.class() == StatusClass::Gone)
        {
            return Ok(false);
        }
        let (stage, frontier_entries) = match self.stage {
            Stage::Links => {
                let own = self.named_sitemaps(&scope.root);
                (Stage::Sitemaps, sitemaps(&scope.root, named.unwrap_or(&own)))
            }
            Stage::Sitemaps => {
                (Stage::LlmsTxt, vec![listing(format!("{}llms.txt", scope.root), Role::Guess)])
            }
            Stage::LlmsTxt => return Ok(false),
        };
        self.stage = stage;
        self.recorder.offer(frontier_entries)?;
        Ok(true)
    }

    /// The sitemaps in the robots.txt of the host of `url`, if that has been read.
    fn named_sitemaps(&self, url: &str) -> Vec<String> {
        let host = self.visitor.hosts.of(url);
        host.known_robots().map(|robots| robots.sitemaps.clone()).unwrap_or_default()
    }
}

/// The sitemaps that robots.txt has `named`, and the usual places for one that it leaves open.
fn sitemaps(root: &str, named: &[String]) -> Vec<FrontierEntry> {
    let top = format!("{}/", Parts::of(root).origin);
    let resolver = Resolver::new(&top, None);
    let named = named.iter().filter_map(|href| resolver.resolve(href));
    let mut frontier_entries: Vec<FrontierEntry> =
        named.map(|url| listing(url, Role::Listing(0))).collect();
    let names_own =
        frontier_entries.iter().any(|frontier_entry| frontier_entry.url.starts_with(&top));
    let folders = [(root != top).then_some(root), (!names_own).then_some(&top)];
    frontier_entries.extend(
        folders
            .into_iter()
            .flatten()
            .map(|folder| listing(format!("{folder}sitemap.xml"), Role::Guess)),
    );
    frontier_entries
}

fn parse(url: &str) -> Result<Url, FetchStatus> {
    Url::parse(url).map_err(|error| FetchStatus::new(Status::Unreachable, error.to_string()))
}
