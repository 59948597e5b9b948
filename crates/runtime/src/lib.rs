//! The one tokio runtime of the process, and the ways in which blocking code waits for it.
//!
//! On Linux a new thread inherits the priority of the thread that starts it. A program that lowers
//! the priority of some threads must therefore call [`handle`] first, and those threads must not
//! call `spawn_blocking` themselves, since the thread that it starts goes on to serve everyone.

use std::sync::LazyLock;

use tokio::runtime::{Handle, Runtime, RuntimeFlavor};
use tokio::task::JoinSet;

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    Runtime::new().expect("can't set up networking; check the limits on open files and threads")
});

/// The shared runtime. It starts on first use, and runs until the process ends.
///
/// # Panics
/// If the system can't start its threads, as `std::thread::spawn` does.
#[must_use]
pub fn handle() -> &'static Handle {
    RUNTIME.handle()
}

/// Runs `future` on the calling thread, and so at that thread's priority. The shared runtime
/// drives its sockets and timers, and runs the tasks that it spawns.
///
/// # Panics
/// If it is called from a task of a single-threaded runtime.
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    blocking(|| handle().block_on(future))
}

/// Runs `future` as a task of the shared runtime, and cancels it if the result is dropped.
///
/// # Panics
/// If the task does.
pub async fn spawned<T: Send + 'static>(future: impl Future<Output = T> + Send + 'static) -> T {
    let mut task = JoinSet::new();
    task.spawn_on(future, handle());
    task.join_all().await.remove(0)
}

/// Runs `wait`, which blocks until a task of the shared runtime has done something.
///
/// On a runtime's worker thread, another thread first takes over that worker's tasks. Otherwise
/// the awaited task could be stuck behind the one that waits for it.
pub fn blocking<T>(wait: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(wait),
        _ => wait(),
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use super::*;

    #[test]
    fn a_future_runs_on_the_thread_that_waits_for_it() {
        assert_eq!(block_on(async { thread::current().id() }), thread::current().id());
    }

    #[test]
    fn more_tasks_than_there_are_workers_can_block_on_other_tasks() {
        let count = 4 * handle().metrics().num_workers();
        let nested = |number| async move { block_on(handle().spawn(async move { number })) };
        let tasks: Vec<_> = (0..count).map(|number| handle().spawn(nested(number))).collect();
        let results = tasks.into_iter().map(|task| block_on(task).unwrap().unwrap());
        assert!(results.eq(0..count));
    }
}
