//! Writing a generation.

mod inverter;
pub(super) mod lexicon;
mod merge_policy;
mod segment_writer;
mod statistics;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use rayon::prelude::*;
use tantivy::index::SegmentMeta;
use tantivy::indexer::IndexWriterOptions;
use tantivy::store::Compressor;
use tantivy::{IndexSettings, IndexWriter, Term};
use trawline_model::StoreError;
use trawline_model::index::{IndexBuilder, IndexedPage, PageFacts, PageKey, PageWriter};
use trawline_retrieval::Catalog;

use super::error::unwritable;
use super::integrity::Verify;
use super::{catalog_file, read, schema, segments};
use segment_writer::SegmentWriter;

/// Reading a hit's stored fields decompresses their whole block, so blocks are small.
const DOC_STORE_BLOCK_BYTES: usize = 3072;

pub(super) struct Builder {
    folder: PathBuf,
    index: tantivy::Index,
    /// The fingerprints of the pages that are carried over from the base generation.
    inherited: HashMap<PageKey, u64>,
    /// The segment writers that no thread is using at the moment.
    idle_writers: Mutex<Vec<SegmentWriter>>,
    written: Mutex<Vec<SegmentMeta>>,
}

impl Builder {
    pub(super) fn begin(base: Option<&Path>, folder: PathBuf) -> Result<Self, StoreError> {
        let inherited: Option<HashMap<_, _>> =
            base.and_then(|base| read::Reader::open(base, Verify::All).ok()).map(|reader| {
                reader
                    .collection
                    .catalog
                    .pages
                    .iter()
                    .map(|page| (page.key, page.fingerprint))
                    .collect()
            });
        prepare_folder(base.filter(|_| inherited.is_some()), &folder)
            .map_err(|cause| StoreError::io(&folder, cause))?;
        let index = if inherited.is_some() {
            tantivy::Index::open_in_dir(&folder)
        } else {
            create(&folder)
        };
        Ok(Self {
            index: index.map_err(|error| unwritable(&folder, error))?,
            folder,
            inherited: inherited.unwrap_or_default(),
            idle_writers: Mutex::default(),
            written: Mutex::default(),
        })
    }

    fn add(&self, page: &IndexedPage<'_>) -> tantivy::Result<()> {
        let idle = lock(&self.idle_writers).pop();
        let mut segment_writer =
            idle.map_or_else(|| SegmentWriter::new(self.index.new_segment()), Ok)?;
        segment_writer.add(page)?;
        if segment_writer.is_full() {
            let segment = segment_writer.flush()?;
            lock(&self.written).push(segment);
        } else {
            lock(&self.idle_writers).push(segment_writer);
        }
        Ok(())
    }

    /// Commits the new segments, and deletes the inherited pages for which `is_current` is false.
    fn commit(&self, is_current: impl Fn(PageKey, u64) -> bool) -> tantivy::Result<()> {
        let idle_writers = std::mem::take(&mut *lock(&self.idle_writers));
        let last: Vec<_> =
            idle_writers.into_par_iter().map(SegmentWriter::flush).collect::<Result<_, _>>()?;

        let options = IndexWriterOptions::builder().num_merge_threads(1).build();
        let mut writer: IndexWriter = self.index.writer_with_options(options)?;
        writer.set_merge_policy(Box::new(merge_policy::BoundedMergePolicy::default()));
        for (&key, &fingerprint) in &self.inherited {
            if !is_current(key, fingerprint) {
                writer.delete_term(Term::from_field_text(
                    schema::DELETE_TERM,
                    &schema::delete_term(key, fingerprint),
                ));
            }
        }
        for segment in lock(&self.written).drain(..).chain(last) {
            writer.add_segment(segment)?;
        }
        writer.commit()?;
        writer.wait_merging_threads()
    }

    fn build_catalog(&self, pages: Vec<PageFacts<'_>>) -> tantivy::Result<Catalog> {
        let ordinals: HashMap<PageKey, u32> = pages.iter().map(|page| page.key).zip(0..).collect();
        self.commit(|key, fingerprint| {
            ordinals
                .get(&key)
                .is_some_and(|&ordinal| pages[ordinal as usize].fingerprint == fingerprint)
        })?;
        let mut catalog = statistics::collect(segments::open(&self.index)?, &pages, &ordinals)?;
        // Building the lexicon is the peak of a large build's memory.
        drop((pages, ordinals));
        catalog.lexicon = lexicon::build(segments::open(&self.index)?, &catalog)?;
        Ok(catalog)
    }
}

impl PageWriter for Builder {
    fn put(&self, page: &IndexedPage<'_>) -> Result<(), StoreError> {
        if self.holds(page.key, page.fingerprint) {
            return Ok(());
        }
        self.add(page).map_err(|error| unwritable(&self.folder, error))
    }

    fn flush(&self) -> Result<(), StoreError> {
        Ok(())
    }
}

impl IndexBuilder for Builder {
    fn holds(&self, key: PageKey, fingerprint: u64) -> bool {
        self.inherited.get(&key) == Some(&fingerprint)
    }

    fn finish(self: Box<Self>, pages: Vec<PageFacts<'_>>) -> Result<(), StoreError> {
        let catalog = self.build_catalog(pages).map_err(|error| unwritable(&self.folder, error))?;
        catalog_file::save(&catalog, &self.folder)?;
        copy_permissions(&self.folder).map_err(|cause| StoreError::io(&self.folder, cause))
    }
}

/// Tantivy leaves its lists of files readable by their owner alone. Whoever may read the rest of
/// the index, such as a server's own account, needs them too.
fn copy_permissions(folder: &Path) -> io::Result<()> {
    let permissions = fs::metadata(folder.join(catalog_file::FILE))?.permissions();
    ["meta.json", ".managed.json"]
        .into_iter()
        .try_for_each(|name| fs::set_permissions(folder.join(name), permissions.clone()))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Clears `folder` of the files that a killed publish left, and links in the files of `base`.
fn prepare_folder(base: Option<&Path>, folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    for entry in base.map(fs::read_dir).transpose()?.into_iter().flatten() {
        let entry = entry?;
        let (from, to) = (entry.path(), folder.join(entry.file_name()));
        if entry.file_name() != catalog_file::FILE {
            // Some file systems, such as exFAT, have no hard links.
            fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
        }
    }
    Ok(())
}

fn create(folder: &Path) -> tantivy::Result<tantivy::Index> {
    let settings = IndexSettings {
        docstore_compression: Compressor::Lz4,
        docstore_compress_dedicated_thread: false,
        docstore_blocksize: DOC_STORE_BLOCK_BYTES,
        ..IndexSettings::default()
    };
    tantivy::Index::builder().schema(schema::schema()).settings(settings).create_in_dir(folder)
}
