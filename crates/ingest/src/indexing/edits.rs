//! Indexing edited pages by themselves, where the rest of their site stays as it is.

use trawline_model::index::{IndexBuilder, IndexedPage, PageKey};
use trawline_model::{ContentId, PageMetadata, Published, Site, StoreError, stable_hash};

use super::published::{PublishedPage, retire};
use super::{IndexTask, lay_out_all};
use crate::link_analysis::edits::{gains_block, is_analysed_alike};

/// A page that has new content.
#[derive(Clone)]
pub(crate) struct Edit {
    pub url: String,
    pub content: ContentId,
}

/// Indexes the `edits` of a site, and gives each page's new fingerprint. Does nothing and gives
/// `None` if they may change its link analysis.
pub(crate) fn index_edits(
    store: &dyn Published,
    builder: &dyn IndexBuilder,
    site: &mut Site,
    edits: &[Edit],
) -> Result<Option<Vec<(PageKey, u64)>>, StoreError> {
    let (name, mut headroom) = (&site.spec.name, Some(site.notes.boilerplate_headroom));
    let mut pages = Vec::new();
    for Edit { url, content } in edits {
        let Some(page) = PublishedPage::load(store, name, url)? else { return Ok(None) };
        let metadata = |content| PageMetadata::unpack(&store.metadata(content)?);
        let (old, new) = (metadata(page.content())?, metadata(*content)?);
        headroom = headroom.and_then(|it| it.checked_sub(gains_block(&old, &new).into()));
        if headroom.is_none() || !is_analysed_alike(&old, &new, &site.boilerplate) {
            return Ok(None);
        }
        pages.push(page);
    }

    let boilerplate = stable_hash(site.boilerplate.as_slice());
    let tasks = pages.iter().zip(edits).map(|(page, edit)| page.task(edit.content, boilerplate));
    let Some(tasks) = tasks.collect::<Option<Vec<_>>>() else { return Ok(None) };
    if pages.len() <= builder.wants_retired() {
        retire(store, builder, site, &pages)?;
    }
    let (content, put) =
        (|task: &IndexTask<'_>| task.content, |page: &IndexedPage<'_>| builder.put(page));
    lay_out_all(store, &tasks, content, IndexTask::clone, |_| &site.boilerplate, &put)?;
    site.notes.boilerplate_headroom = headroom.unwrap_or_default();
    Ok(Some(tasks.iter().map(|task| (task.key, task.fingerprint)).collect()))
}
