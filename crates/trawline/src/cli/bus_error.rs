//! Saying why the process ends when a memory-mapped file is cut short under it.
//!
//! Searches check the index's files before they read them, so this is for a search that is already
//! running. Its read can't be resumed, and the next start rebuilds the index.
#![expect(unsafe_code, reason = "there is no safe way to handle a signal that a read raises")]

use std::sync::atomic::{AtomicBool, Ordering};

const MESSAGE: &str = "error: a file in use was cut short or overwritten, or its disk failed \
    (SIGBUS); start trawline again, which rebuilds a damaged index, and stop it before you copy \
    files into its data folder\n";

/// Installs the handler, in place of the standard library's, which would end the process silently.
pub fn exit_with_message() {
    // SAFETY: the handler has the signature that `signal` expects, and is async-signal-safe.
    unsafe { libc::signal(libc::SIGBUS, handler as *const () as libc::sighandler_t) };
}

extern "C" fn handler(_: libc::c_int) {
    static IS_EXITING: AtomicBool = AtomicBool::new(false);
    // Any other thread that faults meanwhile repeats its read until the first has exited.
    if !IS_EXITING.swap(true, Ordering::Relaxed) {
        // SAFETY: the message is valid for its length, and both calls are async-signal-safe.
        unsafe {
            libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
            libc::_exit(1);
        }
    }
}
