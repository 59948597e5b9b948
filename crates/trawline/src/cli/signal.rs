//! Graceful shutdown on a signal.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::terminal::print_fatal;

const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// A flag that Ctrl-C and a request to terminate set. A second such signal ends the process.
pub fn stop_on_signal() -> io::Result<Arc<AtomicBool>> {
    let stop = Arc::default();
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_shutdown(signal, 1, Arc::clone(&stop))?;
        signal_hook::flag::register(signal, Arc::clone(&stop))?;
    }
    Ok(stop)
}

/// Ends the process `timeout` after `stop` is set, whatever its other threads are waiting for.
/// That is safe, since a kill at any moment leaves the store and the index whole.
pub fn exit_after(stop: Arc<AtomicBool>, timeout: Duration) {
    thread::spawn(move || {
        while !stop.load(Ordering::Relaxed) {
            thread::sleep(POLL_INTERVAL);
        }
        thread::sleep(timeout);
        // Standard error itself may be what is blocked.
        drop(thread::Builder::new().spawn(move || {
            let seconds = timeout.as_secs();
            print_fatal(format_args!(
                "work was still running {seconds} s after the signal; ending now"
            ));
        }));
        thread::sleep(POLL_INTERVAL);
        signal_hook::low_level::exit(1);
    });
}
