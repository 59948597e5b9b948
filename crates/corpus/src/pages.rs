//! Reading stored pages.

use std::ops::ControlFlow;

use trawline_extract::boilerplate;
use trawline_model::{PackedPage, Page, PageRecord, Published, Site, StoreError};

/// A published page without what its site repeats.
pub fn load(store: &dyn Published, site: &Site, record: &PageRecord) -> Result<Page, StoreError> {
    restore(&store.content(record.content)?, site)
}

/// Stored content without what its site repeats.
pub fn restore(packed: &PackedPage, site: &Site) -> Result<Page, StoreError> {
    let mut page = packed.unpack()?;
    strip_boilerplate(&mut page, &site.boilerplate);
    Ok(page)
}

/// Takes out of a page the blocks that its site repeats.
pub fn strip_boilerplate(page: &mut Page, repeated: &[u64]) {
    let dropped = boilerplate::dropped(&page.metadata.marks, repeated);
    boilerplate::strip(page, &dropped);
}

/// Passes on up to `limit` pages of one site or all, highest PageRank first, until `each` fails.
/// The inner result is that of `each`.
pub fn each_page<E>(
    store: &dyn Published,
    site: Option<&str>,
    limit: usize,
    mut each: impl FnMut(PageRecord) -> Result<(), E>,
) -> Result<Result<(), E>, StoreError> {
    let (mut left, mut outcome) = (limit, Ok(()));
    store.pages(&mut |page| {
        if left > 0 && site.is_none_or(|name| page.site == name) {
            left -= 1;
            outcome = each(page);
        }
        if left > 0 && outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    Ok(outcome)
}

/// The pages of one site or all, highest PageRank first.
pub fn page_records(
    store: &dyn Published,
    site: Option<&str>,
) -> Result<Vec<PageRecord>, StoreError> {
    let mut records = Vec::new();
    store.pages(&mut |page| {
        records.extend(site.is_none_or(|name| page.site == name).then_some(page));
        ControlFlow::Continue(())
    })?;
    Ok(records)
}
