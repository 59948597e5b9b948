//! Sharing out a publish's indexing among a cluster's workers, in parcels of pages.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use trawline_model::index::PageWriter;
use trawline_model::{Published, StoreError};
use trawline_store::Outbox;

use super::indexing::{Task, put_all};

/// Enough to fill a bulk request, and few enough for a small site to keep several workers busy.
pub(super) const PAGES: usize = 200;
/// How long the publisher waits for a worker's parcel, once it has no other to work on.
const PATIENCE: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(25);
/// Another release may lay out pages differently.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

/// All that a worker needs to index some pages, beside their content.
#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    /// The blocks that each of the pages' sites repeats.
    boilerplate: BTreeMap<usize, Vec<u64>>,
    #[serde(borrow)]
    tasks: Vec<Task<'a>>,
}

/// Has `pages` indexed by whoever is free, this process included, and waits until all are.
pub(super) fn share<'a>(
    (store, outbox): (&dyn Published, Outbox<'_>),
    (writer, ticket): (&dyn PageWriter, &str),
    pages: &[usize],
    task: impl Fn(usize) -> Task<'a>,
    boilerplate: &[Vec<u64>],
) -> Result<(), StoreError> {
    outbox.clear()?;
    for pages in pages.chunks(PAGES) {
        let tasks: Vec<_> = pages.iter().map(|&page| task(page)).collect();
        let mut contents = Contents { boilerplate: BTreeMap::new(), tasks };
        for &Task { site, .. } in &contents.tasks {
            contents.boilerplate.entry(site).or_insert_with(|| boilerplate[site].clone());
        }
        let bytes = postcard::to_stdvec(&(RELEASE, contents)).map_err(StoreError::backend)?;
        outbox.post(ticket, &bytes)?;
    }
    loop {
        match outbox.take(PATIENCE, "")? {
            Some(parcel) if parcel.ticket == ticket => {
                index_parcel(store, writer, &parcel.bytes)?;
                outbox.acknowledge(&parcel)?;
            }
            // Another process publishes, so this one has lost the write lock.
            Some(parcel) => return outbox.give_back(&parcel).and(Err(StoreError::BuildEnded)),
            None if outbox.is_done(ticket)? => return Ok(()),
            None => std::thread::sleep(POLL),
        }
    }
}

/// Indexes the pages of a parcel, and returns once they are durable.
pub(crate) fn index_parcel(
    store: &dyn Published,
    writer: &dyn PageWriter,
    bytes: &[u8],
) -> Result<(), StoreError> {
    let (release, rest) = postcard::take_from_bytes::<&str>(bytes).map_err(StoreError::damaged)?;
    if release != RELEASE {
        return Err(StoreError::Refused(format!(
            "trawline {release} is publishing, and this is {RELEASE}; run one release on every machine"
        )));
    }
    let Contents { boilerplate, tasks } =
        postcard::from_bytes(rest).map_err(StoreError::damaged)?;
    let repeated = |site| boilerplate.get(&site).map_or(&[][..], Vec::as_slice);
    put_all(store, writer, &tasks, |task| task.content, Task::clone, repeated)?;
    writer.flush()
}
