//! State for each client address, in a fixed amount of memory.

use std::hash::{BuildHasher, RandomState};
use std::net::{IpAddr, Ipv6Addr};

/// A hash table that ignores collisions: clients whose addresses hash alike share a value. The
/// hash is keyed, so no client can arrange that.
pub(super) struct PerClient<T> {
    values: Box<[T]>,
    hasher: RandomState,
}

impl<T> PerClient<T> {
    pub fn new(size: usize, value: impl FnMut() -> T) -> Self {
        let values = std::iter::repeat_with(value).take(size).collect();
        Self { values, hasher: RandomState::new() }
    }

    #[expect(clippy::cast_possible_truncation, reason = "any bits of a hash will do")]
    pub fn get(&self, address: IpAddr) -> &T {
        &self.values[self.hasher.hash_one(client_key(address)) as usize % self.values.len()]
    }
}

/// An IPv4 address, or the /64 of an IPv6 address, since one subscriber has all of that.
pub(super) fn client_key(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from(address.to_bits() >> 64 << 64).into(),
        address @ IpAddr::V4(_) => address,
    }
}
