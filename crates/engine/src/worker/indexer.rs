//! The thread of a worker that indexes the parcels of whoever publishes.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::Duration;

use trawline_model::index::{Index, PageWriter};
use trawline_model::{Store, StoreError};
use trawline_store::{Parcel, PostgresStore};

use super::Notice;
use crate::backoff::Backoff;
use crate::publish::index_parcel;

const IDLE_POLL: Duration = Duration::from_millis(200);
/// Longer than the publisher's, which is the one that waits for a parcel.
const PATIENCE: Duration = Duration::from_mins(2);

pub(super) struct Indexer<'a> {
    store: &'a PostgresStore,
    index: &'a dyn Index,
    /// The build that it works on, by its ticket.
    build: Option<(String, Box<dyn PageWriter>)>,
    /// The ticket of a build that it can't help with.
    shunned: String,
}

impl<'a> Indexer<'a> {
    pub fn new(store: &'a PostgresStore, index: &'a dyn Index) -> Self {
        Self { store, index, build: None, shunned: String::new() }
    }

    pub fn run(&mut self, stop: &AtomicBool, notices: &Sender<Notice>) {
        let mut backoff = Backoff::default();
        while !stop.load(Ordering::Relaxed) {
            // The crew reports a store that is down.
            let Ok(Some(parcel)) = self.store.outbox().take(PATIENCE, &self.shunned) else {
                self.build = None;
                std::thread::sleep(IDLE_POLL);
                continue;
            };
            match self.deliver(&parcel, notices) {
                Ok(()) => backoff.reset(),
                Err(error) => {
                    // If this fails, the parcel is taken again a little later.
                    let _ = self.store.outbox().give_back(&parcel);
                    if !matches!(error, StoreError::Unavailable(_)) {
                        self.shunned = parcel.ticket;
                    }
                    let error = error.into();
                    if backoff.is_news(&error) {
                        notices.send(Notice::Trouble(error)).ok();
                    }
                    backoff.wait(stop);
                }
            }
        }
    }

    /// After a failure it joins anew, since a writer keeps what it could not send.
    fn deliver(&mut self, parcel: &Parcel, notices: &Sender<Notice>) -> Result<(), StoreError> {
        let build = if let Some(build) = self.build.take().filter(|it| it.0 == parcel.ticket) {
            build
        } else {
            notices.send(Notice::Indexing).ok();
            (parcel.ticket.clone(), self.index.join(&parcel.ticket)?)
        };
        index_parcel(&*self.store.read()?, &*build.1, &parcel.bytes)?;
        self.build = Some(build);
        self.store.outbox().acknowledge(parcel)
    }
}
