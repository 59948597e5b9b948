//! Indexing edited pages by themselves, where the rest of their site stays as it is.

use trawline_model::index::{PageKey, PageWriter, StoredPage};
use trawline_model::{
    ContentId, PageMetadata, PageRecord, Published, Site, StoreError, stable_hash,
};

use super::context::IndexContext;
use super::{IndexTask, put_all};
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
    writer: &dyn PageWriter,
    site: &mut Site,
    edits: &[Edit],
) -> Result<Option<Vec<(PageKey, u64)>>, StoreError> {
    let (name, mut headroom) = (&site.spec.name, Some(site.notes.boilerplate_headroom));
    let mut pages = Vec::new();
    for Edit { url, content } in edits {
        let Some((page, context)) = store.page(name, url)?.zip(store.index_context(name, url)?)
        else {
            return Ok(None);
        };
        let metadata = |content| PageMetadata::unpack(&store.metadata(content)?);
        let (old, new) = (metadata(page.content)?, metadata(*content)?);
        headroom = headroom.and_then(|it| it.checked_sub(gains_block(&old, &new).into()));
        if headroom.is_none() || !is_analysed_alike(&old, &new, &site.boilerplate) {
            return Ok(None);
        }
        pages.push((PageRecord { content: *content, ..page }, context));
    }

    let (mut tasks, boilerplate) = (Vec::new(), stable_hash(site.boilerplate.as_slice()));
    for (page, context) in &pages {
        let PageRecord { site, id, url, address, title, content, .. } = page.clone();
        let Ok(context) = postcard::from_bytes::<IndexContext<'_>>(context) else {
            return Ok(None);
        };
        let (version, language) = (context.version.to_owned(), context.language.to_owned());
        tasks.push(IndexTask {
            key: PageKey::of(&site, &url),
            fingerprint: context.fingerprint(content, &id, boilerplate),
            content,
            site: 0,
            stored: StoredPage { site, id, address, title, version, language },
            context,
        });
    }
    put_all(store, writer, &tasks, |task| task.content, IndexTask::clone, |_| &site.boilerplate)?;
    site.notes.boilerplate_headroom = headroom.unwrap_or_default();
    Ok(Some(tasks.iter().map(|task| (task.key, task.fingerprint)).collect()))
}
