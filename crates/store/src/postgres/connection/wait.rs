//! Waiting for a reply on any thread, whether or not a runtime is using it.

use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use tokio::runtime::{Handle, RuntimeFlavor};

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
    blocking(|| {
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

/// Runs `work`. If this is a thread of a server's runtime, another first takes over its tasks.
pub(super) fn blocking<T>(work: impl FnOnce() -> T) -> T {
    let flavor = Handle::try_current().map(|runtime| runtime.runtime_flavor());
    if matches!(flavor, Ok(RuntimeFlavor::MultiThread)) {
        tokio::task::block_in_place(work)
    } else {
        work()
    }
}
