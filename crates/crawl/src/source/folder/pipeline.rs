//! Work spread over rayon's pool, whose results come back in the order that it was given.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

/// Enough jobs that one huge page does not leave the other cores idle.
const JOBS: usize = 256;
/// The input that may be queued for each thread. A source is read faster than it is parsed, so this
/// much memory is nearly always in use.
const BYTES_PER_THREAD: usize = 1 << 20;

pub(crate) struct Pipeline<T> {
    jobs: VecDeque<(Receiver<T>, usize)>,
    bytes: usize,
}

impl<T: Send + 'static> Pipeline<T> {
    pub fn new() -> Self {
        Self { jobs: VecDeque::new(), bytes: 0 }
    }

    pub fn len(&self) -> usize {
        self.jobs.len()
    }

    pub fn is_full(&self) -> bool {
        // The oldest job does not count, or a huge one would leave no room for others beside it.
        let oldest = self.jobs.front().map_or(0, |(_, bytes)| *bytes);
        self.jobs.len() >= JOBS
            || self.bytes - oldest >= BYTES_PER_THREAD * rayon::current_num_threads()
    }

    /// Starts a job that holds `bytes` of input.
    pub fn push(&mut self, bytes: usize, job: impl FnOnce() -> T + Send + 'static) {
        let (sender, receiver) = sync_channel(1);
        rayon::spawn(move || drop(sender.send(job())));
        self.jobs.push_back((receiver, bytes));
        self.bytes += bytes;
    }

    /// Waits for the oldest job.
    pub fn pop(&mut self) -> Option<T> {
        let (receiver, bytes) = self.jobs.pop_front()?;
        self.bytes -= bytes;
        receiver.recv().ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_job_has_company_but_only_up_to_the_budget() {
        let (mut pipeline, budget) =
            (Pipeline::new(), BYTES_PER_THREAD * rayon::current_num_threads());
        pipeline.push(10 * budget, || 1);
        pipeline.push(budget - 1, || 2);
        assert!(!pipeline.is_full());
        pipeline.push(1, || 3);
        assert!(pipeline.is_full());
        assert_eq!((pipeline.pop(), pipeline.is_full()), (Some(1), false));
    }
}
