//! The connection budget that a cluster worker shares among all its crawls.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::{Semaphore, SemaphorePermit};
use trawline_model::{FetchStatus, Status};

/// How long hosts that were just taken on are given to start using connections.
const WARM_UP: Duration = Duration::from_millis(40);
/// How long hosts must have been queueing for connections before one is given up.
const OVERSUBSCRIBED_FOR: Duration = Duration::from_millis(500);

/// A fixed number of connections.
///
/// How many connections a host will use depends on its delay, speed and links, and is not
/// predicted. The worker leases more hosts while connections are free, and releases hosts while
/// many requests wait for one.
pub struct Connections {
    permits: Semaphore,
    count: usize,
    /// The hosts whose next request is due, and lacks only a connection.
    waiting: AtomicUsize,
    times: Mutex<Times>,
}

#[derive(Default)]
struct Times {
    last_taken: Option<Instant>,
    oversubscribed_since: Option<Instant>,
}

impl Connections {
    /// This many, all free.
    #[must_use]
    pub fn new(count: u16) -> Self {
        let (count, waiting, times) = (count.into(), AtomicUsize::new(0), Mutex::default());
        Self { permits: Semaphore::new(count), count, waiting, times }
    }

    /// How many more hosts to take on now.
    #[must_use]
    pub fn hosts_wanted(&self) -> usize {
        let is_settling = self.times().last_taken.is_some_and(|at| at.elapsed() < WARM_UP);
        if is_settling { 0 } else { self.permits.available_permits().div_ceil(DEFAULT_CONNECTIONS) }
    }

    /// Notes that hosts have been taken on.
    pub fn note_taken(&self) {
        self.times().last_taken = Some(Instant::now());
    }

    /// Whether the caller should give up a host, which another worker may have room for.
    pub(crate) fn is_oversubscribed(&self) -> bool {
        let since = &mut self.times().oversubscribed_since;
        if self.waiting.load(Relaxed) < 2 + self.count / DEFAULT_CONNECTIONS {
            *since = None;
            return false;
        }
        since.get_or_insert_with(Instant::now);
        since.take_if(|since| since.elapsed() >= OVERSUBSCRIBED_FOR).is_some()
    }

    fn times(&self) -> MutexGuard<'_, Times> {
        self.times.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Lets a lease session send requests over the worker's connections, but only until its leases
/// expire.
pub(crate) struct LeaseGuard {
    pub connections: Arc<Connections>,
    lapses_at: Mutex<Instant>,
    /// Set when a host asks for a pause, which other workers must learn of soon.
    pub has_update: AtomicBool,
}

impl LeaseGuard {
    pub fn new(connections: Arc<Connections>, lapses_at: Instant) -> Self {
        Self { connections, lapses_at: Mutex::new(lapses_at), has_update: AtomicBool::new(false) }
    }

    pub fn renew(&self, lapses_at: Instant) {
        *self.lapses_at() = lapses_at;
    }

    /// Waits for a connection. Fails if the leases have expired, in which case the session can't
    /// commit that failure either.
    pub(crate) async fn connect(&self) -> Result<Option<SemaphorePermit<'_>>, FetchStatus> {
        let _waiting = Waiting::among(&self.connections.waiting);
        let permit = self.connections.permits.acquire().await.ok();
        let is_valid = Instant::now() < *self.lapses_at();
        is_valid
            .then_some(permit)
            .ok_or_else(|| FetchStatus::new(Status::Timeout, "the lease lapsed"))
    }

    fn lapses_at(&self) -> MutexGuard<'_, Instant> {
        self.lapses_at.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Counts a request as waiting until it goes out or is dropped.
struct Waiting<'a>(&'a AtomicUsize);

impl<'a> Waiting<'a> {
    fn among(count: &'a AtomicUsize) -> Self {
        count.fetch_add(1, Relaxed);
        Self(count)
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Relaxed);
    }
}

pub(crate) const DEFAULT_CONNECTIONS: usize = 4;
