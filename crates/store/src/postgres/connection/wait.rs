//! Waiting for a reply on any thread, whether or not a runtime is using it.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// Blocks until `future` is done, or gives up after `timeout`. The future may wait on channels
/// but on no socket or timer, since this enters no runtime.
pub(super) fn wait<T>(future: impl Future<Output = T>, timeout: Option<Duration>) -> Option<T> {
    let (began, waker) = (Instant::now(), Waker::from(Arc::new(Unpark(thread::current()))));
    // An async task that has used up its budget would otherwise be told to yield, for ever.
    let mut future = pin!(tokio::task::coop::unconstrained(future));
    trawline_runtime::blocking(|| {
        loop {
            if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
                return Some(output);
            }
            match timeout {
                Some(timeout) => thread::park_timeout(timeout.checked_sub(began.elapsed())?),
                None => thread::park(),
            }
        }
    })
}
