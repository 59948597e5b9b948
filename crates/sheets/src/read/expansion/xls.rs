//! The size of an xls workbook once each cell has its own copy of its shared string or formula.
//!
//! The records are those of MS-XLS.

use std::io::{Read, Seek};

use calamine::{Data, XlsOptions};

use super::{Budget, damaged};
use crate::Problem;

const BOF: u16 = 0x0809;
const EOF: u16 = 0x000A;
const BOUND_SHEET: u16 = 0x0085;
const SST: u16 = 0x00FC;
const CONTINUE: u16 = 0x003C;
const LABEL_SST: u16 = 0x00FD;
const FORMULA: u16 = 0x0006;
const SHARED_FORMULA: u16 = 0x04BC;
const ARRAY: u16 = 0x0221;

/// About how much longer a formula is as text than as tokens.
const FORMULA_GROWTH: u64 = 8;
/// Calamine keeps a sheet, and hands out a copy of it.
const COPIES: u64 = 2;

/// Refuses a workbook whose text would not fit `budget`, and gives the options under which
/// calamine refuses one with too many cells.
pub(crate) fn check(file: impl Read + Seek, mut budget: Budget) -> Result<XlsOptions, Problem> {
    let mut file = cfb::CompoundFile::open(file).map_err(damaged)?;
    let mut stream = Vec::new();
    if let Ok(workbook) = file.open_stream("Workbook").or_else(|_| file.open_stream("Book")) {
        workbook.take(budget.limit + 1).read_to_end(&mut stream).map_err(damaged)?;
    }
    budget.spend(stream.len() as u64)?;

    let (mut strings, mut sheets) = (Vec::new(), Vec::new());
    let mut globals = records(&stream).take_while(|&(kind, _)| kind != EOF).peekable();
    while let Some((kind, data)) = globals.next() {
        if kind == BOUND_SHEET {
            sheets.extend(number::<4>(data, 0));
        } else if kind == SST {
            let mut parts = std::iter::from_fn(|| Some(globals.next_if(|it| it.0 == CONTINUE)?.1));
            let mut table =
                StringTable { data: data.get(8..).unwrap_or_default(), parts: &mut parts };
            strings = std::iter::from_fn(|| table.next_length()).collect();
        }
    }
    // Any number of sheets may start at one place.
    for start in sheets {
        let (mut depth, mut formulas, mut longest_shared) = (0, 0, 0);
        for (kind, data) in records(stream.get(start..).unwrap_or_default()) {
            let mut bytes = data.len() + 4;
            match kind {
                BOF => depth += 1,
                EOF if depth <= 1 => break,
                EOF => depth -= 1,
                LABEL_SST => {
                    bytes += number::<4>(data, 6).and_then(|at| strings.get(at)).unwrap_or(&0);
                }
                FORMULA => formulas += 1,
                SHARED_FORMULA | ARRAY => longest_shared = longest_shared.max(data.len() as u64),
                _ => {}
            }
            budget.spend(bytes as u64 * COPIES)?;
        }
        budget.spend(formulas * longest_shared * FORMULA_GROWTH)?;
    }
    let mut options = XlsOptions::default();
    let cells = budget.limit / (COPIES * size_of::<Data>() as u64);
    options.max_cells = usize::try_from(cells).unwrap_or(usize::MAX);
    Ok(options)
}

/// The type and data of each record.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    std::iter::from_fn(move || {
        let kind = u16::from_le_bytes(*stream.first_chunk()?);
        let record = stream.split_off(..4 + number::<2>(stream, 2)?)?;
        Some((kind, &record[4..]))
    })
}

/// The little-endian number of `N` bytes that starts `at` some place.
fn number<const N: usize>(data: &[u8], at: usize) -> Option<usize> {
    Some(
        data.get(at..at + N)?.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)),
    )
}

/// The shared strings, which run on from one record into the next.
struct StringTable<'a, 'b> {
    data: &'a [u8],
    parts: &'b mut dyn Iterator<Item = &'a [u8]>,
}

impl StringTable<'_, '_> {
    /// About the bytes of the next string as UTF-8.
    fn next_length(&mut self) -> Option<usize> {
        let (characters, flags) = (self.take::<2>()?, self.take::<1>()?);
        let runs = if flags & 8 == 0 { 0 } else { self.take::<2>()? };
        let phonetics = if flags & 4 == 0 { 0 } else { self.take::<4>()? };
        let (mut left, mut width, mut bytes) = (characters, 1 + (flags & 1), 0);
        loop {
            let here = left.min(self.data.len() / width);
            (left, bytes) = (left - here, bytes + here * width);
            self.data = &self.data[here * width..];
            if left == 0 {
                break;
            }
            // Each further part says anew how wide its characters are.
            self.data = self.parts.next()?;
            width = 1 + (self.take::<1>()? & 1);
        }
        for _ in 0..4 * runs + phonetics {
            self.take::<1>()?;
        }
        Some(bytes)
    }

    fn take<const N: usize>(&mut self) -> Option<usize> {
        while self.data.is_empty() {
            self.data = self.parts.next()?;
        }
        number::<N>(self.data.split_off(..N)?, 0)
    }
}
