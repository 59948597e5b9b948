//! Compressing a WebAssembly module. Its opcodes and each kind of operand are put in streams of
//! their own, which deflate to a seventh less than they do mixed. `joinStreams` in `search.js` undoes it.
//!
//! Neither side parses the module. Both follow one table from each opcode to the streams of its
//! operands, so a byte that is mistaken for an opcode costs only some compression.

use std::num::NonZero;

use anyhow::Result;

const STREAMS: usize = 7;
const DATA_SECTION: u8 = 11;

/// The streams of an opcode's operands, numbered from 1, in a hexadecimal digit each from the right.
fn operands(opcode: u8) -> u8 {
    match opcode {
        // Blocks, globals and prefixes, whose operands follow from the opcode.
        0x02..=0x04 | 0x23 | 0x24 | 0xFC => 0x1,
        // Branches, calls, `local.get`, then `local.set` and `local.tee`.
        0x0C | 0x0D => 0x2,
        0x10 => 0x3,
        0x20 => 0x4,
        0x21 | 0x22 => 0x5,
        // Loads and stores have an alignment and an offset.
        0x28..=0x3E => 0x61,
        // Constants.
        0x41 | 0x42 => 0x7,
        _ => 0,
    }
}

/// A zlib stream of the table, the offset at which each stream ends, the streams, and the rest of
/// the module from its data on.
pub(super) fn compress(module: &[u8]) -> Result<Vec<u8>> {
    let (code, data) = module.split_at(data_start(module).unwrap_or(module.len()));
    let (mut streams, mut pending) = (<[Vec<u8>; STREAMS]>::default(), 0u8);
    for &byte in code {
        streams[usize::from(pending & 15).saturating_sub(1)].push(byte);
        pending = match (pending, byte) {
            (0, _) => operands(byte),
            (_, ..0x80) => pending >> 4,
            _ => pending,
        };
    }
    let (mut split, mut end) = ((0..=u8::MAX).map(operands).collect::<Vec<_>>(), 0);
    for stream in &streams {
        end += u32::try_from(stream.len())?;
        split.extend(end.to_le_bytes());
    }
    split.extend(streams.concat().iter().chain(data));

    // Further iterations gain a few bytes in a thousand.
    let options = zopfli::Options { iteration_count: NonZero::<u64>::MIN, ..Default::default() };
    let mut compressed = Vec::new();
    zopfli::compress(options, zopfli::Format::Zlib, &*split, &mut compressed)?;
    Ok(compressed)
}

fn data_start(module: &[u8]) -> Option<usize> {
    let mut rest = module.get(8..)?;
    while *rest.first()? != DATA_SECTION {
        // Postcard writes numbers as WebAssembly does.
        let (length, content) = postcard::take_from_bytes::<usize>(&rest[1..]).ok()?;
        rest = content.get(length..)?;
    }
    Some(module.len() - rest.len())
}
