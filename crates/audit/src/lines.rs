//! Finds the file of each fault in a folder, and the line of each faulty link.
//!
//! No line is stored. Only the files that have a faulty link are read again, and searched for the
//! addresses that they hold. The same search serves HTML and Markdown.

use foldhash::HashMap;
use memchr::memmem;
use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Parser, Tag};
use rayon::prelude::*;
use trawline_crawl::Resolver;
use trawline_extract::Format;
use trawline_model::narrow;

use crate::folder::Folder;
use crate::profile::Profile;
use crate::{Fault, Occurrence};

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
        let text = without_examples(text, Format::from_path(url) == Some(Format::Markdown));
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

/// `text` with its comments and, in Markdown, its code emptied of all but their line breaks.
fn without_examples(text: String, is_markdown: bool) -> String {
    let is_code =
        |event: &Event<'_>| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)));
    let events = is_markdown.then(|| Parser::new(&text).into_offset_iter()).into_iter().flatten();
    let code: Vec<_> = events.filter(|(event, _)| is_code(event)).map(|(_, range)| range).collect();
    let mut bytes = text.into_bytes();
    let blank =
        |bytes: &mut [u8]| bytes.iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ');
    for range in code {
        blank(&mut bytes[range]);
    }
    let mut at = 0;
    while let Some(start) = memmem::find(&bytes[at..], b"<!--").map(|start| at + start)
        && let Some(length) = memmem::find(&bytes[start..], b"-->")
    {
        at = start + length;
        blank(&mut bytes[start..at]);
    }
    String::from_utf8(bytes).unwrap_or_default()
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
    for at in memmem::find_iter(text.as_bytes(), needle) {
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
    let before = &text[line..at];
    let start = move |opening: &str| Some(line + before.rfind(opening)? + opening.len());
    let follows = move |start: usize, marks: &[&str]| {
        marks
            .iter()
            .any(|mark| text[..text.floor_char_boundary(start - 1)].trim_end().ends_with(mark))
    };
    let until = move |start: usize, closing: &[char]| {
        &text[start..at + after.find(closing).unwrap_or(after.len())]
    };
    let quoted = |quote: char| {
        let start = line + before.rfind(quote)? + 1;
        // The first candidate of a `srcset` is followed by its size.
        let closing = if follows(start, &["srcset="]) { [quote, ' ', ','] } else { [quote; 3] };
        follows(start, &["="]).then(|| until(start, &closing))
    };
    // The address of an inline link may hold parentheses, in pairs.
    let inline = start("](").map(|start| {
        let (address, mut depth) = (until(start, &[' ', '\n']), 0_i32);
        let is_end = |c| {
            depth += i32::from(c == '(') - i32::from(c == ')');
            depth < 0
        };
        address.split(is_end).next().unwrap_or_default()
    });
    // A reference's definition, a later candidate of a `srcset`, or a bare URL.
    let word = Some(start(" ").max(start("\t")).unwrap_or(line)).filter(|&start| {
        text[start..].starts_with("http") || (start > 0 && follows(start, &["]:", ","]))
    });
    [
        quoted('"'),
        quoted('\''),
        start("=").map(|start| until(start, &[' ', '>', '\n'])),
        start("<").map(|start| until(start, &['>'])),
        inline,
        word.map(|start| until(start, &[' ', '"', ',', '\n'])),
    ]
    .into_iter()
    .flatten()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_found_however_it_is_written_and_a_mention_is_not() {
        let resolver = Resolver::new("local://s/guide/a.md", Some("local://s/"));
        let is_found = |link: &str, target: &str, fragment: &str| {
            let text = format!("See gone.html, (gone.html) and \"my file.png\".\n{link}\n");
            let examples =
                "`[a](gone.html)` <!-- <a href=gone.html> -->\n\n```\n[a](gone.html)\n```\n";
            let text = without_examples(format!("{examples}{text}"), true);
            find(&text, &resolver, target, fragment)
                .is_some_and(|at| text[..at].matches('\n').count() > 5)
        };
        for link in [
            "<a href=\"gone.html\">",
            "<a class=x href=gone.html>",
            "<a href = '../guide/gone.html?a=1&amp;b=2#top'>",
            "[text](./gone.html \"Title\")",
            "[name]: /guide/gone.html",
            "<img srcset=\"gone.html 2x\">",
            "<img srcset=\"a.png 1x,\n  gone.html 2x\">",
            "<img srcset=\"a.png 1x, gone.html 2x\">",
        ] {
            assert!(is_found(link, "local://s/guide/gone.html", ""), "{link}");
        }
        assert!(is_found("([a](b_(longer).md))", "local://s/guide/b_(longer).md", ""));
        assert!(is_found("![](<my file.png>)", "local://s/guide/my%20file.png", ""));
        assert!(is_found("<a href='#gr%C3%B6%C3%9Fe'>", "local://s/guide/a.md", "größe"));
        assert!(is_found("At https://example.com/x now", "https://example.com/x", ""));
    }
}
