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
mod orphans;
mod profile;
mod sketch;
mod targets;
mod unindexed;

use std::cmp::Reverse;

use trawline_corpus::shown_url;
use trawline_model::{Published, Site};

pub use fault::{Audit, Fault, FaultKind, UnknownKind};

use crate::backends::Backends;
use crate::locate::chosen_sites;
use crate::{CrawlEvent, CrawlRequest, Engine, Error};
use unindexed::Unindexed;

impl Engine {
    /// Audits one site, or each, for these kinds of fault.
    pub fn audit(&self, site: Option<&str>, kinds: &[FaultKind]) -> Result<Vec<Audit>, Error> {
        let store = self.published()?;
        chosen_sites(&*store, site)?.iter().map(|site| audit(&*store, site, kinds)).collect()
    }
}

/// Crawls a source and audits it, keeping nothing and building no index.
pub fn audit_source(
    request: &CrawlRequest,
    kinds: &[FaultKind],
    observe: &mut dyn FnMut(CrawlEvent<'_>),
) -> Result<Vec<Audit>, Error> {
    let folder = tempfile::tempdir().map_err(Error::Scratch)?;
    let mut scratch = Engine::new(folder.path());
    scratch.backends = Backends::with_index(Unindexed);
    scratch.crawl(request, observe)?;
    scratch.audit(None, kinds)
}

fn audit(store: &dyn Published, site: &Site, kinds: &[FaultKind]) -> Result<Audit, Error> {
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
