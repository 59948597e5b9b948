//! Auditing a site from what its last crawl stored. No request is sent.
//!
//! A first pass reads each page into a `profile`, which is nearly all that `content` needs. A
//! second follows the `links` of every page to their `targets`, and looks for their `anchors` there.
//! Whatever can't be known is left unreported: a false alarm costs more than a miss.

mod anchors;
mod competing;
mod content;
mod fault;
mod folder;
mod links;
mod minhash;
mod orphans;
mod profile;
mod targets;

use std::cmp::Reverse;

use trawline_corpus::shown_url;
use trawline_model::{Published, Site, StoreError};

pub use fault::{Audit, Fault, FaultKind, UnknownKind};

/// Audits a published site for these kinds of fault.
///
/// # Errors
/// If the store fails.
pub fn audit(store: &dyn Published, site: &Site, kinds: &[FaultKind]) -> Result<Audit, StoreError> {
    let mut audit = Audit {
        site: site.spec.name.clone(),
        root: shown_url(&site.notes.root),
        pages: site.pages,
        ..Audit::default()
    };
    let mut entries = store.entries(&audit.site)?;
    entries.sort_unstable_by(|a, b| a.url.cmp(&b.url));
    let profiles = profile::read_all(store, site, &entries, kinds)?;

    let targets = targets::Targets::new(store, site, &entries, &profiles)?;
    let inbound = links::check(store, &profiles, &targets, &mut audit)?;
    if kinds.contains(&FaultKind::Orphan) {
        orphans::find(site, &profiles, &inbound, &mut audit);
    }
    audit.faults.extend(content::faults(store, site, &profiles, kinds)?);

    audit.faults.retain(|fault| kinds.contains(&fault.kind));
    audit.faults.iter_mut().for_each(|fault| fault.site.clone_from(&audit.site));
    let order = |fault: &Fault| (fault.kind, Reverse(fault.pages.len()), fault.words);
    audit.faults.sort_by(|a, b| order(a).cmp(&order(b)).then_with(|| a.url.cmp(&b.url)));
    Ok(audit)
}
