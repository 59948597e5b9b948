//! Thread priorities, which let searches run before crawls and other background work.

use std::io;

/// On a full core, a thread this nice gets a third of the time of one that answers searches.
#[cfg(target_os = "linux")]
const NICENESS: i32 = 5;

/// Lowers the priority of this thread, and of those that it starts, for good. Only Linux has a
/// priority for each thread.
pub fn lower_thread_priority() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(NICENESS);
}

/// Lowers the priority of rayon's threads, which extract, index and count. Call it before their first use.
pub fn lower_pool_priority() -> io::Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().start_handler(|_| lower_thread_priority());
    pool.build_global().map_err(io::Error::other)
}
