//! The state that all handlers share, and the threads that their work runs on.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use trawline_engine::{Audit, Engine, Jobs, OnMiss, SearchLog, SearchRequest, SearchResults};

use super::access::{Access, Role};
use super::auth::Policy;
use super::limits::{ConcurrencyLimit, cores};
use super::priority::lower_thread_priority;
use super::problem::Problem;

/// Each costly request may use all cores and hold a site's words.
const COSTLY_RUNNING: usize = 2;
const COSTLY_WAITING: usize = 16;
const BLOCKING_WAITING: usize = 1024;
/// A search beyond either of these is too slow for a thread that serves connections.
const QUICK_QUERY_BYTES: usize = 100;
const QUICK_HITS: usize = 50;

pub struct App {
    pub engine: Arc<Engine>,
    /// Every change to the data goes through here.
    pub jobs: Jobs,
    pub policy: Policy,
    /// There only if the operator has asked that searches be counted.
    pub search_log: Option<SearchLog>,
    is_ready: AtomicBool,
    blocking: ConcurrencyLimit,
    costly: ConcurrencyLimit,
}

impl App {
    pub fn new(
        engine: Arc<Engine>,
        jobs: Jobs,
        policy: Policy,
        search_log: Option<SearchLog>,
    ) -> Self {
        Self {
            engine,
            jobs,
            policy,
            search_log,
            is_ready: AtomicBool::new(false),
            blocking: ConcurrencyLimit::new(4 * cores(), BLOCKING_WAITING),
            costly: ConcurrencyLimit::new(COSTLY_RUNNING, COSTLY_WAITING),
        }
    }

    /// Says that the sources named at the start are published.
    pub fn set_ready(&self) {
        self.is_ready.store(true, Ordering::Release);
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Acquire)
    }

    /// The sites that `role` may see now.
    pub(super) async fn access(self: &Arc<Self>, role: Role) -> Result<Access, Problem> {
        let look_up = move |engine: &Engine| Ok(Access::current(role, engine)?);
        if self.engine.reads_may_block() {
            Arc::clone(self).blocking(look_up).await
        } else {
            look_up(&self.engine)
        }
    }

    pub async fn search(
        self: Arc<Self>,
        request: &SearchRequest,
    ) -> Result<SearchResults, Problem> {
        let results = self.search_unlogged(request).await?;
        if let Some(log) = &self.search_log {
            log.record(request, &results);
        }
        Ok(results)
    }

    /// An embedded search by words takes less time than handing it to another thread would.
    pub async fn search_unlogged(
        self: &Arc<Self>,
        request: &SearchRequest,
    ) -> Result<SearchResults, Problem> {
        if self.may_be_slow(request) || self.engine.may_run_model(request) {
            let request = request.clone();
            Arc::clone(self).blocking(move |engine| Ok(engine.search(&request)?)).await
        } else {
            Ok(self.engine.search(request)?)
        }
    }

    pub async fn complete(
        self: Arc<Self>,
        request: &SearchRequest,
    ) -> Result<Vec<String>, Problem> {
        if !self.may_be_slow(request) {
            return Ok(self.engine.complete(request)?);
        }
        let request = request.clone();
        self.blocking(move |engine| Ok(engine.complete(&request)?)).await
    }

    /// Whether a request is large, or may wait for a server, or for pages to be classified or counted.
    fn may_be_slow(&self, request: &SearchRequest) -> bool {
        request.query.len() > QUICK_QUERY_BYTES
            || request.offset.saturating_add(request.limit) > QUICK_HITS
            || self.engine.reads_may_block()
            || may_classify(request)
            || self.engine.may_count_terms(&request.filter)
    }

    /// The audit of one site, or of each visible one. A cached audit does not queue behind costly work.
    pub async fn audits(
        self: Arc<Self>,
        access: Access,
        site: Option<String>,
    ) -> Result<Vec<Arc<Audit>>, Problem> {
        let audits = move |engine: &Engine, on_miss| -> Result<Option<Vec<_>>, Problem> {
            let names = match &site {
                Some(name) => access.check_site(name).map(|()| vec![name.clone()])?,
                None => access.sites(engine)?.into_iter().map(|site| site.name).collect(),
            };
            names.iter().map(|name| Ok(engine.insights(name, None, on_miss)?.audit()?)).collect()
        };
        let known = audits.clone();
        match Arc::clone(&self).blocking(move |engine| known(engine, OnMiss::Skip)).await? {
            Some(audits) => Ok(audits),
            None => {
                self.costly(move |engine| Ok(audits(engine, OnMiss::Compute)?.unwrap_or_default()))
                    .await
            }
        }
    }

    /// Runs work that is about one page or post off the threads that answer requests.
    pub async fn blocking<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Engine) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let permit = self.blocking.acquire().await?;
        // The work outlives a client that hangs up, and so must its permit.
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            work(&self.engine)
        });
        task.await.map_err(Problem::internal)?
    }

    /// Runs work that grows with a site or an upload: a cloud, an audit, a batch. Few run at once,
    /// at a low priority; when too many wait, the problem is a 503 with `Retry-After`.
    pub async fn costly<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Engine) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        let permit = self.costly.acquire().await?;
        let (sender, outcome) = tokio::sync::oneshot::channel();
        // A thread can't get its priority back, so this is not one of a pool.
        let thread = std::thread::Builder::new().spawn(move || {
            lower_thread_priority();
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&self.engine)));
            drop(permit);
            drop(
                sender
                    .send(outcome.unwrap_or_else(|_| Err(Problem::internal("a request panicked")))),
            );
        });
        thread.map_err(Problem::internal)?;
        outcome.await.map_err(Problem::internal)?
    }
}

/// A generation's first request that names a category has every page classified.
fn may_classify(request: &SearchRequest) -> bool {
    !request.filter.categories.wanted.is_empty()
}
