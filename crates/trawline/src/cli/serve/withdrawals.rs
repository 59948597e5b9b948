//! Telling the operator of a public site that a crawl with credentials has taken from visitors.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::AccessArgs;
use crate::http::App;
use crate::terminal::log_error;

/// How often the store is asked whether a site has changed, here or in another process.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Starts a thread that reports each such site once. It holds the app only while it looks.
pub(super) fn report_withdrawals(app: &Arc<App>, access: AccessArgs, stop: &Arc<AtomicBool>) {
    let (app, stop) = (Arc::downgrade(app), Arc::clone(stop));
    std::thread::spawn(move || {
        let mut reported = None;
        while let Some(app) = app.upgrade().filter(|_| !stop.load(Ordering::Relaxed)) {
            // A store that fails is reported by whatever needs it.
            if app.is_ready() && !app.policy.public_sites.is_empty() && app.engine.sites().is_ok() {
                let refusal =
                    access.refuse_private_sites(&app.engine).err().map(|it| it.to_string());
                if std::mem::replace(&mut reported, refusal) != reported {
                    reported.iter().for_each(log_error);
                }
            }
            drop(app);
            std::thread::sleep(POLL_INTERVAL);
        }
    });
}
