//! The OpenSearch client: choosing a node, time-outs and retries.

mod address;
mod connection;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use reqwest::Method;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;
use trawline_model::StoreError;

use super::error::{ErrorCause, refused, unavailable};
use address::Access;
pub(super) use address::{Address, Settings};
use connection::Connection;

/// The oldest major version of OpenSearch that is tested.
const OLDEST_VERSION: u32 = 3;
/// A node that failed is skipped for this long, unless all have failed.
const FAILED_NODE_COOLDOWN: Duration = Duration::from_secs(20);
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// A build warns of an outage that has lasted this long, and again at each reminder.
const WARN_AFTER: Duration = Duration::from_secs(2);
const REMINDER: Duration = Duration::from_secs(30);

/// How long to wait for one reply, and how long to keep retrying.
#[derive(Clone, Copy)]
struct Timeouts {
    reply: Duration,
    retries: Duration,
}

/// A user is waiting for a search, so it is retried only once.
const SEARCH_TIMEOUTS: Timeouts = Timeouts { reply: Duration::from_secs(30), retries: FIRST_PAUSE };
/// A build outlasts the election that follows a lost node.
const BUILD_TIMEOUTS: Timeouts =
    Timeouts { reply: Duration::from_mins(3), retries: Duration::from_mins(3) };
/// OpenSearch replies to a change by query only once it has gone through every document.
const BY_QUERY_TIMEOUTS: Timeouts = Timeouts { reply: Duration::from_hours(24), ..BUILD_TIMEOUTS };

/// A request that can be sent again.
pub(super) struct Request {
    method: Method,
    path: String,
    body: Option<(&'static str, Vec<u8>)>,
}

impl Request {
    pub(super) fn new(method: Method, path: String) -> Self {
        Self { method, path, body: None }
    }

    pub(super) fn json(method: Method, path: String, body: &Value) -> Self {
        Self { method, path, body: Some(("application/json", body.to_string().into_bytes())) }
    }

    /// Posts lines of JSON.
    pub(super) fn lines(path: String, body: Vec<u8>) -> Self {
        Self { method: Method::POST, path, body: Some(("application/x-ndjson", body)) }
    }
}

/// A client of one cluster. Its clones share connections.
#[derive(Clone)]
pub(super) struct Client {
    pool: Arc<NodePool>,
    timeouts: Timeouts,
    /// Called with the reason while a build waits for the cluster.
    pub(super) warn: fn(&StoreError),
}

struct NodePool {
    connection: Connection,
    nodes: Vec<Node>,
    turn: AtomicUsize,
    warned_at: Mutex<Option<Instant>>,
}

struct Node {
    origin: String,
    /// Whether it has been verified to be a supported version of OpenSearch.
    is_verified: AtomicBool,
    failed_at: Mutex<Option<Instant>>,
}

impl Client {
    pub(super) fn new(access: Access) -> Result<Self, StoreError> {
        let connection = Connection::new(&access)?;
        let node = |origin| Node { origin, is_verified: false.into(), failed_at: Mutex::default() };
        let nodes = access.nodes.into_iter().map(node).collect();
        Ok(Self {
            pool: Arc::new(NodePool {
                connection,
                nodes,
                turn: 0.into(),
                warned_at: Mutex::default(),
            }),
            timeouts: SEARCH_TIMEOUTS,
            warn: |_| {},
        })
    }

    /// A client with the long time-outs of a build.
    pub(super) fn for_build(&self) -> Self {
        Self { timeouts: BUILD_TIMEOUTS, ..self.clone() }
    }

    /// A client for a delete or update by query, which may go through the whole index.
    pub(super) fn for_by_query(&self) -> Self {
        Self { timeouts: BY_QUERY_TIMEOUTS, ..self.clone() }
    }

    /// Sends a request until a node answers it.
    pub(super) fn send<T: DeserializeOwned>(&self, request: &Request) -> Result<T, StoreError> {
        self.retry(|| self.once(request))
    }

    /// Like [`Client::send`], but ignores the body of the reply.
    pub(super) fn execute(&self, request: &Request) -> Result<(), StoreError> {
        self.send(request).map(|IgnoredAny| ())
    }

    /// Repeats `attempt` while the cluster is unavailable, with exponential backoff after each
    /// round of the nodes.
    pub(super) fn retry<T>(
        &self,
        mut attempt: impl FnMut() -> Result<T, StoreError>,
    ) -> Result<T, StoreError> {
        let (start, mut pause, mut attempts) = (Instant::now(), FIRST_PAUSE, 0);
        loop {
            let outcome = attempt();
            let Err(error @ StoreError::Unavailable(_)) = &outcome else { return outcome };
            attempts += 1;
            if attempts % self.pool.nodes.len() == 0 {
                if pause > FIRST_PAUSE && start.elapsed() > self.timeouts.retries {
                    return outcome;
                }
                if start.elapsed() > WARN_AFTER {
                    self.warn_of_outage(error);
                }
                std::thread::sleep(pause);
                pause = LONGEST_PAUSE.min(pause * 2);
            }
        }
    }

    /// Warns that a build is waiting, once for all its threads. A search does not warn, as it is
    /// about to fail.
    fn warn_of_outage(&self, error: &StoreError) {
        let mut at = self.pool.warned_at.lock().unwrap_or_else(PoisonError::into_inner);
        if self.timeouts.retries > WARN_AFTER && at.is_none_or(|at| at.elapsed() >= REMINDER) {
            *at = Some(Instant::now());
            (self.warn)(error);
        }
    }

    /// Sends a request once, to the next node in round-robin order.
    pub(super) fn once<T: DeserializeOwned>(&self, request: &Request) -> Result<T, StoreError> {
        let node = self.pool.next_node();
        let outcome = self.verify_node(node).and_then(|()| self.ask(node, request));
        let has_failed = matches!(outcome, Err(StoreError::Unavailable(_)));
        *node.failed_at.lock().unwrap_or_else(PoisonError::into_inner) =
            has_failed.then(Instant::now);
        outcome
    }

    fn ask<T: DeserializeOwned>(&self, node: &Node, request: &Request) -> Result<T, StoreError> {
        let on_silence = || {
            // A change by query sends nothing while it works, so its silence is no outage.
            if self.timeouts.reply < BY_QUERY_TIMEOUTS.reply {
                self.warn_of_outage(&unavailable(format_args!(
                    "{} is slow to answer",
                    node.origin
                )));
            }
        };
        let (status, body) = self.pool.connection.exchange(
            &node.origin,
            request,
            self.timeouts.reply,
            on_silence,
        )?;
        if !(200..300).contains(&status) {
            return Err(failure(status, &body));
        }
        serde_json::from_slice(&body)
            .map_err(|_| unavailable(format_args!("{} sent a garbled reply", node.origin)))
    }

    /// Verifies that a node is a supported OpenSearch before it is sent anything else.
    fn verify_node(&self, node: &Node) -> Result<(), StoreError> {
        if node.is_verified.load(Ordering::Relaxed) {
            return Ok(());
        }
        let request = Request::new(Method::GET, String::new());
        let (status, body) =
            self.pool.connection.exchange(&node.origin, &request, SEARCH_TIMEOUTS.reply, || {})?;
        if matches!(status, 401 | 403 | 408 | 429 | 500..) {
            return Err(failure(status, &body));
        }
        check_version(&node.origin, &serde_json::from_slice(&body).unwrap_or_default())?;
        node.is_verified.store(true, Ordering::Relaxed);
        Ok(())
    }
}

impl NodePool {
    /// The next node that has not failed lately, or else the one that failed longest ago.
    fn next_node(&self) -> &Node {
        let turn = self.turn.fetch_add(1, Ordering::Relaxed) % self.nodes.len();
        let failed_at = |node: &&Node| {
            let failed_at = *node.failed_at.lock().unwrap_or_else(PoisonError::into_inner);
            failed_at.filter(|at| at.elapsed() < FAILED_NODE_COOLDOWN)
        };
        let in_turn = self.nodes[turn..].iter().chain(&self.nodes[..turn]);
        in_turn.min_by_key(failed_at).unwrap_or(&self.nodes[turn])
    }
}

fn failure(status: u16, body: &[u8]) -> StoreError {
    let reply: Value = serde_json::from_slice(body).unwrap_or_default();
    // A delete or update by query lists the failures of its writes, and has no `error`.
    let cause = reply.get("error").unwrap_or(&reply["failures"][0]["cause"]);
    ErrorCause::deserialize(cause).unwrap_or_default().explain(status)
}

fn check_version(node: &str, info: &Value) -> Result<(), StoreError> {
    let version = &info["version"];
    let major = version["number"].as_str().and_then(|it| it.split('.').next()?.parse::<u32>().ok());
    let what = match major {
        Some(major) if version["distribution"] == "opensearch" => match major {
            OLDEST_VERSION.. => return Ok(()),
            _ => format!("OpenSearch {major}"),
        },
        Some(major) if version["lucene_version"].is_string() => format!("Elasticsearch {major}"),
        _ => "not OpenSearch".to_owned(),
    };
    Err(refused(format_args!(
        "{node} is {what}; give --index the address of OpenSearch {OLDEST_VERSION} or later, whose \
         port is 9200 by default"
    )))
}
