//! Accepting connections, and closing them with care.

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
use tokio::net::TcpStream;
use tokio::runtime::Runtime;
use tokio::sync::watch;

use super::auth::ClientAddress;
use super::telemetry::{RequestLog, Telemetry};
use super::{App, router};

/// For a request's head to arrive, so also how long an idle connection is kept.
const HEAD_TIME: Duration = Duration::from_secs(30);
const HEAD_BYTES: usize = 128 << 10;
/// For open requests to end, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(20);

/// A running server.
pub struct Server {
    runtime: Runtime,
    /// Every connection holds a receiver, so this also tells when all have closed.
    closing: watch::Sender<()>,
    telemetry: Arc<Telemetry>,
}

impl Server {
    pub fn start(
        listener: TcpListener,
        app: Arc<App>,
        log: Option<RequestLog>,
    ) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_multi_thread().enable_all().build()?;
        let telemetry = Arc::new(Telemetry::new(log));
        let inside = runtime.enter();
        let router = router(app, Arc::clone(&telemetry))?;
        listener.set_nonblocking(true)?;
        let listener = tokio::net::TcpListener::from_std(listener)?;
        drop(inside);
        let (closing, is_closing) = watch::channel(());
        runtime.spawn(accept(listener, router, is_closing));
        Ok(Self { runtime, closing, telemetry })
    }

    /// Takes no more connections, and waits for the requests that are open.
    pub fn stop(self) {
        self.closing.send_replace(());
        let _ = self
            .runtime
            .block_on(async { tokio::time::timeout(GRACE, self.closing.closed()).await });
        self.telemetry.close();
        self.runtime.shutdown_background();
    }
}

async fn accept(
    mut listener: tokio::net::TcpListener,
    router: Router,
    mut closing: watch::Receiver<()>,
) {
    loop {
        // Axum's `accept` waits out a shortage of file descriptors.
        let (stream, peer) = tokio::select! {
            accepted = Listener::accept(&mut listener) => accepted,
            _ = closing.changed() => return,
        };
        tokio::spawn(serve(stream, ClientAddress(peer.ip()), router.clone(), closing.clone()));
    }
}

async fn serve(
    stream: TcpStream,
    peer: ClientAddress,
    router: Router,
    mut closing: watch::Receiver<()>,
) {
    // Without this, a reply of two segments can wait for the client's delayed acknowledgement.
    drop(stream.set_nodelay(true));
    let router = TowerToHyperService::new(router);
    let service = service_fn(move |mut request: hyper::Request<hyper::body::Incoming>| {
        request.extensions_mut().insert(peer);
        router.call(request)
    });
    let mut builder = http1::Builder::new();
    builder.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_buf_size(HEAD_BYTES);
    let mut connection = std::pin::pin!(builder.serve_connection(TokioIo::new(stream), service));
    tokio::select! {
        biased;
        _ = connection.as_mut() => return,
        _ = closing.changed() => connection.as_mut().graceful_shutdown(),
    }
    // An error here is the client's to see.
    drop(connection.await);
}
