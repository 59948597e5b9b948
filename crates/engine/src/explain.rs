//! Why a URL is, or is not, in the index.

use serde::Serialize;
use trawline_model::{Published, Site, Status, Verdict, is_web_address};

use crate::crawl::{PageRelevance, topic_of};
use crate::locate::{
    chosen_sites, locate, route_readings, shown_url, stored_urls, without_secrets,
};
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
    /// The site that this was learned from.
    pub site: String,
    /// The page that first linked to it.
    pub linked_from: Option<String>,
    /// Its relevance, if it is a page of a site that has a topic.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<PageRelevance>,
}

/// How much a site knows about a URL. The best-informed one explains it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Knowledge {
    OutOfScope,
    Unseen,
    Seen,
    Stored,
}

impl Engine {
    /// Says why the URL or id is, or is not, in the index of one site or of any.
    pub fn explain(&self, name: &str, site: Option<&str>) -> Result<UrlExplanation, Error> {
        let store = self.published()?;
        let mut explanations = Vec::new();
        for site in chosen_sites(&*store, site)? {
            let page = match locate(&*store, name, Some(&site.spec.name)) {
                Err(Error::UnknownPage(_)) => None,
                located => Some(located?.page),
            };
            let bare = name.split('#').next().unwrap_or(name);
            let names = route_readings(&site, name).unwrap_or_else(|| vec![(bare, None)]);
            let urls: Vec<_> =
                names.iter().flat_map(|(name, _)| stored_urls(&site, name)).collect();
            let is_known = |url: &&String| {
                matches!(store.sighting(site.crawl, url), Ok(Some(_)))
                    || matches!(store.entry(&site.spec.name, url), Ok(Some(_)))
            };
            let mut url =
                urls.iter().find(is_known).or(urls.last()).map_or(bare, String::as_str).to_owned();
            if let Some(page) = page.as_ref().filter(|_| !site.spec.is_web())
                && store.entry(&site.spec.name, &url)?.is_none()
            {
                url.clone_from(&page.url);
            }
            let (knowledge, explanation) = explain_in(&*store, &site, &url)?;
            let topic = (topic_of(&site.spec.options)?.zip(page.as_ref()))
                .map(|(topic, page)| PageRelevance::of(&*store, &topic, &page.url, page.content))
                .transpose()?;
            explanations.push((
                knowledge,
                UrlExplanation {
                    url: without_secrets(name),
                    searchable: page.is_some(),
                    topic,
                    ..explanation
                },
            ));
        }
        let best = explanations.into_iter().rev().max_by(|a, b| a.0.cmp(&b.0));
        best.map(|(_, explanation)| explanation).ok_or_else(|| self.nothing_stored())
    }
}

fn explain_in(
    store: &dyn Published,
    site: &Site,
    url: &str,
) -> Result<(Knowledge, UrlExplanation), Error> {
    let entry = store.entry(&site.spec.name, url)?;
    let sighting = store.sighting(site.crawl, url)?;
    let linked_from = sighting.as_ref().and_then(|seen| seen.referrer.as_deref()).map(shown_url);
    let seen = sighting.as_ref().and_then(|seen| seen.verdict.as_ref());
    let of =
        |verdict: &Verdict| (verdict.status.name(), sentence(verdict), verdict.status.remedy());
    let cut_short = site.notes.incomplete.as_deref().unwrap_or("the crawl has not finished");

    let (knowledge, (status, reason, remedy)) = if let Some(entry) = entry {
        let duplicate = entry.merged_into.map(|page| Verdict::new(Status::Duplicate, page));
        let (status, reason, remedy) = of(&duplicate.unwrap_or(entry.finding.verdict));
        let parts = match seen {
            Some(verdict) if verdict.status.keeps_copy() => {
                let last = sentence(verdict);
                (
                    status,
                    format!("{reason}, from its last good copy; in the latest crawl it was {last}"),
                    verdict.status.remedy(),
                )
            }
            Some(_) => (status, reason, remedy),
            None => (
                status,
                format!(
                    "{reason}, from its last good copy; the latest crawl did not reach it ({cut_short})"
                ),
                remedy,
            ),
        };
        (Knowledge::Stored, parts)
    } else if let Some(verdict) =
        seen.cloned().or_else(|| trawline_crawl::judge(&site.spec, &site.notes, url))
    {
        (
            if verdict.status == Status::OutOfScope && seen.is_none() {
                Knowledge::OutOfScope
            } else {
                Knowledge::Seen
            },
            of(&verdict),
        )
    } else if sighting.is_some() {
        let reason = format!("linked, but not reached ({cut_short})");
        (Knowledge::Seen, ("not_reached", reason, "raise --max-pages, or run the crawl again"))
    } else if site.spec.options.topic.is_some() && site.notes.incomplete.is_some() {
        let reason = format!("not reached ({cut_short})");
        (Knowledge::Unseen, ("not_reached", reason, "raise --max-pages, or widen --topic"))
    } else if site.spec.is_web() {
        let reason = "never linked: no crawled page or sitemap names it".to_owned();
        (Knowledge::Unseen, ("never_linked", reason, "link to it, or list it in a sitemap"))
    } else if is_web_address(url) && !url.starts_with(&site.notes.root) {
        (Knowledge::OutOfScope, of(&Status::OutOfScope.into()))
    } else {
        let reason =
            "never seen: the source has no such document, or it is hidden or of another type"
                .to_owned();
        (
            Knowledge::Unseen,
            ("never_linked", reason, "check its path below the folder, and crawl again"),
        )
    };
    let site = site.spec.name.clone();
    Ok((
        knowledge,
        UrlExplanation {
            url: String::new(),
            status,
            reason,
            searchable: false,
            remedy,
            site,
            linked_from,
            topic: None,
        },
    ))
}

fn sentence(Verdict { status, detail }: &Verdict) -> String {
    match (status, shown_url(detail)) {
        (_, detail) if detail.is_empty() => status.meaning().to_owned(),
        (Status::Redirect, to) => format!("redirected to {to}"),
        (Status::Duplicate, of) => format!("a duplicate of {of}, and merged into it"),
        (_, detail) => format!("{}: {detail}", status.meaning()),
    }
}
