//! Recognises the URLs of login and logout pages.

use trawline_model::{FetchStatus, Status};

use super::{Parts, decode};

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

/// The fetch status of a URL that led to the login page at `url`, whose query may hold a token.
pub(crate) fn denied(url: &str) -> FetchStatus {
    let parts = Parts::of(url);
    FetchStatus::new(Status::Denied, format!("a login page at {}{}", parts.origin, parts.path))
}

/// The fetch status of a redirect, judged by the target's URL alone.
pub(crate) fn redirect_or_denial(source: &str, target: String) -> FetchStatus {
    if has_login_name(&target) && returns_to(source, &target) {
        denied(&target)
    } else {
        FetchStatus::new(Status::Redirect, target)
    }
}

/// Whether a URL has a word such as `login` in its host or path. Documentation about logging in has
/// one too.
pub(crate) fn has_login_name(url: &str) -> bool {
    login_words(url).next().is_some()
}

/// Whether a redirect's target has a login word that its source lacks.
pub(crate) fn gains_login_name(source: &str, target: &str) -> bool {
    login_words(target).any(|word| !login_words(source).any(|own| own == word))
}

fn login_words(url: &str) -> impl Iterator<Item = String> {
    let parts = Parts::of(url);
    let words = parts.segments().chain([parts.authority()]).map(word);
    words.filter(|word| LOGIN_WORDS.contains(&word.as_str()))
}

/// Whether a redirect's target carries the address to come back to, as a login page's does.
pub(crate) fn returns_to(source: &str, target: &str) -> bool {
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

/// Whether a title or heading says nothing but "log in".
pub(crate) fn is_login_label(label: &str) -> bool {
    LOGIN_WORDS.contains(&word(label).trim_start_matches("please"))
}
