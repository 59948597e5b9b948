//! One page in the browser, from opening it until it has settled.

use std::convert::Infallible;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};
use trawline_model::{FetchStatus, Status};

use super::browser::Browser;
use super::traffic::Traffic;
use super::{Rendering, Supply, document_of};
use crate::limits;

const SCRIPT: &str = include_str!("../../assets/page.js");
const PROBE_EVERY: Duration = Duration::from_millis(40);
/// The probes in a row that must find a page quiet. They are counted, not timed, as each waits
/// its turn among the page's own tasks however slow the machine is.
const QUIET_PROBES: u32 = 4;
/// The same for a page with next to no text, which may be waiting for something unseen.
const QUIET_PROBES_IF_BLANK: u32 = 30;
const BLANK_LETTERS: usize = 30;
const WATCH_EVERY: Duration = Duration::from_millis(200);
/// The time for a browser to start and open a tab.
const OPENING: Duration = Duration::from_mins(1);
/// How many times its time limit a page may take with its downloads included.
const WITH_DOWNLOADS: u32 = 10;

/// Why a page was not rendered.
pub(super) enum Setback {
    Page(FetchStatus),
    /// The browser has ended, and with it every open page.
    Browser(String),
}

impl Setback {
    pub fn unrendered(cause: impl Into<String>) -> Self {
        Self::Page(FetchStatus::new(Status::Unrendered, cause))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Probe {
    is_busy: bool,
    letters: usize,
}

#[derive(Deserialize)]
pub(super) struct Snapshot {
    /// `None` if it is past the limit of size.
    pub html: Option<String>,
    /// The fragment of the address that the page has come to.
    pub route: String,
    /// The first error that a script left uncaught; empty if there was none.
    pub error: String,
}

/// A tab in a context of its own, so that no page sees what another has stored.
pub(super) struct Tab<'a> {
    pub browser: &'a Browser,
    context: Value,
    /// Its id, which is also that of its main frame.
    pub target: Value,
    pub session: String,
}

/// Renders the page with the stored URL `url`.
pub(super) async fn render(
    browser: &Browser,
    url: &str,
    supply: &impl Supply,
    limit: Duration,
) -> Result<Rendering, Setback> {
    let tab = timeout(OPENING, Tab::open(browser)).await.unwrap_or_else(|_| {
        let reason = format!("the browser did not answer within {} s", OPENING.as_secs());
        Err(Setback::Browser(browser.end(reason)))
    })?;
    let (address, traffic) = (supply.address(url), Traffic::new(&tab, supply));
    let snapshot = tokio::select! {
        biased;
        Err(setback) = traffic.serve() => Err(setback),
        snapshot = tab.settle(&address, &traffic) => snapshot,
        setback = overtime(&traffic, limit) => Err(setback),
        Err(setback) = tab.watch_memory() => Err(setback),
    }?;
    Rendering::new(url, snapshot, traffic.into_log()).map_err(Setback::Page)
}

/// Ends when a page has had its time. Waiting for the crawl's own pace is not the page's fault.
async fn overtime(traffic: &Traffic<'_, impl Supply>, limit: Duration) -> Setback {
    let (began, mut spent) = (Instant::now(), Duration::ZERO);
    while spent < limit && began.elapsed() < limit * WITH_DOWNLOADS {
        sleep(PROBE_EVERY).await;
        spent += if traffic.is_waiting() { Duration::ZERO } else { PROBE_EVERY };
    }
    let state = match traffic.last_probe.get() {
        Some(at) if at.elapsed() < limit / 2 => "it was still changing",
        _ => "a script was still running",
    };
    Setback::unrendered(format!("it did not settle within {} s: {state}", limit.as_secs_f64()))
}

impl<'a> Tab<'a> {
    async fn open(browser: &'a Browser) -> Result<Self, Setback> {
        let (context, target, session) = Default::default();
        let mut tab = Self { browser, context, target, session };
        let mut created = tab.call("Target.createBrowserContext", json!({})).await?;
        tab.context = created["browserContextId"].take();
        let denial = json!({ "behavior": "deny", "browserContextId": tab.context });
        tab.call("Browser.setDownloadBehavior", denial).await?;
        let blank = json!({ "url": "about:blank", "browserContextId": tab.context });
        tab.target = tab.call("Target.createTarget", blank).await?["targetId"].take();
        let target = json!({ "targetId": tab.target, "flatten": true });
        let attached = tab.call("Target.attachToTarget", target).await?;
        attached["sessionId"].as_str().unwrap_or_default().clone_into(&mut tab.session);
        for (method, params) in [
            ("Page.enable", json!({})),
            ("Inspector.enable", json!({})),
            ("Fetch.enable", json!({})),
            ("Page.addScriptToEvaluateOnNewDocument", json!({ "source": SCRIPT })),
        ] {
            tab.call(method, params).await?;
        }
        Ok(tab)
    }

    /// Sends a command, and does not wait for its reply.
    pub fn tell(&self, method: &str, params: Value) {
        drop(self.browser.send(&self.session, method, params));
    }

    async fn call(&self, method: &str, params: Value) -> Result<Value, Setback> {
        let reply = self.browser.send(&self.session, method, params).await;
        let reply = reply.map_err(|_| Setback::Browser(self.browser.cause_of_death()))?;
        match reply.error["message"].as_str() {
            Some(error) => Err(Setback::unrendered(format!("{method} failed: {error}"))),
            None => Ok(reply.result),
        }
    }

    async fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T, Setback> {
        let params = json!({ "expression": expression, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params).await?;
        serde_json::from_value(reply["result"]["value"].take()).map_err(|_| {
            let thrown = reply["result"]["description"].as_str().unwrap_or_default();
            let cause = thrown.lines().next().unwrap_or("an unexpected answer");
            Setback::unrendered(format!("its content could not be read: {cause:.200}"))
        })
    }

    /// Opens `address`, waits until neither its requests nor its text bring news, and copies it.
    async fn settle(
        &self,
        address: &str,
        traffic: &Traffic<'_, impl Supply>,
    ) -> Result<Snapshot, Setback> {
        let opened = self.call("Page.navigate", json!({ "url": address })).await?;
        if let Some(error) = opened["errorText"].as_str() {
            return Err(Setback::unrendered(format!("the browser could not open it: {error}")));
        }
        let mut quiet = 0;
        loop {
            sleep(PROBE_EVERY).await;
            let probe = match self.evaluate("__trawline.probe()").await {
                // The document is being replaced, as by a reload.
                Err(Setback::Page(_)) => Probe { is_busy: true, letters: 0 },
                probe => probe?,
            };
            traffic.last_probe.set(Some(Instant::now()));
            quiet = if traffic.take_news() || probe.is_busy { 0 } else { quiet + 1 };
            let is_blank = probe.letters < BLANK_LETTERS;
            if quiet >= if is_blank { QUIET_PROBES_IF_BLANK } else { QUIET_PROBES } {
                let (opened, most) = (json!(document_of(address)), limits::PAGE_BYTES);
                return self.evaluate(&format!("__trawline.snapshot({opened}, {most})")).await;
            }
        }
    }

    async fn watch_memory(&self) -> Result<Infallible, Setback> {
        while !self.browser.is_bloated().await {
            sleep(WATCH_EVERY).await;
        }
        let reason = format!("a page took more than {} MiB of memory", limits::TAB_BYTES >> 20);
        Err(Setback::Browser(self.browser.end(reason)))
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        let context = json!({ "browserContextId": self.context });
        drop(self.browser.send("", "Target.disposeBrowserContext", context));
    }
}
