//! Removing a site, and all that was derived from it.

use trawline_model::StoreError;

use crate::stage::unfinished;
use crate::{IngestError, ReadPath, SiteRegistry, commit};

/// Removes a site, with any unfinished crawl of it. Returns the number of its pages.
pub fn remove(read_path: &dyn ReadPath, name: &str) -> Result<u64, IngestError> {
    let (backend, unknown) = (read_path.backend(), || IngestError::UnknownSite(name.to_owned()));
    let store = backend.existing_store()?.ok_or_else(unknown)?;
    let mut writer = store.write()?;
    let registry = SiteRegistry::load(&*writer)?.with_unfinished(store.key_values());
    registry.spec(name).ok_or_else(unknown)?;
    backend.cancel_crawl(name)?;
    unfinished::delete(store.key_values(), name);
    let Some(site) = registry.published(name) else {
        registry.staged(name).map(|staged| writer.discard(staged.crawl)).transpose()?;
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
