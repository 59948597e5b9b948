//! The file that holds a generation's catalog.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;

use trawline_model::StoreError;
use trawline_retrieval::Catalog;
use xxhash_rust::xxh3::Xxh3;

use super::error::stale;
use crate::format::{VERSIONS, deserialize_checked};

pub(super) const FILE: &str = "catalog";

pub(super) fn load(folder: &Path) -> Result<Catalog, StoreError> {
    deserialize_checked(&fs::read(folder.join(FILE)).map_err(stale)?)
}

pub(super) fn save(catalog: &Catalog, folder: &Path) -> Result<(), StoreError> {
    let path = folder.join(FILE);
    let write = || {
        let writer = ChecksumWriter {
            file: File::create(&path)?,
            sum: Xxh3::with_seed(VERSIONS),
            failure: None,
        };
        let mut out = BufWriter::with_capacity(1 << 16, writer);
        let packed = postcard::to_io(catalog, &mut out).map(drop);
        // Postcard does not say why a write failed, and a full disk must be told from the rest.
        packed.map_err(|error| {
            out.get_mut().failure.take().unwrap_or_else(|| io::Error::other(error))
        })?;
        let ChecksumWriter { mut file, sum, .. } = out.into_inner()?;
        file.write_all(&sum.digest().to_le_bytes())?;
        file.sync_data()
    };
    write().map_err(|cause| StoreError::io(&path, cause))
}

/// A file that keeps the checksum of what is written to it.
struct ChecksumWriter {
    file: File,
    sum: Xxh3,
    failure: Option<io::Error>,
}

impl Write for ChecksumWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sum.update(bytes);
        self.file.write_all(bytes).inspect_err(|error| self.failure = Some(error.kind().into()))?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
