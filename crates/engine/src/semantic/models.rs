//! The models that are loaded, which queries and embedding share.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use foldhash::HashMap;
use trawline_embed::{EmbedError, Embedder};
use trawline_model::ModelId;

/// A model that is loaded.
pub(super) struct Model {
    pub name: String,
    pub embedder: Embedder,
    /// Its folder, and the versions of the files there.
    source: (PathBuf, Vec<Option<(u64, SystemTime)>>),
}

impl Model {
    pub fn id(&self) -> ModelId<'_> {
        ModelId { name: &self.name, fingerprint: self.embedder.fingerprint() }
    }
}

/// By name.
#[derive(Default)]
pub(super) struct Models(Mutex<HashMap<String, Arc<Model>>>);

impl Models {
    /// The model in `folder`, which is loaded again only if its files have changed.
    pub fn load(&self, name: String, folder: &Path) -> Result<Arc<Model>, EmbedError> {
        let source = (folder.to_owned(), Embedder::file_versions(folder));
        let mut loaded = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let model = match loaded.remove(&name).filter(|model| model.source == source) {
            Some(model) => model,
            None => {
                Arc::new(Model { name: name.clone(), embedder: Embedder::load(folder)?, source })
            }
        };
        loaded.insert(name, Arc::clone(&model));
        Ok(model)
    }

    /// Lets go of the models that no site has.
    pub fn retain(&self, is_used: impl Fn(&str) -> bool) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).retain(|name, _| is_used(name));
    }
}
