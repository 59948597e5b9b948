//! Links to sections, and to the pages of an application that routes by fragment.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// What the URL standard escapes in a fragment, and the percent sign, as anchors are decoded.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'%');

/// `url`, leading to `anchor` if there is one.
#[must_use]
pub fn with_fragment(url: &str, anchor: Option<&str>) -> String {
    // An anchor on the page of a route is a whole fragment, which repeats that route.
    let repeats = |route| {
        let route = percent_decode_str(route).decode_utf8_lossy();
        is_route(&route) && anchor.is_some_and(|anchor| anchor.starts_with(&*route))
    };
    let routed = url.rsplit_once('#').filter(|&(_, route)| repeats(route));
    let mut link = routed.map_or(url, |(document, _)| document).to_owned();
    if let Some(anchor) = anchor {
        link.push('#');
        link.extend(utf8_percent_encode(anchor, ESCAPED));
    }
    link
}

/// Whether a fragment names a page of an application, as `/guide` and `!/guide` do.
#[must_use]
pub fn is_route(fragment: &str) -> bool {
    fragment.starts_with('/') || fragment.starts_with("!/")
}

/// The route and the element's id in a fragment such as `/guide#setup` or `/guide?id=setup`.
#[must_use]
pub fn split_section(fragment: &str) -> Option<(&str, &str)> {
    fragment.split_once('#').or_else(|| fragment.split_once("?id=")).filter(|_| is_route(fragment))
}

/// Whether an anchor leads to a page of a PDF, as `page=7` and `page=7&section=2` do.
#[must_use]
pub fn is_page_anchor(anchor: &str) -> bool {
    anchor.starts_with("page=")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_anchor_takes_the_place_of_the_route_that_it_repeats() {
        assert_eq!(with_fragment("a/#/b%20c", Some("/b c?id=d")), "a/#/b%20c?id=d");
        assert_eq!(with_fragment("a/", Some("/?id=d")), "a/#/?id=d");
        assert_eq!(with_fragment("a/#/b", None), "a/#/b");
        assert_eq!(with_fragment("C#/intro.md", Some("setup")), "C#/intro.md#setup");
    }
}
