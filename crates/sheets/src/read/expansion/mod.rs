//! The limit on what a workbook expands to.
//!
//! Compression, shared strings, repeat counts and far-apart cells each let a few bytes stand for
//! gigabytes. Whatever calamine would hold in memory whole is measured before it is opened. Rows
//! that it streams are measured as they come.

pub(super) mod ods;
pub(super) mod xls;

use std::io::{BufRead, BufReader, Read, Seek};

use zip::ZipArchive;

use super::workbook::damaged;
use crate::Problem;

/// Real workbooks expand to 10 to 100 times their size.
const MAX_RATIO: u64 = 250;
/// What any workbook may expand to, however small it is.
const MIN_LIMIT: u64 = 64 << 20;
const MAX_STREAMED: u64 = 2 << 30;
const MAX_HELD: u64 = 1 << 30;

/// The endings of the names of the zipped parts that are read whole, each with about the bytes of
/// memory that one of its tags takes.
const HELD_PARTS: [(&str, u64); 7] = [
    ("sharedstrings.xml", 24),
    ("sharedstrings.bin", 0),
    ("styles.xml", 256),
    ("styles.bin", 0),
    ("workbook.xml", 64),
    ("workbook.bin", 0),
    (".rels", 64),
];

/// How many more bytes a workbook may expand to.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    limit: u64,
    spent: u64,
}

impl Budget {
    /// For what is read a piece at a time, of a file of this size.
    pub fn streamed(file_bytes: u64) -> Self {
        let limit = file_bytes.saturating_mul(MAX_RATIO).clamp(MIN_LIMIT, MAX_STREAMED);
        Self { limit, spent: 0 }
    }

    /// For what is in memory all at once.
    pub fn held(self) -> Self {
        Self { limit: self.limit.min(MAX_HELD), spent: 0 }
    }

    pub fn spend(&mut self, bytes: u64) -> Result<(), Problem> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.limit { Err(self.exceeded()) } else { Ok(()) }
    }

    pub fn exceeded(self) -> Problem {
        Problem::Expands(self.limit >> 20)
    }
}

/// Unpacks every part without keeping it, since the sizes that an archive states may be false.
pub(super) fn check_archive(
    archive: &mut ZipArchive<impl Read + Seek>,
    mut unpacked: Budget,
) -> Result<(), Problem> {
    let mut held = unpacked.held();
    for at in 0..archive.len() {
        // A part that can't be opened is an error only if calamine needs it.
        let Ok(part) = archive.by_index(at) else { continue };
        let name = part.name_raw().to_ascii_lowercase();
        let tag_bytes = HELD_PARTS.iter().find(|(ending, _)| name.ends_with(ending.as_bytes()));
        let mut part = BufReader::with_capacity(64 << 10, part);
        while let block @ [_, ..] = part.fill_buf().map_err(damaged)? {
            let length = block.len();
            unpacked.spend(length as u64)?;
            if let Some((_, tag_bytes)) = tag_bytes {
                let tags = memchr::memchr_iter(b'<', block).count() as u64;
                held.spend(length as u64 + tags * tag_bytes)?;
            }
            part.consume(length);
        }
    }
    Ok(())
}
