//! A rendered page, and the check that failed requests have not left it broken.

use trawline_extract::Format;
use trawline_model::{CrawlRecord, FetchStatus, Status, StatusClass, is_local};

use super::folder_loader::FOLDER_ORIGIN;
use super::routes::{self, link_routes};
use super::tab::DomSnapshot;
use crate::limits;
use crate::parse::page::{PageParser, ParsedPage, RawDocument, RobotsTag};
use crate::parse::soft_404::is_soft_404;
use crate::uri::{Parts, page_id};

const STILL_EMPTY: &str = "still empty after its scripts ran";

/// What became of a page's requests.
#[derive(Default)]
pub(crate) struct RequestLog {
    pub robots: RobotsTag,
    /// The stored URLs of the data that it was given.
    pub data: Vec<String>,
    /// The first request that failed in a way that may pass.
    failure: Option<FetchStatus>,
    /// The first that a rule refused, or that found nothing.
    refusal: Option<String>,
    /// The first style sheet that was replaced by an empty one, which most pages do well with.
    lost_style: Option<String>,
}

impl RequestLog {
    /// Notes a style sheet that brought no content.
    pub fn note_style(&mut self, url: &str, FetchStatus { status, detail }: &FetchStatus) {
        if status.class() != StatusClass::Stored {
            self.lost_style.get_or_insert(format!("{} was not loaded: {detail}", shown(url)));
        }
    }

    /// Notes a request that brought no content.
    pub fn note(&mut self, url: &str, FetchStatus { status, detail }: FetchStatus) {
        let name = shown(url);
        match status.class() {
            StatusClass::Stored => {}
            StatusClass::Failed => {
                self.failure
                    .get_or_insert(FetchStatus::new(status, format!("it needs {name}: {detail}")));
            }
            StatusClass::Skipped | StatusClass::Gone => {
                let remedy =
                    if status == Status::PrivateAddress { "; pass --allow-host" } else { "" };
                self.refusal.get_or_insert(format!("{name} was not loaded: {detail}{remedy}"));
            }
        }
    }
}

/// A stored URL for a message, without the query, which may hold a token.
pub(crate) fn shown(url: &str) -> String {
    let Parts { origin, path, .. } = Parts::of(url);
    if is_local(url) { page_id(&format!("{origin}/"), url) } else { format!("{origin}{path}") }
}

pub(crate) struct Rendering {
    pub html: String,
    /// What the operator should know about how it came to be.
    pub warning: Option<String>,
    /// The first error that a script left uncaught; empty if there was none.
    error: String,
    log: RequestLog,
}

impl Rendering {
    /// Fails if the page at `url` is too large, or has moved on to another route.
    pub(crate) fn new(
        url: &str,
        snapshot: DomSnapshot,
        log: RequestLog,
    ) -> Result<Self, FetchStatus> {
        if let Some(target) = routes::moved_to(url, &snapshot.route) {
            return Err(FetchStatus::new(Status::Redirect, target));
        }
        let html = snapshot.html.ok_or_else(limits::too_large)?;
        let html = if is_local(url) { html.replace(FOLDER_ORIGIN, "/") } else { html };
        Ok(Self { html, warning: None, error: snapshot.error, log })
    }

    pub fn raw<'a>(&'a self, url: &'a str) -> RawDocument<'a> {
        let file = RawDocument::file(url, self.html.as_bytes(), Format::Html);
        RawDocument { charset: Some("utf-8"), robots: self.log.robots, ..file }
    }

    pub fn robots(&self) -> RobotsTag {
        self.log.robots
    }

    /// The stored URLs of the data that the page was made from.
    pub fn data(&self) -> &[String] {
        &self.log.data
    }

    /// Reads the page. Most do well without some of what they ask for, so a request that failed
    /// fails the page only if that is blank, tells of an error, or has lost half its text.
    pub fn read(
        &self,
        parser: &PageParser,
        url: &str,
        known: Option<&CrawlRecord>,
    ) -> Result<ParsedPage, FetchStatus> {
        let mut parsed = parser.parse(&self.raw(url))?;
        link_routes(url, &mut parsed.page);
        let (page, status) = (&parsed.page, parsed.fetch_status.status);
        let (is_shell, is_missing) = (status == Status::NeedsJavaScript, is_soft_404(url, page));
        let text = &page.body.text;
        let old_len = known.and_then(|known| Some(known.capture.as_ref()?.validators.text_len));
        let has_shrunk = old_len.is_some_and(|old| text.len() < old as usize / 2);
        let is_deficient = is_shell || is_missing || has_shrunk || text.is_empty();
        match &self.log.failure {
            Some(failure) if is_deficient || is_error_message(text) => Err(failure.clone()),
            _ if is_missing => Err(FetchStatus::new(Status::SoftNotFound, &page.metadata.title)),
            _ if self.log.refusal.is_some() && is_error_message(text) => {
                Err(self.explained(Status::Unrendered, "it shows only an error"))
            }
            _ if is_shell && (has_shrunk || page.metadata.links.items.is_empty()) => {
                Err(self.explained(Status::Unrendered, STILL_EMPTY))
            }
            // The page has only navigation, whose links lead to the pages that have text.
            _ if is_shell => Ok(ParsedPage {
                fetch_status: self.explained(Status::Empty, STILL_EMPTY),
                ..parsed
            }),
            _ => Ok(parsed),
        }
    }

    /// A fetch status whose detail names the refused request and the script error, if there were
    /// any.
    fn explained(&self, status: Status, symptom: &str) -> FetchStatus {
        let refusal = self.log.refusal.as_deref().or(self.log.lost_style.as_deref());
        let causes = [refusal.unwrap_or_default(), &self.error];
        let causes = causes.into_iter().filter(|cause| !cause.is_empty());
        let parts: Vec<_> = [symptom].into_iter().chain(causes).collect();
        FetchStatus::new(status, parts.join("; "))
    }
}

/// Whether a page's whole text is what an application says when it could not get its data.
fn is_error_message(text: &str) -> bool {
    const LONGEST: usize = 200;
    const PHRASES: [&str; 7] = [
        "failed to fetch",
        "failed to load",
        "could not load",
        "unable to load",
        "went wrong",
        "network error",
        "error occurred",
    ];
    text.len() < LONGEST && PHRASES.iter().any(|phrase| text.to_lowercase().contains(phrase))
}
