//! Taking up a web crawl that an earlier process left unfinished.

use trawline_model::{CrawlId, Entry, FrontierEntry, Status, StoreError, StoreWriter};

use crate::web;

/// Puts the URLs whose failure may have passed back in the queue of a staged crawl.
///
/// # Errors
/// If the store fails.
pub fn requeue_failures(store: &mut dyn StoreWriter, crawl: CrawlId) -> Result<(), StoreError> {
    let mut frontier_entries = Vec::new();
    store.records(crawl, &mut |found| frontier_entries.extend(second_try(found)))?;
    let mut frontier = store.frontier(crawl)?;
    for frontier_entry in frontier_entries {
        let referrer =
            frontier.url_state(&frontier_entry.url)?.and_then(|url_state| url_state.referrer);
        frontier.forget(&frontier_entry.url)?;
        frontier.offer(&FrontierEntry { referrer, ..frontier_entry })?;
    }
    frontier.commit()
}

fn second_try(Entry { url, depth, record, .. }: Entry) -> Option<FrontierEntry> {
    use Status::{Denied, Listing, ServerError, Timeout, Unreachable, Unreadable, Unrendered};
    match record.fetch_status.status {
        Denied | ServerError | Timeout | Unreachable | Unreadable | Unrendered => {
            Some(FrontierEntry { url, depth, ..FrontierEntry::default() })
        }
        Listing => web::unread_listing(url, &record.fetch_status),
        _ => None,
    }
}
