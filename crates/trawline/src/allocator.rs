//! The memory allocator.

use std::ffi::c_long;

/// Pages are allocated on one thread and freed on another, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// How long freed memory is kept for reuse. With mimalloc's own second, each step of a build holds
/// the memory of the step before it too.
const PURGE_DELAY_MS: c_long = 50;

pub fn configure() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MS);
}

/// Gives freed memory back to the system, which an idle process would not do.
pub fn release_unused() {
    mimalloc::collect(true);
}
