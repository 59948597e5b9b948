//! Writing a generation.

mod analyser;
mod census;
mod vocabulary;

use std::borrow::Cow;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Serialize;
use tantivy::indexer::{IndexWriterOptions, UserOperation};
use tantivy::store::Compressor;
use tantivy::{IndexSettings, IndexWriter, TantivyDocument, TantivyError, Term};
use trawline_model::StoreError;
use trawline_model::index::{Field, IndexBuilder, IndexedPage, PageFacts, PageKey};

use super::catalog::{self, Catalog};
use super::error::unwritable;
use super::{read, schema, segments};

/// Each thread fills a segment of this size before it writes it out.
const MEMORY_PER_THREAD: usize = 48 << 20;
const MAX_THREADS: usize = 8;
/// A hit unpacks the whole block that its card is in, so blocks are small.
const CARD_BLOCK_BYTES: usize = 4096;

pub(super) struct Builder {
    folder: PathBuf,
    writer: IndexWriter,
    /// The fingerprints of the pages that the generation began with.
    inherited: HashMap<PageKey, u64>,
}

impl Builder {
    pub(super) fn begin(base: &Path, folder: PathBuf) -> Result<Self, StoreError> {
        let inherited: Option<HashMap<_, _>> = read::Reader::open(base).ok().map(|reader| {
            reader.catalog.pages.iter().map(|page| (page.key, page.fingerprint)).collect()
        });
        prepare_folder(inherited.is_some().then_some(base), &folder)
            .map_err(|cause| StoreError::io(&folder, cause))?;
        let writer = open_writer(&folder, inherited.is_some())
            .map_err(|error| unwritable(&folder, error))?;
        Ok(Self { folder, writer, inherited: inherited.unwrap_or_default() })
    }

    fn delete(&self, key: PageKey) {
        self.writer.delete_term(Term::from_field_u64(schema::KEY, key.0));
    }
}

impl IndexBuilder for Builder {
    fn holds(&self, key: PageKey, fingerprint: u64) -> bool {
        self.inherited.get(&key) == Some(&fingerprint)
    }

    fn put(&self, page: &IndexedPage<'_>) -> Result<(), StoreError> {
        if self.inherited.contains_key(&page.key) {
            self.delete(page.key);
        }
        let mut opening = document(page.key, &page.texts, &page.card)?;
        opening.add_u64(schema::OPENS, page.key.0);
        let mut batch = vec![UserOperation::Add(opening)];
        for section in &page.sections {
            let mut document = document(page.key, &section.texts, &section.card)?;
            if section.popularity > 0 {
                document.add_u64(schema::POPULARITY, section.popularity.into());
            }
            batch.push(UserOperation::Add(document));
        }
        // One batch lands in one segment, in order. It is refused only after an indexing thread
        // has failed, without saying why; `finish` reports that thread's own error.
        let _ = self.writer.run(batch);
        Ok(())
    }

    fn finish(self: Box<Self>, pages: &[PageFacts<'_>]) -> Result<(), StoreError> {
        let places: HashMap<PageKey, u32> = pages.iter().map(|page| page.key).zip(0..).collect();
        for &key in self.inherited.keys().filter(|key| !places.contains_key(key)) {
            self.delete(key);
        }
        let Self { folder, writer, .. } = *self;
        let catalog = commit(writer)
            .and_then(|index| catalogue(&index, pages, &places))
            .map_err(|error| unwritable(&folder, error))?;
        catalog.save(&folder)
    }
}

/// Empties `folder` of what a killed publish left, and gives it the files of `base`.
fn prepare_folder(base: Option<&Path>, folder: &Path) -> io::Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir_all(folder)?;
    for entry in base.map(fs::read_dir).transpose()?.into_iter().flatten() {
        let entry = entry?;
        let (from, to) = (entry.path(), folder.join(entry.file_name()));
        if entry.file_name() != catalog::FILE {
            // Some file systems, such as exFAT, have no hard links.
            fs::hard_link(&from, &to).or_else(|_| fs::copy(&from, &to).map(drop))?;
        }
    }
    Ok(())
}

fn open_writer(folder: &Path, exists: bool) -> tantivy::Result<IndexWriter> {
    let index = if exists {
        tantivy::Index::open_in_dir(folder)?
    } else {
        let settings = IndexSettings {
            docstore_compression: Compressor::Lz4,
            docstore_compress_dedicated_thread: false,
            docstore_blocksize: CARD_BLOCK_BYTES,
            ..IndexSettings::default()
        };
        tantivy::Index::builder()
            .schema(schema::schema())
            .settings(settings)
            .create_in_dir(folder)?
    };
    index.tokenizers().register(schema::ANALYSER, analyser::Analyser::default());
    let options = IndexWriterOptions::builder()
        .num_worker_threads(rayon::current_num_threads().min(MAX_THREADS))
        .memory_budget_per_thread(MEMORY_PER_THREAD)
        .num_merge_threads(1);
    index.writer_with_options(options.build())
}

fn document(
    key: PageKey,
    texts: &[(Field, Cow<'_, str>)],
    card: &impl Serialize,
) -> Result<TantivyDocument, StoreError> {
    let card = postcard::to_stdvec(card).map_err(StoreError::backend)?;
    let text_bytes: usize = texts.iter().map(|(_, text)| text.len() + 4).sum();
    let mut document = TantivyDocument::with_capacity(text_bytes + card.len() + 32);
    for (field, text) in texts {
        document.add_text(schema::column(*field), text);
    }
    document.add_u64(schema::KEY, key.0);
    document.add_bytes(schema::CARD, &card);
    Ok(document)
}

fn commit(mut writer: IndexWriter) -> tantivy::Result<tantivy::Index> {
    let index = writer.index().clone();
    writer.commit()?;
    writer.wait_merging_threads()?;
    Ok(index)
}

fn catalogue(
    index: &tantivy::Index,
    pages: &[PageFacts<'_>],
    places: &HashMap<PageKey, u32>,
) -> Result<Catalog, TantivyError> {
    let segments = segments::open(index)?;
    let mut catalog = census::take(&segments, pages, places)?;
    catalog.lexicon = vocabulary::gather(&segments, &catalog)?;
    Ok(catalog)
}
