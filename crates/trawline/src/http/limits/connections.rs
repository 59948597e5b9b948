//! Limits on connections, for each address and in all.
//!
//! A new connection is never refused, or whoever opened the most would keep others out. An old one
//! is evicted instead, from the address that has the most.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use tokio::sync::Notify;

use super::per_client::client_key;

/// Where a connection is in the cycle of request and reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::http) enum Phase {
    /// The head of a request has yet to arrive whole.
    ReadingHead,
    /// A handler is running.
    Handling,
    /// The reply is being sent, or has been.
    Replying,
}

/// What the limits know of an open connection.
pub(in crate::http) struct Connection {
    client: IpAddr,
    /// Whether the address stands for many clients, so that only the limit in all applies.
    is_shared: bool,
    /// The phase, and when the connection last made progress. Part of a head is no progress.
    state: Mutex<(Phase, Instant)>,
    evicted: Notify,
}

impl Connection {
    pub fn new(peer: IpAddr, is_shared: bool) -> Arc<Self> {
        let state = Mutex::new((Phase::ReadingHead, Instant::now()));
        Arc::new(Self { client: client_key(peer), is_shared, state, evicted: Notify::new() })
    }

    pub fn phase(&self) -> Phase {
        lock(&self.state).0
    }

    pub fn set_phase(&self, phase: Phase) {
        lock(&self.state).0 = phase;
    }

    pub fn note_progress(&self) {
        lock(&self.state).1 = Instant::now();
    }

    /// Resolves when the connection must be closed.
    pub async fn evicted(&self) {
        self.evicted.notified().await;
    }

    /// The least goes first: one that waits for its client, and has done so longest.
    fn eviction_order(&self) -> (bool, Instant) {
        let (phase, progressed) = *lock(&self.state);
        (phase == Phase::Handling, progressed)
    }
}

/// A bounded set of connections.
pub(in crate::http) struct ConnectionLimit {
    per_address: usize,
    total: usize,
    members: Mutex<Members>,
}

#[derive(Default)]
struct Members {
    by_client: HashMap<IpAddr, Vec<Arc<Connection>>>,
    count: usize,
}

/// A connection's place in a [`ConnectionLimit`], until this is dropped.
pub(in crate::http) struct Slot(Arc<ConnectionLimit>, Arc<Connection>);

impl ConnectionLimit {
    pub fn new(per_address: usize, total: usize) -> Arc<Self> {
        Arc::new(Self { per_address, total, members: Mutex::default() })
    }

    /// Adds a connection, and evicts another if there is no room.
    pub fn admit(self: &Arc<Self>, connection: &Arc<Connection>) -> Slot {
        let mut members = lock(&self.members);
        let own = members.by_client.get(&connection.client);
        let crowded = match own {
            Some(own) if own.len() >= self.per_address && !connection.is_shared => Some(own),
            _ if members.count >= self.total => {
                members.by_client.values().max_by_key(|it| it.len())
            }
            _ => None,
        };
        let victim = crowded.and_then(|all| all.iter().min_by_key(|it| it.eviction_order()));
        if let Some(victim) = victim.cloned() {
            members.remove(&victim);
            victim.evicted.notify_one();
        }
        members.by_client.entry(connection.client).or_default().push(Arc::clone(connection));
        members.count += 1;
        Slot(Arc::clone(self), Arc::clone(connection))
    }
}

impl Members {
    fn remove(&mut self, connection: &Arc<Connection>) {
        let Some(own) = self.by_client.get_mut(&connection.client) else { return };
        let Some(place) = own.iter().position(|it| Arc::ptr_eq(it, connection)) else { return };
        own.remove(place);
        self.count -= 1;
        if own.is_empty() {
            self.by_client.remove(&connection.client);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        lock(&self.0.members).remove(&self.1);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Waker};

    use super::*;

    /// Admits a connection from each of these hosts. Returns the places of those that are evicted.
    fn evicted(hosts: &[u8], is_shared: bool, handling: Option<usize>) -> Vec<usize> {
        let limit = ConnectionLimit::new(3, 5);
        let admit = |(place, &host)| {
            let connection = Connection::new([192, 0, 2, host].into(), is_shared);
            if handling == Some(place) {
                connection.set_phase(Phase::Handling);
            }
            limit.admit(&connection)
        };
        let slots: Vec<_> = hosts.iter().enumerate().map(admit).collect();
        let mut context = Context::from_waker(Waker::noop());
        let places = (0..hosts.len())
            .filter(|&place| pin!(slots[place].1.evicted()).poll(&mut context).is_ready())
            .collect();
        drop(slots);
        assert!(lock(&limit.members).by_client.is_empty());
        places
    }

    #[test]
    fn an_address_past_its_limit_loses_its_own_longest_idle_connection() {
        assert_eq!(evicted(&[2, 1, 1, 1, 1, 1], false, None), [1, 2]);
        assert_eq!(evicted(&[2, 1, 1, 1, 1], false, Some(1)), [2]);
    }

    #[test]
    fn a_full_server_makes_room_at_the_cost_of_the_address_with_the_most() {
        assert_eq!(evicted(&[2, 3, 1, 1, 1, 4], false, None), [2]);
    }

    #[test]
    fn a_proxy_has_only_the_limit_in_all() {
        assert_eq!(evicted(&[1; 6], true, None), [0]);
    }
}
