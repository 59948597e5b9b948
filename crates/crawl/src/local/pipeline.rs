//! Work spread over rayon's pool, whose results come back in the order that it was given.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, sync_channel};

/// Enough jobs that one huge page does not leave the other cores idle.
const JOBS: usize = 256;
/// The most bytes of input that waiting jobs may hold.
const BYTES: usize = 32 << 20;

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
        self.jobs.len() >= JOBS || self.bytes >= BYTES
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
