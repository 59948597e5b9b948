//! Links to sections.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

/// What the URL standard escapes in a fragment, and the percent sign, as anchors are decoded.
const ESCAPED: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'%');

/// `url`, leading to `anchor` if there is one.
#[must_use]
pub fn with_fragment(url: &str, anchor: Option<&str>) -> String {
    let mut link = url.to_owned();
    if let Some(anchor) = anchor {
        link.push('#');
        link.extend(utf8_percent_encode(anchor, ESCAPED));
    }
    link
}
