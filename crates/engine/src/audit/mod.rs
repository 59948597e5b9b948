//! Auditing stored sites, or a source that is crawled for that alone.

mod unindexed;

use trawline_audit::{Audit, FaultKind, audit};

use crate::backends::Backends;
use crate::locate::chosen_sites;
use crate::{CrawlEvent, CrawlRequest, Engine, Error};
use unindexed::Unindexed;

impl Engine {
    /// Audits one site, or each, for these kinds of fault.
    pub fn audit(&self, site: Option<&str>, kinds: &[FaultKind]) -> Result<Vec<Audit>, Error> {
        let store = self.published()?;
        chosen_sites(&*store, site)?.iter().map(|site| Ok(audit(&*store, site, kinds)?)).collect()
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
    scratch.backends = Backends::with_index(folder.path(), Unindexed);
    scratch.crawl(request, observe)?;
    scratch.audit(None, kinds)
}
