//! The version of an index's format, which every checksum is seeded with.

use serde::de::DeserializeOwned;
use trawline_model::StoreError;
use trawline_text::ANALYSER_VERSION;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Changes with the schema, the stored fields or the catalog. An index of another layout is rebuilt.
const LAYOUT_VERSION: u32 = 9;
/// The seed of the checksum, so that one check finds damage and old layouts alike.
pub(crate) const VERSIONS: u64 = (LAYOUT_VERSION as u64) << 32 | ANALYSER_VERSION as u64;

/// Deserializes postcard data that is followed by its checksum, seeded with [`VERSIONS`].
pub(crate) fn deserialize_checked<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, StoreError> {
    let is_intact = |(packed, sum): &(&[u8], &[u8; 8])| {
        **sum == xxh3_64_with_seed(packed, VERSIONS).to_le_bytes()
    };
    (bytes.split_last_chunk().filter(is_intact))
        .and_then(|(packed, _)| postcard::from_bytes(packed).ok())
        .ok_or_else(|| {
            StoreError::StaleIndex("it is damaged, or was made by another release".into())
        })
}
