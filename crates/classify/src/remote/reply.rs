//! Replies, and what can be wrong with them.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use trawline_crawl::limits;
use trawline_extract::{Extractor, Format};
use trawline_model::{FetchStatus, Status};
use url::Url;

use super::secrets::Secrets;

/// How much of a reply a message shows.
const EXCERPT_CHARS: usize = 300;

/// Why a request gave nothing that can be used.
#[derive(Debug)]
pub(super) struct Fault {
    pub problem: String,
    pub remedy: String,
    /// The start of the reply, if one came.
    pub reply: Option<String>,
    /// How soon to ask again, if that might help.
    pub retry_after: Option<Duration>,
}

/// What a service answered.
pub(super) struct Reply {
    pub url: Url,
    pub body: String,
    pub retry_after: Option<Duration>,
    /// What a message must not quote from it.
    pub secrets: Arc<Secrets>,
}

impl Reply {
    /// A fault that asking again would not mend.
    pub fn fault(&self, problem: impl Into<String>, remedy: impl Into<String>) -> Fault {
        let body = self.secrets.hide_in(&self.body);
        let words = body.split(|c: char| c.is_whitespace() || c.is_control());
        let spaced =
            words.filter(|word| !word.is_empty()).flat_map(|word| word.chars().chain([' ']));
        let excerpt: String = spaced.take(EXCERPT_CHARS).collect();
        let reply = Some(excerpt.trim_end().to_owned()).filter(|excerpt| !excerpt.is_empty());
        Fault { problem: problem.into(), remedy: remedy.into(), reply, retry_after: None }
    }

    /// A fault that may pass.
    pub fn setback(&self, problem: impl Into<String>, remedy: impl Into<String>) -> Fault {
        let wait = Some(self.retry_after.unwrap_or_default());
        let retry_after = wait.filter(|&wait| wait <= limits::RETRY_AFTER);
        Fault { retry_after, ..self.fault(problem, remedy) }
    }

    /// The fault of a count that leaves out part of the database.
    pub fn partial(&self, why: &str) -> Fault {
        self.setback(
            format!("the count is partial: {why}"),
            "try again when it is healthy or less busy",
        )
    }

    /// The body as JSON. `remedy` says what the address should be.
    pub fn json(&self, remedy: &str) -> Result<Value, Fault> {
        serde_json::from_str(&self.body).map_err(|_| self.setback("the reply is not JSON", remedy))
    }

    /// The plain text of a document that the reply holds as `title` and `markup`.
    pub fn plain_text(
        &self,
        title: &Value,
        markup: &Value,
        format: Format,
    ) -> Result<String, Fault> {
        // Before its second format, MediaWiki put text under a star.
        let markup = markup.as_str().or_else(|| markup["*"].as_str());
        let markup =
            markup.ok_or_else(|| self.fault("the reply has no text", "try again later"))?;
        let extracted = Extractor::default().extract(markup.as_bytes(), format, Some("utf-8"));
        let page = extracted.map_err(|error| self.fault(error.to_string(), "mend the page"))?.page;
        Ok(format!("{}\n{}", title.as_str().unwrap_or_default(), page.body.text))
    }

    /// A whole number that the reply must have.
    pub fn count(&self, value: &Value, remedy: &str) -> Result<u64, Fault> {
        value.as_u64().ok_or_else(|| self.setback("the reply has no count", remedy))
    }
}

impl From<FetchStatus> for Fault {
    fn from(FetchStatus { status, detail }: FetchStatus) -> Self {
        let remedy = match status {
            Status::NotFound => "check the address",
            Status::ServerError => "try again later, or slow down with --delay",
            Status::Timeout => "try again later, or raise --timeout",
            Status::TooLarge | Status::Unreadable => {
                "check the address, or name fewer fields with --field"
            }
            other => other.remedy(),
        };
        let problem = format!("{} ({detail})", status.meaning());
        Self { problem, remedy: remedy.to_owned(), reply: None, retry_after: None }
    }
}
