//! Pages that say "not found" with status 200.

use trawline_model::Page;

use super::words::words;
use crate::uri::{Parts, decode};

/// A page that explains the error is longer than one that reports it.
const LONGEST_NOTICE: usize = 400;
const CLAIMS: [&str; 5] = ["not found", "not be found", "t be found", "not exist", "t exist"];
/// The words that the heading of an error page is made of. Any other word means that the page has a
/// subject of its own.
const VOCABULARY: [&str; 25] = [
    "404",
    "be",
    "can",
    "cannot",
    "could",
    "couldn",
    "does",
    "doesn",
    "error",
    "exist",
    "found",
    "http",
    "not",
    "oops",
    "page",
    "requested",
    "sorry",
    "t",
    "that",
    "the",
    "this",
    "url",
    "was",
    "whoops",
    "article",
];

/// Whether `page` is a short notice that there is no page at `asked`.
pub(crate) fn is_soft_404(asked: &str, page: &Page) -> bool {
    if page.body.text.len() > LONGEST_NOTICE || names_the_error(asked) {
        return false;
    }
    let (title, first_line) =
        (&page.metadata.title, page.body.text.lines().next().unwrap_or_default());
    let first_sentence = first_line.split('.').next().unwrap_or_default();
    // A full sentence that happens to begin with 404 is not a heading.
    let heading = if first_line.ends_with('.') { "" } else { first_line };
    [title, heading].into_iter().any(leads_with_404)
        || title.split(['|', '-', '–', '—', '·']).chain([first_sentence]).any(is_notice)
}

/// Whether the URL is that of a page which documents an HTTP error.
fn names_the_error(url: &str) -> bool {
    let parts = Parts::of(url);
    let letters = decode(parts.path).to_lowercase().replace(['-', '_', ' '], "");
    let numbers = [parts.path, parts.query].map(|part| part.split(|c: char| !c.is_ascii_digit()));
    ["error", "status", "notfound"].iter().any(|name| letters.contains(name))
        || numbers.into_iter().flatten().any(|number| number == "404")
}

/// Whether a line starts with "404", which works for error pages in any language.
fn leads_with_404(line: &str) -> bool {
    let line = line.trim_start_matches(|c: char| !c.is_alphanumeric()).to_lowercase();
    let line =
        ["error ", "http "].iter().fold(&*line, |line, label| line.trim_start_matches(label));
    line.strip_prefix("404").is_some_and(|rest| {
        !rest.trim_start_matches(['.', ',']).starts_with(|c: char| c.is_ascii_alphanumeric())
    })
}

fn is_notice(line: &str) -> bool {
    let line = line.to_lowercase();
    let words: Vec<&str> = words(&line).collect();
    let phrase = words.join(" ");
    words.iter().all(|word| VOCABULARY.contains(word))
        && CLAIMS.iter().any(|claim| phrase.contains(claim))
}
