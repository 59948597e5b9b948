//! A bounded pool of connections, and the runtime that serves their sockets.

use std::ops::Deref;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::AbortHandle;
use trawline_model::StoreError;

use super::{Address, Columns, Connection, error, wait};

/// The most loans at a time of each [`Term`]. They are counted apart because the holder of a long
/// one may need a brief one, and so could wait for ever if all went to its like.
const LOANS: [usize; 2] = [6, 12];
/// Connections beyond these are closed when they come back.
const MAX_IDLE: usize = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// The signs of life that are sent within the silence that would end a connection.
const BEATS: u32 = 6;

#[derive(Clone, Copy)]
enum Term {
    Brief,
    Long,
}

pub(in crate::postgres) struct Pool {
    pub address: Arc<Address>,
    state: Mutex<State>,
    returned: Condvar,
    handle: Handle,
    /// Taken only when the pool is dropped.
    runtime: Option<Runtime>,
}

#[derive(Default)]
struct State {
    idle: Vec<Connection>,
    loans: [usize; 2],
}

/// A connection that goes back to its pool when it is dropped.
pub(in crate::postgres) struct Loan<'a> {
    pool: &'a Pool,
    term: Term,
    /// Absent only while the loan is being made or ended.
    connection: Option<Connection>,
    holds_locks: bool,
    heartbeat: Option<AbortHandle>,
}

impl Pool {
    pub fn new(address: Address) -> Result<Self, StoreError> {
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(1).thread_name("postgres").enable_all();
        let runtime = builder.build().map_err(StoreError::backend)?;
        Ok(Self {
            address: Arc::new(address),
            state: Mutex::default(),
            returned: Condvar::new(),
            handle: runtime.handle().clone(),
            runtime: Some(runtime),
        })
    }

    /// A connection for a few statements, each answered within `patience`. Its holder must not
    /// ask for another.
    pub fn brief(&self, patience: Duration) -> Result<Loan<'_>, StoreError> {
        self.lend(Term::Brief, Some(patience))
    }

    /// A connection for as long as it takes.
    pub fn long(&self) -> Result<Loan<'_>, StoreError> {
        self.lend(Term::Long, None)
    }

    fn lend(&self, term: Term, patience: Option<Duration>) -> Result<Loan<'_>, StoreError> {
        let is_full = |state: &mut State| state.loans[term as usize] >= LOANS[term as usize];
        let longest = patience.unwrap_or(LONGEST_WAIT);
        let (mut state, waited) =
            wait::blocking(|| self.returned.wait_timeout_while(self.state(), longest, is_full))
                .unwrap_or_else(PoisonError::into_inner);
        if waited.timed_out() {
            return Err(error::down(&self.address.shown, "every connection to it is busy"));
        }
        state.loans[term as usize] += 1;
        state.idle.retain(Connection::is_usable);
        let idle = state.idle.pop();
        drop(state);

        let mut loan =
            Loan { pool: self, term, connection: None, holds_locks: false, heartbeat: None };
        let connection = idle.map_or_else(|| Connection::open(&self.address, &self.handle), Ok)?;
        connection.patience.set(patience);
        loan.connection = Some(connection);
        Ok(loan)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // Dropping a runtime blocks, which tokio forbids within an async task.
        if let Some(runtime) = self.runtime.take() {
            runtime.shutdown_background();
        }
    }
}

impl Loan<'_> {
    /// Takes the lock of this name unless another connection has it, and keeps it until the loan
    /// ends or the connection does. So a kill leaves none behind.
    pub fn try_lock(&mut self, name: &str) -> Result<bool, StoreError> {
        self.holds_locks = true;
        self.one("SELECT pg_try_advisory_lock($1)", &[&self.lock_key(name)], Columns::get)
    }

    /// Has the server end the connection, and so free its locks, if this process is frozen for
    /// `silence`. The kernel answers keep-alives for a frozen process, so those can't tell.
    pub fn end_if_silent(&mut self, silence: Duration) -> Result<(), StoreError> {
        let client = Arc::clone(&self.client);
        let beating = self.pool.handle.spawn(async move {
            while client.check_connection().await.is_ok() {
                tokio::time::sleep(silence / BEATS).await;
            }
        });
        self.heartbeat = Some(beating.abort_handle());
        // PostgreSQL 13 has only the second.
        let sql = "SELECT set_config(name, $1, false) FROM pg_settings
            WHERE name IN ('idle_session_timeout', 'idle_in_transaction_session_timeout')";
        self.run(sql, &[&silence.as_millis().to_string()]).map(drop)
    }
}

impl Connection {
    /// Advisory locks are shared by a whole database, which may hold several stores.
    pub fn lock_key(&self, name: &str) -> i64 {
        trawline_model::UrlKey::of(&format!("trawline {} {name}", self.address.schema)).0
    }
}

impl Deref for Loan<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("a loan keeps its connection until it is dropped")
    }
}

impl Drop for Loan<'_> {
    fn drop(&mut self) {
        let heartbeat = self.heartbeat.take().inspect(AbortHandle::abort);
        let connection = self.connection.take().filter(|db| {
            db.roll_back();
            let is_clean =
                !self.holds_locks || db.script("SELECT pg_advisory_unlock_all()").is_ok();
            // The server would end a connection whose heartbeat has stopped.
            is_clean && db.is_usable() && heartbeat.is_none()
        });
        let mut state = self.pool.state();
        state.loans[self.term as usize] -= 1;
        if state.idle.len() < MAX_IDLE {
            state.idle.extend(connection);
        }
        self.pool.returned.notify_all();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[ignore = "needs TRAWLINE_TEST_POSTGRES"]
    fn a_lock_is_kept_while_its_holder_lives_and_passes_on_once_that_falls_silent() {
        const SILENCE: Duration = Duration::from_secs(6);
        let url = std::env::var("TRAWLINE_TEST_POSTGRES").unwrap();
        let pool = Pool::new(Address::parse(&url, |_| None).unwrap()).unwrap();
        let mut holders = ["idle", "in a transaction"].map(|state| {
            let (mut db, lock) = (pool.long().unwrap(), format!("{state} {}", std::process::id()));
            assert!(db.try_lock(&lock).unwrap());
            db.end_if_silent(SILENCE).unwrap();
            (db, lock)
        });
        holders[1].0.begin("BEGIN").unwrap();
        let is_free = |lock: &str| pool.long().unwrap().try_lock(lock).unwrap();
        std::thread::sleep(SILENCE * 3 / 2);
        assert!(holders.iter().all(|(_, lock)| !is_free(lock)));

        for (db, _) in &mut holders {
            db.heartbeat.take().unwrap().abort();
        }
        for (db, lock) in holders {
            while !is_free(&lock) {
                std::thread::sleep(SILENCE / 30);
            }
            assert!(db.script("SELECT").is_err_and(|error| error.may_pass()));
        }
    }
}
