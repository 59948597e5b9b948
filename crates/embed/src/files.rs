//! The files of a model, and the fingerprint of all that is read from them.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use crate::EmbedError;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";
pub(crate) const MODULES: &str = "modules.json";
pub(crate) const INPUT: &str = "sentence_bert_config.json";
pub(crate) const POOLING: &str = "1_Pooling/config.json";
pub(crate) const USAGE: &str = "config_sentence_transformers.json";
pub(crate) const TOKENIZER_SETTINGS: &str = "tokenizer_config.json";

/// Every file but the weights.
pub(crate) const SETTINGS: [&str; 7] =
    [CONFIG, TOKENIZER, MODULES, INPUT, POOLING, USAGE, TOKENIZER_SETTINGS];

/// Whether a bare encoder lacks this file, whose settings have defaults.
pub(crate) fn is_optional(file: &str) -> bool {
    ![CONFIG, TOKENIZER, WEIGHTS].contains(&file)
}

/// A model's folder.
pub(crate) struct Files<'a> {
    folder: &'a Path,
    pub hasher: Xxh3,
}

impl<'a> Files<'a> {
    pub fn new(folder: &'a Path) -> Self {
        Self { folder, hasher: Xxh3::new() }
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.join(file)
    }

    pub fn text(&mut self, file: &str) -> Result<String, EmbedError> {
        let path = self.path(file);
        let text = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound && is_optional(file) => {
                "null".to_owned()
            }
            read => read.map_err(|cause| EmbedError::unreadable(&path, cause))?,
        };
        self.hasher.update(text.as_bytes());
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    }

    pub fn json<T: DeserializeOwned>(&mut self, file: &str) -> Result<T, EmbedError> {
        serde_json::from_str(&self.text(file)?)
            .map_err(|cause| EmbedError::unreadable(&self.path(file), cause))
    }

    pub fn json_or_default<T: DeserializeOwned + Default>(
        &mut self,
        file: &str,
    ) -> Result<T, EmbedError> {
        self.json(file).map(Option::unwrap_or_default)
    }
}
