//! Loads a page in a tab, and waits until it has settled.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use tokio::time::{Instant, sleep, timeout};

use super::browser::Browser;
use super::interceptor::Interceptor;
use super::loader::ResourceLoader;
use super::rendering::Rendering;
use super::routes::document_of;
use super::tab::{DomSnapshot, RenderError, Tab};
use crate::limits;

const PROBE_EVERY: Duration = Duration::from_millis(40);

/// The probes in a row that must find a page quiet. Counting them works on a machine of any speed,
/// as each probe queues behind the page's own tasks.
const QUIET_PROBES: u32 = 4;

/// The same for a page with next to no text, which may be waiting for something unseen.
const QUIET_PROBES_IF_BLANK: u32 = 30;

const BLANK_LETTERS: usize = 30;

/// The time for a browser to start and open a tab.
const OPENING: Duration = Duration::from_mins(1);

/// How many times its time limit a page may take with its downloads included.
const WITH_DOWNLOADS: u32 = 10;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Probe {
    is_busy: bool,
    letters: usize,
}

/// Renders the page with the stored URL `url`.
pub(crate) async fn load_page(
    browser: &Browser,
    url: &str,
    loader: &impl ResourceLoader,
    limit: Duration,
) -> Result<Rendering, RenderError> {
    let tab = timeout(OPENING, Tab::open(browser)).await.unwrap_or_else(|_| {
        let reason = format!("the browser did not answer within {} s", OPENING.as_secs());
        Err(RenderError::Browser(browser.end(reason)))
    })?;
    let (address, interceptor) = (loader.address(url), Interceptor::new(&tab, loader));
    let snapshot = tokio::select! {
        biased;
        Err(error) = interceptor.serve() => Err(error),
        snapshot = tab.settle(&address, &interceptor) => snapshot,
        error = time_out(&interceptor, limit) => Err(error),
        Err(error) = tab.watch_memory() => Err(error),
    }?;
    Rendering::new(url, snapshot, interceptor.into_log()).map_err(RenderError::Page)
}

/// Completes when a page has used up its time. Time spent waiting for the fetcher does not count.
async fn time_out(
    interceptor: &Interceptor<'_, impl ResourceLoader>,
    limit: Duration,
) -> RenderError {
    let (began, mut spent) = (Instant::now(), Duration::ZERO);
    while spent < limit && began.elapsed() < limit * WITH_DOWNLOADS {
        sleep(PROBE_EVERY).await;
        spent += if interceptor.is_waiting() { Duration::ZERO } else { PROBE_EVERY };
    }
    let state = match interceptor.last_probe.get() {
        Some(at) if at.elapsed() < limit / 2 => "it was still changing",
        _ => "a script was still running",
    };
    RenderError::unrendered(format!("it did not settle within {} s: {state}", limit.as_secs_f64()))
}

impl Tab<'_> {
    /// Opens `address`, waits until its requests and its text stop changing, and takes a snapshot.
    async fn settle(
        &self,
        address: &str,
        interceptor: &Interceptor<'_, impl ResourceLoader>,
    ) -> Result<DomSnapshot, RenderError> {
        let opened = self.call("Page.navigate", json!({ "url": address })).await?;
        if let Some(error) = opened["errorText"].as_str() {
            return Err(RenderError::unrendered(format!("the browser could not open it: {error}")));
        }
        let mut quiet = 0;
        loop {
            sleep(PROBE_EVERY).await;
            let probe = match self.evaluate("__trawline.probe()").await {
                // The document is being replaced, as by a reload.
                Err(RenderError::Page(_)) => Probe { is_busy: true, letters: 0 },
                probe => probe?,
            };
            interceptor.last_probe.set(Some(Instant::now()));
            quiet = if interceptor.take_activity() || probe.is_busy { 0 } else { quiet + 1 };
            let is_blank = probe.letters < BLANK_LETTERS;
            if quiet >= if is_blank { QUIET_PROBES_IF_BLANK } else { QUIET_PROBES } {
                let (opened, most) = (json!(document_of(address)), limits::PAGE_BYTES);
                return self.evaluate(&format!("__trawline.snapshot({opened}, {most})")).await;
            }
        }
    }
}
