//! Adding the dialog's script tag to the pages of a folder.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use memchr::{memchr, memmem};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rayon::prelude::*;

use crate::BundleError;
use crate::folder::replace;
use crate::scripts::WIDGET;

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
/// The tag is these two around its URL.
const TAG: [&str; 2] = ["<script data-trawline defer src=\"", "\"></script>"];
/// The elements that may come before a page's content. `true` marks those whose own content is
/// text, or is inert.
const HEAD: [(&str, bool); 10] = [
    ("html", false),
    ("head", false),
    ("base", false),
    ("link", false),
    ("meta", false),
    ("title", true),
    ("script", true),
    ("style", true),
    ("noscript", true),
    ("template", true),
];

/// Gives each HTML page below `root` the tag of the bundle in `bundle`. Both paths are canonical.
/// Returns the number of pages that have it. The tag's URL is relative, unless the path that `root`
/// is published at is known, from `base_url`.
///
/// # Errors
/// If a page or folder can't be read or written.
pub fn inject(root: &Path, bundle: &Path, base_url: Option<&str>) -> Result<usize, BundleError> {
    let (mut pages, from_root) = (Vec::new(), relative_url(root, bundle));
    let base = base_url.and_then(|it| url::Url::parse(it).ok());
    let base = base.map(|it| format!("{}/", it.path().trim_end_matches('/')));
    find_pages(root, &mut pages)?;
    let tag = |path: &PathBuf| {
        let page = fs::read(path).map_err(BundleError::at(path))?;
        let folder = path.parent().unwrap_or(root);
        // A host shows this page at any address, from which a relative URL would lead nowhere.
        let inferred = || path.ends_with("404.html").then(|| published_path(&page, root))?;
        let absolute = base.clone().or_else(inferred).map(|base| base + &from_root);
        let url = absolute.unwrap_or_else(|| relative_url(folder, bundle));
        let Some(tagged) = with_tag(&page, &url, &from_root) else { return Ok(0) };
        if tagged != page {
            replace(path, &tagged)?;
        }
        Ok(1)
    };
    pages.par_iter().map(tag).sum()
}

/// The path that `root` is published at, going by a file of it that `page` names from the top.
fn published_path(page: &[u8], root: &Path) -> Option<String> {
    let values = page.split(|it| b"\"'= >?#".contains(it)).filter_map(|it| str::from_utf8(it).ok());
    let mut paths = values
        .filter(|it| it.starts_with('/') && !it.contains("//") && !it.contains(['<', '&', '\\']));
    paths.find_map(|path| {
        let (slash, _) =
            path.match_indices('/').find(|&(at, _)| root.join(&path[at + 1..]).is_file())?;
        Some(path[..=slash].to_owned())
    })
}

/// Links are not followed, so that nothing outside the folder is changed.
fn find_pages(folder: &Path, pages: &mut Vec<PathBuf>) -> Result<(), BundleError> {
    for entry in fs::read_dir(folder).map_err(BundleError::at(folder))? {
        let entry = entry.map_err(BundleError::at(folder))?;
        let (path, name) = (entry.path(), entry.file_name());
        let kind = entry.file_type().map_err(BundleError::at(&path))?;
        let ends_in =
            |ending: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        if kind.is_dir() && !name.as_encoded_bytes().starts_with(b".") && name != "node_modules" {
            find_pages(&path, pages)?;
        } else if kind.is_file() && (ends_in("html") || ends_in("htm")) {
            pages.push(path);
        }
    }
    Ok(())
}

/// The URL of one folder from another. It ends in a slash, or is empty.
#[must_use]
pub fn relative_url(from: &Path, to: &Path) -> String {
    let shared = from.iter().zip(to).take_while(|(a, b)| a == b).count();
    let down = to
        .iter()
        .skip(shared)
        .map(|name| format!("{}/", percent_encode(name.as_encoded_bytes(), ESCAPED)));
    "../".repeat(from.iter().count() - shared) + &down.collect::<String>()
}

/// A page with the tag of the bundle at `url`, and otherwise the same bytes. `None` if it is no
/// whole page, or is in an encoding such as UTF-16 in which the tag's bytes would be other text.
/// `from_root` is the bundle's URL from the top of the site.
fn with_tag(page: &[u8], url: &str, from_root: &str) -> Option<Vec<u8>> {
    let place = place_of_tag(page)?;
    let is_users_own = |tag: &Range<usize>| {
        let tag = &page[tag.clone()];
        let sources = [format!("{url}{WIDGET}"), format!("{from_root}{WIDGET}")];
        !tag.starts_with(TAG[0].as_bytes())
            && sources.iter().any(|it| it != WIDGET && memmem::find(tag, it.as_bytes()).is_some())
    };
    let mut scripts = memmem::find_iter(page, b"<script ").map(|start| start..tag_end(page, start));
    if scripts.any(|tag| is_users_own(&tag)) {
        return Some(page.to_vec());
    }
    let tag = [TAG[0], url, WIDGET, TAG[1]].concat();
    Some([&page[..place.start], tag.as_bytes(), &page[place.end..]].concat())
}

/// The bytes of an earlier tag, or else the end of the page's head. The tag goes before any `base`
/// element, which would change what its URL means.
fn place_of_tag(page: &[u8]) -> Option<Range<usize>> {
    let (mut at, mut is_page) = (if page.starts_with(b"\xEF\xBB\xBF") { 3 } else { 0 }, false);
    loop {
        let rest = page[at..].trim_ascii_start();
        let start = page.len() - rest.len();
        let after = |end: &[u8]| {
            let found = rest.windows(end.len()).position(|it| it.eq_ignore_ascii_case(end));
            found.map(|offset| start + offset + end.len())
        };
        let name = rest.strip_prefix(b"<").unwrap_or_default();
        let name = &name
            [..name.iter().take_while(|it| it.is_ascii_alphanumeric() || **it == b'-').count()];
        let is = |other: &str| name.eq_ignore_ascii_case(other.as_bytes());
        is_page |= ["html", "head", "title", "body"].into_iter().any(is);
        at = match HEAD.into_iter().find(|it| is(it.0)) {
            _ if rest.starts_with(TAG[0].as_bytes()) => {
                return Some(start..after(TAG[1].as_bytes())?);
            }
            _ if rest.starts_with(b"<!--") => after(b"-->")?,
            _ if rest.starts_with(b"<!") || rest.starts_with(b"<?") => {
                is_page = true;
                after(b">")?
            }
            Some(("base", _)) | None => return is_page.then_some(start..start),
            Some((name, true)) => tag_end(page, after(format!("</{name}").as_bytes())?),
            Some(_) => tag_end(page, start),
        };
    }
}

/// The offset after the next `>` that is not in an attribute's quotes.
fn tag_end(page: &[u8], mut at: usize) -> usize {
    while let Some(&byte) = page.get(at) {
        at += 1;
        match (byte, page[at..].trim_ascii_start()) {
            (b'>', _) => break,
            (b'=', [quote @ (b'"' | b'\''), value @ ..]) => {
                at = memchr(*quote, value)
                    .map_or(page.len(), |end| page.len() - value.len() + end + 1);
            }
            _ => {}
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `page` has a `|` where the tag belongs, if anywhere.
    fn check(page: &str) {
        let tag = "<script data-trawline defer src=\"../search/widget.js\"></script>";
        let expected = page.contains('|').then(|| page.replace('|', tag).into_bytes());
        let tagged = with_tag(page.replace('|', "").as_bytes(), "../search/", "search/");
        assert_eq!(tagged, expected, "{page}");
        if let Some(moved) = tagged.and_then(|it| with_tag(&it, "other/", "other/")) {
            assert_eq!(with_tag(&moved, "../search/", "search/"), expected, "{page}");
        }
    }

    #[test]
    fn the_tag_ends_the_head_however_that_is_written() {
        check(
            "\u{feff}<!DOCTYPE html>\r\n<HTML><HEAD><TITLE>a </head> b</TITLE>\r\n|</HEAD><BODY>",
        );
        check(
            "<!doctype html><meta content='a > b'><script>'</head>'</script ><!-- </head> -->|<p>x",
        );
        check("<html><head><meta charset=utf-8>|<base href=\"/docs/\"><title>x</title></head>");
        check("<?xml version=\"1.0\"?><html><head><title>x</title>|</head></html>");
        check("<title>x</title>|");
    }

    #[test]
    fn a_fragment_or_a_page_in_utf_16_gets_no_tag() {
        check("<li>An item that a script inserts</li>");
        check("google-site-verification: google1234.html");
        check("<\0h\0t\0m\0l\0>\0");
        check("<html><script>never closed");
    }

    #[test]
    fn a_page_that_loads_the_dialog_itself_is_left_alone() {
        let page = b"<html><body><script src=\"/find/widget.js\" data-theme=dark></script>";
        assert_eq!(with_tag(page, "../find/", "find/").as_deref(), Some(&page[..]));
    }

    #[test]
    fn the_page_for_unknown_addresses_and_pages_with_a_base_url_get_a_path_from_the_top() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        for name in ["404.html", "a.html", "a.css"] {
            fs::write(root.join(name), "<html><link href=/docs/a.css>").unwrap();
        }
        let sources = |base_url| {
            inject(root, &root.join("find"), base_url).unwrap();
            let page = |name| fs::read_to_string(root.join(name)).unwrap();
            ["404.html", "a.html"].map(|it| page(it).split('"').nth(1).unwrap().to_owned())
        };
        assert_eq!(sources(None), ["/docs/find/widget.js", "find/widget.js"]);
        assert_eq!(sources(Some("https://example.com/v2")), ["/v2/find/widget.js"; 2]);
    }

    #[test]
    fn a_relative_url_is_escaped() {
        assert_eq!(
            relative_url(Path::new("/a/b/c"), Path::new("/a/s \"x\"")),
            "../../s%20%22x%22/"
        );
    }
}
