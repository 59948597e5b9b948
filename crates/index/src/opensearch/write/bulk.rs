//! Bulk requests, which are retried until OpenSearch has accepted every write.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use serde::Deserialize;
use serde_json::{Value, json};
use trawline_model::StoreError;

use super::multipart;
use crate::opensearch::error::{ErrorCause, unavailable};
use crate::opensearch::transport::{Client, Request};

/// The size at which a request is sent, and the most that one write may have. So a request stays
/// below the 10 MB that small managed clusters take.
const BATCH_BYTES: usize = 4 << 20;
/// An update is a few bytes, yet indexes its whole document again, so writes are counted too.
const BATCH_ITEMS: usize = 2000;

/// Writes through one alias, from any number of threads. Every write is idempotent.
pub(crate) struct Bulk {
    client: Client,
    alias: String,
    waiting: Mutex<Batch>,
    /// Shared by the threads that are sending, so that a flush can wait for them.
    sending: RwLock<()>,
}

#[derive(Default)]
struct Batch {
    /// The lines of each write.
    items: Vec<Vec<u8>>,
    bytes: usize,
}

#[derive(Deserialize)]
struct Reply {
    items: Vec<BTreeMap<String, Outcome>>,
}

#[derive(Deserialize)]
struct Outcome {
    status: u16,
    error: Option<ErrorCause>,
}

impl Bulk {
    pub(super) fn new(client: Client, alias: String) -> Self {
        Self { client, alias, waiting: Mutex::default(), sending: RwLock::default() }
    }

    pub(crate) fn index(&self, id: &str, document: &Value) -> Result<(), StoreError> {
        let lines = format!("{}\n{document}\n", json!({ "index": { "_id": id } }));
        if lines.len() <= BATCH_BYTES {
            return self.add(lines);
        }
        // Each has a request of its own, since a batch's writes may be retried in any order.
        let updates = multipart::updates(document, BATCH_BYTES / 2);
        updates.iter().try_for_each(|it| self.send(&mut vec![update_lines(id, it).into_bytes()]))
    }

    pub(super) fn update(&self, id: &str, change: &Value) -> Result<(), StoreError> {
        self.add(update_lines(id, change))
    }

    pub(super) fn delete(&self, id: &str) -> Result<(), StoreError> {
        self.add(format!("{}\n", json!({ "delete": { "_id": id } })))
    }

    /// Returns once OpenSearch has all that was written before, by any thread.
    pub(super) fn flush(&self) -> Result<(), StoreError> {
        let _alone = self.sending.write().unwrap_or_else(PoisonError::into_inner);
        let batch = std::mem::take(&mut *self.waiting());
        self.send_batch(batch)
    }

    fn add(&self, lines: String) -> Result<(), StoreError> {
        let _among_others = self.sending.read().unwrap_or_else(PoisonError::into_inner);
        let mut waiting = self.waiting();
        waiting.push(lines.into_bytes());
        if waiting.bytes < BATCH_BYTES && waiting.items.len() < BATCH_ITEMS {
            return Ok(());
        }
        let batch = std::mem::take(&mut *waiting);
        drop(waiting);
        self.send_batch(batch)
    }

    /// Writes that fail are queued again, so that no later flush succeeds without them.
    fn send_batch(&self, Batch { mut items, .. }: Batch) -> Result<(), StoreError> {
        let outcome = if items.is_empty() { Ok(()) } else { self.send(&mut items) };
        let mut waiting = self.waiting();
        for item in items {
            waiting.push(item);
        }
        outcome
    }

    /// Leaves in `items` those that could not be written.
    fn send(&self, items: &mut Vec<Vec<u8>>) -> Result<(), StoreError> {
        let outcome = self.client.retry(|| self.try_once(items));
        outcome.map_err(|error| match error {
            StoreError::StaleIndex(_) => StoreError::BuildEnded,
            other => other,
        })
    }

    /// Leaves in `items` those that were rejected, as some may be in a reply of status 200.
    fn try_once(&self, items: &mut Vec<Vec<u8>>) -> Result<(), StoreError> {
        // Without `require_alias`, a late write would make an index of the alias's name.
        let path = format!(
            "{}/_bulk?require_alias=true&filter_path=items.*.status,items.*.error",
            self.alias
        );
        let reply: Reply = self.client.once(&Request::lines(path, items.concat()))?;
        let outcomes: Vec<_> = reply.items.into_iter().flat_map(BTreeMap::into_values).collect();
        if outcomes.len() != items.len() {
            return Err(unavailable("it left some writes unanswered"));
        }
        let mut rejections = outcomes.iter().map(|outcome| outcome.error.is_some());
        items.retain(|_| rejections.next().unwrap_or(true));
        let errors = outcomes.iter().filter_map(|it| Some(it.error.as_ref()?.explain(it.status)));
        // If any error is permanent, retrying for the transient ones is useless.
        errors.min_by_key(|error| matches!(error, StoreError::Unavailable(_))).map_or(Ok(()), Err)
    }

    fn waiting(&self) -> MutexGuard<'_, Batch> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn update_lines(id: &str, change: &Value) -> String {
    format!("{}\n{change}\n", json!({ "update": { "_id": id, "retry_on_conflict": 3 } }))
}

impl Batch {
    fn push(&mut self, item: Vec<u8>) {
        self.bytes += item.len();
        self.items.push(item);
    }
}
