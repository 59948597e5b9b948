//! The query parameters that identify a visitor and not a page: tracking, session ids and
//! credentials.

use percent_encoding::percent_decode_str;

const TRACKING: [&str; 13] = [
    "gclid", "dclid", "gbraid", "wbraid", "fbclid", "msclkid", "yclid", "igshid", "mc_cid",
    "mc_eid", "_ga", "_gl", "_hsenc",
];
/// Names that only frameworks use, for nothing but sessions.
const SESSION: [&str; 6] = ["phpsessid", "jsessionid", "cfid", "cftoken", "oscsid", "zenid"];
/// Names that may also identify an article or a conference session. They count only if the value
/// looks random.
const MAYBE_SESSION: [&str; 5] = ["sid", "sessid", "session", "sessionid", "session_id"];
const SHORTEST_TOKEN: usize = 16;
/// How the name of a parameter that holds a credential ends, in lower case and without punctuation.
const SECRET: [&str; 15] = [
    "accesskey",
    "apikey",
    "auth",
    "authkey",
    "authorization",
    "credential",
    "jwt",
    "passcode",
    "passwd",
    "password",
    "pwd",
    "secret",
    "secretkey",
    "signature",
    "token",
];
/// Endings that other names have too, so that they count only if the value looks random.
const MAYBE_SECRET: [&str; 6] = ["key", "code", "sig", "hmac", "ticket", "pass"];
/// These tokens say which page of a list is wanted.
const CURSORS: [&str; 3] = ["pagetoken", "nexttoken", "continuationtoken"];

/// Whether a query's `name=value` pair can change which page is served.
#[must_use]
pub fn is_meaningful(pair: &str) -> bool {
    let name = pair.split('=').next().unwrap_or_default();
    let is_tracking = name.starts_with("utm_") || TRACKING.contains(&name);
    !pair.is_empty() && !is_tracking && !is_redacted(pair) && session_name(pair).is_none()
}

/// `path` without the `;jsessionid=...` that servlet containers append.
#[must_use]
pub fn path_without_session(path: &str) -> &str {
    match path.rsplit_once(';') {
        Some((before, pair)) if !pair.contains('/') && session_name(pair).is_some() => before,
        _ => path,
    }
}

/// The name of the session id that a link carries, if it carries one.
#[must_use]
pub fn session_parameter(href: &str) -> Option<&str> {
    href.find('=')?;
    href.split(['?', '&', ';']).skip(1).find_map(session_name)
}

fn session_name(pair: &str) -> Option<&str> {
    let (name, value) = pair.split_once('=')?;
    let among = |names: &[&str]| names.iter().any(|known| name.eq_ignore_ascii_case(known));
    let is_token = || {
        value.len() >= SHORTEST_TOKEN
            && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
            && value.bytes().any(|byte| byte.is_ascii_digit())
    };
    (among(&SESSION) || name.starts_with("ASPSESSIONID") || (among(&MAYBE_SESSION) && is_token()))
        .then_some(name)
}

/// Whether a pair is what redaction leaves of a secret parameter: its name, with no value.
fn is_redacted(pair: &str) -> bool {
    pair.strip_suffix('=').is_some_and(|name| has_secret_name(name, true))
}

/// Whether a `name=value` pair holds a credential.
#[must_use]
pub fn is_secret(pair: &str) -> bool {
    // Some servers take a semicolon for an ampersand.
    pair.split(';').filter_map(|pair| pair.split_once('=')).any(|(name, value)| {
        let is_random = value.len() >= SHORTEST_TOKEN
            && value.contains(|c: char| c.is_ascii_digit())
            && value.contains(|c: char| c.is_ascii_alphabetic());
        !value.is_empty() && has_secret_name(name, is_random)
    })
}

fn has_secret_name(name: &str, is_random: bool) -> bool {
    let name = percent_decode_str(name).decode_utf8_lossy().to_ascii_lowercase();
    let letters = name.replace(|c: char| !c.is_ascii_alphabetic(), "");
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| letters.ends_with(ending));
    let is_session = SESSION.iter().chain(&MAYBE_SESSION).any(|known| name == *known);
    (ends_in(&SECRET) && !ends_in(&CURSORS))
        || (is_random && (is_session || ends_in(&MAYBE_SECRET)))
}
