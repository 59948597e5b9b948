//! The stored form of a page: postcard inside Zstandard, with offsets made relative.
//!
//! Postcard writes fields by position, so any change to [`PageMetadata`], [`Body`] or the types inside
//! them is a change of the storage format.

use std::cell::RefCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use zstd::bulk::{Compressor, Decompressor};

use crate::offsets::{self, Direction};
use crate::{Body, PackedPage, Page, PageMetadata, StoreError};

/// The fastest level that still entropy-codes, which halves what LZ4 leaves of prose.
const LEVEL: i32 = 1;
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
        Ok(Self { metadata: pack(&metadata)?, body: pack(&body)? })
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

fn pack(value: &impl Serialize) -> Result<Vec<u8>, StoreError> {
    let plain = postcard::to_stdvec(value).map_err(StoreError::backend)?;
    COMPRESSOR
        .with_borrow_mut(|compressor| {
            compressor.set_compression_level(LEVEL)?;
            compressor.compress(&plain)
        })
        .map_err(StoreError::backend)
}

fn unpack<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    let size = zstd::zstd_safe::get_frame_content_size(bytes)
        .ok()
        .flatten()
        .and_then(|size| usize::try_from(size).ok())
        .filter(|&size| size <= MAX_UNPACKED)
        .ok_or_else(|| StoreError::damaged("a stored page has no valid header"))?;
    let mut plain = DECOMPRESSOR
        .with_borrow_mut(|decompressor| decompressor.decompress(bytes, size + 3))
        .map_err(StoreError::damaged)?;
    // Metadata of format 1 ends before `first_translation`, `priority` and `resources`, which these
    // bytes read as `None`, 0 and empty.
    plain.extend([0, 0, 0]);
    postcard::from_bytes(&plain).map_err(StoreError::damaged)
}
