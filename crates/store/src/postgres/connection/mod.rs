//! Blocking connections to PostgreSQL.
//!
//! Their sockets are served by the shared runtime. A caller only waits on a channel, so
//! it may be a plain thread, one of rayon's, or a task of some other runtime.

mod address;
mod certificates;
mod error;
mod parameters;
mod pool;
mod tls;
mod wait;

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use tokio::task::AbortHandle;
use tokio_postgres::config::SslMode;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Error, Row, SimpleQueryMessage, Statement};
use trawline_model::StoreError;

pub(super) use address::Address;
pub(super) use pool::Pool;
pub use pool::PooledConnection;

use super::columns::Columns;

/// The rows that are sent or fetched at a time.
pub(super) const CHUNK: usize = 2000;

const OLDEST_SERVER: u32 = 13;

/// A crawl fills tables faster than their statistics follow, and a plan that was made for an empty
/// table would go on reading all of it. The keep-alives free the locks of a machine that is gone.
const SETTINGS: &str = "SET enable_seqscan = off; SET jit = off; SET client_min_messages = error;
    SET default_transaction_isolation = 'read committed';
    SET tcp_keepalives_idle = 20; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 4;
    SET tcp_user_timeout = 40000";

pub type Params<'a> = &'a [&'a (dyn ToSql + Sync)];

/// One connection, with the statements that it has prepared.
pub struct Connection {
    client: Arc<Client>,
    socket: AbortHandle,
    address: Arc<Address>,
    statements: RefCell<HashMap<&'static str, Statement>>,
    /// How long a reply may take.
    timeout: Cell<Option<Duration>>,
    is_in_transaction: Cell<bool>,
    is_broken: Cell<bool>,
    cursors: Cell<u64>,
}

impl Connection {
    fn open(address: &Arc<Address>) -> Result<Self, StoreError> {
        Self::connect(address)?.configured()
    }

    /// Logs in, and changes no setting.
    fn connect(address: &Arc<Address>) -> Result<Self, StoreError> {
        let runtime = trawline_runtime::handle();
        // The library's time-out is for each host, and ends before the handshake.
        let hosts = trawline_model::narrow(address.config.get_hosts().len());
        let timeout = address.config.get_connect_timeout().map(|it| it.saturating_mul(hosts + 1));
        let attempt = |mode: SslMode| {
            let (mut config, tls) = (address.config.clone(), address.tls.connector.clone());
            let mut connecting =
                runtime.spawn(async move { config.ssl_mode(mode).connect(tls).await });
            let Some(connected) = wait::wait(&mut connecting, timeout) else {
                connecting.abort();
                return Err(error::down(&address.shown, "it was silent"));
            };
            connected.map_err(StoreError::backend)
        };
        let connected = match (attempt(address.tls.mode)?, address.tls.fallback) {
            (Err(first), Some(mode)) if error::depends_on_tls(&first) => match attempt(mode)? {
                Err(second) if error::depends_on_tls(&second) => Err(first),
                second => {
                    if mode == SslMode::Disable && error::is_tls_failure(&first) {
                        address.tls.warn_of_plain_text(&address.shown, &first);
                    }
                    second
                }
            },
            (first, _) => first,
        };
        let (client, socket) = connected.map_err(|cause| error::explain(&address.shown, &cause))?;
        // An old server would refuse the settings, and name no remedy.
        check_version(&address.shown, socket.parameter("server_version"))?;
        Ok(Self {
            client: Arc::new(client),
            socket: runtime.spawn(socket).abort_handle(),
            address: Arc::clone(address),
            statements: RefCell::default(),
            timeout: Cell::new(timeout),
            is_in_transaction: Cell::new(false),
            is_broken: Cell::new(false),
            cursors: Cell::new(0),
        })
    }

    fn configured(self) -> Result<Self, StoreError> {
        self.script(&format!("SET search_path = \"{}\"; {SETTINGS}", self.address.schema))?;
        Ok(self)
    }

    /// The id of the server's process that answers it now. Asking leaves nothing in the session.
    fn server_process(&self) -> Result<Option<String>, StoreError> {
        let messages = self.reply(self.client.simple_query("SELECT pg_backend_pid()"))?;
        Ok(messages.iter().find_map(|message| match message {
            SimpleQueryMessage::Row(row) => row.get(0).map(str::to_owned),
            _ => None,
        }))
    }

    pub(super) fn address(&self) -> &Address {
        &self.address
    }

    /// Runs statements that take no parameters.
    pub(super) fn script(&self, sql: &str) -> Result<(), StoreError> {
        self.reply(self.client.batch_execute(sql))
    }

    /// Runs a statement, and returns the number of rows that it changed.
    pub fn run(&self, sql: &'static str, params: Params<'_>) -> Result<u64, StoreError> {
        self.reply(self.client.execute(&self.prepared(sql)?, params))
    }

    /// Every row of a query.
    pub fn all<T>(
        &self,
        sql: &'static str,
        params: Params<'_>,
        mut read: impl FnMut(&mut Columns) -> Result<T, StoreError>,
    ) -> Result<Vec<T>, StoreError> {
        let rows = self.reply(self.client.query(&self.prepared(sql)?, params))?;
        rows.into_iter().map(|row| read(&mut Columns::of(row))).collect()
    }

    /// The row of a query that has at most one.
    pub fn optional<T>(
        &self,
        sql: &'static str,
        params: Params<'_>,
        read: impl FnMut(&mut Columns) -> Result<T, StoreError>,
    ) -> Result<Option<T>, StoreError> {
        Ok(self.all(sql, params, read)?.pop())
    }

    /// The row of a query that has exactly one.
    pub fn one<T>(
        &self,
        sql: &'static str,
        params: Params<'_>,
        read: impl FnMut(&mut Columns) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        self.optional(sql, params, read)?.ok_or_else(|| StoreError::damaged("a row is missing"))
    }

    /// Visits the rows of a query of any size. `each` may use the connection.
    pub(super) fn stream(
        &self,
        sql: &str,
        params: Params<'_>,
        mut each: impl FnMut(&mut Columns) -> Result<(), StoreError>,
    ) -> Result<(), StoreError> {
        self.transact(|db| {
            let name = format!("rows_{}", db.cursors.replace(db.cursors.get() + 1));
            db.reply(db.client.execute(&format!("DECLARE {name} CURSOR FOR {sql}"), params))?;
            let fetch = format!("FETCH {CHUNK} FROM {name}");
            loop {
                let rows: Vec<Row> = db.reply(db.client.query_typed(&fetch, &[]))?;
                let is_last = rows.len() < CHUNK;
                rows.into_iter().try_for_each(|row| each(&mut Columns::of(row)))?;
                if is_last {
                    return db.script(&format!("CLOSE {name}"));
                }
            }
        })
    }

    /// Runs `work` in the transaction that is open, or else in one of its own.
    pub fn transact<T>(
        &self,
        work: impl FnOnce(&Self) -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        if self.is_in_transaction.get() {
            return work(self);
        }
        self.begin("BEGIN")?;
        let output = work(self).inspect_err(|_| self.roll_back())?;
        self.commit().map(|()| output)
    }

    /// Begins a transaction with `sql`, unless one is open.
    pub fn begin(&self, sql: &str) -> Result<(), StoreError> {
        if self.is_in_transaction.replace(true) { Ok(()) } else { self.script(sql) }
    }

    /// Commits the open transaction, if there is one.
    pub fn commit(&self) -> Result<(), StoreError> {
        if self.is_in_transaction.replace(false) { self.script("COMMIT") } else { Ok(()) }
    }

    pub(super) fn roll_back(&self) {
        if self.is_in_transaction.replace(false) && self.script("ROLLBACK").is_err() {
            self.is_broken.set(true);
        }
    }

    /// Whether it is still open, and no reply has timed out.
    pub fn is_usable(&self) -> bool {
        !self.is_broken.get() && !self.client.is_closed()
    }

    fn prepared(&self, sql: &'static str) -> Result<Statement, StoreError> {
        if let Some(statement) = self.statements.borrow().get(sql) {
            return Ok(statement.clone());
        }
        let statement = self.reply(self.client.prepare(sql))?;
        self.statements.borrow_mut().insert(sql, statement.clone());
        Ok(statement)
    }

    fn reply<T>(&self, request: impl Future<Output = Result<T, Error>>) -> Result<T, StoreError> {
        let reply = (!self.is_broken.get()).then(|| wait::wait(request, self.timeout.get()));
        let Some(reply) = reply.flatten() else {
            self.is_broken.set(true);
            return Err(error::down(&self.address.shown, "it was silent"));
        };
        reply.map_err(|cause| error::explain(&self.address.shown, &cause))
    }
}

/// `version` is like `15.4 (Debian 15.4-1)` or `19beta1`.
fn check_version(shown: &str, version: Option<&str>) -> Result<(), StoreError> {
    let major = version.and_then(|it| it.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok());
    match major {
        Some(major @ ..OLDEST_SERVER) => Err(StoreError::Refused(format!(
            "can't use {shown}: it runs PostgreSQL {major}; upgrade it to {OLDEST_SERVER} or later"
        ))),
        _ => Ok(()),
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // Otherwise the socket would stay open, with its locks, until the missing reply came.
        if self.is_broken.get() {
            self.socket.abort();
        }
    }
}
