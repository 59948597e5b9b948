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
use trawline_model::index::{IndexBuilder, IndexedPage, KeptSites, PageFacts, PageKey, PageWriter};
use trawline_model::narrow;
use trawline_retrieval::{Catalog, DocId, PageRow};
use trawline_text::LexiconChanges;

use super::error::unwritable;
use super::integrity::Verify;
use super::read::GenerationFiles;
use super::{catalog_file, schema, segments};
use segment_writer::SegmentWriter;

/// Reading a hit's stored fields decompresses their whole block, so blocks are small.
const DOC_STORE_BLOCK_BYTES: usize = 3072;
/// Up to this many changed terms and replaced pages, the base's lexicon is kept and amended.
const MAX_CHANGED_TERMS: usize = 20_000;
const MAX_REPLACED_PAGES: usize = 200;

pub(super) struct Builder {
    folder: PathBuf,
    index: tantivy::Index,
    base: Option<GenerationFiles>,
    /// The fingerprints of the pages that are carried over from the base generation.
    inherited: HashMap<PageKey, u64>,
    /// The segment writers that no thread is using at the moment.
    idle_writers: Mutex<Vec<SegmentWriter>>,
    written: Mutex<Vec<SegmentMeta>>,
}

impl Builder {
    pub(super) fn begin(base: Option<&Path>, folder: PathBuf) -> Result<Self, StoreError> {
        let files = (base.filter(|base| catalog_file::has_lexicon(base)))
            .and_then(|base| GenerationFiles::open(base, Verify::All).ok());
        prepare_folder(base.filter(|_| files.is_some()), &folder)
            .map_err(|cause| StoreError::io(&folder, cause))?;
        let index =
            if files.is_some() { tantivy::Index::open_in_dir(&folder) } else { create(&folder) };
        let pages = files.iter().flat_map(|base| &base.catalog.pages);
        Ok(Self {
            index: index.map_err(|error| unwritable(&folder, error))?,
            folder,
            inherited: pages.map(|page| (page.key, page.fingerprint)).collect(),
            base: files,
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

    /// Commits the new segments, and deletes the inherited pages that are `gone`.
    fn commit(&self, gone: &[PageRow]) -> tantivy::Result<()> {
        let idle_writers = std::mem::take(&mut *lock(&self.idle_writers));
        let last: Vec<_> =
            idle_writers.into_par_iter().map(SegmentWriter::flush).collect::<Result<_, _>>()?;

        let options = IndexWriterOptions::builder().num_merge_threads(1).build();
        let mut writer: IndexWriter = self.index.writer_with_options(options)?;
        writer.set_merge_policy(Box::new(merge_policy::BoundedMergePolicy::default()));
        for page in gone {
            let term = schema::delete_term(page.key, page.fingerprint);
            writer.delete_term(Term::from_field_text(schema::DELETE_TERM, &term));
        }
        for segment in lock(&self.written).drain(..).chain(last) {
            writer.add_segment(segment)?;
        }
        writer.commit()?;
        writer.wait_merging_threads()
    }

    /// The terms of the pages that were put and of those that are `gone`, in order, if they are few.
    fn changed_terms(
        &self,
        base: &GenerationFiles,
        gone: &[PageRow],
    ) -> io::Result<Option<Vec<String>>> {
        let writers = lock(&self.idle_writers);
        let room = MAX_CHANGED_TERMS.saturating_sub(base.lexicon_changes.terms());
        let is_large = writers.iter().map(|it| it.terms().len()).sum::<usize>() > room;
        if is_large || gone.len() > MAX_REPLACED_PAGES || !lock(&self.written).is_empty() {
            return Ok(None);
        }
        let mut terms: Vec<_> =
            writers.iter().flat_map(SegmentWriter::terms).map(str::to_owned).collect();
        let mut docs: Vec<DocId> =
            gone.iter().flat_map(|it| it.doc..narrow(it.sections().end)).collect();
        docs.sort_unstable();
        for segment in &base.segments {
            let before = |end| docs.partition_point(|&doc| doc < end);
            let own = &docs[before(segment.docs.start)..before(segment.docs.end)];
            terms.extend(lexicon::terms_of(segment, own)?);
        }
        terms.sort_unstable();
        terms.dedup();
        Ok((terms.len() <= room).then_some(terms))
    }

    /// Commits the segments, and gives their catalog. Its lexicon is empty if there are changes to
    /// that of the base.
    fn build_catalog(
        &mut self,
        pages: Vec<PageFacts<'_>>,
        kept: &KeptSites,
    ) -> tantivy::Result<(Catalog, Option<LexiconChanges>)> {
        let (base, empty) = (self.base.take(), Catalog::default());
        let before = base.as_ref().map_or(&empty, |base| &base.catalog);
        let listing = before.next_listing(pages, kept);
        let ordinals: HashMap<PageKey, u32> =
            listing.pages.iter().map(|it| it.key).zip(0..).collect();
        let is_gone = |row: &&PageRow| {
            let now = ordinals.get(&row.key).map(|&at| &listing.pages[at as usize]);
            now.is_none_or(|now| now.fingerprint != row.fingerprint)
        };
        let gone: Vec<PageRow> = before.pages.iter().filter(is_gone).copied().collect();
        let amendment = match base.filter(|it| it.catalog.languages().0 == listing.languages().0) {
            Some(base) => self.changed_terms(&base, &gone)?.map(|it| (base.lexicon_changes, it)),
            None => None,
        };
        self.commit(&gone)?;
        let mut catalog = statistics::collect(segments::open(&self.index)?, listing, &ordinals)?;
        // Building the lexicon is the peak of a large build's memory.
        drop((gone, ordinals));
        let segments = segments::open(&self.index)?;
        let Some((earlier, terms)) = amendment else {
            catalog.lexicon = lexicon::build(segments, &catalog)?;
            return Ok((catalog, None));
        };
        let lexicon = lexicon::of_terms(&terms, segments, &catalog)?;
        Ok((catalog, Some(earlier.then(terms, lexicon))))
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

    fn has_base(&self) -> bool {
        self.base.is_some()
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
