//! The blocks of a bundle: where each is, which are loaded, and which a search has missed.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use serde::Serialize;

use crate::format::{FieldPostings, FileName, Manifest, PARTS, Table, decode_records, file_name};

/// Where a block is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Location {
    /// Its number, for [`Bundle::load`](crate::Bundle::load).
    pub block: usize,
    /// The name of its file.
    pub file: String,
    /// Its first byte there.
    pub start: usize,
    /// The byte after its last.
    pub end: usize,
}

pub(crate) struct Record {
    pub key: Vec<u8>,
    pub value: Vec<u8>,
    /// A term's postings, decoded up to each part.
    pub postings: [OnceLock<Vec<FieldPostings>>; PARTS as usize],
}

impl Record {
    pub fn decode_all(block: &[u8]) -> Option<Vec<Self>> {
        Some(decode_records(block)?.into_iter().map(|(key, value)| Self::new(key, value)).collect())
    }

    fn new(key: Vec<u8>, value: &[u8]) -> Self {
        Self { key, value: value.to_vec(), postings: Default::default() }
    }

    /// Its key after so many bytes.
    pub fn text(&self, skipped: usize) -> &str {
        str::from_utf8(&self.key[skipped..]).unwrap_or_default()
    }
}

/// Those of some sorted records whose keys begin with `prefix`.
pub(crate) fn beginning_with<'a>(records: &'a [Record], prefix: &[u8]) -> &'a [Record] {
    let later = &records[records.partition_point(|it| *it.key < *prefix)..];
    &later[..later.partition_point(|it| it.key.starts_with(prefix))]
}

struct Block {
    least_key: Vec<u8>,
    file: FileName,
    bytes: Range<usize>,
    records: OnceLock<Vec<Record>>,
    is_missed: AtomicBool,
}

pub(crate) struct Blocks(Vec<Block>);

impl Blocks {
    pub fn new(manifest: &Manifest) -> Option<Self> {
        let keys = decode_records(&manifest.block_keys)?.into_iter();
        let (mut entries, mut blocks) = (keys.zip(&manifest.block_lengths), Vec::new());
        for &(file, count) in &manifest.files {
            let mut end = 0;
            for _ in 0..count {
                let ((least_key, _), &length) = entries.next()?;
                let bytes = end..end + length as usize;
                end = bytes.end;
                let (records, is_missed) = Default::default();
                blocks.push(Block { least_key, file, bytes, records, is_missed });
            }
        }
        Some(Self(blocks))
    }

    /// Keeps the content of a block, unless it is damaged. One that has no records of its own
    /// becomes a single record.
    pub fn load(&self, number: usize, content: &[u8]) -> Option<()> {
        let block = self.0.get(number)?;
        let records = if block.least_key[0] >= Table::Details as u8 {
            vec![Record::new(block.least_key.clone(), content)]
        } else {
            Record::decode_all(content)?
        };
        block.records.get_or_init(|| records);
        Some(())
    }

    /// The number of the block that would hold `key`, unless its table is empty.
    pub fn find(&self, key: &[u8]) -> Option<usize> {
        let number = self.0.partition_point(|it| *it.least_key <= *key).checked_sub(1)?;
        (self.0[number].least_key[0] == key[0]).then_some(number)
    }

    /// The numbers of the blocks that could hold a key with this prefix.
    pub fn covering(&self, prefix: &[u8]) -> Option<RangeInclusive<usize>> {
        Some(self.find(prefix)?..=self.find(&[prefix, &[u8::MAX]].concat())?)
    }

    /// The records of a block, if it is loaded.
    pub fn peek(&self, number: usize) -> Option<&[Record]> {
        self.0[number].records.get().map(Vec::as_slice)
    }

    /// The same, noting a block that is not.
    pub fn read(&self, number: usize) -> Option<&[Record]> {
        let records = self.peek(number);
        self.0[number].is_missed.store(records.is_none(), Relaxed);
        records
    }

    /// The record with this key, if there is one and its block is loaded.
    pub fn get(&self, key: &[u8]) -> Option<&Record> {
        beginning_with(self.read(self.find(key)?)?, key).first().filter(|it| it.key == key)
    }

    /// The loaded records whose keys begin with `prefix`.
    pub fn scan(&self, prefix: &[u8]) -> Vec<&Record> {
        let mut found = Vec::new();
        for number in self.covering(prefix).into_iter().flatten() {
            found.extend(beginning_with(self.read(number).unwrap_or_default(), prefix));
        }
        found
    }

    /// The missed blocks that are sure to be needed. Terms that come of a text without its
    /// unspaced words may be wrong, and so may hits that come of missing terms.
    pub fn take_missed(&self) -> Vec<Location> {
        let stage = |block: &Block| match block.least_key[0] {
            table if table == Table::UnspacedWords as u8 => 0,
            table if table == Table::Text as u8 => 2,
            _ => 1,
        };
        let (mut first, mut missed) = (u8::MAX, Vec::new());
        for (number, block) in self.0.iter().enumerate() {
            if block.is_missed.swap(false, Relaxed) && stage(block) <= first {
                if stage(block) < std::mem::replace(&mut first, stage(block)) {
                    missed.clear();
                }
                let Range { start, end } = block.bytes;
                missed.push(Location { block: number, file: file_name(block.file), start, end });
            }
        }
        missed
    }
}
