//! Hashes that may be stored.

use serde::Serialize;

/// A hash that is the same on every platform and with every compiler, which `std::hash::Hash` does
/// not promise. It is the XXH3 of the value's postcard encoding, and both are specified.
///
/// # Panics
/// If postcard can't encode the type, as with a sequence of unknown length. No input causes that.
#[must_use]
pub fn stable_hash(value: &(impl Serialize + ?Sized)) -> u64 {
    let bytes = postcard::to_stdvec(value).expect("keys are made of types that postcard encodes");
    xxhash_rust::xxh3::xxh3_64(&bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_is_that_of_the_specified_encoding() {
        let encoded = [0xac, 0x02, 4, b'd', b'o', b'c', b's'];
        assert_eq!(stable_hash(&(300_usize, "docs")), xxhash_rust::xxh3::xxh3_64(&encoded));
        assert_ne!(stable_hash(&("do", "cs")), stable_hash(&("d", "ocs")));
    }
}
