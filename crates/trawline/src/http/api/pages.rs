//! The endpoints of the commands `sites`, `pages`, `links`, `show` and `explain`.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use trawline_engine::{
    Document, Error, LinkRow, PageRow, SiteRow, UnfinishedCrawl, UrlExplanation, is_web_address,
};
use utoipa::{IntoParams, ToSchema};

use super::Reply;
use crate::http::query::{Query, within};
use crate::http::{Access, App};

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Page {
    /// A page's URL or id, perhaps with the anchor of a section
    #[param(example = "search.md")]
    url: String,
    /// Its site, where several have such a page
    site: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Pagination {
    /// Only this site
    site: Option<String>,
    /// The number of rows
    #[param(default = 100, minimum = 1, maximum = 10000)]
    n: Option<usize>,
    /// The number of rows to skip
    offset: Option<usize>,
}

/// A stored site. Its options, and a folder's path, are left out.
#[derive(Serialize, ToSchema)]
pub(super) struct Site {
    /// Its name.
    name: String,
    /// Its start URL, if it has one.
    source: Option<String>,
    /// The number of its pages.
    pages: u64,
    /// When its last crawl was published.
    #[schema(format = DateTime)]
    crawled_at: String,
    /// When its oldest page was read.
    #[schema(format = DateTime)]
    oldest_content_at: String,
    /// The pages that its last crawl did not read, and that keep an older copy.
    kept_pages: u64,
    /// Whether it has only the pages that an unfinished first crawl had read.
    partial: bool,
    /// Its latest crawl, if that is not published in full.
    unfinished_crawl: Option<UnfinishedCrawl>,
}

/// List the stored sites
#[utoipa::path(
    get, path = "/api/sites", responses((status = OK, description = "By name", body = Vec<Site>))
)]
pub(super) async fn sites(State(app): State<Arc<App>>, access: Access) -> Reply<Vec<Site>> {
    app.blocking(move |engine| {
        // An unfinished crawl may have had credentials, though the published one had none.
        let unfinished =
            if access.is_operator() { engine.unfinished_crawls()? } else { Vec::new() };
        let site = |row: SiteRow| Site {
            unfinished_crawl: unfinished.iter().find(|crawl| crawl.site == row.name).cloned(),
            name: row.name,
            source: Some(row.source).filter(|source| is_web_address(source)),
            pages: row.pages,
            crawled_at: row.crawled_at.to_string(),
            oldest_content_at: row.oldest_content_at.to_string(),
            kept_pages: row.kept_pages,
            partial: row.partial,
        };
        Ok(Json(access.sites(engine)?.into_iter().map(site).collect()))
    })
    .await
}

/// List the crawls that were not published
///
/// Each site's latest crawl, if it was stopped, failed or was held back. First crawls are included.
#[utoipa::path(
    get, path = "/api/unfinished-crawls",
    responses((status = OK, description = "By site", body = Vec<UnfinishedCrawl>))
)]
pub(super) async fn unfinished_crawls(State(app): State<Arc<App>>) -> Reply<Vec<UnfinishedCrawl>> {
    app.blocking(move |engine| Ok(Json(engine.unfinished_crawls()?))).await
}

/// List the stored pages
#[utoipa::path(
    get, path = "/api/pages", params(Pagination),
    responses((status = OK, description = "Highest PageRank first", body = Vec<PageRow>))
)]
pub(super) async fn pages(
    State(app): State<Arc<App>>,
    access: Access,
    Query(pagination): Query<Pagination>,
) -> Reply<Vec<PageRow>> {
    pagination.site.iter().try_for_each(|site| access.check_site(site))?;
    app.blocking(move |engine| {
        pagination.of(|site, each| {
            engine.pages(site, usize::MAX, |page| {
                if access.may_see(&page.site) { each(page) } else { Ok(()) }
            })
        })
    })
    .await
}

/// List the links between stored pages
#[utoipa::path(
    get, path = "/api/links", params(Pagination),
    responses((status = OK, description = "Each distinct link", body = Vec<LinkRow>))
)]
pub(super) async fn links(
    State(app): State<Arc<App>>,
    access: Access,
    Query(pagination): Query<Pagination>,
) -> Reply<Vec<LinkRow>> {
    pagination.site.iter().try_for_each(|site| access.check_site(site))?;
    app.costly(move |engine| {
        pagination.of(|site, each| engine.links_among(|name| access.may_see(name), site, each))
    })
    .await
}

/// Read a stored page or section
#[utoipa::path(
    get, path = "/api/show", params(Page),
    responses((status = OK, description = "As text, Markdown and sections", body = Document))
)]
pub(super) async fn show(
    State(app): State<Arc<App>>,
    access: Access,
    Query(Page { url, site }): Query<Page>,
) -> Reply<Document> {
    app.blocking(move |engine| {
        let site = access.site_of(engine, &url, site.as_deref())?;
        Ok(Json(engine.show(&url, site.as_deref())?))
    })
    .await
}

/// Say why a URL is, or is not, in the index
#[utoipa::path(
    get, path = "/api/explain", params(Page),
    responses((status = OK, description = "What became of it", body = UrlExplanation))
)]
pub(super) async fn explain(
    State(app): State<Arc<App>>,
    access: Access,
    Query(Page { url, site }): Query<Page>,
) -> Reply<UrlExplanation> {
    site.iter().try_for_each(|site| access.check_site(site))?;
    app.blocking(move |engine| {
        Ok(Json(engine.explain_among(|name| access.may_see(name), &url, site.as_deref())?))
    })
    .await
}

/// Why a listing ended early.
enum EarlyExit {
    Full,
    Failed(Error),
}

impl From<Error> for EarlyExit {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Pagination {
    /// The `n` rows after `offset` of what `list` passes on.
    fn of<T>(
        &self,
        list: impl FnOnce(
            Option<&str>,
            &mut dyn FnMut(T) -> Result<(), EarlyExit>,
        ) -> Result<(), EarlyExit>,
    ) -> Reply<Vec<T>> {
        let (limit, mut to_skip) = (within("n", self.n, 100, 10_000)?, self.offset.unwrap_or(0));
        let mut rows = Vec::new();
        let outcome = list(self.site.as_deref(), &mut |row| {
            rows.extend((to_skip == 0).then_some(row));
            to_skip = to_skip.saturating_sub(1);
            if rows.len() < limit { Ok(()) } else { Err(EarlyExit::Full) }
        });
        match outcome {
            Err(EarlyExit::Failed(error)) => Err(error.into()),
            _ => Ok(Json(rows)),
        }
    }
}
