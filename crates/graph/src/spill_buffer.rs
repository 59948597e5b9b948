//! A long list of page numbers, which moves to a temporary file once it outgrows its memory.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// The numbers that go to or from the file at a time.
pub(crate) const BLOCK: usize = 1 << 14;

/// Numbers that are all written, and then read.
#[derive(Debug)]
pub(crate) struct SpillBuffer {
    /// The most numbers that stay in memory.
    limit: usize,
    /// The first `spilled` numbers. The system deletes it when it is closed, even by a crash.
    file: Option<Mutex<File>>,
    spilled: usize,
    /// The rest.
    in_memory: Vec<u32>,
}

impl SpillBuffer {
    pub(crate) fn new(limit: usize) -> Self {
        Self { limit, file: None, spilled: 0, in_memory: Vec::new() }
    }

    pub(crate) fn len(&self) -> usize {
        self.spilled + self.in_memory.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, number: u32) -> io::Result<()> {
        if self.in_memory.len() >= self.limit {
            self.spill()?;
        }
        self.in_memory.push(number);
        Ok(())
    }

    #[cold]
    fn spill(&mut self) -> io::Result<()> {
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(Mutex::new(tempfile::tempfile()?)),
        };
        let file = file.get_mut().unwrap_or_else(PoisonError::into_inner);
        for block in self.in_memory.chunks(BLOCK) {
            let bytes: Vec<[u8; 4]> = block.iter().map(|number| number.to_ne_bytes()).collect();
            file.write_all(bytes.as_flattened())?;
        }
        self.spilled += self.in_memory.len();
        self.limit = self.limit.min(BLOCK);
        self.in_memory = Vec::with_capacity(self.limit);
        Ok(())
    }

    /// The numbers in `range`, which are put in `buffer` unless they are all in memory.
    pub(crate) fn read<'a>(
        &'a self,
        range: Range<usize>,
        buffer: &'a mut Vec<u32>,
    ) -> io::Result<&'a [u32]> {
        let in_memory =
            range.start.saturating_sub(self.spilled)..range.end.saturating_sub(self.spilled);
        let Some(file) = self.file.as_ref().filter(|_| range.start < self.spilled) else {
            return Ok(&self.in_memory[in_memory]);
        };
        let mut bytes = vec![[0; 4]; range.len() - in_memory.len()];
        let mut file = file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(range.start as u64 * 4))?;
        file.read_exact(bytes.as_flattened_mut())?;
        buffer.clear();
        buffer.extend(bytes.into_iter().map(u32::from_ne_bytes));
        buffer.extend_from_slice(&self.in_memory[in_memory]);
        Ok(buffer)
    }
}
