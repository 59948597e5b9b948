//! Telling a login page from content.

use trawline_model::{FetchStatus, Status};

use crate::address::{Parts, decode};
use crate::reader::Reading;

/// The words of a host or path that suggest a login, without their hyphens and underscores.
const LOGIN_WORDS: [&str; 15] = [
    "login",
    "logon",
    "signin",
    "signon",
    "wplogin",
    "servicelogin",
    "sso",
    "saml",
    "saml2",
    "oauth",
    "oauth2",
    "auth",
    "authorize",
    "authenticate",
    "idp",
];
/// A page with more text explains something.
const LONGEST_PROMPT: usize = 200;

/// The verdict on a URL that led to the login page at `url`, whose query may hold a token.
pub(crate) fn denied(url: &str) -> FetchStatus {
    let parts = Parts::of(url);
    FetchStatus::new(Status::Denied, format!("a login page at {}{}", parts.origin, parts.path))
}

/// The verdict on a redirect whose target can't be looked at.
pub(crate) fn redirect_or_denial(source: &str, target: String) -> FetchStatus {
    if has_login_name(&target) && returns_to(source, &target) {
        denied(&target)
    } else {
        FetchStatus::new(Status::Redirect, target)
    }
}

/// Whether a URL is named as login pages are. So are pages about logging in.
pub(super) fn has_login_name(url: &str) -> bool {
    login_words(url).next().is_some()
}

/// Whether a redirect's target is named as login pages are, in a way that its source is not.
pub(super) fn gains_login_name(source: &str, target: &str) -> bool {
    login_words(target).any(|word| !login_words(source).any(|own| own == word))
}

fn login_words(url: &str) -> impl Iterator<Item = String> {
    let parts = Parts::of(url);
    let words = parts.segments().chain([parts.authority()]).map(word);
    words.filter(|word| LOGIN_WORDS.contains(&word.as_str()))
}

/// Whether the page that a redirect leads to is a login page. With single sign-on it has no
/// password field, only a script or a button.
pub(crate) fn is_login_page(url: &str, reading: &Reading) -> bool {
    let page = &reading.page;
    let says_only_that = || {
        let heading = page.body.text.lines().next().unwrap_or_default();
        // A page without a title has been given the name in its URL.
        let title = page
            .metadata
            .title
            .split(['|', '·', '–'])
            .filter(|&part| Parts::of(url).segments().next_back() != Some(part));
        let mut labels = title.chain([heading]);
        page.body.text.len() < LONGEST_PROMPT
            && labels.any(|label| LOGIN_WORDS.contains(&word(label).trim_start_matches("please")))
    };
    let is_blank = matches!(reading.fetch_status.status, Status::NeedsJavaScript | Status::Empty);
    reading.has_login_form || (has_login_name(url) && (is_blank || says_only_that()))
}

/// Whether a redirect's target carries the address to come back to, as a login page's does.
pub(super) fn returns_to(source: &str, target: &str) -> bool {
    let (path, query) = (decode(Parts::of(source).path), decode(Parts::of(target).query));
    query.split('&').any(|pair| pair.split('?').next().is_some_and(|pair| pair.ends_with(&*path)))
}

/// Whether following a link would end the session that the operator's cookie belongs to.
pub(crate) fn logs_out(url: Parts) -> bool {
    let last = url.segments().next_back().unwrap_or_default();
    let is_document = trawline_extract::Format::from_path(last).is_some();
    let action = url.query.split('&').filter_map(|pair| pair.strip_prefix("action="));
    action
        .chain((!is_document).then_some(last))
        .any(|name| matches!(word(name).as_str(), "logout" | "signout" | "logoff"))
}

fn word(segment: &str) -> String {
    let stem = segment.split('.').next().unwrap_or_default();
    stem.to_ascii_lowercase().replace(['-', '_', ' '], "")
}
