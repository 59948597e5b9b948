//! Searches on their way to the store.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use foldhash::HashMap;
use jiff::Timestamp;
use jiff::civil::Date;
use trawline_model::{KeyValueStore, StoreError};

use crate::counters::{self, KEPT, Measure, TOTALS, day_of};
use crate::private;
use crate::typing::Debouncer;

/// The most events that wait to be saved, if the store is slow or down.
const MAX_PENDING: usize = 100_000;
/// The store's limit for a counter's name.
const MAX_NAME_BYTES: usize = 1000;

/// What a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// A page with every word.
    Found,
    /// Only pages that lack some word.
    Weak,
    /// Pages for another spelling.
    Corrected,
    /// No page.
    Fruitless,
}

/// Noting a search takes a short lock and no I/O.
#[derive(Default)]
pub struct QueryLog(Mutex<Pending>);

#[derive(Default)]
struct Pending {
    debouncer: Debouncer<Event>,
    events: Vec<Event>,
    /// The day of the last trim, and the names that may still be saved before the next.
    room: Option<(Date, usize)>,
}

#[derive(Clone)]
struct Event {
    query: String,
    /// Empty if it was for several sites and found nothing.
    site: String,
    at: Timestamp,
    action: Action,
}

#[derive(Clone)]
enum Action {
    Searched(Outcome),
    /// The hit with this URL was opened.
    Opened(String),
}

impl QueryLog {
    /// Notes a search of `site`, which is empty if there is no telling which site was meant.
    pub fn note_search(&self, query: &str, site: &str, outcome: Outcome) {
        let Some(event) = Event::new(query, site, Action::Searched(outcome)) else { return };
        let mut pending = self.lock();
        let done = pending.debouncer.note(event.query.clone(), event, Instant::now());
        pending.push(done);
    }

    /// Notes that the hit at `url` of `site` was opened from the results of `query`.
    pub fn note_opened(&self, query: &str, site: &str, url: &str) {
        let Some(event) = Event::new(query, site, Action::Opened(url.to_owned())) else { return };
        let mut pending = self.lock();
        let search = pending.debouncer.settle(&event.query);
        pending.push(search.into_iter().chain([event]));
    }

    /// Saves the searches that nobody is still typing or, if this is the `last` time, all. Only if
    /// there are any is `open` called, for the store and the name of its site if it has just one.
    pub fn save<'a, E: From<StoreError>>(
        &self,
        open: impl FnOnce() -> Result<(&'a dyn KeyValueStore, Option<String>), E>,
        last: bool,
    ) -> Result<(), E> {
        {
            let mut pending = self.lock();
            let done = pending.debouncer.finish((!last).then(Instant::now));
            pending.push(done);
            if pending.events.is_empty() {
                return Ok(());
            }
        }
        let (store, only_site) = open()?;
        let cleared_at = counters::cleared_at(store)?;
        let mut events = std::mem::take(&mut self.lock().events);
        events.retain(|event| Some(event.at) > cleared_at);

        let mut amounts: HashMap<String, HashMap<String, u32>> = HashMap::default();
        for event in &events {
            for (kind, name) in event.counters(only_site.as_deref().unwrap_or_default()) {
                *amounts.entry(kind).or_default().entry(name).or_default() += 1;
            }
        }
        let today = day_of(Timestamp::now());
        if self.lock().must_trim(today, events.len()) {
            counters::trim(store, today)?;
        }
        for (kind, amounts) in amounts {
            store.add(&kind, &amounts.iter().map(|(name, &n)| (&**name, n)).collect::<Vec<_>>())?;
        }
        Ok(())
    }

    fn lock(&self) -> MutexGuard<'_, Pending> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Pending {
    fn push(&mut self, events: impl IntoIterator<Item = Event>) {
        let room = MAX_PENDING.saturating_sub(self.events.len());
        self.events.extend(events.into_iter().take(room));
    }

    /// As many names as a trim keeps may gather before the next, which gives a new query the time
    /// to prove common.
    fn must_trim(&mut self, today: Date, names: usize) -> bool {
        let room =
            self.room.filter(|&(day, _)| day == today).and_then(|it| it.1.checked_sub(names));
        self.room = Some((today, room.unwrap_or(KEPT as usize)));
        room.is_none()
    }
}

impl Event {
    fn new(query: &str, site: &str, action: Action) -> Option<Self> {
        let query = query.split_whitespace().collect::<Vec<_>>().join(" ");
        (!query.is_empty()).then(|| Self {
            query,
            site: site.to_owned(),
            at: Timestamp::now(),
            action,
        })
    }

    /// The kind and name of each counter that it adds to. A private query adds only to the totals.
    fn counters<'a>(&'a self, only_site: &'a str) -> impl Iterator<Item = (String, String)> {
        let (measures, hit) = match &self.action {
            Action::Searched(outcome) => {
                let failure = match outcome {
                    Outcome::Found => None,
                    Outcome::Weak => Some(Measure::Weak),
                    Outcome::Corrected => Some(Measure::Corrected),
                    Outcome::Fruitless => Some(Measure::Fruitless),
                };
                ([Some(Measure::Searched), failure], "")
            }
            Action::Opened(url) => ([Some(Measure::Opened), None], &**url),
        };
        let (day, site) =
            (day_of(self.at), if self.site.is_empty() { only_site } else { &self.site });
        let name = Some(format!("{}\t{site}\t{hit}", self.query.to_lowercase()))
            .filter(|name| name.len() <= MAX_NAME_BYTES && !name.contains('\0'))
            .filter(|_| !private::may_be(&self.query));
        measures.into_iter().flatten().flat_map(move |measure| {
            let total = (TOTALS.to_owned(), format!("{day}\t{site}\t{}", measure.name()));
            name.clone().map(|name| (measure.kind(day), name)).into_iter().chain([total])
        })
    }
}
