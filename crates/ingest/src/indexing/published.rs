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

    /// Those at `urls` that [`PublishedPage::load`] gives.
    pub fn load_all<'a>(
        store: &dyn Published,
        site: &str,
        urls: impl Iterator<Item = &'a str>,
    ) -> Result<Vec<Self>, StoreError> {
        urls.filter_map(|url| Self::load(store, site, url).transpose()).collect()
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

/// Shows `builder` the published pages of a site that are about to be removed, if they are few.
pub(crate) fn retire_gone(
    store: &dyn Published,
    builder: &dyn IndexBuilder,
    site: &Site,
    stays: impl Fn(&str) -> bool,
) -> Result<(), StoreError> {
    let mut gone = store.entries(&site.spec.name)?;
    gone.retain(|entry| entry.page().is_some() && !stays(&entry.url));
    if gone.len() > builder.wants_retired() {
        return Ok(());
    }
    let urls = gone.iter().map(|entry| entry.url.as_str());
    retire(store, builder, site, &PublishedPage::load_all(store, &site.spec.name, urls)?)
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
