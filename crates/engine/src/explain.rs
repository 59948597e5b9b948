//! Why a URL is, or is not, in the index.

use std::cmp::Reverse;

use jiff::Timestamp;
use serde::Serialize;
use trawline_corpus::{route_readings, shown_url, stored_urls, without_secrets};
use trawline_ingest::{PageRelevance, topic_of};
use trawline_model::{
    Entry, FetchStatus, PageRecord, Published, Site, Status, UrlState, is_web_address,
};

use crate::locate::{chosen_sites, locate};
use crate::{Engine, Error};

/// What became of a URL.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct UrlExplanation {
    /// The URL, as it was asked about.
    pub url: String,
    /// A [`Status`] by name, or `not_reached` or `never_linked`.
    pub status: &'static str,
    /// The same as a sentence, with the rule, glob, target or error behind it.
    pub reason: String,
    /// Whether search finds a page at it, or where it leads.
    pub searchable: bool,
    /// How to change it; empty where there is nothing to change.
    pub remedy: &'static str,
    /// When its copy was read, if that is kept from an earlier crawl.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>, format = DateTime)]
    pub read_at: Option<Timestamp>,
    /// The site that this was learned from.
    pub site: String,
    /// The page that first linked to it.
    pub linked_from: Option<String>,
    /// Its relevance, if it is a page of a site that has a topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<PageRelevance>,
}

/// How much a site knows about a URL. The best-informed one explains it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchQuality {
    OutOfScope,
    Unseen,
    Seen,
    Stored,
}

/// What became of a URL in one site.
struct UrlOutcome {
    quality: MatchQuality,
    status: &'static str,
    reason: String,
    remedy: &'static str,
}

impl Engine {
    /// Says why the URL or id is, or is not, in the index of one site or of any.
    pub fn explain(&self, name: &str, site: Option<&str>) -> Result<UrlExplanation, Error> {
        self.explain_among(|_| true, name, site)
    }

    /// As [`Engine::explain`], as if only the sites whose names pass `is_visible` were stored.
    pub fn explain_among(
        &self,
        is_visible: impl Fn(&str) -> bool,
        name: &str,
        site: Option<&str>,
    ) -> Result<UrlExplanation, Error> {
        let store = self.published()?;
        let mut sites = chosen_sites(&*store, site)?;
        sites.retain(|site| is_visible(&site.spec.name));
        let explanations = sites.iter().map(|site| explain_in(&*store, site, name));
        let explanations = explanations.collect::<Result<Vec<_>, _>>()?;
        let best = explanations.into_iter().min_by_key(|&(quality, _)| Reverse(quality));
        best.map(|(_, explanation)| explanation).ok_or_else(|| self.nothing_stored())
    }
}

fn explain_in(
    store: &dyn Published,
    site: &Site,
    name: &str,
) -> Result<(MatchQuality, UrlExplanation), Error> {
    let name = &*with_scheme(site, name);
    let page = match locate(store, name, Some(&site.spec.name)) {
        Err(Error::UnknownPage(_)) => None,
        located => Some(located?.page),
    };
    let url = url_meant(store, site, name, page.as_ref())?;
    let url_state = store.url_state(site.crawl, &url)?;
    let seen = url_state.as_ref().and_then(|seen| seen.fetch_status.as_ref());
    let entry = store.entry(&site.spec.name, &url)?;
    let read_at = entry.as_ref().and_then(|entry| Timestamp::from_second(entry.read_at?).ok());
    let UrlOutcome { quality, status, reason, remedy } = match entry {
        Some(entry) => UrlOutcome::of_stored(site, entry, seen),
        None => UrlOutcome::of_absent(site, &url, url_state.as_ref()),
    };
    let topic = (topic_of(&site.spec.options)?.zip(page.as_ref()))
        .map(|(topic, page)| PageRelevance::of(store, &topic, &page.url, page.content));
    let explanation = UrlExplanation {
        url: without_secrets(name),
        status,
        reason,
        searchable: page.is_some(),
        remedy,
        read_at,
        site: site.spec.name.clone(),
        linked_from: url_state.and_then(|seen| seen.referrer).as_deref().map(shown_url),
        topic: topic.transpose()?,
    };
    Ok((quality, explanation))
}

/// The name, with the site's scheme before it if it begins with the site's host.
fn with_scheme(site: &Site, name: &str) -> String {
    let root = site.notes.root.split_once("://").filter(|_| is_web_address(&site.notes.root));
    match root {
        Some((scheme, rest)) if rest.split('/').next() == name.split(['/', '?', '#']).next() => {
            format!("{scheme}://{name}")
        }
        _ => name.to_owned(),
    }
}

/// The URL that `site` has, or would have, for `name`. `page` is the one that the name leads to.
fn url_meant(
    store: &dyn Published,
    site: &Site,
    name: &str,
    page: Option<&PageRecord>,
) -> Result<String, Error> {
    let bare = name.split('#').next().unwrap_or(name);
    let names = route_readings(site, name).unwrap_or_else(|| vec![(bare, None)]);
    let urls: Vec<_> = names.iter().flat_map(|(name, _)| stored_urls(site, name)).collect();
    let is_known = |url: &&String| {
        matches!(store.url_state(site.crawl, url), Ok(Some(_)))
            || matches!(store.entry(&site.spec.name, url), Ok(Some(_)))
    };
    let url = urls.iter().find(is_known).or(urls.last()).map_or(bare, String::as_str);
    Ok(match page.filter(|_| !site.spec.is_web()) {
        Some(page) if store.entry(&site.spec.name, url)?.is_none() => page.url.clone(),
        _ => url.to_owned(),
    })
}

impl UrlOutcome {
    fn of(quality: MatchQuality, fetch_status: &FetchStatus) -> Self {
        let (status, remedy) = (fetch_status.status.name(), fetch_status.status.remedy());
        Self { quality, status, reason: sentence(fetch_status), remedy }
    }

    /// The outcome of a URL that has an entry, given what the latest crawl has `seen` there.
    fn of_stored(site: &Site, entry: Entry, seen: Option<&FetchStatus>) -> Self {
        let duplicate = entry.merged_into.map(|page| FetchStatus::new(Status::Duplicate, page));
        let fate = Self::of(MatchQuality::Stored, &duplicate.unwrap_or(entry.record.fetch_status));
        let (lately, remedy) = match seen {
            Some(seen) if seen.status.keeps_copy() => {
                (format!("in the latest crawl it was {}", sentence(seen)), seen.status.remedy())
            }
            Some(_) => return fate,
            None => (
                format!("the latest crawl did not reach it ({})", why_incomplete(site)),
                fate.remedy,
            ),
        };
        let reason = format!("{}, from its last good copy; {lately}", fate.reason);
        Self { reason, remedy, ..fate }
    }

    /// The outcome of a URL that has no entry.
    fn of_absent(site: &Site, url: &str, url_state: Option<&UrlState>) -> Self {
        let not_reached = |quality, how: &str, remedy| {
            let reason = format!("{how} ({})", why_incomplete(site));
            Self { quality, status: "not_reached", reason, remedy }
        };
        let never_linked = |reason: &str, remedy| Self {
            quality: MatchQuality::Unseen,
            status: "never_linked",
            reason: reason.to_owned(),
            remedy,
        };
        if let Some(fetch_status) = url_state.and_then(|seen| seen.fetch_status.as_ref()) {
            Self::of(MatchQuality::Seen, fetch_status)
        } else if let Some(fetch_status) = trawline_crawl::judge(&site.spec, &site.notes, url) {
            let is_foreign = fetch_status.status == Status::OutOfScope;
            Self::of(
                if is_foreign { MatchQuality::OutOfScope } else { MatchQuality::Seen },
                &fetch_status,
            )
        } else if url_state.is_some() {
            let remedy = "raise --max-pages, or run the crawl again";
            not_reached(MatchQuality::Seen, "linked, but not reached", remedy)
        } else if site.spec.options.topic.is_some() && site.notes.incomplete.is_some() {
            not_reached(MatchQuality::Unseen, "not reached", "raise --max-pages, or widen --topic")
        } else if site.spec.is_web() && site.notes.incomplete.is_some() {
            let how = "not linked from any page that was read, but some were not";
            not_reached(MatchQuality::Unseen, how, "raise --max-pages, or run the crawl again")
        } else if site.spec.is_web() {
            never_linked(
                "never linked: no crawled page or sitemap names it",
                "link to it, or list it in a sitemap",
            )
        } else if is_web_address(url) && !url.starts_with(&site.notes.root) {
            Self::of(MatchQuality::OutOfScope, &Status::OutOfScope.into())
        } else {
            never_linked(
                "never seen: the source has no such document, or it is hidden or of another type",
                "check its path below the folder, and crawl again",
            )
        }
    }
}

/// Why the site's last crawl left some URLs unread.
fn why_incomplete(site: &Site) -> &str {
    site.notes.incomplete.as_deref().unwrap_or("the crawl has not finished")
}

fn sentence(FetchStatus { status, detail }: &FetchStatus) -> String {
    match (status, shown_url(detail)) {
        (_, detail) if detail.is_empty() => status.meaning().to_owned(),
        (Status::Redirect, to) => format!("redirected to {to}"),
        (Status::Duplicate, of) => format!("a duplicate of {of}, and merged into it"),
        (_, detail) => format!("{}: {detail}", status.meaning()),
    }
}
