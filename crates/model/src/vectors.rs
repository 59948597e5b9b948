//! Sentence vectors, as a store keeps them.
#![expect(clippy::missing_errors_doc, reason = "every method fails only if its back end does")]

use std::collections::BTreeMap;

use crate::StoreError;

/// Identifies a text that is embedded, in whichever pages and generations it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TextKey(pub i64);

impl TextKey {
    /// The key of `text`.
    #[must_use]
    pub fn of(text: &str) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(text.as_bytes()).cast_signed())
    }
}

/// The model that made a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ModelId<'a> {
    /// Its name or folder.
    pub name: &'a str,
    /// A hash of its files, since a name can come to stand for other weights.
    pub fingerprint: u64,
}

/// The vectors of texts, and the model that each site is embedded with.
///
/// Vectors belong to no generation and need no write lock, so embedding and crawling never wait
/// for each other.
pub trait VectorStore {
    /// A number that changes when readers should load the vectors again. Cheap to ask.
    fn revision(&self) -> Result<u64, StoreError>;

    /// The name of the model of each site that has one, by the site's name.
    fn models(&self) -> Result<BTreeMap<String, String>, StoreError>;

    /// Gives a site a model, or takes it away.
    fn set_model(&self, site: &str, model: Option<&str>) -> Result<(), StoreError>;

    /// The name and fingerprint of each model that has made any of the vectors.
    fn makers(&self) -> Result<Vec<(String, u64)>, StoreError>;

    /// Visits every vector that a model has made.
    fn each(
        &self,
        model: ModelId<'_>,
        each: &mut dyn FnMut(TextKey, &[u8]),
    ) -> Result<(), StoreError>;

    /// Saves vectors, in place of any that a model of that name made for the same texts.
    fn put(&self, model: ModelId<'_>, vectors: &[(TextKey, Vec<u8>)]) -> Result<(), StoreError>;

    /// Keeps only the vectors that are needed, by model name and text, and begins a revision.
    fn retain(&self, is_needed: &dyn Fn(&str, TextKey) -> bool) -> Result<(), StoreError>;
}
