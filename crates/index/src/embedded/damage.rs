//! Finding damage inside the files of segments, which Tantivy would misread or panic on.

use std::fs;
use std::path::Path;

use trawline_model::StoreError;

use super::catalog_file;
use super::error::stale;

/// Which files are held to their checksums.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Check {
    /// Those written to since the generation was finished, which costs a search nothing.
    Touched,
    /// All, before another generation is built on them.
    All,
}

impl Check {
    pub(super) fn run(self, index: &tantivy::Index, folder: &Path) -> Result<(), StoreError> {
        let modified = |file: &Path| fs::metadata(folder.join(file))?.modified();
        let finished = modified(Path::new(catalog_file::FILE)).map_err(stale)?;
        let directory = index.directory();
        for file in directory.list_managed_files() {
            // Tantivy lists its own JSON, which has no checksum, and files that it has deleted.
            let is_due = file.extension().is_some_and(|ending| ending != "json")
                && modified(&file).is_ok_and(|time| self == Self::All || time > finished);
            if is_due && !directory.validate_checksum(&file).map_err(stale)? {
                return Err(stale(format_args!("{} is damaged", file.display())));
            }
        }
        Ok(())
    }
}
