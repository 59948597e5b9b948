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

/// Whether `page` is a short notice that there is no page at `asked`.
pub(crate) fn is_soft_404(asked: &str, page: &Page) -> bool {
    if page.body.text.len() > LONGEST_NOTICE || names_the_error(asked) {
        return false;
    }
    let (title, first_line) =
        (&page.metadata.title, page.body.text.lines().next().unwrap_or_default());
    let first_sentence = first_line.split('.').next().unwrap_or_default();
    // A sentence may begin with any number.
    let heading = if first_line.ends_with('.') { "" } else { first_line };
    [title, heading].into_iter().any(leads_with_404)
        || title.split(['|', '-', '–', '—', '·']).chain([first_sentence]).any(is_notice)
}

/// The page that documents an error is called after it.
fn names_the_error(url: &str) -> bool {
    let parts = crate::address::Parts::of(url);
    let letters = crate::address::decode(parts.path).to_lowercase().replace(['-', '_', ' '], "");
    let numbers = [parts.path, parts.query].map(|part| part.split(|c: char| !c.is_ascii_digit()));
    ["error", "status", "notfound"].iter().any(|name| letters.contains(name))
        || numbers.into_iter().flatten().any(|number| number == "404")
}

/// The number is the same in every language.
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
