//! The limits on what is read.

/// The deepest nesting of elements that is read. Browsers stop nesting at 512.
pub const MAX_DEPTH: usize = 4096;

/// The largest document that is read. It keeps every offset in a page within 32 bits.
pub const MAX_BYTES: usize = 256 << 20;

/// The longest anchor, heading or linked address, each of which is repeated for all that stands
/// below it or in it. A term may be twice as long, since it may be a signature.
pub(crate) const MAX_NAME_BYTES: usize = 2048;
