//! A server's background thread, which checks the index, rebuilds it, and records whether search works.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use trawline_model::StoreError;

use super::lock;
use crate::{Engine, Error};

/// The pause between two checks.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);
/// Search counts as failed while a check has been waiting this long for the store or the index.
const CHECK_TIMEOUT: Duration = Duration::from_secs(5);
/// After a rebuild fails, as on a full disk, the next waits this many times as long as it took.
const RETRY_FACTOR: u32 = 10;

/// Whether search works.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum SearchStatus {
    /// The index has not been opened yet.
    #[default]
    Opening,
    /// Nothing is published.
    Empty,
    /// Searches are answered.
    Ready,
    /// The index is being rebuilt from the store. Searches fail until that ends.
    Rebuilding,
    /// Searches fail. The text gives the cause and a remedy, and may name paths or hosts.
    Failed(String),
}

impl Engine {
    /// Whether search works, as last observed. This does no I/O and waits for no other work.
    /// [`Engine::monitor_index`] keeps it up to date.
    #[must_use]
    pub fn search_status(&self) -> SearchStatus {
        let state = lock(&self.snapshots.state);
        if state.checking_since.is_some_and(|since| since.elapsed() > CHECK_TIMEOUT) {
            let cause = "the store or the index does not answer; check its server or disk";
            return SearchStatus::Failed(cause.into());
        }
        state.status.clone()
    }

    /// Starts a thread that, until `stop` is set, checks the index twice a second and rebuilds it
    /// when it must. From now on a search never rebuilds it, and fails at once during a rebuild.
    /// `observe` is told when search stops working, when the cause changes, and when it works again.
    pub fn monitor_index(self: &Arc<Self>, stop: &Arc<AtomicBool>, observe: fn(&SearchStatus)) {
        self.snapshots.is_monitored.store(true, Ordering::Relaxed);
        let (engine, stop) = (Arc::downgrade(self), Arc::clone(stop));
        std::thread::spawn(move || {
            let mut monitor = Monitor { observe, outage: None, next_rebuild: Instant::now() };
            while let Some(engine) = engine.upgrade().filter(|_| !stop.load(Ordering::Relaxed)) {
                if catch_unwind(AssertUnwindSafe(|| monitor.run_once(&engine))).is_err() {
                    let bug = StoreError::Bug("checking or rebuilding the index panicked".into());
                    monitor.record(&engine, &SearchStatus::Failed(bug.to_string()));
                }
                drop(engine);
                std::thread::sleep(CHECK_INTERVAL);
            }
        });
    }

    /// Makes sure that the published index can be read, without rebuilding it.
    fn check_index(&self) -> Result<(), Error> {
        let check = || {
            let snapshot = self.open_snapshot()?;
            match snapshot.reader.check() {
                Err(_) if snapshot.reader.is_stale() => self.open_snapshot().map(drop),
                outcome => Ok(outcome?),
            }
        };
        lock(&self.snapshots.state).checking_since = Some(Instant::now());
        let outcome = check();
        lock(&self.snapshots.state).checking_since = None;
        outcome
    }
}

struct Monitor {
    observe: fn(&SearchStatus),
    /// The status that `observe` was last told of, while search does not work.
    outage: Option<SearchStatus>,
    next_rebuild: Instant,
}

impl Monitor {
    fn run_once(&mut self, engine: &Engine) {
        let outcome = match engine.check_index() {
            Err(Error::Store(StoreError::StaleIndex(_))) if Instant::now() < self.next_rebuild => {
                return;
            }
            Err(Error::Store(StoreError::StaleIndex(_))) => self.rebuild(engine),
            outcome => outcome,
        };
        let status = match outcome.and_then(|()| engine.warm_up()) {
            Ok(()) => SearchStatus::Ready,
            Err(Error::NothingStored(_)) => SearchStatus::Empty,
            // Another process of the cluster is publishing, which rebuilds the index too.
            Err(Error::Store(StoreError::Busy(_) | StoreError::Rebuilding)) => {
                SearchStatus::Rebuilding
            }
            Err(error) => SearchStatus::Failed(error.to_string()),
        };
        self.record(engine, &status);
    }

    fn rebuild(&mut self, engine: &Engine) -> Result<(), Error> {
        // Retries of a rebuild that keeps failing are not reported one by one.
        if self.outage.is_none() {
            self.record(engine, &SearchStatus::Rebuilding);
        }
        let began = Instant::now();
        engine.ensure_index().inspect_err(|error| {
            if !error.is_transient() {
                self.next_rebuild = Instant::now() + RETRY_FACTOR * began.elapsed();
            }
        })
    }

    fn record(&mut self, engine: &Engine, status: &SearchStatus) {
        let mut state = lock(&engine.snapshots.state);
        // The first publish may have been opened since this thread found nothing.
        if *status != SearchStatus::Empty || state.snapshot.is_none() {
            (state.status, state.checking_since) = (status.clone(), None);
        }
        drop(state);
        let works = matches!(status, SearchStatus::Ready | SearchStatus::Empty);
        let outage = (!works).then(|| status.clone());
        if std::mem::replace(&mut self.outage, outage) != self.outage {
            (self.observe)(status);
        }
    }
}
