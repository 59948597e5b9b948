//! The limits at which a document is refused. The manual states each of them.

use std::time::Duration;

/// The most bytes that a gzipped file or one part of an archive unpacks to, and the most of text.
pub const UNPACKED_BYTES: usize = 128 << 20;
/// The most bytes of drawing instructions in a PDF. A shared drawing counts each time it is used.
pub const INSTRUCTION_BYTES: usize = 1 << 30;
/// The deepest nesting of tables, lists and frames in a Word or OpenDocument file.
pub const NESTING: usize = 256;
/// The most memory of the process that converts one document. Only Linux enforces it.
pub const MEMORY_BYTES: u64 = 1 << 30;
/// The time for a small document.
pub const TIME: Duration = Duration::from_secs(30);
/// The further time for each mebibyte of the file.
pub const TIME_PER_MIB: Duration = Duration::from_secs(2);
