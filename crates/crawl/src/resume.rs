//! Taking up a web crawl that an earlier process left unfinished.

use trawline_model::{CrawlId, Entry, Lead, Status, StoreError, StoreWriter};

use crate::web;

/// Puts the URLs whose failure may have passed back in the queue of a staged crawl.
///
/// # Errors
/// If the store fails.
pub fn requeue_failures(store: &mut dyn StoreWriter, crawl: CrawlId) -> Result<(), StoreError> {
    let mut leads = Vec::new();
    store.findings(crawl, &mut |found| leads.extend(second_try(found)))?;
    let mut frontier = store.frontier(crawl)?;
    for lead in leads {
        let referrer = frontier.sighting(&lead.url)?.and_then(|sighting| sighting.referrer);
        frontier.forget(&lead.url)?;
        frontier.offer(&Lead { referrer, ..lead })?;
    }
    frontier.commit()
}

fn second_try(Entry { url, depth, finding, .. }: Entry) -> Option<Lead> {
    use Status::{Denied, Listing, ServerError, Timeout, Unreachable, Unreadable, Unrendered};
    match finding.verdict.status {
        Denied | ServerError | Timeout | Unreachable | Unreadable | Unrendered => {
            Some(Lead { url, depth, ..Lead::default() })
        }
        Listing => web::unread_listing(url, &finding.verdict),
        _ => None,
    }
}
