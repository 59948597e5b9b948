//! The engine: a data folder's store and index, opened when first needed.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use trawline_index::TantivyIndex;
use trawline_model::index::{Index, IndexReader};
use trawline_model::{Generation, Published, Store, StoreError, StoreWriter};
use trawline_search::Synonyms;
use trawline_store::SqliteStore;

use crate::recommend::Glossaries;
use crate::semantic::Meanings;
use crate::topics::PageTopics;
use crate::{Error, publish};

/// One data folder. It can be shared between threads, and sees what other processes publish.
pub struct Engine {
    folder: PathBuf,
    store: OnceLock<Box<dyn Store>>,
    pub(crate) index: Box<dyn Index>,
    open_index: Mutex<Option<(Generation, Arc<dyn IndexReader>)>>,
    pub(crate) synonyms: Synonyms,
    pub(crate) glossaries: Glossaries,
    pub(crate) meanings: Meanings,
    pub(crate) topics: PageTopics,
}

impl Engine {
    /// The engine of a data folder, which is made only when there is something to keep in it.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        let folder = folder.into();
        Self {
            index: Box::new(TantivyIndex::new(folder.join("store.index"))),
            glossaries: Glossaries::new(folder.join("glossaries")),
            topics: PageTopics::new(folder.join("topics")),
            folder,
            store: OnceLock::new(),
            open_index: Mutex::default(),
            synonyms: Synonyms::default(),
            meanings: Meanings::default(),
        }
    }

    /// The same engine, searching with these synonyms.
    #[must_use]
    pub fn with_synonyms(self, synonyms: Synonyms) -> Self {
        Self { synonyms, ..self }
    }

    /// The store, which must exist.
    pub(crate) fn store(&self) -> Result<&dyn Store, Error> {
        match self.store.get() {
            Some(store) => Ok(&**store),
            None if SqliteStore::exists(&self.folder) => self.open_store(),
            None => Err(self.nothing_stored()),
        }
    }

    /// The published generation, which must exist.
    pub(crate) fn published(&self) -> Result<Box<dyn Published + '_>, Error> {
        let published = self.store()?.read()?;
        if published.generation()? == Generation::default() {
            return Err(self.nothing_stored());
        }
        Ok(published)
    }

    /// The writer of the store, which is made if it does not exist.
    pub(crate) fn writer(&self) -> Result<Box<dyn StoreWriter + '_>, Error> {
        if !SqliteStore::exists(&self.folder) {
            make_folder(&self.folder).map_err(|cause| StoreError::io(&self.folder, cause))?;
        }
        Ok(self.open_store()?.write()?)
    }

    /// The published generation of the index, rebuilt from the store if it must be.
    pub(crate) fn index_reader(&self) -> Result<Arc<dyn IndexReader>, Error> {
        let store = self.store()?;
        let mut may_rebuild = true;
        loop {
            let generation = store.generation()?;
            if generation == Generation::default() {
                return Err(self.nothing_stored());
            }
            let mut open = self.open_index.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some((_, reader)) = open.as_ref().filter(|(opened, _)| *opened == generation) {
                return Ok(Arc::clone(reader));
            }
            match self.index.open(generation) {
                Ok(reader) => return Ok(Arc::clone(&open.insert((generation, reader)).1)),
                // A publish has replaced this generation while it was being opened.
                Err(_) if store.generation()? != generation => {}
                // A rebuild waits for rayon's pool, so none of the pool's own threads may run it.
                Err(StoreError::StaleIndex(_))
                    if may_rebuild && rayon::current_thread_index().is_none() =>
                {
                    may_rebuild = false;
                    publish::publish(&mut *store.write()?, &*self.index, publish::Change::None)?;
                }
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// The path of a folder inside the data folder, which is made if it does not exist.
    pub(crate) fn subfolder(&self, name: &str) -> Result<PathBuf, Error> {
        make_folder(&self.folder).map_err(|cause| StoreError::io(&self.folder, cause))?;
        Ok(self.folder.join(name))
    }

    pub(crate) fn nothing_stored(&self) -> Error {
        Error::NothingStored(self.folder.clone())
    }

    fn open_store(&self) -> Result<&dyn Store, Error> {
        if let Some(store) = self.store.get() {
            return Ok(&**store);
        }
        let store = SqliteStore::open(&self.folder)?;
        Ok(&**self.store.get_or_init(|| Box::new(store)))
    }
}

/// Makes a data folder that git ignores. A folder that holds other files is the user's own, and
/// hiding those from git would be a surprise.
fn make_folder(folder: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    if fs::read_dir(folder)?.next().is_none() {
        fs::write(folder.join(".gitignore"), "*\n")?;
    }
    Ok(())
}
