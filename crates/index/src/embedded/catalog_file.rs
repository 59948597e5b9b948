//! The files that hold a generation's catalog.
//!
//! The lexicon, which is most of it, has a file that later generations share for as long as few
//! terms have changed. The rest is compressed, since every publish writes it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::SystemTime;

use serde::Serialize;
use trawline_model::StoreError;
use trawline_retrieval::{Catalog, NO_PAGE};
use trawline_text::{Lexicon, LexiconChanges};
use xxhash_rust::xxh3::Xxh3;

use super::error::stale;
use crate::format::{VERSIONS, deserialize_checked};

pub(super) const FILE: &str = "catalog";
const LEXICON: &str = "lexicon";

/// The catalog without its lexicon, and how that differs from the one in its own file.
pub(super) fn load(folder: &Path) -> Result<(Catalog, LexiconChanges), StoreError> {
    let bytes = File::open(folder.join(FILE)).and_then(zstd::decode_all).map_err(stale)?;
    let (mut catalog, changes, lexicon): (Catalog, _, Checksum) = deserialize_checked(&bytes)?;
    if version_of(&folder.join(LEXICON)).map_err(stale)?.1 != lexicon {
        return Err(stale("its lexicon is not that of its catalog"));
    }
    catalog.page_of = vec![NO_PAGE; catalog.popularity.len()];
    for (ordinal, row) in (0..).zip(&catalog.pages) {
        catalog.page_of[row.doc as usize..row.sections().end].fill(ordinal);
    }
    Ok((catalog, changes))
}

/// The lexicon that was read last, which later generations use for as long as they share its file.
#[derive(Debug, Default)]
pub(super) struct SharedLexicon(Mutex<Option<(FileVersion, Lexicon)>>);

/// The modification time of a file, and the checksum that it ends with.
type FileVersion = (SystemTime, Checksum);
type Checksum = [u8; 8];

impl SharedLexicon {
    /// The lexicon of the generation in `folder`, whose catalog has these `changes`.
    pub(super) fn load(
        &self,
        folder: &Path,
        changes: &LexiconChanges,
    ) -> Result<Lexicon, StoreError> {
        let path = folder.join(LEXICON);
        let version = version_of(&path).map_err(stale)?;
        let mut slot = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let lexicon = match slot.take().filter(|(held, _)| *held == version) {
            Some((_, lexicon)) => lexicon,
            None => deserialize_checked(&fs::read(path).map_err(stale)?)?,
        };
        Ok(slot.insert((version, lexicon)).1.with(changes))
    }
}

fn version_of(path: &Path) -> io::Result<FileVersion> {
    let (mut file, mut checksum) = (File::open(path)?, [0; 8]);
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(&mut checksum)?;
    Ok((file.metadata()?.modified()?, checksum))
}

/// Whether the lexicon fits its checksum.
pub(super) fn is_lexicon_intact(folder: &Path) -> bool {
    let check = |path: &Path| -> io::Result<bool> {
        let ((_, checksum), file) = (version_of(path)?, File::open(path)?);
        let mut content = (&file).take(file.metadata()?.len().saturating_sub(8));
        let mut sum = ChecksumWriter::new(io::sink());
        io::copy(&mut content, &mut sum)?;
        Ok(sum.sum.digest().to_le_bytes() == checksum)
    };
    check(&folder.join(LEXICON)).unwrap_or(false)
}

/// The lexicon must be in place, since the catalog names it by its checksum.
pub(super) fn save(
    catalog: Catalog,
    changes: &LexiconChanges,
    folder: &Path,
) -> Result<(), StoreError> {
    let (path, catalog) = (folder.join(FILE), Catalog { page_of: Vec::new(), ..catalog });
    let write = || {
        let (_, lexicon) = version_of(&folder.join(LEXICON))?;
        let file = zstd::Encoder::new(File::create(&path)?, 1)?;
        write_checked(&(catalog, changes, lexicon), file)?.finish()?.sync_data()
    };
    write().map_err(|cause| StoreError::io(&path, cause))
}

pub(super) fn save_lexicon(lexicon: &Lexicon, folder: &Path) -> Result<(), StoreError> {
    let path = folder.join(LEXICON);
    // The file that is there is a link to that of the generation before.
    let _ = fs::remove_file(&path);
    let write = || write_checked(lexicon, File::create_new(&path)?)?.sync_data();
    write().map_err(|cause| StoreError::io(&path, cause))
}

/// Writes what [`deserialize_checked`] reads.
fn write_checked<W: Write>(value: &impl Serialize, file: W) -> io::Result<W> {
    let mut out = BufWriter::with_capacity(1 << 16, ChecksumWriter::new(file));
    let packed = postcard::to_io(value, &mut out).map(drop);
    // Postcard does not say why a write failed, and a full disk must be told from the rest.
    packed
        .map_err(|error| out.get_mut().failure.take().unwrap_or_else(|| io::Error::other(error)))?;
    let ChecksumWriter { mut file, sum, .. } =
        out.into_inner().map_err(io::IntoInnerError::into_error)?;
    file.write_all(&sum.digest().to_le_bytes()).map(|()| file)
}

/// A file that keeps the checksum of what is written to it.
struct ChecksumWriter<W> {
    file: W,
    sum: Xxh3,
    failure: Option<io::Error>,
}

impl<W> ChecksumWriter<W> {
    fn new(file: W) -> Self {
        Self { file, sum: Xxh3::with_seed(VERSIONS), failure: None }
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sum.update(bytes);
        self.file.write_all(bytes).inspect_err(|error| self.failure = Some(error.kind().into()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
