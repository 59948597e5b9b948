//! Accepting and serving connections, and graceful shutdown.

use std::io;
use std::net::TcpListener;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use socket2::SockRef;
use tokio::sync::{Semaphore, watch};

use super::auth::ClientAddress;
use super::limits::{Connection, ConnectionLimit, Phase};
use super::socket::Socket;
use super::telemetry::{RequestLog, Telemetry};
use super::{App, ErrorPage, Routes, router};

/// For a request's head to arrive, so also how long an idle connection is kept.
const HEAD_TIMEOUT: Duration = Duration::from_secs(30);
const HEAD_BYTES: usize = 128 << 10;
/// For open requests to end, once the server is told to stop.
const GRACE_PERIOD: Duration = Duration::from_secs(20);

const CONNECTIONS: usize = 2048;
const CONNECTIONS_PER_ADDRESS: usize = 256;
/// Of those, the ones that may hold a large head or a reply that the client has yet to read.
const BUFFERING: usize = 128;
const BUFFERING_PER_ADDRESS: usize = 32;
/// The evicted connections that may still be open. Accepting waits for them to close.
const CLOSING: usize = 8;
/// With the standard library's 128, a burst of connections has others wait a second to connect.
const BACKLOG: i32 = 4096;

/// A running server.
pub struct Server {
    /// Every connection holds a receiver, so this also tells when all have closed.
    closing: watch::Sender<()>,
    telemetry: Arc<Telemetry>,
}

impl Server {
    /// Serves the API and the `others` on the shared runtime.
    pub fn start(
        listener: TcpListener,
        app: &Arc<App>,
        others: Routes,
        error_page: ErrorPage,
        log: Option<RequestLog>,
    ) -> io::Result<Self> {
        let _runtime = trawline_runtime::handle().enter();
        let telemetry = Arc::new(Telemetry::new(log));
        let router = router(Arc::clone(app), others, error_page, Arc::clone(&telemetry))?;
        SockRef::from(&listener).listen(BACKLOG)?;
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        let (closing, is_closing) = watch::channel(());
        tokio::spawn(accept(listener, Arc::clone(app), router, is_closing));
        Ok(Self { closing, telemetry })
    }

    /// Takes no more connections, and waits for the requests that are open.
    pub fn stop(self) {
        tracing::debug!("shutting down");
        self.closing.send_replace(());
        let closed = async { tokio::time::timeout(GRACE_PERIOD, self.closing.closed()).await };
        let _ = trawline_runtime::block_on(closed);
        // This closes the connections that are left.
        drop(self.closing);
        self.telemetry.close();
    }
}

/// The most connections. Half of the file descriptors are left to the store, index and crawls.
fn connection_capacity() -> usize {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
        let (limit, wanted) = (getrlimit(Resource::Nofile), 4 * CONNECTIONS as u64);
        if limit.current.is_some_and(|current| current < wanted) {
            let current = Some(limit.maximum.unwrap_or(wanted).min(wanted));
            let _ = setrlimit(Resource::Nofile, Rlimit { current, ..limit });
        }
        if let Some(Ok(files)) = getrlimit(Resource::Nofile).current.map(usize::try_from) {
            return (files / 2).min(CONNECTIONS);
        }
    }
    CONNECTIONS
}

async fn accept(
    mut listener: tokio::net::TcpListener,
    app: Arc<App>,
    router: Router,
    mut closing: watch::Receiver<()>,
) {
    let capacity = connection_capacity();
    let open = ConnectionLimit::new(CONNECTIONS_PER_ADDRESS, capacity);
    let buffering = ConnectionLimit::new(BUFFERING_PER_ADDRESS, BUFFERING);
    let descriptors = Arc::new(Semaphore::new(capacity + CLOSING));
    loop {
        // Axum's `accept` retries after errors.
        let next = async {
            let descriptor = Arc::clone(&descriptors).acquire_owned().await;
            (descriptor, Listener::accept(&mut listener).await)
        };
        let (descriptor, (stream, peer)) = tokio::select! {
            accepted = next => accepted,
            _ = closing.changed() => return,
        };
        let connection = Connection::new(peer.ip(), app.policy.is_shared_address(peer.ip()));
        let slot = open.admit(&connection);
        let socket = Socket::new(stream, Arc::clone(&connection), Arc::clone(&buffering));
        let (router, closing) = (router.clone(), closing.clone());
        tokio::spawn(async move {
            let _held = (slot, descriptor);
            tokio::select! {
                () = connection.evicted() => tracing::debug!("connection evicted to make room"),
                () = serve(socket, &connection, ClientAddress(peer.ip()), router, closing) => {}
            }
        });
    }
}

async fn serve(
    socket: Socket,
    state: &Arc<Connection>,
    peer: ClientAddress,
    router: Router,
    mut closing: watch::Receiver<()>,
) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(peer);
        state.set_phase(Phase::Handling);
        let (response, state) = (router.call(request), Arc::clone(state));
        async move {
            let response = response.await;
            state.set_phase(Phase::Replying);
            response
        }
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIMEOUT).max_buf_size(HEAD_BYTES);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(socket), service));
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    // Hyper would wait for the rest of a head, which a stalled client never sends.
    if state.phase() != Phase::ReadingHead {
        tokio::select! {
            _ = connection => {}
            _ = closing.changed() => {}
        }
    }
}
