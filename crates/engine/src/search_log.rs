//! Logging what visitors search for.

use trawline_querylog::{QueryLog, Searches};

use crate::{Engine, Error, SearchRequest, SearchResults};

/// Searches on their way to the store. Recording one takes a short lock and no I/O.
#[derive(Default)]
pub struct SearchLog(QueryLog);

impl SearchLog {
    /// Records a search. A further page of results is no search of its own.
    pub fn record(&self, request: &SearchRequest, results: &SearchResults) {
        if request.offset == 0 {
            self.0.note(&request.query, results.total);
        }
    }

    /// Saves the searches that nobody is still typing or, if this is the `last` time, all.
    pub fn save(&self, engine: &Engine, last: bool) -> Result<(), Error> {
        self.0.save(|| Ok(engine.store()?.key_values()), last)
    }
}

impl Engine {
    /// Up to `most` of each sort of search that a [`SearchLog`] has saved.
    pub fn searches(&self, most: u32) -> Result<Searches, Error> {
        Ok(trawline_querylog::top(self.store()?.key_values(), most)?)
    }

    /// Forgets every saved search.
    pub fn clear_searches(&self) -> Result<(), Error> {
        Ok(trawline_querylog::clear(self.store()?.key_values())?)
    }
}
