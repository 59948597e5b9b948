//! The crawl loop of a cluster worker, which crawls the hosts that it has leased.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::timeout;
use trawline_model::{
    CrawlOptions, HeartbeatRequest, HeartbeatResponse, HostKey, LeaseSession, StoreError, Strategy,
};
use url::Url;

use super::response_parser::TaskResult;
use super::run::{SeedPhase, WebCrawl, prepare};
use crate::crawl::Crawl;
use crate::error::CrawlError;
use crate::fetch::connections::{Connections, LeaseGuard};
use crate::frontier::recorder::CrawlRecorder;
use crate::stop::{TICK, stopped};
use crate::uri::parse_url;

/// How many URLs of each host a breadth-first session claims, so that heartbeats are few.
const WINDOW: usize = 64;
/// The longest time between two heartbeats, each of which renews the leases.
const RENEW_EVERY: Duration = Duration::from_millis(500);
/// How long a session without a host waits for one, before it ends and loses its caches.
const IDLE_TIMEOUT: Duration = Duration::from_secs(1);
/// The hosts that were given back and whose robots.txt is kept, in case they come again.
const REMEMBERED_HOSTS: usize = 1024;

/// Works on the site at `asked` until the session has nothing to do, or is stopped.
pub(crate) fn work(
    crawl: &Crawl,
    asked: &str,
    recorder: &mut CrawlRecorder<'_, dyn LeaseSession + '_>,
    connections: &Arc<Connections>,
) -> Result<(), CrawlError> {
    let lease_guard =
        Arc::new(LeaseGuard::new(Arc::clone(connections), recorder.frontier.expires_at()));
    let (mut processor, window) = prepare(crawl, asked, &recorder.notes)?;
    processor.fetcher.lease_guard = Some(Arc::clone(&lease_guard));
    let window = window_of_host(&crawl.spec.options, processor.fetcher.connections(), window);
    let mut work = LeaseWorker {
        run: WebCrawl::new(&processor, recorder, window),
        lease_guard,
        hosts: HashMap::default(),
        former_hosts: VecDeque::new(),
        releasing: Vec::new(),
        updates: 0,
        is_last_phase: false,
        last_heartbeat: Instant::now(),
        asks_again_after: Duration::ZERO,
    };
    let ending = trawline_runtime::block_on(async {
        tokio::select! {
            biased;
            () = stopped(crawl.stop) => Ok(work.commit_last()?),
            ending = work.run() => ending,
        }
    });
    // The response that ended the crawl may have asked for a pause, which the next crawl must
    // respect.
    if matches!(ending, Err(CrawlError::Start { .. })) {
        work.commit_last()?;
    }
    ending
}

/// Where the order of pages matters, claiming ahead would spoil it.
fn window_of_host(options: &CrawlOptions, connections: usize, alone: usize) -> usize {
    match options.strategy {
        Strategy::Bfs if alone > 1 => WINDOW.max(4 * connections),
        _ => alone,
    }
}

struct LeaseWorker<'a, 'b, 'c> {
    run: WebCrawl<'a, 'b, dyn LeaseSession + 'c>,
    lease_guard: Arc<LeaseGuard>,
    hosts: HashMap<HostKey, LeasedHost>,
    /// Oldest first.
    former_hosts: VecDeque<(HostKey, Url)>,
    releasing: Vec<HostKey>,
    /// The changes since the last heartbeat.
    updates: usize,
    is_last_phase: bool,
    last_heartbeat: Instant,
    /// Grows while asking for hosts brings none.
    asks_again_after: Duration,
}

/// A leased host.
struct LeasedHost {
    url: Url,
    /// The interval that the store was last told of.
    interval: Option<Duration>,
}

impl LeaseWorker<'_, '_, '_> {
    async fn run(&mut self) -> Result<(), CrawlError> {
        let (processor, mut in_flight) = (self.run.processor, FuturesUnordered::new());
        // The session asks for at least one host, even if no connection is free by now.
        let (mut least_hosts, mut busy_at) = (1, Instant::now());
        loop {
            if least_hosts > 0 || self.is_due(in_flight.is_empty()) {
                let wanted = self.lease_guard.connections.hosts_wanted().max(least_hosts);
                let Some(response) = self.heartbeat(self.run.window, wanted)? else {
                    return Ok(());
                };
                least_hosts = usize::from(self.apply(response, wanted)?);
                let tasks = self.run.disposition.claim(usize::MAX)?;
                in_flight.extend(tasks.into_iter().map(|task| processor.process(task)));
                self.updates += usize::from(self.run.disposition.recorder.take_settled());
            }
            if !in_flight.is_empty() || self.updates > 0 {
                busy_at = Instant::now();
            } else if busy_at.elapsed() >= IDLE_TIMEOUT {
                return Ok(());
            }
            self.release_host_if_oversubscribed();
            if in_flight.is_empty() {
                // This also lets the stop flag be seen.
                tokio::time::sleep(if self.updates > 0 { Duration::ZERO } else { TICK }).await;
                continue;
            }
            let mut done = timeout(TICK, in_flight.next()).await.ok().flatten();
            while let Some(result) = done {
                if let Some(result) = result {
                    self.record(result?).await?;
                }
                done = in_flight.next().now_or_never().flatten();
            }
        }
    }

    fn is_due(&self, is_idle: bool) -> bool {
        let waited = self.last_heartbeat.elapsed();
        let wants_hosts = || self.lease_guard.connections.hosts_wanted() > 0;
        waited >= RENEW_EVERY
            || self.lease_guard.has_update.load(Relaxed)
            || (self.updates > 0
                && (is_idle || waited >= TICK || self.updates >= self.run.window / 2))
            || (waited >= self.asks_again_after.max(TICK) && wants_hosts())
    }

    fn heartbeat(
        &mut self,
        window: usize,
        new_hosts: usize,
    ) -> Result<Option<HeartbeatResponse>, StoreError> {
        self.lease_guard.has_update.store(false, Relaxed);
        let fetcher = &self.run.processor.fetcher;
        let delays = self.hosts.iter_mut().filter_map(|(&key, host)| {
            let delay = fetcher.host_delay(&host.url);
            // A delay that follows the response time varies, so only a new maximum is reported.
            let is_new = Some(delay.interval) > host.interval
                || !delay.pause.is_zero()
                || delay.suspended.is_some();
            host.interval = host.interval.max(Some(delay.interval));
            is_new.then_some((key, delay))
        });
        let request = HeartbeatRequest {
            window,
            new_hosts,
            releasing: self.releasing.clone(),
            delays: delays.collect(),
            seed_phase: self.run.seed_phase as u8,
            is_last_phase: std::mem::take(&mut self.is_last_phase),
        };
        let recorder = &mut *self.run.disposition.recorder;
        recorder.take_settled();
        let began = Instant::now();
        let response = recorder.frontier.heartbeat(&request, &recorder.notes);
        for host in self.hosts.values() {
            fetcher.defer(&host.url, began.elapsed());
        }
        self.lease_guard.renew(recorder.frontier.expires_at());
        (self.updates, self.last_heartbeat) = (0, Instant::now());
        Ok(response?.filter(|response| !(response.is_drained && request.is_last_phase)))
    }

    /// Acts on a heartbeat that asked for `wanted` hosts. Returns whether a new phase has begun.
    fn apply(&mut self, response: HeartbeatResponse, wanted: usize) -> Result<bool, StoreError> {
        let HeartbeatResponse { leases, released, notes, seed_phase, is_drained } = response;
        if let Some(notes) = notes {
            self.run.processor.response_parser.candidates.restore(&notes);
            self.run.disposition.recorder.notes = notes;
        }
        if !leases.is_empty() {
            self.lease_guard.connections.note_taken();
            self.asks_again_after = Duration::ZERO;
        } else if wanted > 0 {
            self.asks_again_after = 2 * self.asks_again_after.clamp(TICK, RENEW_EVERY);
        }
        for host in released {
            self.release(host);
        }
        for lease in leases {
            let Ok(url) = parse_url(&lease.url) else { continue };
            self.run.processor.fetcher.inherit_politeness(&url, lease.idle, &lease.delay);
            self.hosts.insert(HostKey::of(&lease.url), LeasedHost { url, interval: None });
        }
        if let Some(entries) = self.run.disposition.outlinks_at_new_depths()? {
            self.updates += 1;
            self.run.disposition.offer(entries)?;
        }
        self.run.seed_phase = SeedPhase::numbered(seed_phase);
        if is_drained {
            let named = self.run.disposition.recorder.notes.sitemaps.clone();
            self.is_last_phase = !self.run.next_seed_phase(Some(&named))?;
            self.updates += 1;
        }
        Ok(is_drained && !self.is_last_phase)
    }

    async fn record(&mut self, result: TaskResult) -> Result<(), CrawlError> {
        self.updates += 1;
        if result.task.is_start {
            // The session that starts the sitemap phase may not hold this host, so the sitemaps go
            // into the notes.
            let url = &result.task.entry.url;
            self.run.read_rules(url).await?;
            self.run.note_rules(url);
            self.run.disposition.recorder.notes.sitemaps = self.run.named_sitemaps(url);
        }
        self.run.disposition.record(result)
    }

    /// Starts to give up a host, if the worker has more than its connections can keep busy.
    fn release_host_if_oversubscribed(&mut self) {
        let Some(&host) = self.hosts.keys().find(|host| !self.releasing.contains(host)) else {
            return;
        };
        // Hosts that are being released still use connections, so at most a quarter are released at
        // a time.
        if self.releasing.len() <= self.hosts.len() / 4
            && self.lease_guard.connections.is_oversubscribed()
        {
            self.releasing.push(host);
        }
    }

    fn release(&mut self, host: HostKey) {
        self.releasing.retain(|&releasing| releasing != host);
        self.former_hosts.extend(self.hosts.remove(&host).map(|held| (host, held.url)));
        if self.former_hosts.len() > REMEMBERED_HOSTS
            && let Some((host, url)) = self.former_hosts.pop_front()
            && !self.hosts.contains_key(&host)
        {
            self.run.processor.hosts.forget(url.as_str());
            self.run.processor.fetcher.forget(&url);
        }
    }

    /// Commits what has been read, and takes no more.
    fn commit_last(&mut self) -> Result<(), StoreError> {
        self.heartbeat(0, 0).map(drop)
    }
}
