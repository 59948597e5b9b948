//! Removing a site, and all that was derived from it.

use trawline_model::StoreError;

use crate::{IngestError, ReadPath, SiteRegistry, commit};

/// Removes a site, with any unfinished crawl of it. Returns the number of its pages.
pub fn remove(read_path: &dyn ReadPath, name: &str) -> Result<u64, IngestError> {
    let (backend, unknown) = (read_path.backend(), || IngestError::UnknownSite(name.to_owned()));
    let mut writer = backend.existing_store()?.ok_or_else(unknown)?.write()?;
    let registry = SiteRegistry::load(&*writer)?;
    backend.cancel_crawl(name)?;
    let Some(site) = registry.published(name) else {
        writer.discard(registry.staged(name).ok_or_else(unknown)?.crawl)?;
        return Ok(0);
    };
    commit::publish(&mut *writer, backend, Vec::new(), Some(name))?;
    drop(writer);
    for cleanup in [read_path.delete_analyses(name), read_path.delete_vectors(name)] {
        // A damaged file has to be replaced as a whole, and does not keep a site from being removed.
        if !matches!(cleanup, Err(IngestError::Store(StoreError::DamagedFile { .. }))) {
            cleanup?;
        }
    }
    Ok(site.pages)
}
