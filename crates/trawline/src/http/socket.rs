//! A client's socket, with a time-out on writing and a bound on the memory that slow clients hold.

use std::io::{self, IoSlice};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use socket2::SockRef;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::time::{Sleep, sleep};

use super::limits::{Connection, ConnectionLimit, Phase, Slot};

/// A connection is closed when its client has read nothing for this long.
pub(super) const WRITE_TIMEOUT: Duration = Duration::from_secs(30);
/// A head of more than this makes the connection's buffer grow, and it never shrinks.
const LARGE_HEAD_BYTES: usize = 16 << 10;

pub(super) struct Socket {
    stream: TcpStream,
    connection: Arc<Connection>,
    /// The limit on connections that hold much memory: a large head, or a reply that is not read.
    buffering: Arc<ConnectionLimit>,
    buffering_slot: Option<Slot>,
    head_bytes: usize,
    has_large_head: bool,
    /// Runs while a write is blocked.
    write_timer: Option<Pin<Box<Sleep>>>,
}

impl Socket {
    pub fn new(
        stream: TcpStream,
        connection: Arc<Connection>,
        buffering: Arc<ConnectionLimit>,
    ) -> Self {
        // Without this, a reply of two segments can wait for the client's delayed acknowledgement.
        drop(stream.set_nodelay(true));
        Self {
            stream,
            connection,
            buffering,
            buffering_slot: None,
            head_bytes: 0,
            has_large_head: false,
            write_timer: None,
        }
    }

    fn count_as_buffering(&mut self) {
        self.buffering_slot.get_or_insert_with(|| self.buffering.admit(&self.connection));
    }

    fn note_read(&mut self, bytes: usize) {
        match self.connection.phase() {
            Phase::Handling => return,
            Phase::ReadingHead => self.head_bytes += bytes,
            Phase::Replying => {
                self.connection.set_phase(Phase::ReadingHead);
                self.head_bytes = bytes;
            }
        }
        if self.head_bytes > LARGE_HEAD_BYTES {
            self.has_large_head = true;
            self.count_as_buffering();
        }
    }
}

impl AsyncRead for Socket {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.stream).poll_read(context, buffer))?;
        self.note_read(buffer.filled().len() - before);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Socket {
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let written = Pin::new(&mut self.stream).poll_write_vectored(context, slices);
        if written.is_ready() {
            self.write_timer = None;
            self.connection.note_progress();
            return written;
        }
        self.count_as_buffering();
        let timer = self.write_timer.get_or_insert_with(|| Box::pin(sleep(WRITE_TIMEOUT)));
        timer.as_mut().poll(context).map(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    fn poll_write(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.poll_write_vectored(context, &[IoSlice::new(bytes)])
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    /// Hyper calls this once it has written all that it holds.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if !self.has_large_head {
            self.buffering_slot = None;
        }
        Pin::new(&mut self.stream).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(context)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        // A reset frees the kernel's copy of what the client did not read.
        if self.write_timer.is_some() {
            drop(SockRef::from(&self.stream).set_linger(Some(Duration::ZERO)));
        }
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use tokio::io::AsyncWriteExt;

    use super::*;

    #[test]
    fn writing_to_a_client_that_does_not_read_times_out() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let _client = std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (stream, peer) = listener.accept().unwrap();
        stream.set_nonblocking(true).unwrap();
        let error = trawline_runtime::block_on(async {
            let (stream, connection) =
                (TcpStream::from_std(stream), Connection::new(peer.ip(), false));
            let mut socket = Socket::new(stream.unwrap(), connection, ConnectionLimit::new(1, 1));
            let bytes = vec![0; 1 << 16];
            loop {
                // The time-out is brought forward as soon as it has started.
                if let Some(timer) = &mut socket.write_timer {
                    timer.as_mut().reset(tokio::time::Instant::now());
                }
                let write = tokio::time::timeout(Duration::from_millis(20), socket.write(&bytes));
                if let Ok(Err(error)) = write.await {
                    break error;
                }
            }
        });
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
    }
}
