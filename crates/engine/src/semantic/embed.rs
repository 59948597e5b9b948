//! Bringing the vectors in line with the published pages.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use foldhash::{HashMap, HashSet};
use rayon::{ThreadPool, ThreadPoolBuilder};
use trawline_corpus::load;
use trawline_embed::{Download, ModelName, Role};
use trawline_model::index::{IndexReader, SectionAddress};
use trawline_model::{StoreError, TextKey, VectorStore};
use trawline_search::semantic::{each_passage, pack};

use super::models::Model;
use crate::locate::named_site;
use crate::{Engine, Error};

/// The passages that each thread embeds between two saves: about a second's work.
const BATCH_PER_THREAD: usize = 32;

/// The model for a site that is not in English.
const MULTILINGUAL_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
/// The pages that a site's languages are judged by.
const SAMPLED_PAGES: usize = 100;

/// What becomes of the choice that a site remembers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Semantic {
    /// It stays as it is.
    #[default]
    Remembered,
    /// The site is embedded: with this model, else with the one that it has, else the default
    /// for its languages.
    On(Option<ModelName>),
    /// The site loses its vectors.
    Off,
}

/// A request to embed what is not embedded yet.
#[derive(Clone, Debug, Default)]
pub struct EmbedRequest {
    /// The names of the sites; none stands for all.
    pub sites: Vec<String>,
    /// Whether they are embedded, and with which model.
    pub semantic: Semantic,
    /// Leave a core to other work, such as serving searches.
    pub spare_a_core: bool,
    /// Set this to stop, keeping the vectors so far.
    pub stop: Arc<AtomicBool>,
}

/// What embedding reports while it runs.
#[derive(Clone, Copy, Debug)]
pub enum EmbedEvent<'a> {
    /// More of a model has arrived.
    Downloading {
        /// Its name.
        model: &'a str,
        /// How much.
        download: Download,
    },
    /// Embedding begins, or has saved more vectors. A site that lacks none has no such event.
    Embedding {
        /// The site's name.
        site: &'a str,
        /// The passages that this run has embedded.
        done: u64,
        /// The passages that lacked a vector.
        total: u64,
    },
}

impl Engine {
    /// Embeds the passages that have no vector, and drops the vectors that no page needs.
    ///
    /// Searches and crawls go on meanwhile. A site remembers its model once that has loaded.
    pub fn embed(
        &self,
        request: &EmbedRequest,
        observe: &dyn Fn(EmbedEvent<'_>),
    ) -> Result<(), Error> {
        let vectors = self.store()?.vectors();
        let remembered = vectors.models()?;
        if remembered.is_empty() && !matches!(request.semantic, Semantic::On(_)) {
            return Ok(());
        }
        let stored: Vec<_> = self.sites()?.into_iter().map(|site| site.name).collect();
        let embed_site = |site: &String| {
            if !stored.contains(site) {
                return Err(Error::UnknownSite(site.clone()));
            }
            let name = match (&request.semantic, remembered.get(site)) {
                (Semantic::Off, _) => return Ok(vectors.set_model(site, None)?),
                (Semantic::Remembered, None) => return Ok(()),
                (Semantic::On(Some(name)), _) => name.clone(),
                (_, Some(name)) => ModelName::remembered(name)?,
                (Semantic::On(None), None) => self.default_model(site)?,
            };
            let model = &*self.fetch_model(&name, request, observe)?;
            if remembered.get(site) != Some(&model.name) {
                vectors.set_model(site, Some(&model.name))?;
            }
            self.ensure_index()?;
            let index = &*self.index_reader()?;
            let passages = self.vector_indexes.passage_keys.of(index, site)?;
            Pass { index, vectors, model, site, request, observe }.run(&passages)
        };
        let sites = if request.sites.is_empty() { &stored } else { &request.sites };
        // One site's missing model does not keep the others from theirs.
        let outcome = sites.iter().try_fold(Ok(()), |outcome, site| match embed_site(site) {
            Err(error @ Error::Model(_)) if request.semantic == Semantic::Remembered => {
                Ok(outcome.and(Err(error)))
            }
            other => other.map(|()| outcome),
        })?;
        self.drop_unneeded_vectors().and(outcome)
    }

    /// The English model, unless more than a fifth of a sample of the site's pages are in other languages.
    fn default_model(&self, site: &str) -> Result<ModelName, Error> {
        let store = self.published()?;
        let (site, mut pages) = (named_site(&*store, site)?, Vec::new());
        store.pages(&mut |page| {
            pages.extend((page.site == site.spec.name).then_some(page));
            ControlFlow::Continue(())
        })?;
        let (mut sampled, mut foreign) = (0, 0);
        for page in pages.iter().step_by(pages.len().div_ceil(SAMPLED_PAGES).max(1)) {
            let language = load(&*store, &site, page)?.metadata.language;
            sampled += usize::from(!language.is_empty());
            foreign += usize::from(!matches!(language.as_str(), "" | "en"));
        }
        Ok(if foreign * 5 > sampled {
            ModelName::remembered(MULTILINGUAL_MODEL)?
        } else {
            ModelName::default()
        })
    }

    fn fetch_model(
        &self,
        name: &ModelName,
        request: &EmbedRequest,
        observe: &dyn Fn(EmbedEvent<'_>),
    ) -> Result<Arc<Model>, Error> {
        let model = name.to_string();
        let folder = self.vector_indexes.hub.fetch(name, &|download| {
            observe(EmbedEvent::Downloading { model: &model, download });
            let is_stopped = request.stop.load(Ordering::Relaxed);
            if is_stopped { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(self.vector_indexes.models.load(model, &folder)?)
    }

    /// Forgets the model of a site that is gone, and the vectors that only it needed.
    pub(crate) fn forget_vectors(&self, site: &str) -> Result<(), Error> {
        let vectors = self.store()?.vectors();
        if !vectors.models()?.contains_key(site) {
            return Ok(());
        }
        vectors.set_model(site, None)?;
        self.drop_unneeded_vectors()
    }

    fn drop_unneeded_vectors(&self) -> Result<(), Error> {
        let store = self.store()?;
        let generation = store.generation()?;
        let index = self.index_reader()?;
        let mut needed: HashMap<String, HashSet<TextKey>> = HashMap::default();
        for (site, model) in store.vectors().models()? {
            let passages = self.vector_indexes.passage_keys.of(&*index, &site)?;
            needed.entry(model).or_default().extend(passages.into_iter().map(|(_, key)| key));
        }
        self.vector_indexes.models.retain(|name| needed.contains_key(name));
        // After a further publish, what is needed is for the embedding that follows it to say.
        let is_outdated = store.generation()? != generation;
        Ok(store.vectors().retain(&|model, text| {
            is_outdated || needed.get(model).is_some_and(|texts| texts.contains(&text))
        })?)
    }
}

/// The embedding of one site.
struct Pass<'a> {
    index: &'a dyn IndexReader,
    vectors: &'a dyn VectorStore,
    model: &'a Model,
    site: &'a str,
    request: &'a EmbedRequest,
    observe: &'a dyn Fn(EmbedEvent<'_>),
}

impl Pass<'_> {
    /// Embeds those of the site's `passages` that have no vector, and reads no other.
    fn run(&self, passages: &[(SectionAddress, TextKey)]) -> Result<(), Error> {
        let mut missing: HashSet<TextKey> = passages.iter().map(|&(_, key)| key).collect();
        self.vectors.each(self.model.id(), &mut |key, _| {
            missing.remove(&key);
        })?;
        if missing.is_empty() {
            return Ok(());
        }
        let total = missing.len() as u64;
        let report = |done| (self.observe)(EmbedEvent::Embedding { site: self.site, done, total });
        report(0);

        // On the shared pool, a query or a publish would queue behind these batches.
        let spared = usize::from(self.request.spare_a_core);
        let threads = (rayon::current_num_threads() - spared).max(1);
        let pool =
            ThreadPoolBuilder::new().num_threads(threads).build().map_err(StoreError::backend)?;
        let lacking = passages.iter().filter(|(_, key)| missing.contains(key));
        let (mut sections, mut batch) =
            (lacking.map(|&(at, _)| at).collect::<Vec<_>>(), Vec::new());
        sections.dedup();
        each_passage(self.index, &sections, |_, passages| {
            batch.extend(passages.into_iter().filter(|text| missing.remove(&TextKey::of(text))));
            if batch.len() >= threads * BATCH_PER_THREAD || missing.is_empty() && !batch.is_empty()
            {
                self.save(&pool, &std::mem::take(&mut batch))?;
                report(total - missing.len() as u64);
            }
            Ok(())
        })
    }

    fn save(&self, pool: &ThreadPool, passages: &[String]) -> Result<(), Error> {
        if self.request.stop.load(Ordering::Relaxed) {
            return Err(Error::EmbeddingStopped);
        }
        let embedder = &self.model.embedder;
        let vectors = pool.install(|| embedder.embed(Role::Passage, passages));
        let keyed = passages.iter().zip(vectors).map(|(text, it)| (TextKey::of(text), pack(&it)));
        Ok(self.vectors.put(self.model.id(), &keyed.collect::<Vec<_>>())?)
    }
}
