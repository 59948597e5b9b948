//! Listing what is stored: sites, pages and links.

use std::ops::ControlFlow;

use serde::Serialize;
use trawline_corpus::{Corpus, LinkResolver, SiteEntries, Visit, each_page, shown_url};
use trawline_ingest::{SiteRegistry, UnfinishedCrawl};
use trawline_model::{CrawlOptions, PageRecord};

use crate::locate::chosen_sites;
use crate::{Engine, Error};

/// A stored site.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct SiteRow {
    /// Its name.
    pub name: String,
    /// Its start URL, folder or file.
    pub source: String,
    /// The number of its pages.
    pub pages: u64,
    /// When its last crawl was published.
    pub crawled_at: jiff::Timestamp,
    /// When its oldest page was read. A page that failed since keeps its copy from then.
    pub oldest_content_at: jiff::Timestamp,
    /// The pages that its last crawl could not read or did not reach, and that keep an older copy.
    pub kept_pages: u64,
    /// Whether it has only the pages that an unfinished first crawl had read.
    pub partial: bool,
    /// Whether a recrawl needs credentials.
    pub needs_credentials: bool,
    /// The options that a recrawl uses.
    pub options: CrawlOptions,
}

/// A stored page.
#[derive(Clone, Debug, PartialEq, Serialize, utoipa::ToSchema)]
pub struct PageRow {
    /// Its web address, else its id.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Its PageRank within its site, scaled by the site's share of all pages. Ranks sum to 1.
    pub rank: f64,
    /// The number of pages of its site that link to it.
    pub inlinks: u32,
    /// The fewest links that lead to it from the start page.
    pub depth: u32,
    /// The name of its site.
    pub site: String,
    /// Its own id, else its path below the site.
    pub id: String,
}

/// A link between two stored pages. PageRank is computed on those within a site.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct LinkRow {
    /// The [`PageRow::url`] of the page that links.
    pub from: String,
    /// That of the page that it leads to, after redirects and duplicates.
    pub to: String,
    /// The text of the first such link, in the main content if there is one.
    pub text: String,
}

impl From<PageRecord> for PageRow {
    fn from(PageRecord { site, id, address, title, rank, inlinks, depth, .. }: PageRecord) -> Self {
        Self { url: address.unwrap_or_else(|| id.clone()), title, rank, inlinks, depth, site, id }
    }
}

impl Engine {
    /// The stored sites, by name; none if nothing is stored.
    pub fn sites(&self) -> Result<Vec<SiteRow>, Error> {
        let sites = match self.published() {
            Err(Error::NothingStored(_)) => Vec::new(),
            published => published?.sites()?,
        };
        let time = |second| jiff::Timestamp::from_second(second).unwrap_or_default();
        let row = |site: trawline_model::Site| SiteRow {
            oldest_content_at: time(site.notes.oldest_copy_at.unwrap_or(site.read_at())),
            kept_pages: site.notes.kept_pages,
            partial: site.notes.is_partial,
            needs_credentials: site.spec.needs_credentials,
            source: site.spec.source,
            name: site.spec.name,
            pages: site.pages,
            crawled_at: time(site.crawled_at),
            options: site.spec.options,
        };
        Ok(sites.into_iter().map(row).collect())
    }

    /// Each site's latest crawl, if that was stopped, failed or was held back, or has not ended.
    /// A site whose first crawl this is may be missing from [`Engine::sites`].
    pub fn unfinished_crawls(&self) -> Result<Vec<UnfinishedCrawl>, Error> {
        Ok(SiteRegistry::read(&*self.backends)?.unfinished())
    }

    /// Passes on up to `limit` pages of one site or all, highest PageRank first.
    pub fn pages<E: From<Error>>(
        &self,
        site: Option<&str>,
        limit: usize,
        mut each: impl FnMut(PageRow) -> Result<(), E>,
    ) -> Result<(), E> {
        let store = self.published()?;
        chosen_sites(&*store, site)?;
        each_page(&*store, site, limit, |page| each(page.into())).map_err(Error::from)?
    }

    /// Passes on each distinct link from the pages of one site or all.
    pub fn links<E: From<Error>>(
        &self,
        site: Option<&str>,
        each: impl FnMut(LinkRow) -> Result<(), E>,
    ) -> Result<(), E> {
        self.links_among(|_| true, site, each)
    }

    /// As [`Engine::links`], as if only the sites whose names pass `is_visible` were stored.
    pub fn links_among<E: From<Error>>(
        &self,
        is_visible: impl Fn(&str) -> bool,
        site: Option<&str>,
        mut each: impl FnMut(LinkRow) -> Result<(), E>,
    ) -> Result<(), E> {
        let store = self.published()?;
        chosen_sites(&*store, site)?;
        let sites = SiteEntries::load(&*store, is_visible).map_err(Error::from)?;
        let corpus = Corpus::new(&sites);
        let url = |page: u32| shown_url(&corpus.pages[page as usize].entry.url);
        // The page whose links are being listed, and where they lead. Its duplicates add to them.
        let mut listed = (u32::MAX, foldhash::HashSet::default());
        let mut list = |visit: Visit| {
            if site.is_some_and(|name| corpus.site_of(visit.page as usize).spec.name != name) {
                return Ok(());
            }
            if listed.0 != visit.page {
                listed = (visit.page, [visit.page].into_iter().collect());
            }
            let mut links: Vec<_> = visit.links().collect();
            links.sort_by_key(|(_, link)| (link.text.len == 0, link.block.is_none()));
            links.into_iter().filter(|&(to, _)| listed.1.insert(to)).try_for_each(|(to, link)| {
                let text = link.text.of(&visit.metadata.links.strings).to_owned();
                each(LinkRow { from: url(visit.page), to: url(to), text })
            })
        };
        let mut outcome = Ok(());
        let listing = LinkResolver::new(&corpus).visit(
            &*store,
            |visit| visit,
            |visit| {
                outcome = list(visit);
                if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            },
        );
        listing.map_err(Error::from)?;
        outcome
    }
}
