//! Sorting any number of pairs in bounded memory: in runs, which are written out and merged.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;
use std::io;
use std::ops::Range;

use crate::spill_buffer::{BLOCK, SpillBuffer};

#[derive(Debug)]
pub(crate) struct ExternalSorter {
    /// The most pairs in a run.
    limit: usize,
    /// Each pair as one number, whose upper half is the first.
    latest: Vec<u64>,
    earlier: SpillBuffer,
    runs: Vec<Range<usize>>,
}

impl ExternalSorter {
    pub(crate) fn new(limit: usize) -> Self {
        Self {
            limit,
            latest: Vec::new(),
            earlier: SpillBuffer::new(BLOCK.min(limit)),
            runs: Vec::new(),
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, first: u32, second: u32) -> io::Result<()> {
        if self.latest.len() >= self.limit {
            self.end_run()?;
        }
        self.latest.push(join([first, second]));
        Ok(())
    }

    #[cold]
    fn end_run(&mut self) -> io::Result<()> {
        self.latest.sort_unstable();
        let start = self.earlier.len();
        self.latest.drain(..).flat_map(split).try_for_each(|half| self.earlier.push(half))?;
        self.runs.push(start..self.earlier.len());
        Ok(())
    }

    /// Passes on the distinct pairs, in order.
    pub(crate) fn finish(
        mut self,
        mut each: impl FnMut([u32; 2]) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut last = None;
        let mut pass_on =
            |pair| if last.replace(pair) == Some(pair) { Ok(()) } else { each(split(pair)) };
        if self.runs.is_empty() {
            self.latest.sort_unstable();
            return self.latest.into_iter().try_for_each(pass_on);
        }
        self.end_run()?;
        drop(self.latest);

        let mut runs: Vec<_> =
            self.runs.into_iter().map(|unread| SortedRun { unread, ahead: Vec::new() }).collect();
        let mut fronts = BinaryHeap::new();
        for (number, run) in runs.iter_mut().enumerate() {
            fronts.extend(run.next(&self.earlier)?.map(|pair| Reverse((pair, number))));
        }
        while let Some(mut front) = fronts.peek_mut() {
            let Reverse((pair, number)) = *front;
            pass_on(pair)?;
            match runs[number].next(&self.earlier)? {
                Some(next) => *front = Reverse((next, number)),
                None => drop(PeekMut::pop(front)),
            }
        }
        Ok(())
    }
}

/// A run that is being merged.
struct SortedRun {
    unread: Range<usize>,
    /// The pairs that come next, backwards.
    ahead: Vec<u64>,
}

impl SortedRun {
    #[inline]
    fn next(&mut self, spill_buffer: &SpillBuffer) -> io::Result<Option<u64>> {
        if self.ahead.is_empty() {
            let block = self.unread.start..self.unread.end.min(self.unread.start + BLOCK);
            self.unread.start = block.end;
            let mut buffer = Vec::new();
            let (pairs, _) = spill_buffer.read(block, &mut buffer)?.as_chunks();
            self.ahead.extend(pairs.iter().rev().copied().map(join));
        }
        Ok(self.ahead.pop())
    }
}

fn join([first, second]: [u32; 2]) -> u64 {
    u64::from(first) << 32 | u64::from(second)
}

#[expect(clippy::cast_possible_truncation, reason = "it takes the two halves apart")]
fn split(pair: u64) -> [u32; 2] {
    [(pair >> 32) as u32, pair as u32]
}
