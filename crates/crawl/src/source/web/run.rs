//! The crawl loop of a web site.

use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::timeout;
use trawline_model::{
    ContentStore, CrawlNotes, CrawlOptions, CrawlWriter, Frontier, FrontierEntry, SearchApi,
    StatusClass, StoreError, Strategy,
};
use url::Url;

use super::disposition::Disposition;
use super::processor::UrlProcessor;
use super::response_parser::ResponseParser;
use super::search_endpoint;
use crate::crawl::Crawl;
use crate::error::CrawlError;
use crate::fetch::fetcher::Fetcher;
use crate::frontier::candidates::{CandidateFilter, listing};
use crate::frontier::discovery_path::UrlKind;
use crate::frontier::recorder::CrawlRecorder;
use crate::frontier::scope::host_of;
use crate::frontier::traps;
use crate::limits;
use crate::parse::page::PageParser;
use crate::progress::RunOutcome;
use crate::stop::{TICK, until_stopped};
use crate::uri::resolver::Resolver;
use crate::uri::{Parts, parse_url, web_form};

/// Pages that may wait for each parsing thread, so that none is idle while the store is busy.
const PAGES_PER_WORKER: usize = 4;
/// How many URLs are claimed when there are many hosts, so that some are for a host that is not
/// busy.
const CLAIMS_ACROSS_HOSTS: usize = 2048;
/// A best-first crawl claims one URL at a time for each this many pages of `--max-pages`.
const BUDGET_PER_CLAIM: u64 = 32;

/// Crawls the site at `asked`, a normalised URL.
pub(crate) fn crawl_web(
    crawl: &Crawl,
    asked: &str,
    recorder: &mut CrawlRecorder,
) -> Result<RunOutcome, CrawlError> {
    let (processor, window) = prepare(crawl, asked, &recorder.notes)?;
    let mut run = WebCrawl::new(&processor, recorder, window);
    let run = async {
        run.begin(&crawl.spec.options, asked, true).await?;
        let ending = run.run().await;
        let root = run.disposition.recorder.notes.root.clone();
        run.note_rules(&root);
        ending
    };
    until_stopped(crawl.stop, run)
}

/// Queues the first frontier entries of the site at `asked`, for workers, and sends the site no
/// request.
pub(crate) fn seed_web(
    crawl: &Crawl,
    asked: &str,
    recorder: &mut CrawlRecorder,
) -> Result<RunOutcome, CrawlError> {
    let (processor, window) = prepare(crawl, asked, &recorder.notes)?;
    let mut run = WebCrawl::new(&processor, recorder, window);
    let begin = run.begin(&crawl.spec.options, asked, false);
    until_stopped(crawl.stop, begin.map(|begun| begun.map(|()| RunOutcome::Paused)))
}

/// The processor for a crawl that has these notes so far, and how many URLs to claim at a time.
pub(crate) fn prepare<'a>(
    crawl: &Crawl<'a>,
    asked: &str,
    notes: &CrawlNotes,
) -> Result<(UrlProcessor<'a>, usize), CrawlError> {
    let options = &crawl.spec.options;
    let fetcher = Fetcher::new(&start_url(asked)?, options, crawl.credentials)?;
    let fetcher = fetcher.archiving(crawl.resources.warc.clone());
    let response_parser = ResponseParser {
        parser: PageParser::new(options, None)?,
        candidates: CandidateFilter::new(options, crawl.credentials, crawl.focus, asked)?,
        variants: traps::QueryVariants::default(),
    };
    response_parser.candidates.restore(notes);
    let slots_per_host = fetcher.connections() + PAGES_PER_WORKER * rayon::current_num_threads();
    let window = window(options, fetcher.connections(), slots_per_host);
    Ok((UrlProcessor::new(crawl, fetcher, response_parser, slots_per_host)?, window))
}

fn start_url(asked: &str) -> Result<Url, CrawlError> {
    parse_url(asked).map_err(|fetch_status| CrawlError::BadUrl(fetch_status.detail))
}

/// How many URLs are claimed at a time.
fn window(options: &CrawlOptions, connections: usize, slots_per_host: usize) -> usize {
    match options.strategy {
        // What is claimed ahead is read before the links of the latest page.
        Strategy::Dfs => connections,
        // A URL is chosen before the pages in flight have been scored, which wastes much of a small
        // budget.
        Strategy::Best => options.max_pages.map_or(connections, |budget| {
            usize::try_from(budget / BUDGET_PER_CLAIM).unwrap_or(usize::MAX).clamp(1, connections)
        }),
        Strategy::Bfs if options.follow_external => CLAIMS_ACROSS_HOSTS,
        // One connection gives the same order on every run.
        Strategy::Bfs if connections == 1 => 1,
        Strategy::Bfs => slots_per_host,
    }
}

/// Where URLs come from. Each phase begins when the queue is empty, so that linked pages come first
/// under `--max-pages`, and get the depth that their links give them.
#[derive(Clone, Copy)]
pub(crate) enum SeedPhase {
    Links,
    Sitemaps,
    LlmsTxt,
}

impl SeedPhase {
    pub fn numbered(number: u8) -> Self {
        *[Self::Links, Self::Sitemaps].get(usize::from(number)).unwrap_or(&Self::LlmsTxt)
    }
}

pub(crate) struct WebCrawl<'a, 'b, F: ?Sized> {
    pub processor: &'a UrlProcessor<'a>,
    pub disposition: Disposition<'a, 'b, F>,
    pub window: usize,
    pub seed_phase: SeedPhase,
}

impl<'b> WebCrawl<'_, 'b, dyn CrawlWriter + 'b> {
    /// Crawls alone, until nothing is left or the caller asks for a pause.
    async fn run(&mut self) -> Result<RunOutcome, CrawlError> {
        let mut in_flight = FuturesUnordered::new();
        loop {
            let recorder = &*self.disposition.recorder;
            let is_pausing = recorder.is_pausing && !recorder.notes.root.is_empty();
            self.processor.is_pausing.set(is_pausing);
            // Any task in flight may turn out to count against --max-pages.
            let free = self.window.min(recorder.room()).saturating_sub(in_flight.len());
            if free > 0 && !is_pausing {
                in_flight.extend(
                    self.disposition
                        .claim(free)?
                        .into_iter()
                        .map(|task| self.processor.process(task)),
                );
            }
            if in_flight.is_empty() {
                if self.disposition.recorder.room() == 0 {
                    self.disposition.recorder.mark_capped();
                    return Ok(RunOutcome::Finished);
                } else if is_pausing {
                    return Ok(RunOutcome::Paused);
                } else if !self.next_seed_phase(None)? {
                    return Ok(RunOutcome::Finished);
                }
                continue;
            }
            let Ok(mut done) = timeout(TICK, in_flight.next()).await else {
                self.disposition.recorder.commit_if_needed()?;
                continue;
            };
            while let Some(result) = done {
                result.map(|result| self.disposition.record(result?)).transpose()?;
                done = in_flight.next().now_or_never().flatten();
            }
            self.disposition.recorder.commit_if_due()?;
        }
    }
}

impl<'a, 'b, F: Frontier + ContentStore + ?Sized> WebCrawl<'a, 'b, F> {
    pub fn new(
        processor: &'a UrlProcessor,
        recorder: &'a mut CrawlRecorder<'b, F>,
        window: usize,
    ) -> Self {
        let disposition = Disposition::new(recorder, &processor.response_parser.candidates);
        Self { processor, disposition, window, seed_phase: SeedPhase::Links }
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
            let start = self.disposition.recorder.notes.start.clone();
            self.read_rules(start.as_ref().unwrap_or(&url)).await?;
        }
        Ok(self.disposition.offer(vec![FrontierEntry { url, ..FrontierEntry::default() }])?)
    }

    /// Reads the robots.txt of the start page, without which nothing may be fetched.
    pub async fn read_rules(&mut self, start: &str) -> Result<(), CrawlError> {
        let host = self.processor.hosts.of(start);
        let robots = host.robots(&self.processor.fetcher).await;
        let robots = robots
            .map_err(|fetch_status| CrawlError::Start { url: start.to_owned(), fetch_status })?;
        if let Some(delay) = robots.delay.filter(|&delay| delay > limits::CRAWL_DELAY) {
            let (wanted, kept) = (delay.as_secs(), limits::CRAWL_DELAY.as_secs());
            self.disposition.recorder.warn(format!(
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
        let (notes, candidates) =
            (&mut self.disposition.recorder.notes, &self.processor.response_parser.candidates);
        if candidates.scope().is_some() {
            return Ok(());
        }
        let results =
            search_endpoint::search(&self.processor.fetcher, api, endpoint, topic).await?;
        notes.root = format!("{}/", Parts::of(endpoint.as_str()).origin);
        notes.hosts = results.iter().map(|url| host_of(url).to_owned()).collect();
        candidates.restore(notes);
        Ok(self
            .disposition
            .offer(candidates.start_pages(&[results, candidates.seeds.clone()].concat()))?)
    }

    /// Offers the frontier entries of the next phase. Returns whether there is one. The sitemaps
    /// that robots.txt names are given if another run has read it.
    pub fn next_seed_phase(&mut self, named: Option<&[String]>) -> Result<bool, StoreError> {
        let candidates = &self.processor.response_parser.candidates;
        // A depth is counted in links, and a page that only a sitemap names has none.
        let Some(scope) = candidates.scope().filter(|_| !candidates.limits_depth()) else {
            return Ok(false);
        };
        // A search endpoint has no pages of its own to list.
        let Some(start) = &scope.start else { return Ok(false) };
        let start = self.disposition.recorder.frontier.url_state(start)?;
        // Without its start page, the scope is a guess that may be far too wide.
        if start
            .and_then(|start| start.fetch_status)
            .is_some_and(|fetch_status| fetch_status.status.class() == StatusClass::Gone)
        {
            return Ok(false);
        }
        let (seed_phase, entries) = match self.seed_phase {
            SeedPhase::Links => {
                let own = self.named_sitemaps(&scope.root);
                (SeedPhase::Sitemaps, sitemaps(&scope.root, named.unwrap_or(&own)))
            }
            SeedPhase::Sitemaps => (
                SeedPhase::LlmsTxt,
                vec![listing(format!("{}llms.txt", scope.root), UrlKind::WellKnown)],
            ),
            SeedPhase::LlmsTxt => return Ok(false),
        };
        self.seed_phase = seed_phase;
        self.disposition.offer(entries)?;
        Ok(true)
    }

    /// Saves the rules of the host of `url`, by which unreached pages are judged after the crawl.
    pub fn note_rules(&mut self, url: &str) {
        if let Some(robots) = self.processor.hosts.of(url).known_robots() {
            self.disposition.recorder.notes.gaps.robots = robots.rules_as_text();
        }
    }

    /// The sitemaps in the robots.txt of the host of `url`, if that has been read.
    pub fn named_sitemaps(&self, url: &str) -> Vec<String> {
        let host = self.processor.hosts.of(url);
        host.known_robots().map(|robots| robots.sitemaps.clone()).unwrap_or_default()
    }
}

/// The sitemaps that robots.txt has `named`, and the usual places for one that it leaves open.
fn sitemaps(root: &str, named: &[String]) -> Vec<FrontierEntry> {
    let top = format!("{}/", Parts::of(root).origin);
    let resolver = Resolver::new(&top, None);
    let named = named.iter().filter_map(|href| resolver.resolve(href));
    let mut entries: Vec<FrontierEntry> =
        named.map(|url| listing(url, UrlKind::Listing(0))).collect();
    let names_own = entries.iter().any(|entry| entry.url.starts_with(&top));
    let folders = [(root != top).then_some(root), (!names_own).then_some(&top)];
    entries.extend(
        folders
            .into_iter()
            .flatten()
            .map(|folder| listing(format!("{folder}sitemap.xml"), UrlKind::WellKnown)),
    );
    entries
}
