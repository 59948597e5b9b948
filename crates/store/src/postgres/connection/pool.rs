//! A bounded pool of connections.

use std::ops::Deref;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::task::AbortHandle;
use trawline_model::StoreError;

use super::{Address, Columns, Connection, error};

/// The most connections that are in use at once for each [`Usage`]. The limits are separate because
/// the holder of a long-lived connection may need a brief one too, and one limit could deadlock.
const MAX_IN_USE: [usize; 2] = [6, 12];
/// Connections beyond these are closed when they come back.
const MAX_IDLE: usize = 6;
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// A busy pooler may give two clients a process each by chance, but hardly the same ones this often.
const POOLER_PROBES: usize = 3;
/// The heartbeats that are sent within one idle time-out.
const HEARTBEATS: u32 = 6;

#[derive(Clone, Copy)]
enum Usage {
    Brief,
    Long,
}

pub(in crate::postgres) struct Pool {
    pub address: Arc<Address>,
    state: Mutex<State>,
    returned: Condvar,
}

#[derive(Default)]
struct State {
    idle: Vec<Connection>,
    in_use: [usize; 2],
}

/// A connection that goes back to its pool when it is dropped.
pub struct PooledConnection<'a> {
    pool: &'a Pool,
    usage: Usage,
    /// Absent only while it is being checked out or returned.
    connection: Option<Connection>,
    holds_locks: bool,
    heartbeat: Option<AbortHandle>,
}

impl Pool {
    /// Connects, unless the address is that of a pooler which passes sessions from client to client.
    /// Locks and settings would then pass along with them, so this is found out before any is set.
    pub fn open(address: Address) -> Result<Self, StoreError> {
        let address = Arc::new(address);
        let pair = [Connection::connect(&address)?, Connection::connect(&address)?];
        let processes =
            || Ok::<_, StoreError>([pair[0].server_process()?, pair[1].server_process()?]);
        let first = processes()?;
        for _ in 0..POOLER_PROBES {
            if first[0] == first[1] || processes()? != first {
                return Err(StoreError::Refused(format!(
                    "can't use {}: it is a connection pooler in transaction mode, such as PgBouncer, \
                     and trawline holds locks for a whole session; name PostgreSQL itself, or set \
                     pool_mode = session",
                    address.shown
                )));
            }
        }
        let idle = pair.into_iter().map(Connection::configured).collect::<Result<_, _>>()?;
        let state = Mutex::new(State { idle, ..State::default() });
        Ok(Self { address, state, returned: Condvar::new() })
    }

    /// A connection for a few statements, each answered within `timeout`. Its holder must not
    /// ask for another.
    pub fn brief(&self, timeout: Duration) -> Result<PooledConnection<'_>, StoreError> {
        self.check_out(Usage::Brief, Some(timeout))
    }

    /// A connection for as long as it takes.
    pub fn long(&self) -> Result<PooledConnection<'_>, StoreError> {
        self.check_out(Usage::Long, None)
    }

    fn check_out(
        &self,
        usage: Usage,
        timeout: Option<Duration>,
    ) -> Result<PooledConnection<'_>, StoreError> {
        let is_full =
            |state: &mut State| state.in_use[usage as usize] >= MAX_IN_USE[usage as usize];
        let longest = timeout.unwrap_or(LONGEST_WAIT);
        let (mut state, waited) = trawline_runtime::blocking(|| {
            self.returned.wait_timeout_while(self.state(), longest, is_full)
        })
        .unwrap_or_else(PoisonError::into_inner);
        if waited.timed_out() {
            return Err(error::down(&self.address.shown, "every connection to it is busy"));
        }
        state.in_use[usage as usize] += 1;
        state.idle.retain(Connection::is_usable);
        let idle = state.idle.pop();
        drop(state);

        let mut pooled = PooledConnection {
            pool: self,
            usage,
            connection: None,
            holds_locks: false,
            heartbeat: None,
        };
        let connection = idle.map_or_else(|| Connection::open(&self.address), Ok)?;
        connection.timeout.set(timeout);
        pooled.connection = Some(connection);
        Ok(pooled)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl PooledConnection<'_> {
    /// Takes the lock of this name unless another connection has it, and keeps it until this one
    /// is returned or closed. A killed process therefore leaves no lock behind.
    pub fn try_lock(&mut self, name: &str) -> Result<bool, StoreError> {
        self.holds_locks = true;
        self.one("SELECT pg_try_advisory_lock($1)", &[&self.lock_key(name)], Columns::get)
    }

    /// Has the server end the connection, and so free its locks, if this process is frozen for
    /// `timeout`. The kernel answers keep-alives for a frozen process, so those can't tell.
    pub fn set_idle_timeout(&mut self, timeout: Duration) -> Result<(), StoreError> {
        let client = Arc::clone(&self.client);
        let beating = trawline_runtime::handle().spawn(async move {
            while client.check_connection().await.is_ok() {
                tokio::time::sleep(timeout / HEARTBEATS).await;
            }
        });
        self.heartbeat = Some(beating.abort_handle());
        // PostgreSQL 13 has only the second.
        let sql = "SELECT set_config(name, $1, false) FROM pg_settings
            WHERE name IN ('idle_session_timeout', 'idle_in_transaction_session_timeout')";
        self.run(sql, &[&timeout.as_millis().to_string()]).map(drop)
    }
}

impl Connection {
    /// Advisory locks are shared by a whole database, which may hold several stores.
    #[must_use]
    pub fn lock_key(&self, name: &str) -> i64 {
        trawline_model::UrlKey::of(&format!("trawline {} {name}", self.address.schema)).0
    }
}

impl Deref for PooledConnection<'_> {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        self.connection.as_ref().expect("the connection is present until this is dropped")
    }
}

impl Drop for PooledConnection<'_> {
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
        state.in_use[self.usage as usize] -= 1;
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
        const IDLE_TIMEOUT: Duration = Duration::from_secs(6);
        let url = std::env::var("TRAWLINE_TEST_POSTGRES").unwrap();
        let pool = Pool::open(Address::parse(&url, |_| None).unwrap()).unwrap();
        let mut holders = ["idle", "in a transaction"].map(|state| {
            let (mut db, lock) = (pool.long().unwrap(), format!("{state} {}", std::process::id()));
            assert!(db.try_lock(&lock).unwrap());
            db.set_idle_timeout(IDLE_TIMEOUT).unwrap();
            (db, lock)
        });
        holders[1].0.begin("BEGIN").unwrap();
        let is_free = |lock: &str| pool.long().unwrap().try_lock(lock).unwrap();
        std::thread::sleep(IDLE_TIMEOUT * 3 / 2);
        assert!(holders.iter().all(|(_, lock)| !is_free(lock)));

        for (db, _) in &mut holders {
            db.heartbeat.take().unwrap().abort();
        }
        for (db, lock) in holders {
            while !is_free(&lock) {
                std::thread::sleep(IDLE_TIMEOUT / 30);
            }
            assert!(db.script("SELECT").is_err_and(|error| error.is_transient()));
        }
    }
}
