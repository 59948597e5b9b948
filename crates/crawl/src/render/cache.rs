//! What a crawl has fetched for its browser, so that pages share their scripts.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use tokio::sync::OnceCell;
use trawline_model::{FetchStatus, StatusClass};

use super::loader::{Resource, ResourceRequest, ResourceType};

/// The most bytes that are kept of scripts, and again of all else.
const BYTES: usize = 64 << 20;
/// What an entry is taken to cost beside its key and body.
const OVERHEAD: usize = 1 << 10;

/// Scripts have a partition of their own, since the data of single pages would evict them.
#[derive(Default)]
pub(crate) struct ResourceCache {
    scripts: Mutex<Partition>,
    others: Mutex<Partition>,
}

#[derive(Default)]
struct Partition {
    answers: HashMap<String, Arc<OnceCell<Arc<Resource>>>>,
    bytes: usize,
}

impl ResourceCache {
    /// The answer to `wanted`, which is fetched once for all who ask, unless that fails.
    pub(crate) async fn get(
        &self,
        wanted: &ResourceRequest,
        fetch: impl Future<Output = Result<Arc<Resource>, FetchStatus>>,
    ) -> Result<Arc<Resource>, FetchStatus> {
        let is_shared = matches!(wanted.resource_type, ResourceType::Script | ResourceType::Style);
        let chosen = if is_shared { &self.scripts } else { &self.others };
        let lock = || chosen.lock().unwrap_or_else(PoisonError::into_inner);
        let key = format!("{} {:?}", wanted.url, wanted.headers);
        let cell = {
            let mut kept = lock();
            if kept.bytes > BYTES {
                *kept = Partition::default();
            }
            kept.bytes += if kept.answers.contains_key(&key) { 0 } else { key.len() + OVERHEAD };
            Arc::clone(kept.answers.entry(key).or_default())
        };
        let fill = || async {
            let resource = fetch.await.map_err(Err)?;
            let failure =
                resource.head.failure().filter(|_| !resource.head.status.is_redirection());
            if failure.is_some_and(|failure| failure.status.class() == StatusClass::Failed) {
                return Err(Ok(resource));
            }
            lock().bytes += resource.body.len();
            Ok(resource)
        };
        cell.get_or_try_init(fill).await.cloned().or_else(|unkept| unkept)
    }
}
