//! Index batches: the encoding in which pages are handed to other processes for indexing.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use trawline_model::index::PageWriter;
use trawline_model::{Published, StoreError};

use super::{IndexTask, lay_out_all};

/// The pages of a batch: enough to fill a bulk request, and few enough that a small site keeps
/// several workers busy.
pub(super) const PAGES: usize = 200;
/// Each batch begins with this, since another release may lay out pages differently.
const RELEASE: &str = env!("CARGO_PKG_VERSION");

#[derive(Serialize, Deserialize)]
struct Batch<'a> {
    /// The boilerplate of each site that has a page in the batch.
    boilerplate: BTreeMap<usize, Vec<u64>>,
    #[serde(borrow)]
    tasks: Vec<IndexTask<'a>>,
}

pub(super) fn encode<'a>(
    tasks: Vec<IndexTask<'a>>,
    boilerplate_of: impl Fn(usize) -> &'a [u64],
) -> Result<Vec<u8>, StoreError> {
    let mut boilerplate = BTreeMap::new();
    for task in &tasks {
        boilerplate.entry(task.site).or_insert_with(|| boilerplate_of(task.site).to_vec());
    }
    postcard::to_stdvec(&(RELEASE, Batch { boilerplate, tasks })).map_err(StoreError::backend)
}

/// Indexes the pages of an encoded batch, and returns once they are durable.
pub fn index_batch(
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
    let Batch { boilerplate, tasks } = postcard::from_bytes(rest).map_err(StoreError::damaged)?;
    let boilerplate_of = |site| boilerplate.get(&site).map_or(&[][..], Vec::as_slice);
    lay_out_all(store, &tasks, |task| task.content, IndexTask::clone, boilerplate_of, &|page| {
        writer.put(page)
    })?;
    writer.flush()
}
