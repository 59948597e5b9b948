//! Writing a generation.

mod changed_terms;
mod directory;
mod inverter;
pub(super) mod lexicon;
mod merge_policy;
mod segment_writer;
mod statistics;
mod term_list;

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
use trawline_model::index::{IndexBuilder, IndexedPage, KeptSites, PageFacts, PageKey, PageWriter};
use trawline_retrieval::{Catalog, PageRow};
use trawline_text::LexiconChanges;

use super::error::unwritable;
use super::read::GenerationFiles;
use super::{catalog_file, schema, segments};
use changed_terms::ChangedTerms;
use directory::DeferredSyncDirectory;
use segment_writer::SegmentWriter;
use term_list::TermLists;

/// Reading a hit's stored fields decompresses their whole block, so blocks are small.
const DOC_STORE_BLOCK_BYTES: usize = 3072;

pub(super) struct Builder {
    folder: PathBuf,
    directory: DeferredSyncDirectory,
    index: tantivy::Index,
    /// The catalog of the base generation, and the changes to its lexicon.
    base: Option<(Catalog, LexiconChanges)>,
    /// The fingerprints of the pages that are carried over from it.
    inherited: HashMap<PageKey, u64>,
    changed_terms: ChangedTerms,
    /// The segment writers that no thread is using at the moment.
    idle_writers: Mutex<Vec<SegmentWriter>>,
    written: Mutex<Vec<SegmentMeta>>,
    /// The words of the segments that are written, if there is no base.
    words: Mutex<TermLists>,
}

impl Builder {
    /// Begins a generation in `folder`, with the pages of `base`, which is given with its own folder.
    pub(super) fn begin(
        base: Option<(&Path, GenerationFiles)>,
        folder: PathBuf,
    ) -> Result<Self, StoreError> {
        let base = base.map(|(folder, files)| (folder, (files.catalog, files.lexicon_changes)));
        let (base_folder, base) = base.unzip();
        prepare_folder(base_folder, &folder).map_err(|cause| StoreError::io(&folder, cause))?;
        let (directory, index) = open(&folder).map_err(|error| unwritable(&folder, error))?;
        let pages = base.iter().flat_map(|(catalog, _)| &catalog.pages);
        Ok(Self {
            folder,
            directory,
            index,
            inherited: pages.map(|page| (page.key, page.fingerprint)).collect(),
            changed_terms: ChangedTerms::after(base.as_ref().map(|(_, changes)| changes)),
            base,
            idle_writers: Mutex::default(),
            written: Mutex::default(),
            words: Mutex::new(TermLists::new(1)),
        })
    }

    fn add(&self, page: &IndexedPage<'_>) -> tantivy::Result<()> {
        let idle = lock(&self.idle_writers).pop();
        let mut segment_writer =
            idle.map_or_else(|| SegmentWriter::new(self.index.new_segment()), Ok)?;
        segment_writer.add(page)?;
        if segment_writer.is_full() {
            self.flush_segment(segment_writer)?;
        } else {
            lock(&self.idle_writers).push(segment_writer);
        }
        Ok(())
    }

    fn flush_segment(&self, segment_writer: SegmentWriter) -> tantivy::Result<()> {
        let (segment, words) = segment_writer.flush()?;
        lock(&self.written).push(segment);
        if self.base.is_none() {
            lock(&self.words).add(words);
        }
        Ok(())
    }

    /// Commits the new segments, and deletes the inherited pages that are `gone`.
    fn commit(&self, gone: &[PageRow]) -> tantivy::Result<()> {
        let options = IndexWriterOptions::builder().num_merge_threads(1).build();
        let mut writer: IndexWriter = self.index.writer_with_options(options)?;
        writer.set_merge_policy(Box::new(merge_policy::BoundedMergePolicy::default()));
        for page in gone {
            let term = schema::delete_term(page.key, page.fingerprint);
            writer.delete_term(Term::from_field_text(schema::DELETE_TERM, &term));
        }
        for segment in lock(&self.written).drain(..) {
            writer.add_segment(segment)?;
        }
        writer.commit()?;
        writer.wait_merging_threads()
    }

    /// Commits the segments, and gives their catalog. Its lexicon is empty if there are changes to
    /// that of the base.
    fn build_catalog(
        &mut self,
        pages: Vec<PageFacts<'_>>,
        kept: &KeptSites,
    ) -> tantivy::Result<(Catalog, Option<LexiconChanges>)> {
        let idle_writers = std::mem::take(&mut *lock(&self.idle_writers));
        idle_writers.into_par_iter().try_for_each(|it| self.flush_segment(it))?;
        self.inherited = HashMap::default();
        let has_base = self.base.is_some();
        let (before, earlier_changes) = self.base.take().unwrap_or_default();
        let listing = before.next_listing(pages, kept);
        let ordinals: HashMap<PageKey, u32> =
            listing.pages.iter().map(|it| it.key).zip(0..).collect();
        let is_gone = |row: &&PageRow| {
            let now = ordinals.get(&row.key).map(|&at| &listing.pages[at as usize]);
            now.is_none_or(|now| now.fingerprint != row.fingerprint)
        };
        let gone: Vec<PageRow> = before.pages.iter().filter(is_gone).copied().collect();
        let (languages, _) = listing.languages();
        let changed_terms = self.changed_terms.take(&gone);
        let changed_terms = changed_terms.filter(|_| before.languages().0 == languages);
        drop(before);
        self.commit(&gone)?;

        let words = std::mem::replace(&mut *lock(&self.words), TermLists::new(1));
        let count = move |index| -> tantivy::Result<_> {
            let mut catalog = statistics::collect(segments::open(index)?, listing, &ordinals)?;
            // Building the lexicon is the peak of a large build's memory.
            drop((gone, ordinals));
            if let Some(terms) = changed_terms {
                let lexicon = lexicon::of_terms(&terms, segments::open(index)?, &catalog)?;
                return Ok((catalog, Some(earlier_changes.then(terms, lexicon))));
            }
            catalog.lexicon = if has_base || languages.len() > 1 {
                drop(words);
                lexicon::build(segments::open(index)?, &catalog)?
            } else {
                words.into_lexicon(languages)
            };
            Ok((catalog, None))
        };
        std::thread::scope(|scope| {
            let syncing = scope.spawn(|| self.directory.sync());
            let counted = count(&self.index);
            syncing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
            counted
        })
    }
}

impl PageWriter for Builder {
    fn put(&self, page: &IndexedPage<'_>) -> Result<(), StoreError> {
        if self.holds(page.key, page.fingerprint) {
            return Ok(());
        }
        self.changed_terms.add(page);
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

    fn has_base(&self) -> bool {
        self.base.is_some()
    }

    fn wants_retired(&self) -> usize {
        if self.has_base() { changed_terms::MAX_PAGES } else { 0 }
    }

    fn retire(&self, page: &IndexedPage<'_>) {
        if self.holds(page.key, page.fingerprint) {
            self.changed_terms.retire(page);
        }
    }

    fn finish(
        mut self: Box<Self>,
        pages: Vec<PageFacts<'_>>,
        kept: &KeptSites,
    ) -> Result<(), StoreError> {
        let built = self.build_catalog(pages, kept);
        let (mut catalog, changes) = built.map_err(|error| unwritable(&self.folder, error))?;
        if changes.is_none() {
            catalog_file::save_lexicon(&std::mem::take(&mut catalog.lexicon), &self.folder)?;
        }
        catalog_file::save(catalog, &changes.unwrap_or_default(), &self.folder)?;
        self.directory.sync_names().map_err(|cause| StoreError::io(&self.folder, cause))
    }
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

/// The index in `folder`, which is made if there is none.
fn open(folder: &Path) -> tantivy::Result<(DeferredSyncDirectory, tantivy::Index)> {
    let settings = IndexSettings {
        docstore_compression: Compressor::Lz4,
        docstore_compress_dedicated_thread: false,
        docstore_blocksize: DOC_STORE_BLOCK_BYTES,
        ..IndexSettings::default()
    };
    let directory = DeferredSyncDirectory::open(folder)?;
    let builder = tantivy::Index::builder().schema(schema::schema()).settings(settings);
    Ok((directory.clone(), builder.open_or_create(directory)?))
}
