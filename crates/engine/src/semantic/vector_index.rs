//! The models and vectors that queries use, loaded when one first needs them.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use trawline_embed::{EmbedError, Hub, ModelName, Role};
use trawline_model::index::{IndexReader, SectionAddress};
use trawline_model::{StoreError, TextKey, VectorStore};
use trawline_search::semantic::{Scale, Similarities, Vectors};

use super::models::{Model, Models};
use super::passage_keys::PassageKeys;
use crate::{Engine, Error};

/// How an engine's queries get at meaning.
pub(crate) struct VectorIndexes {
    pub(super) hub: Hub,
    pub(super) models: Models,
    pub(super) passage_keys: PassageKeys,
    is_off: bool,
    warn: fn(&Error),
    loaded: Mutex<Option<Loaded>>,
}

/// One space for each model in use, as of one revision of the vectors and one index.
struct Loaded {
    revision: u64,
    index: Weak<dyn IndexReader>,
    indexes: Arc<[VectorIndex]>,
}

struct VectorIndex {
    sites: Vec<String>,
    model: Arc<Model>,
    vectors: Vectors,
    scale: OnceLock<Scale>,
}

impl Default for VectorIndexes {
    fn default() -> Self {
        let (models, passage_keys, loaded) = Default::default();
        Self {
            hub: Hub::from_environment(),
            models,
            passage_keys,
            is_off: false,
            warn: |_| {},
            loaded,
        }
    }
}

impl Engine {
    /// The same engine, ranking by words alone whatever vectors its sites have.
    #[must_use]
    pub fn without_vectors(mut self) -> Self {
        self.vector_indexes.is_off = true;
        self
    }

    /// The same engine, calling `warn` when a site's vectors can't be used and words alone rank.
    #[must_use]
    pub fn on_unusable_vectors(mut self, warn: fn(&Error)) -> Self {
        self.vector_indexes.warn = warn;
        self
    }

    /// What embeds texts with the model of one of `sites`, if any has one. No sites stand for all.
    pub(crate) fn embedder(
        &self,
        index: &Arc<dyn IndexReader>,
        sites: &[String],
    ) -> Option<impl Fn(&[&str]) -> Vec<Vec<f32>> + use<>> {
        let indexes = self.vector_indexes.indexes(self.store().ok()?.vectors(), index)?;
        let is_searched = |site| sites.is_empty() || sites.contains(site);
        let at = indexes.iter().position(|it| it.sites.iter().any(is_searched))?;
        Some(move |texts: &[&str]| indexes[at].model.embedder.embed(Role::Query, texts))
    }

    /// How near each embedded section is to the weighted mean of some texts, or `None` if none of `sites`
    /// has any. No sites stand for all.
    pub(crate) fn similarities(
        &self,
        index: &Arc<dyn IndexReader>,
        sites: &[String],
        texts: impl FnOnce() -> Vec<(String, f32)>,
    ) -> Option<Similarities> {
        let indexes = self.vector_indexes.indexes(self.store().ok()?.vectors(), index)?;
        let is_searched = |site| sites.is_empty() || sites.contains(site);
        let mut searched = indexes
            .iter()
            .filter(|vector_index| vector_index.sites.iter().any(is_searched))
            .peekable();
        searched.peek()?;
        let texts = texts();
        Some(Similarities::join(searched.map(|vector_index| vector_index.similarities(&texts))))
    }
}

impl VectorIndexes {
    /// Nothing under the lock may use rayon: a waiting worker could take up a query that needs it.
    fn indexes(
        &self,
        store: &dyn VectorStore,
        index: &Arc<dyn IndexReader>,
    ) -> Option<Arc<[VectorIndex]>> {
        if self.is_off {
            return None;
        }
        // A store that can't tell its revision fails again below, where that is reported.
        let revision = store.revision().unwrap_or(u64::MAX);
        let mut slot = self.loaded.lock().unwrap_or_else(PoisonError::into_inner);
        let current = slot.take().filter(|loaded| {
            loaded.revision == revision && loaded.index.ptr_eq(&Arc::downgrade(index))
        });
        let loaded = current.or_else(|| {
            let indexes = self.load(store, &**index)?.into();
            Some(Loaded { revision, index: Arc::downgrade(index), indexes })
        })?;
        Some(Arc::clone(&slot.insert(loaded).indexes))
    }

    /// The spaces that can be used. `None` if a server is down, so that the next query tries again.
    fn load(&self, store: &dyn VectorStore, index: &dyn IndexReader) -> Option<Vec<VectorIndex>> {
        let mut is_transient = false;
        let mut warn = |error: Error| {
            is_transient |= error.is_transient();
            (self.warn)(&error);
        };
        let mut sites_of: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let models = store.models().map_err(|error| warn(error.into()));
        for (site, model) in models.unwrap_or_default() {
            sites_of.entry(model).or_default().push(site);
        }
        self.models.retain(|name| sites_of.contains_key(name));
        let indexes = sites_of.into_iter().map(|(model, sites)| {
            let passages = sites.iter().map(|site| self.passage_keys.of(index, site));
            let (model, passages) = (self.model(model)?, passages.collect::<Result<Vec<_>, _>>()?);
            Ok(VectorIndex::load(model, sites, passages.concat(), store)?)
        });
        let indexes =
            indexes.filter_map(|vector_index| vector_index.map_err(&mut warn).ok()).collect();
        (!is_transient).then_some(indexes)
    }

    /// A query never waits for a download.
    fn model(&self, name: String) -> Result<Arc<Model>, EmbedError> {
        let folder = self.hub.find(&ModelName::remembered(&name)?);
        let folder = folder.ok_or_else(|| EmbedError::NotDownloaded(name.clone()))?;
        self.models.load(name, &folder)
    }
}

impl VectorIndex {
    fn load(
        model: Arc<Model>,
        sites: Vec<String>,
        mut passages: Vec<(SectionAddress, TextKey)>,
        store: &dyn VectorStore,
    ) -> Result<Self, StoreError> {
        passages.sort_unstable_by_key(|(_, key)| key.0);
        let (places, keys): (Vec<_>, Vec<TextKey>) = passages.into_iter().unzip();
        let mut vectors = Vectors::default();
        store.each(model.id(), &mut |key, packed| {
            let start = keys.partition_point(|it| it.0 < key.0);
            let count = keys[start..].iter().take_while(|&&it| it == key).count();
            if count > 0 {
                vectors.add(packed, &places[start..start + count]);
            }
        })?;
        vectors.finish();
        Ok(Self { sites, model, vectors, scale: OnceLock::new() })
    }

    fn similarities(&self, texts: &[(String, f32)]) -> Similarities {
        // Measuring runs on rayon, so it too stays outside any lock.
        let scale = self.scale.get().copied().unwrap_or_else(|| {
            let scale = Scale::measure(&self.model.embedder.embed(Role::Query, &Scale::PROBES));
            *self.scale.get_or_init(|| scale)
        });
        let (texts, weights): (Vec<_>, Vec<f32>) =
            texts.iter().map(|(text, weight)| (text, weight)).unzip();
        let vectors = self.model.embedder.embed(Role::Query, &texts).into_iter().zip(weights);
        self.vectors.similarities(&vectors.collect::<Vec<_>>(), scale)
    }
}
