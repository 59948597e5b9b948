//! What a request's headers say of where it comes from.

use std::net::IpAddr;

use axum::http::uri::Authority;
use axum::http::{HeaderMap, Method, Version, header};

/// Headers that reverse proxies and tunnels add.
const PROXY_HEADERS: [&str; 6] =
    ["forwarded", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip", "via"];

pub(in crate::http) fn header_text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

/// Whether the request is for a loopback name. A page on another site can point its own name at
/// 127.0.0.1, and the browser would then let it read the replies.
pub(super) fn is_for_loopback(headers: &HeaderMap) -> bool {
    header_text(headers, header::HOST.as_str()).is_some_and(is_loopback)
}

/// Whether a request for a loopback name has come through a proxy, even one that rewrites `Host`
/// and adds nothing, as a bare `proxy_pass` of nginx does.
pub(super) fn is_proxied(version: Version, headers: &HeaderMap) -> bool {
    // In HTTP/1.0 this header says nothing, so clients leave it out. nginx sends it.
    let is_from_nginx =
        version == Version::HTTP_10 && header_text(headers, "connection") == Some("close");
    is_from_nginx
        || is_own_page_elsewhere(headers)
        || headers.keys().any(|name| PROXY_HEADERS.contains(&name.as_str()))
}

/// Whether a browser says that one of our own pages asks, and has that page at no loopback name.
fn is_own_page_elsewhere(headers: &HeaderMap) -> bool {
    let mut pages = ["origin", "referer"].into_iter().filter_map(|name| header_text(headers, name));
    header_text(headers, "sec-fetch-site") == Some("same-origin")
        && pages.any(|page| page.split('/').nth(2).is_some_and(|host| !is_loopback(host)))
}

/// Whether a page of another origin made the request, other than by a link that the user followed.
pub(in crate::http) fn is_foreign(method: &Method, headers: &HeaderMap) -> bool {
    match header_text(headers, "sec-fetch-site") {
        Some("same-origin" | "none") => false,
        Some(_) => {
            !(method == Method::GET && header_text(headers, "sec-fetch-dest") == Some("document"))
        }
        // Browsers send that header only to loopback and over TLS.
        None => header_text(headers, header::ORIGIN.as_str()).is_some_and(|origin| {
            let named = origin.split_once("://").zip(header_text(headers, header::HOST.as_str()));
            !named.is_some_and(|((_, origin), host)| origin.eq_ignore_ascii_case(host))
        }),
    }
}

fn is_loopback(host: &str) -> bool {
    let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
        return false;
    };
    let name = authority.host().trim_matches(['[', ']']);
    match name.parse::<IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => {
            name.rsplit('.').next().is_some_and(|last| last.eq_ignore_ascii_case("localhost"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::is_loopback;

    #[test]
    fn only_loopback_names_pass() {
        for host in
            ["localhost", "LOCALHOST:7878", "docs.localhost:1", "127.0.0.1:7878", "[::1]:80"]
        {
            assert!(is_loopback(host), "{host}");
        }
        for host in [
            "",
            "example.com",
            "localhost.example.com",
            "127.0.0.1.example.com",
            "a@localhost",
            "10.0.0.1",
        ] {
            assert!(!is_loopback(host), "{host}");
        }
    }
}
