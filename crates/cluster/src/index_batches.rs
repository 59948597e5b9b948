//! The queue through which a publish shares out its indexing.
//!
//! A batch stays in the queue until it is acknowledged. Indexing a page twice changes nothing, so a
//! batch needs no fencing token: one that is not acknowledged in time is simply taken again.

use std::time::Duration;

use trawline_ingest::IndexQueue;
use trawline_model::StoreError;
use trawline_store::PostgresStore;

use crate::Cluster;

/// How long the publisher waits for a worker's batch, once it has no other to work on.
const VISIBILITY_TIMEOUT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(25);

impl IndexQueue for Cluster {
    fn index_all(
        &self,
        build_id: &str,
        batches: &mut dyn Iterator<Item = Result<Vec<u8>, StoreError>>,
        index_here: &dyn Fn(&[u8]) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        let queue = BatchQueue(self.postgres()?);
        queue.clear()?;
        for pages in batches {
            queue.push(build_id, &pages?)?;
        }
        loop {
            match queue.take(VISIBILITY_TIMEOUT, "")? {
                Some(batch) if batch.build_id == build_id => {
                    index_here(&batch.pages)?;
                    queue.acknowledge(&batch)?;
                }
                // Another process is publishing, so this one has lost the write lock.
                Some(batch) => return queue.release(&batch).and(Err(StoreError::BuildEnded)),
                None if queue.is_done(build_id)? => return Ok(()),
                None => std::thread::sleep(POLL_INTERVAL),
            }
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct BatchQueue<'a>(pub &'a PostgresStore);

/// Some pages to be indexed.
pub(crate) struct IndexBatch {
    id: i64,
    /// The build of the index that they are for.
    pub build_id: String,
    /// The pages, in the publisher's encoding.
    pub pages: Vec<u8>,
}

impl BatchQueue<'_> {
    pub fn push(self, build_id: &str, pages: &[u8]) -> Result<(), StoreError> {
        let sql = "INSERT INTO index_batches (build_id, pages) VALUES ($1, $2)";
        self.0.connection()?.run(sql, &[&build_id, &pages]).map(drop)
    }

    /// Takes a batch that nobody has taken within `timeout`, of any build but `except_build`.
    pub fn take(
        self,
        timeout: Duration,
        except_build: &str,
    ) -> Result<Option<IndexBatch>, StoreError> {
        let sql = "UPDATE index_batches SET taken_at = clock_timestamp() WHERE id = (
                SELECT id FROM index_batches
                WHERE build_id <> $2
                    AND coalesce(taken_at < clock_timestamp() - make_interval(secs => $1), true)
                ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
            RETURNING id, build_id, pages";
        self.0.connection()?.optional(sql, &[&timeout.as_secs_f64(), &except_build], |row| {
            Ok(IndexBatch { id: row.get()?, build_id: row.get()?, pages: row.get()? })
        })
    }

    /// Removes a batch whose pages the index has made durable.
    pub fn acknowledge(self, batch: &IndexBatch) -> Result<(), StoreError> {
        self.0.connection()?.run("DELETE FROM index_batches WHERE id = $1", &[&batch.id]).map(drop)
    }

    /// Lets another process take a batch at once.
    pub fn release(self, batch: &IndexBatch) -> Result<(), StoreError> {
        let sql = "UPDATE index_batches SET taken_at = NULL WHERE id = $1";
        self.0.connection()?.run(sql, &[&batch.id]).map(drop)
    }

    /// Whether every batch of this build has been acknowledged.
    pub fn is_done(self, build_id: &str) -> Result<bool, StoreError> {
        let sql = "SELECT FROM index_batches WHERE build_id = $1 ORDER BY id LIMIT 1";
        Ok(self.0.connection()?.run(sql, &[&build_id])? == 0)
    }

    /// Drops what a failed publish has left. Only the holder of the write lock may do so.
    fn clear(self) -> Result<(), StoreError> {
        self.0.connection()?.run("DELETE FROM index_batches", &[]).map(drop)
    }
}
