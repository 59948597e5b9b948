//! The Insights screen: what a site or a page says, how it is linked, and what it is about.

mod cloud;
mod link_graph;
mod phrases;
mod titles;
mod topics;

use std::sync::Arc;

use askama::Template;
use axum::extract::State;
use axum::routing::get;
use trawline_engine::{
    Engine, Error, Filter, Hit, Insights, Neighbours, OnMiss, PageRow, PhraseSummary,
    SearchRequest, SiteRow,
};

use super::screen_url::{Chip, ScreenUrl};
use super::{Screen, filters, parts, reader, render};
use crate::http::params::Params;
use crate::http::problem::Problem;
use crate::http::{Access, App, Routes};
use cloud::CloudPart;
use link_graph::LinkGraph;
use phrases::PhraseTable;
use topics::TopicTree;

const PATH: &str = "/insights";

/// The pages that are offered for what is typed into "Find a page".
const MATCHES: usize = 6;

pub(super) fn routes() -> Routes {
    Routes::default()
        .local_route(PATH, get(screen))
        .local_route("/insights/cloud.png", get(cloud::png))
        .local_route("/insights/cloud.svg", get(cloud::svg))
}

#[derive(Template)]
#[template(path = "insights/empty.html")]
struct NoSites;

/// Each part that is `None` is pending.
#[derive(Template)]
#[template(path = "insights/screen.html")]
struct InsightsPage {
    screen_url: ScreenUrl,
    site: SiteRow,
    /// The sum of the PageRank of its pages, which is its share of all stored pages.
    site_rank: f64,
    sites: Vec<Chip>,
    page: Option<PageRow>,
    /// What was typed into "Find a page", and the id and title of each page that it finds.
    found: Option<(String, Vec<(String, String)>)>,
    summary: Option<Arc<PhraseSummary>>,
    cloud: Option<CloudPart>,
    phrases: Option<PhraseTable>,
    /// The site's best ranked pages, or those that the page is linked with.
    ranked: Vec<Ranked>,
    graph: Option<LinkGraph>,
    neighbours: Option<Neighbours>,
    topics: Option<TopicTree>,
}

/// A page in a table and in the picture beside it.
struct Ranked {
    page: PageRow,
    /// Its title, without what the site adds to every title.
    label: String,
    address: String,
    /// Its PageRank as a share of the highest in the table.
    share: f64,
}

async fn screen(State(app): State<Arc<App>>, access: Access, params: Params) -> Screen {
    parts::draw(app, PATH.to_owned(), params, move |engine, screen_url, on_miss| {
        let sites = access.sites(engine)?;
        let Some(name) = screen_url.params.get("site").or(sites.first().map(|site| &*site.name))
        else {
            return Ok(render(&NoSites));
        };
        let params = screen_url.params.with("site", Some(name));
        Ok(render(&InsightsPage::new(engine, &sites, &params, on_miss)?))
    })
    .await
}

impl InsightsPage {
    fn new(
        engine: &Engine,
        sites: &[SiteRow],
        params: &Params,
        on_miss: OnMiss,
    ) -> Result<Self, Problem> {
        let (name, screen_url) =
            (params.required("site")?, ScreenUrl::new(PATH.into(), params.with("find", None)));
        let site = sites.iter().find(|site| site.name == name);
        let site = site.ok_or_else(|| Error::UnknownSite(name.to_owned()))?.clone();
        let insights = engine.insights(name, params.get("page"), on_miss)?;
        let (summary, anew) = (insights.phrase_summary()?, screen_url.at(PATH, &["site"]));
        let typed = params.get("find").map(str::trim).filter(|typed| !typed.is_empty());
        let all_pages: u64 = engine.sites()?.iter().map(|it| it.pages).sum();
        #[expect(clippy::cast_precision_loss, reason = "there are far fewer than 2^52 pages")]
        let site_rank = site.pages.max(1) as f64 / all_pages.max(1) as f64;
        let mut screen = Self {
            site_rank,
            sites: sites.iter().map(|it| anew.chip(&it.name, ("site", &it.name), &[])).collect(),
            page: insights.page().cloned(),
            found: typed.map(|typed| find(engine, name, typed)).transpose()?,
            cloud: CloudPart::new(&insights, &screen_url)?,
            phrases: summary.as_deref().map(|it| PhraseTable::new(it, &screen_url)).transpose()?,
            summary,
            site,
            screen_url,
            ranked: Vec::new(),
            graph: None,
            neighbours: None,
            topics: None,
        };
        match insights.page() {
            Some(page) => screen.add_neighbours(&insights, page)?,
            None => screen.add_hubs_and_topics(&insights)?,
        }
        Ok(screen)
    }

    fn add_hubs_and_topics(&mut self, insights: &Insights<'_>) -> Result<(), Error> {
        let hubs = insights.hubs()?;
        self.ranked = self.rank(hubs.pages);
        self.graph = hubs.ties.map(|ties| LinkGraph::of_hubs(&self.ranked, &ties));
        self.topics = insights.topics()?.map(|it| TopicTree::new(&it));
        Ok(())
    }

    fn add_neighbours(&mut self, insights: &Insights<'_>, page: &PageRow) -> Result<(), Error> {
        self.neighbours = insights.neighbours(page)?;
        if let Some(Neighbours { sources, targets, .. }) = &self.neighbours {
            self.ranked = self.rank([&sources[..], targets].concat());
            self.graph = Some(LinkGraph::around_page(&self.ranked, sources.len()));
        }
        Ok(())
    }

    fn rank(&self, pages: Vec<PageRow>) -> Vec<Ranked> {
        let highest = pages.iter().map(|page| page.rank).fold(f64::MIN_POSITIVE, f64::max);
        let labels = titles::shortened(&pages);
        let ranked = |(page, label): (PageRow, String)| Ranked {
            address: self.address_of(&page.id),
            share: page.rank / highest,
            page,
            label,
        };
        pages.into_iter().zip(labels).map(ranked).collect()
    }

    /// The insights into a page or, without an id, into the site.
    fn address_of(&self, id: &str) -> String {
        self.screen_url.at(PATH, &["site"]).with(&[("page", id)])
    }

    /// A page's share of its site's PageRank.
    fn page_rank(&self, page: &PageRow) -> String {
        percent(page.rank / self.site_rank)
    }

    fn reader(page: &PageRow) -> String {
        reader::address(&page.site, &page.id, None)
    }

    /// Whether the page at this place of the table links to the page of the screen.
    fn is_source(&self, place: usize) -> bool {
        self.neighbours.as_ref().is_some_and(|it| place < it.sources.len())
    }

    /// Whether the site is so large that only its best ranked pages were read.
    fn is_sampled(&self) -> bool {
        let is_short = |summary: &Arc<PhraseSummary>| (summary.pages as u64) < self.site.pages;
        self.page.is_none() && self.summary.as_ref().is_some_and(is_short)
    }

    fn is_pending(&self) -> bool {
        let lacks_topics = self.page.is_none() && self.topics.is_none();
        self.cloud.is_none() || self.phrases.is_none() || self.graph.is_none() || lacks_topics
    }
}

/// The page with this URL or id, and those that a search finds.
fn find(
    engine: &Engine,
    site: &str,
    typed: &str,
) -> Result<(String, Vec<(String, String)>), Error> {
    let named = engine.insights(site, Some(typed), OnMiss::Skip).ok();
    let mut pages =
        Vec::from_iter(named.and_then(|it| it.page().map(|it| (it.id.clone(), it.title.clone()))));
    let filter = Filter { sites: vec![site.to_owned()], ..Filter::default() };
    let request = SearchRequest { limit: MATCHES, filter, ..SearchRequest::new(typed) };
    for Hit { id, title, .. } in engine.search(&request)?.hits {
        if pages.iter().all(|(known, _)| *known != id) {
            pages.push((id, title));
        }
    }
    Ok((typed.to_owned(), pages))
}

/// A share as a percentage, with the decimals that its size calls for.
fn percent(share: f64) -> String {
    let decimals = [0.1, 0.001, 0.0001].iter().filter(|&&least| share < least).count() + 1;
    if share == 0.0 { "0%".to_owned() } else { format!("{:.decimals$}%", share * 100.0) }
}
