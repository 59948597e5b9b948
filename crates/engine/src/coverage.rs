//! What a site's last crawl left out, and why.

use std::collections::BTreeMap;
use std::ops::Range;

use trawline_corpus::shown_url;
use trawline_ingest::is_reported;
use trawline_model::{Published, Site, Status};

use crate::locate::named_site;
use crate::{Engine, Error};

/// How much of a site its last published crawl covered.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Why the crawl may have missed pages, if it may have.
    pub incomplete: Option<String>,
    /// What else the operator should know.
    pub warnings: Vec<String>,
    /// The URLs that did not become pages, by their reason.
    pub reasons: Vec<LeftOut>,
}

/// The URLs that did not become pages for one reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOut {
    /// The reason.
    pub status: Status,
    /// Their number.
    pub count: usize,
    /// Those that were asked for, in the order that the crawl met them.
    pub urls: Vec<LeftOutUrl>,
}

/// A URL that did not become a page.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeftOutUrl {
    /// The URL, or the path below a folder.
    pub url: String,
    /// The rule, glob or error behind it, or where it leads. It may be empty.
    pub detail: String,
    /// The page that first linked to it.
    pub linked_from: Option<String>,
}

impl Engine {
    /// Counts what a site's last crawl left out, and lists the URLs in `window` of each reason.
    pub fn coverage(&self, site: &str, window: Range<usize>) -> Result<Coverage, Error> {
        let store = self.published()?;
        let site = named_site(&*store, site)?;
        let mut found = BTreeMap::<Status, (usize, Vec<(String, String)>)>::new();
        let mut note = |status, url, detail| {
            if is_reported(status, &site.spec) {
                let (count, listed) = found.entry(status).or_default();
                listed.extend(window.contains(count).then_some((url, detail)));
                *count += 1;
            }
        };
        store.records(site.crawl, &mut |entry| {
            note(entry.record.fetch_status.status, entry.url, entry.record.fetch_status.detail);
        })?;
        // Duplicates are found after a crawl, so only the entries tell of them.
        let mut duplicates = store.entries(&site.spec.name)?;
        duplicates.retain(|entry| entry.merged_into.is_some());
        duplicates.sort_unstable_by(|a, b| a.url.cmp(&b.url));
        for entry in duplicates {
            note(Status::Duplicate, entry.url, entry.merged_into.unwrap_or_default());
        }

        let mut reasons = Vec::new();
        for (status, (count, listed)) in found {
            let urls = listed.iter().map(|(url, detail)| describe(&*store, &site, url, detail));
            reasons.push(LeftOut { status, count, urls: urls.collect::<Result<_, _>>()? });
        }
        Ok(Coverage { incomplete: site.notes.incomplete, warnings: site.notes.warnings, reasons })
    }
}

fn describe(
    store: &dyn Published,
    site: &Site,
    url: &str,
    detail: &str,
) -> Result<LeftOutUrl, Error> {
    let referrer = store.url_state(site.crawl, url)?.and_then(|seen| seen.referrer);
    Ok(LeftOutUrl {
        url: shown_url(url),
        detail: shown_url(detail),
        linked_from: referrer.as_deref().map(shown_url),
    })
}
