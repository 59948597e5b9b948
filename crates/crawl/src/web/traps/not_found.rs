//! Pages that say "not found" with status 200.

use trawline_model::Page;

use super::words;

/// A page that explains the error is longer than one that reports it.
const LONGEST_NOTICE: usize = 400;
const CLAIMS: [&str; 5] = ["not found", "not be found", "t be found", "not exist", "t exist"];
/// All that a notice's heading consists of. Any other word says what the page is about.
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

/// Whether the page at `url` is a short notice that there is no such page.
pub(in crate::web) fn is_soft_404(url: &str, page: &Page) -> bool {
    if page.body.text.len() > LONGEST_NOTICE {
        return false;
    }
    // The page that documents an error is called after it.
    let path = crate::address::Parts::of(url).path.to_ascii_lowercase();
    let documents_it = path.contains("error") || path.contains("status");
    let heading = page.body.text.split(['\n', '.']).next().unwrap_or_default();
    !documents_it
        && page.outline.title.split(['|', '-', '–', '—', '·']).chain([heading]).any(is_notice)
}

fn is_notice(line: &str) -> bool {
    let line = line.to_lowercase();
    let words: Vec<&str> = words(&line).collect();
    let phrase = words.join(" ");
    words.iter().all(|word| VOCABULARY.contains(word))
        && CLAIMS.iter().any(|claim| phrase.contains(claim))
}
