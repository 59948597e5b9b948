//! Telling a login page from content.

use trawline_model::{Status, Verdict};

use crate::address::{Parts, decode};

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

/// The verdict on a URL that led to the login page at `url`, whose query may hold a token.
pub(crate) fn denied(url: &str) -> Verdict {
    let parts = Parts::of(url);
    Verdict::new(Status::Denied, format!("a login page at {}{}", parts.origin, parts.path))
}

/// Whether a URL is named as login pages are. So are pages about logging in.
pub(super) fn has_login_name(url: &str) -> bool {
    let parts = Parts::of(url);
    let host = parts.authority().split('.').next().unwrap_or_default();
    parts.segments().chain([host]).any(|segment| LOGIN_WORDS.contains(&word(segment).as_str()))
}

/// Whether a redirect's target carries the address to come back to, as a login page's does.
pub(super) fn returns_to(source: &str, target: &str) -> bool {
    let (path, query) = (decode(Parts::of(source).path), decode(Parts::of(target).query));
    query.split('&').any(|pair| pair.split('?').next().is_some_and(|pair| pair.ends_with(&*path)))
}

/// Whether following a link would end the session that the operator's cookie belongs to.
pub(super) fn logs_out(url: Parts) -> bool {
    let last = url.segments().next_back().unwrap_or_default();
    let is_document = trawline_extract::Format::from_path(last).is_some();
    let action = url.query.split('&').filter_map(|pair| pair.strip_prefix("action="));
    action
        .chain((!is_document).then_some(last))
        .any(|name| matches!(word(name).as_str(), "logout" | "signout" | "logoff"))
}

fn word(segment: &str) -> String {
    let stem = segment.split('.').next().unwrap_or_default();
    stem.to_ascii_lowercase().replace(['-', '_'], "")
}
