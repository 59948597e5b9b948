//! The indexed form that a page has in the published generation.

use trawline_model::index::{IndexBuilder, IndexedPage, PageKey, StoredPage};
use trawline_model::{ContentId, PageRecord, Published, Site, StoreError, stable_hash};

use super::context::{self, IndexContext};
use super::{IndexTask, lay_out_all};

/// A published page, with all that it was indexed from but its content.
pub(super) struct PublishedPage {
    record: PageRecord,
    context: Vec<u8>,
}

impl PublishedPage {
    /// `None` if there is no page at `url`, or if the rest of its site depends on its text.
    pub fn load(store: &dyn Published, site: &str, url: &str) -> Result<Option<Self>, StoreError> {
        let found = store.page(site, url)?.zip(context::load(store, site, url)?);
        Ok(found.map(|(record, context)| Self { record, context }))
    }

    pub fn content(&self) -> ContentId {
        self.record.content
    }

    /// The task of indexing it with this `content`, given the hash of its site's boilerplate.
    pub fn task(&self, content: ContentId, boilerplate: u64) -> Option<IndexTask<'_>> {
        let PageRecord { site, id, url, address, title, .. } = self.record.clone();
        let indexed: IndexContext<'_> = postcard::from_bytes(&self.context).ok()?;
        let (version, language) = (indexed.version.to_owned(), indexed.language.to_owned());
        Some(IndexTask {
            key: PageKey::of(&site, &url),
            fingerprint: indexed.fingerprint(content, &id, boilerplate),
            content,
            site: 0,
            stored: StoredPage { site, id, address, title, version, language },
            context: indexed,
        })
    }
}

/// Shows `builder` the published `pages` of a site, which are about to be replaced or removed.
pub(super) fn retire(
    store: &dyn Published,
    builder: &dyn IndexBuilder,
    site: &Site,
    pages: &[PublishedPage],
) -> Result<(), StoreError> {
    let boilerplate = stable_hash(site.boilerplate.as_slice());
    let tasks: Vec<_> = pages.iter().filter_map(|it| it.task(it.content(), boilerplate)).collect();
    let retire = |page: &IndexedPage<'_>| {
        builder.retire(page);
        Ok(())
    };
    lay_out_all(
        store,
        &tasks,
        |task| task.content,
        IndexTask::clone,
        |_| &site.boilerplate,
        &retire,
    )
}
