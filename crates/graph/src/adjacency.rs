//! Lists of neighbours, packed end to end (compressed sparse rows). Only their bounds are sure to
//! be in memory.

use std::io;

use crate::sorter::ExternalSorter;
use crate::spill_buffer::{BLOCK, SpillBuffer};

/// A pair that is being sorted takes twice the memory of a packed link, and both are held at once.
const LINKS_PER_SORTED_PAIR: usize = 4;

/// Gathers `(page, neighbour)` pairs in any order.
#[derive(Debug)]
pub(crate) struct Pairs {
    pages: usize,
    /// The most links that stay in memory.
    limit: usize,
    sorter: ExternalSorter,
}

impl Pairs {
    pub(crate) fn new(pages: usize, limit: usize) -> Self {
        Self { pages, limit, sorter: ExternalSorter::new((limit / LINKS_PER_SORTED_PAIR).max(1)) }
    }

    pub(crate) fn pages(&self) -> usize {
        self.pages
    }

    #[inline]
    pub(crate) fn push(&mut self, page: u32, neighbour: u32) -> io::Result<()> {
        self.sorter.push(page, neighbour)
    }

    /// Groups the distinct pairs by page, each row in ascending order.
    pub(crate) fn group(self) -> io::Result<Adjacency> {
        let Self { pages, limit, sorter } = self;
        let (mut bounds, mut neighbours) = (Vec::with_capacity(pages + 1), SpillBuffer::new(limit));
        sorter.finish(|[page, neighbour]| {
            bounds.resize(page as usize + 1, neighbours.len());
            neighbours.push(neighbour)
        })?;
        bounds.resize(pages + 1, neighbours.len());
        Ok(Adjacency { limit, bounds, neighbours })
    }
}

/// One row of neighbours for each page.
#[derive(Debug)]
pub(crate) struct Adjacency {
    limit: usize,
    /// Row `page` is the stretch of `neighbours` from `bounds[page]` to `bounds[page + 1]`.
    bounds: Vec<usize>,
    neighbours: SpillBuffer,
}

impl Adjacency {
    /// The same pairs, each turned around.
    pub(crate) fn reversed(&self) -> io::Result<Self> {
        let (mut pairs, mut outcome) = (Pairs::new(self.pages(), self.limit), Ok(()));
        self.each_row(|page, row| {
            if let (Ok(()), Ok(page)) = (&outcome, u32::try_from(page)) {
                outcome = row.iter().try_for_each(|&neighbour| pairs.push(neighbour, page));
            }
        })?;
        outcome.and_then(|()| pairs.group())
    }

    pub(crate) fn pages(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn row_len(&self, page: usize) -> usize {
        self.bounds[page + 1] - self.bounds[page]
    }

    /// One row, which may have to be read into `buffer`.
    pub(crate) fn row<'a>(
        &'a self,
        page: usize,
        buffer: &'a mut Vec<u32>,
    ) -> io::Result<&'a [u32]> {
        self.neighbours.read(self.bounds[page]..self.bounds[page + 1], buffer)
    }

    /// Passes on each page with its row, in order, reading many rows at a time.
    #[inline]
    pub(crate) fn each_row(&self, mut each: impl FnMut(usize, &[u32])) -> io::Result<()> {
        let (mut first, mut buffer) = (0, Vec::new());
        while first < self.pages() {
            let start = self.bounds[first];
            let rows = self.bounds[first + 1..].partition_point(|&end| end <= start + BLOCK).max(1);
            let bounds = &self.bounds[first..=first + rows];
            let block = self.neighbours.read(start..bounds[rows], &mut buffer)?;
            for (page, &[from, to]) in (first..).zip(bounds.array_windows()) {
                each(page, &block[from - start..to - start]);
            }
            first += rows;
        }
        Ok(())
    }

    /// For each page, how many times it stands in a row.
    pub(crate) fn occurrences(&self) -> io::Result<Vec<u32>> {
        let mut counts = vec![0; self.pages()];
        self.each_row(|_, row| {
            for &neighbour in row {
                counts[neighbour as usize] += 1;
            }
        })?;
        Ok(counts)
    }
}
