//! Working out what the Insights, Audit and Posts screens need, before anyone asks for it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::AccessArgs;
use crate::http::App;
use crate::terminal::log_error;

/// How often the store is asked whether a site has changed, here or in another process.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Starts a thread that prepares each new state of the sites, once no crawl runs. It has this
/// thread's priority, and holds the app only while it works. It also reports a public
/// site that a crawl with credentials has taken from visitors.
pub(super) fn spawn_warm_up(app: &Arc<App>, access: AccessArgs, stop: &Arc<AtomicBool>) {
    let (app, stop) = (Arc::downgrade(app), Arc::clone(stop));
    std::thread::spawn(move || {
        let mut prepared = None;
        while let Some(app) = app.upgrade() {
            let is_idle = || {
                app.is_ready()
                    && !stop.load(Ordering::Relaxed)
                    && !app.jobs.own().iter().any(|job| job.state.is_active())
            };
            // A store that fails is reported by whatever needs it.
            let edition = is_idle().then(|| app.engine.edition().ok()).flatten();
            if edition != prepared && edition.is_some() {
                let engine = &app.engine;
                access.refuse_private_sites(engine).unwrap_or_else(log_error);
                let outcome = engine.prepare_insights(&is_idle);
                if is_idle() {
                    outcome.unwrap_or_else(log_error);
                    prepared = edition;
                }
            }
            drop(app);
            std::thread::sleep(POLL_INTERVAL);
        }
    });
}
