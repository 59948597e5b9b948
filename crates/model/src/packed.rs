//! The stored form of a page: postcard inside Zstandard, with offsets made relative.
//!
//! Postcard writes fields by position, so any change to [`PageMetadata`], [`Body`] or the types inside
//! them is a change of the storage format.
//!
//! Each half is one Zstandard frame, which may be followed by a *delta*: a frame that is compressed
//! against the one before it, and replaces it. That is how versions of a page share their text.

use std::cell::RefCell;

use postcard::ser_flavors::Flavor;
use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

use crate::offsets::{self, Direction};
use crate::{Body, PackedPage, Page, PageMetadata, StoreError};

/// The fastest level that still entropy-codes, which halves what LZ4 leaves of prose.
const LEVEL: i32 = 1;
/// The fastest level that finds long matches far back in a page.
const DELTA_LEVEL: i32 = 3;
/// A frame that claims to unpack to more than this is damaged.
const MAX_UNPACKED: usize = 1 << 30;

thread_local! {
    static COMPRESSOR: RefCell<Compressor<'static>> = RefCell::default();
    static DECOMPRESSOR: RefCell<Decompressor<'static>> = RefCell::default();
}

impl PackedPage {
    /// Packs a page.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn pack(page: &Page) -> Result<Self, StoreError> {
        let Page { mut metadata, mut body } = page.clone();
        offsets::recode_links(&mut metadata.links, Direction::Shrink);
        offsets::recode_body(&mut body, Direction::Shrink);
        let metadata = pack(&metadata, 1024 + 4 * metadata.links.strings.len())?;
        Ok(Self { metadata, body: pack(&body, 2 * body.text.len())? })
    }

    /// Unpacks both halves.
    ///
    /// # Errors
    /// If the bytes are damaged.
    pub fn unpack(&self) -> Result<Page, StoreError> {
        let mut body: Body = unpack(&self.body)?;
        offsets::recode_body(&mut body, Direction::Restore);
        Ok(Page { metadata: PageMetadata::unpack(&self.metadata)?, body })
    }

    /// This page as a delta: bytes that give it back when each half is appended to that of `base`.
    ///
    /// # Errors
    /// If the bytes of either are damaged.
    pub fn delta_from(&self, base: &Self) -> Result<Self, StoreError> {
        let metadata = delta(&self.metadata, &base.metadata)?;
        Ok(Self { metadata, body: delta(&self.body, &base.body)? })
    }
}

impl PageMetadata {
    /// Unpacks [`PackedPage::metadata`].
    ///
    /// # Errors
    /// If the bytes are damaged.
    pub fn unpack(bytes: &[u8]) -> Result<Self, StoreError> {
        let mut metadata: Self = unpack(bytes)?;
        offsets::recode_links(&mut metadata.links, Direction::Restore);
        Ok(metadata)
    }
}

/// `room` is about the bytes of its encoding.
fn pack(value: &impl Serialize, room: usize) -> Result<Vec<u8>, StoreError> {
    let plain = postcard::serialize_with_flavor(value, Output(Vec::with_capacity(room)));
    compress(&plain.map_err(StoreError::backend)?)
}

/// Takes postcard's output. Most of its pieces are one byte, which is not worth a call to `memcpy`.
struct Output(Vec<u8>);

impl Flavor for Output {
    type Output = Vec<u8>;

    #[inline]
    fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
        self.0.push(byte);
        Ok(())
    }

    #[inline]
    fn try_extend(&mut self, bytes: &[u8]) -> postcard::Result<()> {
        match bytes {
            &[byte] => self.0.push(byte),
            _ => self.0.extend_from_slice(bytes),
        }
        Ok(())
    }

    fn finalize(self) -> postcard::Result<Vec<u8>> {
        Ok(self.0)
    }
}

/// Bytes as a Zstandard frame.
///
/// # Errors
/// If memory runs out.
pub fn compress(plain: &[u8]) -> Result<Vec<u8>, StoreError> {
    COMPRESSOR
        .with_borrow_mut(|compressor| {
            compressor.set_compression_level(LEVEL)?;
            compressor.compress(plain)
        })
        .map_err(StoreError::backend)
}

fn delta(packed: &[u8], base: &[u8]) -> Result<Vec<u8>, StoreError> {
    if packed == base {
        return Ok(Vec::new());
    }
    let (plain, base) = (decompress(packed)?, decompress(base)?);
    let mut delta = Vec::with_capacity(zstd_safe::compress_bound(plain.len()));
    let mut context = CCtx::create();
    (context.set_parameter(CParameter::CompressionLevel(DELTA_LEVEL)))
        .and_then(|_| context.ref_prefix(&base))
        .and_then(|_| context.compress2(&mut delta, &plain))
        .map_err(damaged)?;
    Ok(delta)
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    let mut plain = decompress(bytes)?;
    // Metadata of format 1 ends before `first_translation`, `priority` and `resources`, which these
    // bytes read as `None`, 0 and empty.
    plain.extend([0, 0, 0]);
    postcard::from_bytes(&plain).map_err(StoreError::damaged)
}

/// The content of the last frame.
///
/// # Errors
/// If the bytes are damaged.
pub fn decompress(bytes: &[u8]) -> Result<Vec<u8>, StoreError> {
    let (frame, room, mut deltas) = split_frame(bytes)?;
    let mut plain = DECOMPRESSOR
        .with_borrow_mut(|decompressor| decompressor.decompress(frame, room))
        .map_err(StoreError::damaged)?;
    while !deltas.is_empty() {
        let (frame, room, rest) = split_frame(deltas)?;
        let base = std::mem::replace(&mut plain, Vec::with_capacity(room));
        let mut context = DCtx::create();
        context
            .ref_prefix(&base)
            .and_then(|_| context.decompress(&mut plain, frame))
            .map_err(damaged)?;
        deltas = rest;
    }
    Ok(plain)
}

/// The first frame, the room that its content needs with what [`unpack`] adds, and the rest.
fn split_frame(bytes: &[u8]) -> Result<(&[u8], usize, &[u8]), StoreError> {
    let size = zstd_safe::get_frame_content_size(bytes)
        .ok()
        .flatten()
        .and_then(|size| usize::try_from(size).ok())
        .filter(|&size| size <= MAX_UNPACKED)
        .ok_or_else(|| StoreError::damaged("a stored page has no valid header"))?;
    let (frame, rest) =
        bytes.split_at(zstd_safe::find_frame_compressed_size(bytes).map_err(damaged)?);
    Ok((frame, size + 16, rest))
}

fn damaged(code: zstd_safe::ErrorCode) -> StoreError {
    StoreError::damaged(zstd_safe::get_error_name(code))
}
