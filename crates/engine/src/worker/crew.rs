//! The shifts of one process: a thread for each crawl that it has hosts of.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use trawline_crawl::fetch::Connections;
use trawline_crawl::{Crawl, Focus, Tools};
use trawline_model::narrow;
use trawline_store::{AssignmentId, PostgresShift, PostgresStore};

use super::StopOnDrop;
use crate::backoff::Backoff;
use crate::crawl::topic_of;
use crate::{CrawlRequest, Engine, Error, Unread};

const TICK: Duration = Duration::from_millis(20);
/// How long after finding no work the store is asked again.
const IDLE_POLL: Duration = Duration::from_millis(150);
/// Each shift has a thread and a few megabytes of caches.
const MAX_SHIFTS: usize = 64;

/// What the threads of a worker have to tell.
pub(crate) enum Notice {
    /// The name of a site whose crawl has been joined.
    Joined(String),
    Indexing,
    Unread(AssignmentId, Unread),
    Trouble(Error),
}

pub(crate) struct Crew<'a> {
    store: &'a PostgresStore,
    connections: Arc<Connections>,
    lease: Duration,
    /// The assignments of a `crawl` command, which works on no others, each with the request
    /// that has its secrets and tools.
    own: Option<HashMap<AssignmentId, CrawlRequest>>,
}

type Shifts<'scope> = HashMap<AssignmentId, ScopedJoinHandle<'scope, Result<(), Error>>>;

impl<'a> Crew<'a> {
    pub fn new(
        engine: &Engine,
        store: &'a PostgresStore,
        own: Option<HashMap<AssignmentId, CrawlRequest>>,
    ) -> Self {
        let connections = Arc::new(Connections::new(engine.workload.connections));
        Self { store, connections, lease: engine.workload.lease, own }
    }

    /// Begins shifts for as long as there is work and connections are free, until `stop` is set.
    pub fn run(&self, stop: &AtomicBool, notices: &Sender<Notice>) {
        let (mut backoff, mut look_at) = (Backoff::default(), Instant::now());
        thread::scope(|scope| {
            let (_stop, mut shifts) = (StopOnDrop(stop), Shifts::default());
            while !stop.load(Ordering::Relaxed) {
                let vacancies =
                    clear_ended(&mut shifts).and_then(|()| self.vacancies(&shifts, &mut look_at));
                match vacancies {
                    Ok(vacancies) => {
                        for id in vacancies {
                            backoff.reset();
                            shifts.insert(id, scope.spawn(move || self.shift(id, stop, notices)));
                        }
                        thread::sleep(TICK);
                    }
                    Err(error) => {
                        if backoff.is_news(&error) {
                            notices.send(Notice::Trouble(error)).ok();
                        }
                        backoff.wait(stop);
                    }
                }
            }
        });
    }

    /// The assignments to begin a shift in now.
    fn vacancies(
        &self,
        shifts: &Shifts,
        look_at: &mut Instant,
    ) -> Result<Vec<AssignmentId>, Error> {
        let wanted = self.connections.hosts_wanted().min(MAX_SHIFTS - shifts.len());
        if wanted == 0 || Instant::now() < *look_at {
            return Ok(Vec::new());
        }
        let only: Option<Vec<_>> = self.own.as_ref().map(|own| own.keys().copied().collect());
        let taken: Vec<_> = shifts.keys().copied().collect();
        let found = self.store.vacancies(only.as_deref(), &taken, narrow(wanted))?;
        if found.is_empty() {
            *look_at = Instant::now() + IDLE_POLL;
        } else {
            self.connections.note_taken();
        }
        Ok(found)
    }

    fn shift(
        &self,
        id: AssignmentId,
        stop: &AtomicBool,
        notices: &Sender<Notice>,
    ) -> Result<(), Error> {
        let Some(shift) = self.store.begin_shift(id, self.lease)? else { return Ok(()) };
        notices.send(Notice::Joined(shift.spec.name.clone())).ok();
        match self.crawl(&shift, id, stop, notices) {
            // Another shift, here or elsewhere, may fare better.
            Err(error) if error.may_pass() => Err(error),
            Err(error) => Ok(shift.fail(&error.to_string())?),
            Ok(()) => Ok(()),
        }
    }

    fn crawl(
        &self,
        shift: &PostgresShift<'_>,
        id: AssignmentId,
        stop: &AtomicBool,
        notices: &Sender<Notice>,
    ) -> Result<(), Error> {
        let focus = topic_of(&shift.spec.options)?
            .map(|topic| Focus { scorer: Arc::new(topic), start_pages: shift.start_pages.clone() });
        let bare = CrawlRequest::new("");
        let CrawlRequest { credentials, browser, warc, .. } =
            self.own.as_ref().and_then(|own| own.get(&id)).unwrap_or(&bare);
        let tools = &Tools::new(browser.clone(), warc.clone());
        let crawl = Crawl { spec: &shift.spec, credentials, focus: focus.as_ref(), tools, stop };
        Ok(crawl.work(shift, &self.connections, &mut |url, fetch_status| {
            notices.send(Notice::Unread(id, Unread::at(url, fetch_status))).ok();
        })?)
    }
}

/// Takes out the shifts that have ended, and passes on the failure of one.
fn clear_ended(shifts: &mut Shifts) -> Result<(), Error> {
    let ended = shifts.extract_if(|_, shift| shift.is_finished());
    let outcomes: Vec<_> = ended
        .map(|(_, shift)| shift.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        .collect();
    outcomes.into_iter().collect()
}
