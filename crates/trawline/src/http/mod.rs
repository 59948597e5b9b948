//! The HTTP server.

mod api;
mod classify;
mod guard;
pub mod params;
pub mod problem;
mod recommend;
mod words;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::serve::ListenerExt;
use axum::{Router, middleware};
use tokio::runtime::Runtime;
use trawline_engine::{Engine, SearchRequest, SearchResults};

use problem::Problem;

/// What every request can reach.
pub struct App {
    pub engine: Engine,
    is_ready: AtomicBool,
}

impl App {
    pub fn new(engine: Engine) -> Self {
        Self { engine, is_ready: AtomicBool::new(false) }
    }

    /// Says that the sources named at the start are published.
    pub fn set_ready(&self) {
        self.is_ready.store(true, Ordering::Release);
    }

    pub fn is_ready(&self) -> bool {
        self.is_ready.load(Ordering::Acquire)
    }

    /// A search by words takes less time than handing it to another thread would.
    pub async fn search(
        self: Arc<Self>,
        request: &SearchRequest,
    ) -> Result<SearchResults, Problem> {
        if !self.engine.may_run_model(request) {
            return Ok(self.engine.search(request)?);
        }
        let request = request.clone();
        self.blocking(move |engine| Ok(engine.search(&request)?)).await
    }

    /// Runs work that may take long off the threads that answer requests.
    pub async fn blocking<T: Send + 'static>(
        self: Arc<Self>,
        work: impl FnOnce(&Engine) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        tokio::task::spawn_blocking(move || work(&self.engine)).await.map_err(Problem::internal)?
    }
}

/// A running server, which stops when it is dropped.
pub struct Server {
    _runtime: Runtime,
}

impl Server {
    pub fn start(listener: TcpListener, app: Arc<App>) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let router = Router::new()
            .nest("/api", api::routes())
            .merge(crate::web::routes())
            .layer(middleware::from_fn(guard::guard))
            .with_state(app);
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        // Without this, a reply of two segments can wait for the client's delayed acknowledgement.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        runtime.spawn(axum::serve(listener, router).into_future());
        Ok(Self { _runtime: runtime })
    }
}
