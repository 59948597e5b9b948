//! Who sent a request, and so which sites they may see.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use trawline_engine::{Engine, Error, Filter, SearchRequest, SiteRow};

use super::problem::Problem;

/// An extractor. The handler of a public route must pass every filter and site name through it.
/// Code that has only a request's parts finds it among their extensions.
#[derive(Clone, Debug)]
pub enum Access {
    /// May see and do everything.
    Operator,
    /// May see these sites, which are those of `--public` that are published, and must not learn
    /// that there are others. On an open route there may be none.
    Visitor(Arc<[String]>),
}

impl<S: Sync> FromRequestParts<S> for Access {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let access = parts.extensions.get().cloned();
        access.ok_or_else(|| Problem::internal("a request has not passed the gate"))
    }
}

impl Access {
    pub fn is_operator(&self) -> bool {
        matches!(self, Self::Operator)
    }

    pub fn may_see(&self, site: &str) -> bool {
        match self {
            Self::Operator => true,
            Self::Visitor(sites) => sites.iter().any(|public| public == site),
        }
    }

    /// Refuses a site that is hidden, in the very words for one that does not exist.
    pub fn check_site(&self, site: &str) -> Result<(), Problem> {
        if self.may_see(site) { Ok(()) } else { Err(Error::UnknownSite(site.to_owned()).into()) }
    }

    /// Narrows a filter to the sites that may be seen.
    pub fn confine(&self, mut filter: Filter) -> Result<Filter, Problem> {
        filter.sites.iter().try_for_each(|site| self.check_site(site))?;
        if let Self::Visitor(sites) = self
            && filter.sites.is_empty()
        {
            // An empty list would let every site pass.
            if sites.is_empty() {
                return Err(Problem::nothing_published());
            }
            filter.sites = sites.to_vec();
        }
        Ok(filter)
    }

    /// Narrows a search. Explanations count words over all sites, so they are the operator's.
    pub fn confine_search(&self, request: SearchRequest) -> Result<SearchRequest, Problem> {
        if request.explain {
            self.require_operator("explain")?;
        }
        Ok(SearchRequest { filter: self.confine(request.filter)?, ..request })
    }

    /// Refuses a visitor the use of a parameter.
    pub fn require_operator(&self, parameter: &str) -> Result<(), Problem> {
        let detail = || format!("{parameter} is for the operator; leave it out, or send the token");
        self.is_operator()
            .then_some(())
            .ok_or_else(|| Problem::new(StatusCode::FORBIDDEN, detail()))
    }

    /// The site to pass to `Engine::show`, `read` or `related` with the name of a `page`, given
    /// the `site` that the request names. This reads the store, so it belongs in `App::blocking`.
    pub fn site_of(
        &self,
        engine: &Engine,
        page: &str,
        site: Option<&str>,
    ) -> Result<Option<String>, Problem> {
        match (self, site) {
            (_, Some(site)) => self.check_site(site).map(|()| Some(site.to_owned())),
            (Self::Operator, None) => Ok(None),
            (Self::Visitor(sites), None) => Ok(Some(engine.site_holding(page, sites)?)),
        }
    }

    /// The sites that may be seen. A row's source and options are for the operator's eyes alone.
    pub fn sites(&self, engine: &Engine) -> Result<Vec<SiteRow>, Problem> {
        Ok(engine.sites()?.into_iter().filter(|site| self.may_see(&site.name)).collect())
    }
}
