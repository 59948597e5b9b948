//! Whether a fragment leads anywhere on a page.

use percent_encoding::percent_decode_str;
use trawline_extract::Format;
use trawline_model::{Entry, Page, Status};
use xxhash_rust::xxh3::xxh3_64;

/// The places of one page, as sorted hashes.
pub(crate) enum Anchors {
    /// The ids of HTML, which browsers match exactly.
    Exact(Vec<u64>),
    /// The headings of Markdown. Each renderer has its own way with their case and punctuation.
    Loose(Vec<u64>),
    /// A script or a viewer decides what a fragment means.
    Unknown,
}

impl Anchors {
    pub fn of(entry: &Entry, Page { body, .. }: &Page) -> Self {
        let path = entry.url.split('?').next().unwrap_or_default().to_lowercase();
        let path = path.trim_end_matches(".gz");
        let format = Format::from_path(path);
        // A page without blocks keeps no anchors, as there is nothing that they could lead to.
        if body.blocks.is_empty()
            || entry.record.fetch_status.status == Status::NeedsJavaScript
            || format == Some(Format::Text)
            || path.rsplit('.').next() == Some("pdf")
        {
            return Self::Unknown;
        }
        let names = body.anchors.iter().map(|anchor| anchor.name.of(&body.names));
        if format == Some(Format::Markdown) {
            return Self::Loose(sorted(names.map(loose)));
        }
        // A browser first tries a fragment as it is written, but fragments are stored decoded.
        let escaped = names.clone().filter(|name| name.contains('%'));
        let decoded = escaped.map(|name| exact(&percent_decode_str(name).decode_utf8_lossy()));
        Self::Exact(sorted(names.map(exact).chain(decoded)))
    }

    /// Whether a browser is sure to find nothing at this decoded fragment.
    pub fn lack(&self, fragment: &str) -> bool {
        // A browser drops these from any URL, such as one that an editor has wrapped.
        if fragment.contains(['\t', '\n', '\r']) {
            return self.lack(&fragment.replace(['\t', '\n', '\r'], ""));
        }
        // What follows this mark is text to scroll to, which takes the place of the id.
        if fragment.is_empty() || fragment.contains(":~:") {
            return false;
        }
        let is_found = match self {
            Self::Exact(names) => {
                let has = |name| names.binary_search(&exact(name)).is_ok();
                has(fragment) || first_of_lines(fragment).is_some_and(has)
            }
            Self::Loose(names) => {
                let name = fragment.strip_prefix("user-content-").unwrap_or(fragment);
                names.binary_search(&loose(name)).is_ok() || is_line_number(name)
            }
            Self::Unknown => true,
        };
        !(is_found || fragment.eq_ignore_ascii_case("top") || is_for_scripts(fragment))
    }
}

/// A route such as `#/users` or `#!users`, or parameters such as `#page=3`.
fn is_for_scripts(fragment: &str) -> bool {
    fragment.starts_with(['/', '!', '?']) || fragment.contains('=')
}

/// The `12` of `12-20`, or the `L12` of `L12-L20`. A listing has an id for each line, and a script
/// that marks the range.
fn first_of_lines(fragment: &str) -> Option<&str> {
    let is_line = |part: &str| part.strip_prefix('L').unwrap_or(part).parse::<u32>().is_ok();
    let (first, last) = fragment.split_once('-')?;
    (is_line(first) && is_line(last)).then_some(first)
}

/// `L12` or `L12-L20`, which code hosts understand on any file.
fn is_line_number(fragment: &str) -> bool {
    let is_line = |part: &str| part.strip_prefix('L').is_some_and(|it| it.parse::<u32>().is_ok());
    fragment.split('-').all(is_line)
}

fn exact(name: &str) -> u64 {
    xxh3_64(name.as_bytes())
}

fn loose(name: &str) -> u64 {
    let folded =
        trawline_text::fold(&name.to_lowercase()).replace(|c| !char::is_alphanumeric(c), "");
    exact(&folded)
}

fn sorted(hashes: impl Iterator<Item = u64>) -> Vec<u64> {
    let mut hashes: Vec<u64> = hashes.collect();
    hashes.sort_unstable();
    hashes
}
