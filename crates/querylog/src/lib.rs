//! Counting what visitors search for. Only a query's text and its count are ever stored.
#![expect(clippy::missing_errors_doc, reason = "every function fails only if the store does")]

mod private;
mod typing;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use foldhash::HashMap;
use serde::Serialize;
use trawline_model::{KeyValueStore, StoreError};
use utoipa::ToSchema;

use self::typing::{Debouncer, Search};

/// The kinds of counter in the key-value store.
const SEARCHED: &str = "search";
const ZERO_HITS: &str = "fruitless search";
/// The queries of each kind that a trim keeps. As many may gather before the next, which gives a
/// new query the time to prove common.
const KEPT: u32 = 5_000;

/// A query and how often it was searched for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, ToSchema)]
pub struct SearchCount {
    /// The query, in lower case.
    pub query: String,
    /// How often.
    pub count: u64,
}

/// What visitors have searched for, commonest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, ToSchema)]
pub struct Searches {
    /// Among all searches.
    pub commonest: Vec<SearchCount>,
    /// Among those that found nothing.
    pub fruitless: Vec<SearchCount>,
}

/// Searches on their way to the store. Noting one takes a short lock and no I/O.
#[derive(Default)]
pub struct QueryLog(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    debouncer: Debouncer,
    /// For each query, its searches, and those of them that found nothing.
    counts: HashMap<String, (u32, u32)>,
    /// The queries that may still be saved before the store's are trimmed.
    room: usize,
}

impl QueryLog {
    /// Notes a search that found `total` pages.
    pub fn note(&self, query: &str, total: usize) {
        let text = query.split_whitespace().collect::<Vec<_>>().join(" ");
        if !text.is_empty() {
            let search = Search { text, has_no_hits: total == 0 };
            let mut pending = self.lock();
            let done = pending.debouncer.note(search, Instant::now());
            pending.count(done);
        }
    }

    /// Saves the searches that nobody is still typing or, if this is the `last` time, all.
    /// The store is opened only if there is something to save.
    pub fn save<'a, E: From<StoreError>>(
        &self,
        open: impl FnOnce() -> Result<&'a dyn KeyValueStore, E>,
        last: bool,
    ) -> Result<(), E> {
        let (counts, must_trim) = {
            let mut pending = self.lock();
            let done = pending.debouncer.finish((!last).then(Instant::now));
            pending.count(done);
            if pending.counts.is_empty() {
                return Ok(());
            }
            let room = pending.room.checked_sub(pending.counts.len());
            pending.room = room.unwrap_or(KEPT as usize);
            (std::mem::take(&mut pending.counts), room.is_none())
        };
        let counters = open()?;
        for kind in [SEARCHED, ZERO_HITS] {
            let amounts = counts.iter().map(|(query, &(all, fruitless))| {
                (&**query, if kind == SEARCHED { all } else { fruitless })
            });
            if must_trim {
                counters.trim(kind, KEPT)?;
            }
            counters.add(kind, &amounts.filter(|&(_, amount)| amount > 0).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Pending> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pending {
    fn count(&mut self, searches: impl IntoIterator<Item = Search>) {
        for search in searches.into_iter().filter(|search| !private::may_be(&search.text)) {
            let query = search.text.to_lowercase();
            if self.counts.len() < KEPT as usize || self.counts.contains_key(&query) {
                let (all, fruitless) = self.counts.entry(query).or_default();
                *all = all.saturating_add(1);
                *fruitless = fruitless.saturating_add(search.has_no_hits.into());
            }
        }
    }
}

/// Up to `most` of each sort of search that a [`QueryLog`] has saved.
pub fn top(counters: &dyn KeyValueStore, most: u32) -> Result<Searches, StoreError> {
    let top = |kind| -> Result<Vec<_>, StoreError> {
        let top = counters.top(kind, most)?.into_iter();
        Ok(top.map(|(query, count)| SearchCount { query, count }).collect())
    };
    Ok(Searches { commonest: top(SEARCHED)?, fruitless: top(ZERO_HITS)? })
}

/// Forgets every saved search.
pub fn clear(counters: &dyn KeyValueStore) -> Result<(), StoreError> {
    [SEARCHED, ZERO_HITS].into_iter().try_for_each(|kind| counters.clear(kind))
}
