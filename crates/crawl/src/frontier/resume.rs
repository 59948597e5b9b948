//! Taking up a web crawl that an earlier process left unfinished.

use trawline_model::{CrawlId, Entry, FetchStatus, FrontierEntry, Status, StoreError, StoreWriter};

use super::candidates::listing;
use super::discovery_path::UrlKind;

/// Puts the URLs whose failure may have passed back in the queue of a staged crawl.
///
/// # Errors
/// If the store fails.
pub fn requeue_failures(store: &mut dyn StoreWriter, crawl: CrawlId) -> Result<(), StoreError> {
    let mut entries = Vec::new();
    store.records(crawl, &mut |found| entries.extend(second_try(found)))?;
    let mut frontier = store.frontier(crawl)?;
    for entry in entries {
        let referrer = frontier.url_state(&entry.url)?.and_then(|url_state| url_state.referrer);
        frontier.forget(&entry.url)?;
        frontier.offer(&FrontierEntry { referrer, ..entry })?;
    }
    frontier.commit()
}

fn second_try(Entry { url, depth, record, .. }: Entry) -> Option<FrontierEntry> {
    use Status::{Denied, Listing, ServerError, Timeout, Unreachable, Unreadable, Unrendered};
    match record.fetch_status.status {
        Denied | ServerError | Timeout | Unreachable | Unreadable | Unrendered => {
            Some(FrontierEntry { url, depth, ..FrontierEntry::default() })
        }
        Listing => unread_listing(url, &record.fetch_status),
        _ => None,
    }
}

/// The frontier entry for a sitemap, if its fetch status says that it could not be read.
pub(crate) fn unread_listing(url: String, fetch_status: &FetchStatus) -> Option<FrontierEntry> {
    fetch_status.detail.starts_with(NOT_READ).then(|| listing(url, UrlKind::Listing(0)))
}

/// How the detail begins of a sitemap that could not be read.
pub(crate) const NOT_READ: &str = "not read";
