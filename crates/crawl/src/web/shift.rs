//! A worker's part in a crawl that many share: the same visits, of the hosts that it has leased.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};
use tokio::time::timeout;
use trawline_model::{Ask, CrawlOptions, Grant, HostKey, LeaseSession, StoreError, Strategy};
use url::Url;

use super::digest::Report;
use super::{Run, Stage, TICK, parse, stopped};
use crate::fetch::{Connections, Licence};
use crate::ledger::Ledger;
use crate::{Crawl, CrawlError};

/// The URLs of each host that a breadth-first shift has in hand, so that exchanges are few.
const WINDOW: usize = 64;
/// The longest time between two exchanges, each of which renews the leases.
const RENEW_EVERY: Duration = Duration::from_millis(500);
/// How long a shift without a host waits for one, before it ends and loses its caches.
const LINGER: Duration = Duration::from_secs(1);
/// The hosts that were given back and whose robots.txt is kept, in case they come again.
const REMEMBERED_HOSTS: usize = 1024;

/// Works on the site at `asked` until the shift has nothing to do, or is stopped.
pub(crate) fn work(
    crawl: &Crawl,
    asked: &str,
    ledger: &mut Ledger,
    (shift, connections): (&dyn LeaseSession, &Arc<Connections>),
) -> Result<(), CrawlError> {
    let licence = Arc::new(Licence::new(Arc::clone(connections), shift.lapses_at()));
    let (mut visitor, window) = super::prepare(crawl, asked, &ledger.notes)?;
    visitor.fetcher.licence = Some(Arc::clone(&licence));
    let window = window_of_host(&crawl.spec.options, visitor.fetcher.connections(), window);
    let mut work = Work {
        run: Run::new(&visitor, ledger, window),
        shift,
        licence,
        hosts: HashMap::default(),
        former_hosts: VecDeque::new(),
        leaving: Vec::new(),
        news: 0,
        is_last_stage: false,
        exchanged_at: Instant::now(),
        asks_again_after: Duration::ZERO,
    };
    let ending = trawline_runtime::block_on(async {
        tokio::select! {
            biased;
            () = stopped(crawl.stop) => Ok(work.hand_in()?),
            ending = work.run() => ending,
        }
    });
    // The answer that ends the crawl may have asked for a pause, which the next one must keep.
    if matches!(ending, Err(CrawlError::Start { .. })) {
        work.hand_in()?;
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

struct Work<'a, 'b> {
    run: Run<'a, 'b>,
    shift: &'a dyn LeaseSession,
    licence: Arc<Licence>,
    hosts: HashMap<HostKey, Held>,
    /// Oldest first.
    former_hosts: VecDeque<(HostKey, Url)>,
    leaving: Vec<HostKey>,
    /// The changes since the last exchange.
    news: usize,
    is_last_stage: bool,
    exchanged_at: Instant,
    /// Grows while asking for hosts brings none.
    asks_again_after: Duration,
}

/// A leased host.
struct Held {
    url: Url,
    /// The gap that the store was last told of.
    gap: Option<Duration>,
}

impl Work<'_, '_> {
    async fn run(&mut self) -> Result<(), CrawlError> {
        let (visitor, mut visits) = (self.run.visitor, FuturesUnordered::new());
        // The shift was begun for a host, whatever has happened to the connections since.
        let (mut least_hosts, mut busy_at) = (1, Instant::now());
        loop {
            if least_hosts > 0 || self.is_due(visits.is_empty()) {
                let wanted = self.licence.connections.hosts_wanted().max(least_hosts);
                let Some(grant) = self.exchange(self.run.window, wanted)? else { return Ok(()) };
                least_hosts = usize::from(self.take_in(grant, wanted)?);
                let tasks = self.run.recorder.claim(usize::MAX)?;
                visits.extend(tasks.into_iter().map(|task| visitor.visit(task)));
                self.news += usize::from(self.run.recorder.ledger.take_settled());
            }
            if !visits.is_empty() || self.news > 0 {
                busy_at = Instant::now();
            } else if busy_at.elapsed() >= LINGER {
                return Ok(());
            }
            self.shed();
            if visits.is_empty() {
                // This also lets the stop flag be seen.
                tokio::time::sleep(if self.news > 0 { Duration::ZERO } else { TICK }).await;
                continue;
            }
            let mut done = timeout(TICK, visits.next()).await.ok().flatten();
            while let Some(report) = done {
                if let Some(report) = report {
                    self.record(report?).await?;
                }
                done = visits.next().now_or_never().flatten();
            }
        }
    }

    fn is_due(&self, is_idle: bool) -> bool {
        let waited = self.exchanged_at.elapsed();
        let wants_hosts = || self.licence.connections.hosts_wanted() > 0;
        waited >= RENEW_EVERY
            || self.licence.has_news.load(Relaxed)
            || (self.news > 0 && (is_idle || waited >= TICK || self.news >= self.run.window / 2))
            || (waited >= self.asks_again_after.max(TICK) && wants_hosts())
    }

    fn exchange(&mut self, window: usize, new_hosts: usize) -> Result<Option<Grant>, StoreError> {
        self.licence.has_news.store(false, Relaxed);
        let fetcher = &self.run.visitor.fetcher;
        let rests = self.hosts.iter_mut().filter_map(|(&key, host)| {
            let rest = fetcher.rest(&host.url);
            // A gap that follows the response time wavers, and the longest is the one to hand on.
            let is_news =
                Some(rest.gap) > host.gap || !rest.held.is_zero() || rest.shunned.is_some();
            host.gap = host.gap.max(Some(rest.gap));
            is_news.then_some((key, rest))
        });
        let ask = Ask {
            window,
            new_hosts,
            leaving: self.leaving.clone(),
            rests: rests.collect(),
            stage: self.run.stage as u8,
            is_last_stage: std::mem::take(&mut self.is_last_stage),
        };
        let ledger = &mut *self.run.recorder.ledger;
        ledger.frontier.set_notes(&ledger.notes)?;
        ledger.take_settled();
        let began = Instant::now();
        let grant = self.shift.exchange(&ask);
        for host in self.hosts.values() {
            fetcher.put_off(&host.url, began.elapsed());
        }
        self.licence.renew(self.shift.lapses_at());
        (self.news, self.exchanged_at) = (0, Instant::now());
        Ok(grant?.filter(|grant| !(grant.is_dry && ask.is_last_stage)))
    }

    /// Acts on an exchange that asked for `wanted` hosts. Returns whether a new stage has begun.
    fn take_in(&mut self, grant: Grant, wanted: usize) -> Result<bool, StoreError> {
        let Grant { leases, released, shortened, notes, stage, is_dry } = grant;
        if let Some(notes) = notes {
            self.run.visitor.digester.admission.restore(&notes);
            self.run.recorder.ledger.notes = notes;
        }
        if !leases.is_empty() {
            self.licence.connections.note_taken();
            self.asks_again_after = Duration::ZERO;
        } else if wanted > 0 {
            self.asks_again_after = 2 * self.asks_again_after.clamp(TICK, RENEW_EVERY);
        }
        for host in released {
            self.let_go(host);
        }
        for lease in leases {
            let Ok(url) = parse(&lease.url) else { continue };
            self.run.visitor.fetcher.take_over(&url, lease.idle, &lease.rest);
            self.hosts.insert(HostKey::of(&lease.url), Held { url, gap: None });
        }
        for (frontier_entry, record) in shortened {
            self.news += 1;
            self.run.recorder.settle_again(&frontier_entry, &record)?;
        }
        self.run.stage = Stage::numbered(stage);
        if is_dry {
            let named = self.run.recorder.ledger.notes.sitemaps.clone();
            self.is_last_stage = !self.run.next_stage(Some(&named))?;
            self.news += 1;
        }
        Ok(is_dry && !self.is_last_stage)
    }

    async fn record(&mut self, report: Report) -> Result<(), CrawlError> {
        self.news += 1;
        if report.task.is_start {
            // Whichever shift finds the queue empty goes on to these, and may not have this host.
            let url = &report.task.frontier_entry.url;
            self.run.read_rules(url).await?;
            self.run.recorder.ledger.notes.sitemaps = self.run.named_sitemaps(url);
        }
        self.run.recorder.record(report)
    }

    /// Starts to give up a host, if the worker has more than its connections can keep busy.
    fn shed(&mut self) {
        let Some(&host) = self.hosts.keys().find(|host| !self.leaving.contains(host)) else {
            return;
        };
        // Those that are leaving still use connections, which is no reason to give up many more.
        if self.leaving.len() <= self.hosts.len() / 4 && self.licence.connections.is_overcrowded() {
            self.leaving.push(host);
        }
    }

    fn let_go(&mut self, host: HostKey) {
        self.leaving.retain(|&leaving| leaving != host);
        self.former_hosts.extend(self.hosts.remove(&host).map(|held| (host, held.url)));
        if self.former_hosts.len() > REMEMBERED_HOSTS
            && let Some((host, url)) = self.former_hosts.pop_front()
            && !self.hosts.contains_key(&host)
        {
            self.run.visitor.hosts.forget(url.as_str());
            self.run.visitor.fetcher.forget(&url);
        }
    }

    /// Commits what has been read, and takes no more.
    fn hand_in(&mut self) -> Result<(), StoreError> {
        self.exchange(0, 0).map(drop)
    }
}
