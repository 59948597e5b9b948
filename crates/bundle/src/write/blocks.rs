//! Cutting a table into blocks, and compressing them.

use std::cell::RefCell;
use std::ops::Range;

use flate2::{Compress, Compression, FlushCompress, Status};
use rayon::prelude::*;
use serde::Serialize;
use trawline_bundle_reader::format::{Table, encode_records, shared_prefix};
use xxhash_rust::xxh3::xxh3_64;

/// About the most compressed bytes in a block of records. Smaller ones lengthen the manifest.
pub(super) const BLOCK_BYTES: usize = 5000;

/// A key and its value.
pub(super) type Record = (Vec<u8>, Vec<u8>);

/// A compressed block.
pub(super) struct Block {
    pub least_key: Vec<u8>,
    pub bytes: Vec<u8>,
    /// As [`partition`] takes it, the cost of beginning a file with this block.
    pub cut_cost: u64,
}

impl Block {
    pub fn of_records<'a>(
        least_key: Vec<u8>,
        records: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    ) -> Self {
        let [lengths, keys, values] = encode_records(records);
        let cut_cost = cut_cost(least_key.len(), &least_key);
        Self { least_key, bytes: compress(&[&lengths, &keys, &values]), cut_cost }
    }

    pub fn of_value(least_key: Vec<u8>, value: &impl Serialize) -> Self {
        Self { least_key, bytes: compress(&[&serialise(value)]), cut_cost: 0 }
    }
}

pub(super) fn serialise(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("the format has only types that postcard encodes")
}

/// The cost of a cut between things that are so closely related. `name` decides among equals.
pub(super) fn cut_cost(closeness: usize, name: &[u8]) -> u64 {
    (closeness.min(255) as u64) << 56 | xxh3_64(name) >> 8
}

/// Divides items into runs of at most `limit` in size, or of one item. `costs` has the cost of
/// beginning a run with each.
///
/// A run that is too large is split at its cheapest cut near the middle. Costs follow from content
/// and not from place, so an edit seldom moves any cut, and a rebuild changes few files.
pub(super) fn partition(sizes: &[usize], costs: &[u64], limit: usize) -> Vec<Range<usize>> {
    let mut starts = vec![0];
    for size in sizes {
        starts.push(starts[starts.len() - 1] + size);
    }
    let (mut runs, mut pending) = (Vec::new(), Vec::from_iter(Some(0..sizes.len())));
    while let Some(Range { start, end }) = pending.pop() {
        let size = starts[end] - starts[start];
        if size <= limit || end - start < 2 {
            runs.extend((start < end).then_some(start..end));
            continue;
        }
        let cut_at = |offset| starts.partition_point(|&it| it < offset).clamp(start + 1, end - 1);
        let middle = cut_at(starts[start] + size / 4)..=cut_at(starts[end] - size / 4);
        let cut = middle.min_by_key(|&at| costs[at]).unwrap_or(start + 1);
        pending.extend([cut..end, start..cut]);
    }
    runs
}

/// Cuts sorted records into runs, each with its least key. Cuts fall where neighbours have least in
/// common, which keeps a word's forms together and the manifest short. Keys that are the same up to
/// a zero are never parted.
pub(super) fn cut(table: Table, records: &[(&[u8], usize)]) -> Vec<(Vec<u8>, Range<usize>)> {
    let shared = |at: usize| {
        at.checked_sub(1).map_or(0, |before| shared_prefix(records[before].0, records[at].0))
    };
    let (mut firsts, mut sizes, mut costs) = (Vec::new(), Vec::new(), Vec::new());
    for (at, &(key, value_bytes)) in records.iter().enumerate() {
        let shared = shared(at);
        let size = 2 + (key.len() - shared) * 2 / 3 + value_bytes;
        match sizes.last_mut() {
            Some(last) if key[1..=shared.clamp(1, key.len() - 1)].contains(&0) => *last += size,
            _ => {
                firsts.push(at);
                sizes.push(size);
                costs.push(cut_cost(shared, &key[..=shared]));
            }
        }
    }
    firsts.push(records.len());
    let run = |groups: Range<usize>| {
        let Range { start, end } = firsts[groups.start]..firsts[groups.end];
        let least_key =
            if start == 0 { table.key(&[]) } else { records[start].0[..=shared(start)].to_vec() };
        (least_key, start..end)
    };
    partition(&sizes, &costs, BLOCK_BYTES).into_iter().map(run).collect()
}

/// The blocks of a table with these records, whose keys differ.
pub(super) fn table(table: Table, mut records: Vec<Record>) -> Vec<Block> {
    records.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let sized: Vec<_> = records.iter().map(|(key, value)| (&**key, value.len())).collect();
    let block = |(least_key, range): (_, Range<usize>)| {
        Block::of_records(least_key, records[range].iter().map(|(key, value)| (&**key, &**value)))
    };
    cut(table, &sized).into_par_iter().map(block).collect()
}

/// One zlib stream, in which each column has Huffman codes of its own.
pub(super) fn compress(columns: &[&[u8]]) -> Vec<u8> {
    thread_local! {
        static DEFLATE: RefCell<Compress> = RefCell::new(Compress::new(Compression::new(6), true));
    }
    // Deflate adds at most five bytes to each 16 kB or each column, and zlib six to the whole.
    let room = columns.iter().map(|it| it.len() + it.len() / 8 + 64).sum();
    let mut bytes = Vec::with_capacity(room);
    DEFLATE.with_borrow_mut(|deflate| {
        deflate.reset();
        let mut status = Ok(Status::Ok);
        for (at, column) in columns.iter().enumerate() {
            let flush =
                if at + 1 < columns.len() { FlushCompress::Partial } else { FlushCompress::Finish };
            status = deflate.compress_vec(column, &mut bytes, flush);
        }
        assert!(matches!(status, Ok(Status::StreamEnd)), "the output had room for all the input");
    });
    bytes.shrink_to_fit();
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_item_that_grows_moves_few_cuts() {
        let costs: Vec<_> = (0..5000u32).map(|at| cut_cost(0, &at.to_le_bytes())).collect();
        let mut sizes = vec![10; costs.len()];
        let before = partition(&sizes, &costs, 400);
        assert!(before.iter().all(|run| run.len() <= 40));
        assert!(before.iter().cloned().flatten().eq(0..5000));
        sizes[2500] = 200;
        let moved = partition(&sizes, &costs, 400).into_iter().filter(|it| !before.contains(it));
        assert!(moved.count() < 8);
    }
}
