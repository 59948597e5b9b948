//! One page in the browser, from opening it until it has settled.

use std::convert::Infallible;
use std::time::Duration;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::sleep;
use trawline_model::{FetchStatus, Status};

use super::browser::Browser;
use crate::limits;

const SCRIPT: &str = include_str!("../../assets/page.js");
const WATCH_EVERY: Duration = Duration::from_millis(200);

/// Why a page was not rendered.
pub(crate) enum RenderError {
    Page(FetchStatus),
    /// The browser has ended, and with it every open page.
    Browser(String),
}

impl RenderError {
    pub fn unrendered(cause: impl Into<String>) -> Self {
        Self::Page(FetchStatus::new(Status::Unrendered, cause))
    }
}

#[derive(Deserialize)]
pub(crate) struct DomSnapshot {
    /// `None` if it is past the limit of size.
    pub html: Option<String>,
    /// The fragment of the address that the page has come to.
    pub route: String,
    /// The first error that a script left uncaught; empty if there was none.
    pub error: String,
}

/// A tab in a context of its own, so that no page sees what another has stored.
pub(crate) struct Tab<'a> {
    pub browser: &'a Browser,
    context: Value,
    /// Its id, which is also that of its main frame.
    pub target: Value,
    pub session: String,
}

impl<'a> Tab<'a> {
    pub async fn open(browser: &'a Browser) -> Result<Self, RenderError> {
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
    pub fn notify(&self, method: &str, params: Value) {
        drop(self.browser.send(&self.session, method, params));
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value, RenderError> {
        let reply = self.browser.send(&self.session, method, params).await;
        let reply = reply.map_err(|_| RenderError::Browser(self.browser.failure_cause()))?;
        match reply.error["message"].as_str() {
            Some(error) => Err(RenderError::unrendered(format!("{method} failed: {error}"))),
            None => Ok(reply.result),
        }
    }

    pub async fn evaluate<T: DeserializeOwned>(&self, expression: &str) -> Result<T, RenderError> {
        let params = json!({ "expression": expression, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", params).await?;
        serde_json::from_value(reply["result"]["value"].take()).map_err(|_| {
            let thrown = reply["result"]["description"].as_str().unwrap_or_default();
            let cause = thrown.lines().next().unwrap_or("an unexpected answer");
            RenderError::unrendered(format!("its content could not be read: {cause:.200}"))
        })
    }

    pub async fn watch_memory(&self) -> Result<Infallible, RenderError> {
        while !self.browser.exceeds_memory_limit().await {
            sleep(WATCH_EVERY).await;
        }
        let reason = format!("a page took more than {} MiB of memory", limits::TAB_BYTES >> 20);
        Err(RenderError::Browser(self.browser.end(reason)))
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        let context = json!({ "browserContextId": self.context });
        drop(self.browser.send("", "Target.disposeBrowserContext", context));
    }
}
