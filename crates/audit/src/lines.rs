//! Finds the file of each fault in a folder, and the line of each faulty link.
//!
//! No line is stored. Only the files that have a faulty link are read again, and searched for the
//! addresses that they hold. This needs no parser, and so serves HTML and Markdown alike.

use foldhash::HashMap;
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use trawline_crawl::Resolver;
use trawline_model::narrow;

use crate::folder::Folder;
use crate::profile::Profile;
use crate::{Fault, Occurrence};

/// Where an address may begin: in an attribute, a `srcset`, an inline link, an autolink, or the
/// definition of a reference. With each is what ends it.
const DELIMITERS: [(char, &[char]); 6] = [
    ('"', &['"']),
    ('\'', &['\'']),
    ('<', &['>']),
    ('(', &[')', ' ']),
    ('=', &[' ', '>', '\n']),
    (' ', &[' ', '"', ',', '\n', '\r']),
];
/// The longest address that is looked for.
const MAX_BYTES: usize = trawline_crawl::limits::URL_BYTES;

pub(crate) fn locate(folder: &Folder, profiles: &[Profile<'_>], faults: &mut [Fault]) {
    let files = profiles.iter().filter(|page| !page.is_record);
    let files: HashMap<&str, &Profile<'_>> = files.map(|page| (&*page.name, page)).collect();
    let mut by_page: HashMap<&str, Vec<&mut Occurrence>> = HashMap::default();
    for occurrence in faults.iter_mut().flat_map(|fault| &mut fault.occurrences) {
        if let Some(page) = files.get(&*occurrence.page) {
            by_page.entry(&page.entry.url).or_default().push(occurrence);
        }
    }
    by_page.into_iter().collect::<Vec<_>>().into_par_iter().for_each(|(url, occurrences)| {
        let file = folder.name_of(url);
        let text = file.as_ref().and_then(|file| folder.text_of(file)).unwrap_or_default();
        let resolver = Resolver::new(url, Some(&folder.root));
        for occurrence in occurrences {
            let at = find(&text, &resolver, &occurrence.target, &occurrence.fragment);
            let newlines = |at: usize| memchr::memchr_iter(b'\n', &text.as_bytes()[..at]).count();
            (occurrence.file, occurrence.line) =
                (file.clone(), at.map(|at| narrow(newlines(at) + 1)));
        }
    });
    for fault in faults {
        fault.file = files.get(&*fault.url).and_then(|page| folder.name_of(&page.entry.url));
        fault.take_place_of_first();
    }
}

/// The offset of the first address in `text` that leads to `target`, and to `fragment` unless that
/// is empty. Failing that, of the first that ends like it, as one below a `<base>` does.
fn find(text: &str, resolver: &Resolver<'_>, target: &str, fragment: &str) -> Option<usize> {
    let path = target.split('?').next().unwrap_or_default().trim_end_matches('/');
    let name = percent_decode_str(path.rsplit('/').next()?).decode_utf8_lossy();
    // Letters and digits are written alike in every spelling of an address.
    let words = if fragment.is_empty() { &name } else { fragment };
    let words = words.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c));
    let needle = words.max_by_key(|word| word.len()).filter(|word| !word.is_empty());
    let needle = needle.unwrap_or(if fragment.is_empty() { "/" } else { "#" });
    let mut fallback = None;
    for at in memchr::memmem::find_iter(text.as_bytes(), needle) {
        for written in addresses_around(text, at) {
            let written = written.trim().replace("&amp;", "&");
            let (address, found) = written.split_once('#').unwrap_or((&written, ""));
            if !fragment.is_empty() && percent_decode_str(found).decode_utf8_lossy() != fragment {
                continue;
            }
            if resolver.resolve(address).is_some_and(|url| url == target) {
                return Some(at);
            }
            fallback = fallback.or(address.trim_end_matches('/').ends_with(&*name).then_some(at));
        }
    }
    fallback
}

/// The stretches of `text` around the offset `at` that may be an address.
fn addresses_around(text: &str, at: usize) -> impl Iterator<Item = &str> {
    let window = text.floor_char_boundary(at.saturating_sub(MAX_BYTES));
    let line = text[window..at].rfind('\n').map_or(window, |newline| window + newline + 1);
    let after = &text[at..text.floor_char_boundary(at + MAX_BYTES)];
    DELIMITERS.into_iter().filter_map(move |(opening, closing)| {
        let start = line + text[line..at].rfind(opening)? + 1;
        let before = text[line..start - 1].trim_end();
        let is_address = match opening {
            '"' | '\'' => before.ends_with('='),
            '(' => before.ends_with(']'),
            ' ' => {
                before.ends_with("]:") || before.ends_with(',') || text[start..].starts_with("http")
            }
            _ => true,
        };
        let end = at + after.find(closing).unwrap_or(after.len());
        // The first candidate of a `srcset` is followed by its size.
        let end = if before.ends_with("srcset=") {
            at + after.find([' ', '"', ',']).unwrap_or(0)
        } else {
            end
        };
        is_address.then(|| &text[start..end])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_found_however_it_is_written_and_a_mention_is_not() {
        let resolver = Resolver::new("local://s/guide/a.md", Some("local://s/"));
        let is_found = |link: &str, target: &str, fragment: &str| {
            let text = format!("See gone.html, (gone.html) and \"my file.png\".\n{link}\n");
            find(&text, &resolver, target, fragment).is_some_and(|at| text[..at].contains('\n'))
        };
        for link in [
            "<a href=\"gone.html\">",
            "<a class=x href=gone.html>",
            "<a href = '../guide/gone.html?a=1&amp;b=2#top'>",
            "[text](./gone.html \"Title\")",
            "[name]: /guide/gone.html",
            "<img srcset=\"gone.html 2x\">",
            "<img srcset=\"a.png 1x, gone.html 2x\">",
        ] {
            assert!(is_found(link, "local://s/guide/gone.html", ""), "{link}");
        }
        assert!(is_found("![](<my file.png>)", "local://s/guide/my%20file.png", ""));
        assert!(is_found("<a href='#gr%C3%B6%C3%9Fe'>", "local://s/guide/a.md", "größe"));
        assert!(is_found("At https://example.com/x now", "https://example.com/x", ""));
    }
}
