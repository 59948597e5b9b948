//! A reply that is sent while it is made, so that memory never holds it whole.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::body::{Body, Bytes, HttpBody};
use axum::http::StatusCode;
use hyper::body::Frame;
use tokio::runtime::Handle;
use tokio::sync::mpsc;
use trawline_engine::Engine;

use super::App;
use super::problem::Problem;
use super::socket::WRITE_TIMEOUT;

const CHUNKS_AHEAD: usize = 32;

type Sink<'a> = &'a dyn Fn(Vec<u8>) -> Result<(), Problem>;

impl App {
    /// As [`App::costly`], for work that passes on its output in chunks. A failure before the first
    /// is the reply's problem; a later one breaks the connection, so that the client sees that the reply is incomplete.
    pub async fn streamed(
        self: Arc<Self>,
        work: impl FnOnce(&Engine, Sink<'_>) -> Result<(), Problem> + Send + 'static,
    ) -> Result<Body, Problem> {
        let (sender, mut rest) = mpsc::channel(CHUNKS_AHEAD);
        let (runtime, failures) = (Handle::current(), sender.clone());
        let outcome = self.costly(move |engine| {
            work(engine, &|chunk| {
                let sent = runtime.block_on(sender.send_timeout(Ok(chunk), WRITE_TIMEOUT));
                sent.map_err(|_| {
                    Problem::new(StatusCode::REQUEST_TIMEOUT, "the client has stopped reading")
                })
            })
        });
        tokio::spawn(async move {
            if let Err(problem) = outcome.await {
                drop(failures.send(Err(problem)).await);
            }
        });
        let first = rest.recv().await.transpose()?;
        Ok(Body::new(Chunks { first, rest }))
    }
}

struct Chunks {
    first: Option<Vec<u8>>,
    rest: mpsc::Receiver<Result<Vec<u8>, Problem>>,
}

impl HttpBody for Chunks {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let next = match self.first.take() {
            Some(first) => Poll::Ready(Some(Ok(first))),
            None => self.rest.poll_recv(context),
        };
        next.map_ok(|chunk| Frame::data(chunk.into())).map_err(|it| io::Error::other(it.detail))
    }
}
