//! What a crawl did, and what it left out and why.

use std::cmp::Reverse;

use serde::{Deserialize, Deserializer, Serialize};
use trawline_corpus::shown_url;
use trawline_model::{CrawlCounts, Site, SiteSpec, Status, StatusClass};

use crate::PageRelevance;
use crate::reconcile::{FEW_PAGES, Reconciliation};

/// Why a source has no pages, where nothing in it failed.
pub const NO_DOCUMENTS: &str =
    "it holds no HTML, Markdown, text, PDF, docx, odt or JSON Lines; check the path";

/// The result of crawling one site.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct CrawlSummary {
    /// The site's name.
    pub site: String,
    /// The pages that it has now.
    pub pages: u64,
    /// Those that are new.
    pub added: u64,
    /// Those whose content changed.
    pub changed: u64,
    /// The pages that it no longer has.
    pub removed: u64,
    /// The pages that keep their last good copy, because they failed or were not reached.
    pub kept: u64,
    /// The URLs that could not be read, or were not found.
    pub failed: u64,
    /// Whether more URLs failed than were read. What was read is published all the same.
    #[serde(default)]
    pub mostly_failed: bool,
    /// The URLs that a rule left out.
    pub skipped: u64,
    /// Why the crawl may have missed pages, if it may have.
    pub incomplete: Option<String>,
    /// The URLs that did not become pages, by their reason.
    pub reasons: Vec<Reason>,
    /// What else the operator should know.
    pub warnings: Vec<String>,
    /// The site's relevant pages, the most relevant first, if the request asked for them.
    #[serde(skip_deserializing, skip_serializing_if = "Vec::is_empty")]
    pub relevant: Vec<PageRelevance>,
    /// The time that it took, indexing included.
    pub seconds: f64,
}

/// The URLs that did not become pages for one reason.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Reason {
    /// The reason.
    #[schema(value_type = String)]
    pub status: Status,
    /// Their number.
    pub count: u64,
    /// What the reason means.
    pub meaning: &'static str,
    /// How to change it; empty where there is nothing to change.
    pub remedy: &'static str,
    /// The first few, each with its details.
    pub examples: Vec<String>,
}

impl Reason {
    fn new(status: Status, count: u64, examples: Vec<String>) -> Self {
        Self { status, count, meaning: status.meaning(), remedy: status.remedy(), examples }
    }
}

impl<'de> Deserialize<'de> for Reason {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Facts {
            status: Status,
            count: u64,
            examples: Vec<String>,
        }
        Facts::deserialize(deserializer).map(|it| Self::new(it.status, it.count, it.examples))
    }
}

/// Whether the operator is told of a site's URLs that have this status.
#[must_use]
pub fn is_reported(status: Status, site: &SiteSpec) -> bool {
    match status {
        Status::Indexed | Status::Listing => false,
        // A folder has no redirects but its symbolic links, and those to its index files.
        Status::Redirect => site.is_web(),
        _ => true,
    }
}

impl CrawlSummary {
    pub(crate) fn new(site: &Site, reconciled: &Reconciliation, counts: &CrawlCounts) -> Self {
        let example = |(url, detail): &(String, String)| match detail.as_str() {
            "" => shown_url(url),
            detail => format!("{} ({})", shown_url(url), shown_url(detail)),
        };
        let mut counts = counts.by_status.clone();
        *counts.entry(Status::OffTopic).or_default() += reconciled.off_topic;
        let reasons: Vec<Reason> = (counts.into_iter())
            .chain([(Status::Duplicate, reconciled.duplicates)])
            .filter(|&(status, count)| count > 0 && is_reported(status, &site.spec))
            .map(|(status, count)| {
                let examples = reconciled.examples.get(&status).into_iter().flatten();
                Reason::new(status, count, examples.map(example).collect())
            })
            .collect();
        let Reconciliation { added, changed, removed, kept, read, .. } = *reconciled;
        Self { added, changed, removed, kept, ..Self::with_reasons(site, reasons, read) }
    }

    /// The summary of a crawl that `changed` some pages of a site, and found all else as it was.
    pub(crate) fn of_amendment(site: &Site, changed: u64) -> Self {
        let left_out = site.notes.left_out.iter().flatten().cloned();
        let reasons: Vec<_> =
            left_out.map(|(status, count, first)| Reason::new(status, count, first)).collect();
        let duplicates = reasons.iter().find(|it| it.status == Status::Duplicate);
        let read = site.pages + duplicates.map_or(0, |it| it.count);
        Self { changed, ..Self::with_reasons(site, reasons, read) }
    }

    fn with_reasons(site: &Site, reasons: Vec<Reason>, read: u64) -> Self {
        let count = |is_meant: fn(Status) -> bool| {
            reasons.iter().filter(|reason| is_meant(reason.status)).map(|it| it.count).sum()
        };
        let failures = count(|status| status.class() == StatusClass::Failed);
        Self {
            site: site.spec.name.clone(),
            pages: site.pages,
            failed: count(Status::is_problem),
            mostly_failed: failures >= FEW_PAGES && failures > read,
            skipped: count(|status| status.class() == StatusClass::Skipped),
            incomplete: site.notes.incomplete.clone(),
            reasons,
            warnings: site.notes.warnings.clone(),
            ..Self::default()
        }
    }

    /// The message for a crawl that is [`mostly_failed`](Self::mostly_failed).
    #[must_use]
    pub fn failure(&self) -> Option<String> {
        let failures = self.reasons.iter().filter(|it| it.status.class() == StatusClass::Failed);
        let Reason { count, meaning, remedy, .. } = failures.max_by_key(|reason| reason.count)?;
        self.mostly_failed.then(|| {
            format!(
                "most pages of \"{}\" failed ({count} {meaning}), and only the rest are published; \
                 {remedy}",
                self.site
            )
        })
    }

    /// What the crawl found in place of pages, and the remedy.
    pub(crate) fn why_no_pages(&self) -> String {
        let mut reasons: Vec<_> = self.reasons.iter().filter(|it| !it.remedy.is_empty()).collect();
        // Failures come first, and advice on a few skipped URLs would only bury them.
        reasons.sort_by_key(|it| (!it.status.is_problem(), Reverse(it.count)));
        let failed = self.commonest_failure().map_or(0, |it| it.count);
        let causes: Vec<String> = (reasons.into_iter())
            .filter(|it| it.status.is_problem() || it.count > failed)
            .map(|Reason { count, meaning, remedy, examples, .. }| {
                format!(
                    "{count} {meaning}, such as {}; {remedy}",
                    examples.first().map_or("", String::as_str)
                )
            })
            .collect();
        if causes.is_empty() {
            return NO_DOCUMENTS.to_owned();
        }
        causes.join(". ")
    }

    /// The reason that most of the URLs that failed have.
    pub(crate) fn commonest_failure(&self) -> Option<&Reason> {
        self.reasons.iter().filter(|it| it.status.is_problem()).max_by_key(|it| it.count)
    }
}
