//! Who sent a request, and so which sites they may see.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use trawline_engine::{
    Audience, Deadline, Engine, Error, Filter, RecommendRequest, SearchRequest, SiteRow,
};

use super::problem::Problem;

/// Each hit has its snippets cut, so many hits cost as much as many searches.
const VISITOR_HITS: usize = 100;

/// The kinds of client, from the least trusted to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    /// Anyone. They may search and read the sites of `--public`, within a rate limit.
    Visitor,
    /// A client without the token that seems to be on this machine. A proxy can pass for one, so
    /// it may only read, and only the sites that were crawled without credentials.
    LocalReader,
    /// The holder of the token, who may see and do everything.
    Operator,
}

impl Role {
    /// The time from a request's head until its reply begins.
    pub(super) fn timeout(self) -> Duration {
        Duration::from_secs(if self == Self::Visitor { 15 } else { 120 })
    }
}

/// An extractor of the client's role and sites. A handler of any route that is not the operator's
/// alone must pass every filter and site name through it.
#[derive(Clone, Debug)]
pub struct Access {
    pub role: Role,
    /// `None` if no site is hidden. A client must not learn the name of one that is.
    sites: Option<Arc<[String]>>,
}

impl<S: Sync> FromRequestParts<S> for Access {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let access = parts.extensions.get().cloned();
        access.ok_or_else(|| Problem::internal("a request has not passed the middleware"))
    }
}

impl Access {
    pub const OPERATOR: Self = Self { role: Role::Operator, sites: None };

    /// The sites that `role` may see now. This reads the store.
    pub(super) fn current(role: Role, engine: &Engine) -> Result<Self, Error> {
        let sites = match role {
            Role::Operator => None,
            Role::LocalReader if !engine.hides_sites_from(Audience::Local)? => None,
            Role::LocalReader => Some(engine.visible_sites(Audience::Local)?),
            Role::Visitor => Some(engine.visible_sites(Audience::Public)?),
        };
        Ok(Self { role, sites })
    }

    /// For a route that reveals nothing of what is stored.
    pub(super) fn without_sites(role: Role) -> Self {
        Self { role, sites: Some(Arc::default()) }
    }

    /// Whether this may see every site that `earlier` could.
    pub(super) fn includes(&self, earlier: &Self) -> bool {
        match &earlier.sites {
            None => self.sees_all(),
            Some(sites) => sites.iter().all(|site| self.may_see(site)),
        }
    }

    pub fn is_operator(&self) -> bool {
        self.role == Role::Operator
    }

    pub fn is_visitor(&self) -> bool {
        self.role == Role::Visitor
    }

    pub fn sees_all(&self) -> bool {
        self.sites.is_none()
    }

    pub fn may_see(&self, site: &str) -> bool {
        self.sites.as_ref().is_none_or(|sites| sites.iter().any(|visible| visible == site))
    }

    /// Refuses a hidden site with the same error as one that does not exist.
    pub fn check_site(&self, site: &str) -> Result<(), Error> {
        if self.may_see(site) { Ok(()) } else { Err(Error::UnknownSite(site.to_owned())) }
    }

    /// Narrows a filter to the sites that may be seen.
    pub fn confine(&self, mut filter: Filter) -> Result<Filter, Problem> {
        filter.sites.iter().try_for_each(|site| self.check_site(site))?;
        if let Some(sites) = self.sites.as_ref().filter(|_| filter.sites.is_empty()) {
            // An empty list would let every site pass.
            if sites.is_empty() {
                return Err(self.no_sites());
            }
            filter.sites = sites.to_vec();
        }
        Ok(filter)
    }

    /// Narrows a search, and gives it a deadline. Explanations are costly, so visitors get none.
    pub fn confine_search(&self, request: SearchRequest) -> Result<SearchRequest, Problem> {
        if request.explain && self.is_visitor() {
            return Err(self.needs_token("explain"));
        }
        let deadline = self.deadline_for(request.limit)?;
        Ok(SearchRequest { filter: self.confine(request.filter)?, deadline, ..request })
    }

    /// Narrows a recommendation, and gives it a deadline.
    pub fn confine_recommendation(
        &self,
        request: RecommendRequest,
    ) -> Result<RecommendRequest, Problem> {
        // Its globs are matched against the pages of every site.
        if !request.keywords_from.is_empty() && !self.sees_all() {
            return Err(self.needs_token("keywords_from"));
        }
        let deadline = self.deadline_for(request.limit)?;
        Ok(RecommendRequest { filter: self.confine(request.filter)?, deadline, ..request })
    }

    /// The deadline of a request for this many hits, unless that is too many. Once the client has
    /// been sent a time-out, work for it would be wasted.
    fn deadline_for(&self, hits: usize) -> Result<Deadline, Problem> {
        if hits > VISITOR_HITS && self.is_visitor() {
            let detail = format!("without the token, n must be at most {VISITOR_HITS}");
            return Err(Problem::bad_request(detail));
        }
        Ok(Deadline::after(self.role.timeout()))
    }

    /// The refusal of a parameter that this client may not use.
    fn needs_token(&self, parameter: &str) -> Problem {
        let status =
            if self.is_visitor() { StatusCode::FORBIDDEN } else { StatusCode::UNAUTHORIZED };
        let detail = format!("{parameter} is for the operator; leave it out, or send the token");
        Problem::new(status, detail)
    }

    /// The `site` argument of work on one site or all. A client that may not see all has to name
    /// one, unless it sees only one.
    pub fn site_argument(&self, named: Option<String>) -> Result<Option<String>, Problem> {
        let filter = Filter { sites: Vec::from_iter(named), ..Filter::default() };
        let mut sites = self.confine(filter)?.sites;
        if sites.len() > 1 {
            let detail = "without the token, name one site; /api/sites lists them";
            return Err(Problem::bad_request(detail));
        }
        Ok(sites.pop())
    }

    /// The site to pass to `Engine::show`, `read` or `related` with the name of a `page`, given
    /// the `site` that the request names. This reads the store, so it belongs in `App::blocking`.
    pub fn site_of(
        &self,
        engine: &Engine,
        page: &str,
        site: Option<&str>,
    ) -> Result<Option<String>, Error> {
        match (&self.sites, site) {
            (_, Some(site)) => self.check_site(site).map(|()| Some(site.to_owned())),
            (None, None) => Ok(None),
            (Some(sites), None) => engine.site_holding(page, sites).map(Some),
        }
    }

    /// The sites that may be seen. Only the operator may be shown a row's options or a folder's path.
    pub fn sites(&self, engine: &Engine) -> Result<Vec<SiteRow>, Error> {
        Ok(engine.sites()?.into_iter().filter(|site| self.may_see(&site.name)).collect())
    }

    fn no_sites(&self) -> Problem {
        if self.is_visitor() { Problem::nothing_published() } else { Problem::unauthorized() }
    }
}
