//! Auditing a site from what its last crawl stored.
//!
//! A first pass reads each page into a `profile`, which is nearly all that `content` needs. If
//! [`Requests`] are allowed, a second finds the addresses that the crawl left `unvisited`, and asks
//! their servers. The last follows the `links` of every page to their `targets`, and looks for
//! their `anchors` there. Whatever can't be known is left unreported: a false alarm costs more than
//! a miss.

mod anchors;
mod baseline;
mod competing;
mod content;
mod fault;
mod folder;
mod kind;
mod lines;
mod links;
mod minhash;
mod orphans;
mod profile;
mod redirect_rules;
mod sarif;
mod targets;
mod unvisited;

use std::cmp::Reverse;

use trawline_corpus::shown_url;
use trawline_model::{Published, Site, StoreError};

pub use baseline::{Baseline, KnownFault};
pub use fault::{Audit, Fault, Occurrence};
pub use kind::{FaultKind, UnknownKind};
pub use sarif::sarif;
pub use unvisited::{CheckedLinks, Requests};

/// Audits a published site for these kinds of fault. Without `requests`, none is sent.
///
/// # Errors
/// If the store fails, or checking links does.
pub fn audit<E: From<StoreError>>(
    store: &dyn Published,
    site: &Site,
    kinds: &[FaultKind],
    requests: Option<Requests<'_, E>>,
) -> Result<Audit, E> {
    let mut audit = Audit {
        site: site.spec.name.clone(),
        root: shown_url(&site.notes.root),
        pages: site.pages,
        ..Audit::default()
    };
    let mut entries = store.entries(&audit.site)?;
    entries.sort_unstable_by(|a, b| a.url.cmp(&b.url));
    let mut profiles = profile::read_all(store, site, &entries, kinds)?;
    let folder = site.has_files().then(|| folder::Folder::of(site, &profiles));
    if let Some(folder) = &folder {
        folder.add_published_urls(site, &mut profiles);
    }
    let twins = profiles.iter().filter(|page| page.twin.is_some() && page.entry.page().is_some());
    audit.pages -= twins.count() as u64;

    let mut targets = targets::Targets::new(store, site, &entries, &profiles, folder)?;
    match requests.filter(|_| kinds.iter().any(|kind| kind.is_about_links())) {
        Some(Requests { external, check }) => {
            let links = unvisited::find(store, &profiles, &targets, external)?;
            if !links.is_empty() {
                targets.checked = check(&links)?;
            }
            audit.notes.extend(unvisited::note_on_private_hosts(&targets.checked));
        }
        None => audit.notes.extend(unvisited::note_on_resources(site, &profiles, kinds)),
    }
    let inbound = links::check(store, &profiles, &targets, &mut audit)?;
    if kinds.contains(&FaultKind::Orphan) {
        orphans::find(&targets, &profiles, &inbound, &mut audit);
    }
    audit.faults.extend(content::faults(store, site, &profiles, kinds)?);

    audit.faults.retain(|fault| kinds.contains(&fault.kind));
    if let Some(folder) = &targets.folder {
        lines::locate(folder, &profiles, &mut audit.faults);
    }
    for fault in &mut audit.faults {
        (fault.site, fault.root) = (audit.site.clone(), audit.root.clone());
    }
    let order = |fault: &Fault| (fault.kind, Reverse(fault.pages.len()), fault.words);
    audit.faults.sort_by(|a, b| order(a).cmp(&order(b)).then_with(|| a.url.cmp(&b.url)));
    Ok(audit)
}
