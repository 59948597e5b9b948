//! Rejects login pages and error pages that are served in place of content.

use trawline_model::{CrawlRecord, FetchStatus, Status};

use super::page::ParsedPage;
use super::soft_404::is_soft_404;
use crate::uri::{Parts, login};

/// Returns `parsed`, unless it is a redirect, a login page or a soft 404. `asked` is the URL that
/// redirected to `url`, or the start URL if no link led here.
pub(crate) fn content_only(
    url: &str,
    known: Option<&CrawlRecord>,
    asked: Option<&str>,
    parsed: ParsedPage,
) -> Result<ParsedPage, FetchStatus> {
    let old_text = known.and_then(|known| Some(known.capture.as_ref()?.validators.text_hash));
    let is_unexpected = || {
        asked.is_some()
            || login::has_login_name(url)
            || old_text.is_some_and(|old| old != parsed.text_hash)
    };
    if parsed.fetch_status.status == Status::Redirect {
        Err(login::redirect_or_denial(url, parsed.fetch_status.detail))
    } else if parsed.has_login_form && is_unexpected() {
        Err(login::denied(url))
    } else if is_soft_404(asked.unwrap_or(url), &parsed.page) {
        Err(FetchStatus::new(Status::SoftNotFound, parsed.page.metadata.title))
    } else {
        Ok(parsed)
    }
}

/// A page with more text than this is documentation, not a login prompt.
const LONGEST_PROMPT: usize = 200;

/// Whether the page that a redirect leads to is a login page. With single sign-on it has no
/// password field, only a script or a button.
pub(crate) fn is_login_page(url: &str, parsed: &ParsedPage) -> bool {
    let page = &parsed.page;
    let says_only_that = || {
        let heading = page.body.text.lines().next().unwrap_or_default();
        // A page without a title has been given the name in its URL.
        let title = page
            .metadata
            .title
            .split(['|', '·', '–'])
            .filter(|&part| Parts::of(url).segments().next_back() != Some(part));
        let mut labels = title.chain([heading]);
        page.body.text.len() < LONGEST_PROMPT && labels.any(login::is_login_label)
    };
    let is_blank = matches!(parsed.fetch_status.status, Status::NeedsJavaScript | Status::Empty);
    parsed.has_login_form || (login::has_login_name(url) && (is_blank || says_only_that()))
}
