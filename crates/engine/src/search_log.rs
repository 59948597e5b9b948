//! Logging what visitors search for, and which hits they open.

use trawline_model::with_fragment;
use trawline_querylog::{Outcome, QueryLog, SearchScope, Searches};

use crate::locate::chosen_sites;
use crate::{Engine, Error, SearchRequest, SearchResults};

/// Searches on their way to the store. Recording one takes a short lock and no I/O.
#[derive(Default)]
pub struct SearchLog(QueryLog);

impl SearchLog {
    /// Records a search. A further page of results is no search of its own.
    pub fn record(&self, request: &SearchRequest, results: &SearchResults) {
        let first = results.hits.first();
        let outcome = match first {
            _ if results.total == 0 => Outcome::Fruitless,
            _ if results.corrected.is_some() => Outcome::Corrected,
            Some(hit) if hit.partial => Outcome::Weak,
            _ => Outcome::Found,
        };
        let site = match &*request.filter.sites {
            [site] => site,
            _ => first.map_or("", |hit| &hit.site),
        };
        if request.offset == 0 {
            self.0.note_search(&request.query, site, outcome);
        }
    }

    /// Records that the section at `url` was opened, if it is among `results`. So no client can put
    /// a made-up address into the log.
    pub fn record_opened(&self, results: &SearchResults, url: &str) {
        let mut sections = (results.hits.iter())
            .flat_map(|hit| [&hit.best].into_iter().chain(&hit.sections).map(move |it| (hit, it)));
        if let Some((hit, section)) = sections.find(|(_, section)| section.url == url) {
            // A text fragment differs from query to query, and judgments name anchors.
            let page = if hit.local { &hit.id } else { url.split('#').next().unwrap_or(url) };
            let url = with_fragment(page, section.anchor.as_deref());
            self.0.note_opened(&results.query, &hit.site, &url);
        }
    }

    /// Saves the searches that nobody is still typing or, if this is the `last` time, all.
    pub fn save(&self, engine: &Engine, last: bool) -> Result<(), Error> {
        let open = || {
            let only_site = <[_; 1]>::try_from(engine.sites()?).ok().map(|[site]| site.name);
            Ok((engine.store()?.key_values(), only_site))
        };
        self.0.save(open, last)
    }
}

impl Engine {
    /// The report on the searches that a [`SearchLog`] has saved.
    pub fn searches(&self, scope: &SearchScope) -> Result<Searches, Error> {
        if scope.site.is_some() {
            chosen_sites(&*self.published()?, scope.site.as_deref())?;
        }
        Ok(Searches::read(self.store()?.key_values(), scope)?)
    }

    /// Forgets every search, also those that a server has yet to save.
    pub fn clear_searches(&self) -> Result<(), Error> {
        Ok(trawline_querylog::clear(self.store()?.key_values())?)
    }
}
