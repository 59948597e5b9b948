//! Tracking parameters and session ids, which canonicalization removes from URLs.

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

/// Whether a query's `name=value` pair can change which page is served.
pub(crate) fn is_meaningful(pair: &str) -> bool {
    let name = pair.split('=').next().unwrap_or_default();
    let is_tracking = name.starts_with("utm_") || TRACKING.contains(&name);
    !pair.is_empty() && !is_tracking && session_name(pair).is_none()
}

/// `path` without the `;jsessionid=...` that servlet containers append.
pub(crate) fn path_without_session(path: &str) -> &str {
    match path.rsplit_once(';') {
        Some((before, pair)) if !pair.contains('/') && session_name(pair).is_some() => before,
        _ => path,
    }
}

/// The name of the session id that a link carries, if it carries one.
pub(crate) fn session_parameter(href: &str) -> Option<&str> {
    memchr::memchr(b'=', href.as_bytes())?;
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
