//! Snippets: the stretch of a section that shows best why it matched.

mod prefilter;

use std::ops::Range;

use foldhash::HashMap;
use serde::{Serialize, Serializer};
use trawline_model::index::{FieldSet, Pattern, TermVariant};
use trawline_text::{LanguageSet, tokenize};

use self::prefilter::Prefilter;
use crate::plan::Plan;

/// The bytes in a snippet: about two lines of results in any script.
const LENGTH: usize = 220;
/// The most bytes before the first match, where no sentence begins closer to it.
const LEAD: usize = 70;

/// Plain text with the matching words marked.
#[derive(Clone, Debug, Default, PartialEq, Eq, utoipa::ToSchema)]
pub struct Snippet {
    /// The text, on one line, with an ellipsis where it was cut.
    #[schema(rename = "snippet")]
    pub text: String,
    /// The bytes of each match, in order and apart. JSON gives them in characters.
    #[schema(value_type = Vec<Vec<usize>>)]
    pub highlights: Vec<Range<usize>>,
}

impl Snippet {
    /// The text in pieces, each with whether it is a match.
    pub fn pieces(&self) -> impl Iterator<Item = (&str, bool)> {
        let edges = self.highlights.iter().flat_map(|range| [range.start, range.end]);
        let ranges = [0].into_iter().chain(edges.clone()).zip(edges.chain([self.text.len()]));
        ranges
            .zip([false, true].into_iter().cycle())
            .map(|((from, to), is_match)| (&self.text[from..to], is_match))
    }
}

impl Serialize for Snippet {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Fields<'a> {
            snippet: &'a str,
            highlights: Vec<[usize; 2]>,
        }
        let chars = |bytes: usize| self.text[..bytes].chars().count();
        let highlights = self.highlights.iter().map(|range| [chars(range.start), chars(range.end)]);
        Fields { snippet: &self.text, highlights: highlights.collect() }.serialize(serializer)
    }
}

/// Cuts snippets for one query.
pub(crate) struct Highlighter<'a> {
    terms: HashMap<&'a str, Term<'a>>,
    prefilter: Prefilter<'a>,
    /// The bytes in a snippet.
    length: usize,
}

struct Term<'a> {
    /// Matches of one group say the same thing, so a second adds little.
    group: u64,
    importance: f32,
    unrelated_in: LanguageSet<'a>,
}

struct Match {
    range: Range<usize>,
    group: u64,
    importance: f32,
}

impl<'a> Highlighter<'a> {
    /// Marks the words of `plan`, but not the stop words that no page is asked to hold.
    pub fn new(plan: &'a Plan<'a>, importance: impl Fn(usize) -> f32) -> Self {
        let mut terms = HashMap::default();
        let clauses = plan.clauses.iter().enumerate();
        for (number, clause) in clauses.filter(|it| !plan.sources[it.0].is_stop_word()) {
            let is_phrase = matches!(clause.pattern, Pattern::Phrase(_));
            let words =
                clause.pattern.variants().filter(|it| it.fields.and(FieldSet::NAMES).0 == 0);
            for (slot, &TermVariant { ref term, weight, unrelated_in, .. }) in words.enumerate() {
                let group = 1 << ((number + if is_phrase { slot * 7 } else { 0 }) % 64);
                let importance = importance(number) * weight;
                terms.entry(&**term).or_insert(Term { group, importance, unrelated_in });
            }
        }
        Self { prefilter: Prefilter::new(terms.keys().copied()), terms, length: LENGTH }
    }

    /// The same, cutting longer snippets.
    pub fn with_length(self, length: usize) -> Self {
        Self { length: length.max(LENGTH), ..self }
    }

    /// The snippet of a text in the lexicon's language with this number, and the offset in that
    /// text of its first match.
    pub fn snippet(&self, text: &str, language: u32) -> (Snippet, usize) {
        let matches = self.matches(text, language);
        let window = best_run(&matches, self.length)
            .map_or(0..0, |run| matches[run.start].range.start..matches[run.end - 1].range.end);
        let start = opening(text, &window, self.length);
        let end = closing(text, start, window.end, self.length);

        let lead = if start > 0 && !begins_sentence(text, start) { "…" } else { "" };
        let tail = if end < text.len() { "…" } else { "" };
        let text_room = String::with_capacity(lead.len() + (end - start) + tail.len());
        let mut snippet = Snippet { text: text_room, highlights: Vec::new() };
        snippet.text.push_str(lead);
        let mut done = start;
        for found in matches.iter().filter(|found| found.range.end <= end) {
            if found.range.start >= done {
                push_on_one_line(&mut snippet.text, &text[done..found.range.start]);
                let at = snippet.text.len();
                snippet.text.push_str(&text[found.range.clone()]);
                snippet.highlights.push(at..snippet.text.len());
                done = found.range.end;
            }
        }
        push_on_one_line(&mut snippet.text, text[done..end].trim_end());
        snippet.text.push_str(tail);
        (snippet, window.start)
    }

    /// In order of start, the longest first where a compound and its words all match.
    fn matches(&self, text: &str, language: u32) -> Vec<Match> {
        let mut matches = Vec::new();
        let analyse = |stretch: Range<usize>, matches: &mut Vec<Match>| {
            tokenize(&text[stretch.clone()], |token| {
                let term = self
                    .terms
                    .get(token.term)
                    .filter(|it| !it.unrelated_in.contains(language as usize));
                if let Some(&Term { group, importance, .. }) = term {
                    let range = stretch.start + token.range.start..stretch.start + token.range.end;
                    matches.push(Match { range, group, importance });
                }
            });
        };
        for stretch in self.prefilter.stretches(text) {
            analyse(stretch, &mut matches);
        }
        // The prefilter is blind to a term that is spelled with ligatures, width variants or soft hyphens.
        if self.prefilter.is_empty() || (matches.is_empty() && !text.is_ascii()) {
            analyse(0..text.len(), &mut matches);
        }
        matches.sort_by_key(|found| (found.range.start, std::cmp::Reverse(found.range.end)));
        matches
    }
}

/// The first run of matches that fits a snippet and says the most.
fn best_run(matches: &[Match], length: usize) -> Option<Range<usize>> {
    let mut best = (0.0, None);
    for (first, opening) in matches.iter().enumerate() {
        let (mut groups, mut worth) = (0, 0.0);
        let fitting = matches[first..]
            .iter()
            .take_while(|found| found.range.end <= opening.range.start + length - LEAD / 2);
        for (count, found) in (1..).zip(fitting) {
            if groups & found.group == 0 {
                groups |= found.group;
                worth += found.importance;
                if worth > best.0 {
                    best = (worth, Some(first..first + count));
                }
            }
        }
    }
    best.1
}

/// Where a snippet around `window` begins: at its sentence if that fits, else at a word before it.
fn opening(text: &str, window: &Range<usize>, length: usize) -> usize {
    if window.end <= length - LEAD / 2 || text.len() <= length {
        return 0;
    }
    let earliest =
        text.ceil_char_boundary(window.end.saturating_sub(length - LEAD / 2).min(window.start));
    let sentence = (earliest..=window.start).rev().find(|&at| begins_sentence(text, at));
    sentence.unwrap_or_else(|| {
        let from = text.ceil_char_boundary(earliest.max(window.start.saturating_sub(LEAD)));
        text[from..window.start].find(' ').map_or(from, |space| from + space + 1)
    })
}

/// Where a snippet from `start` ends: after a word, and not before `least`.
fn closing(text: &str, start: usize, least: usize, length: usize) -> usize {
    let most = text.floor_char_boundary(start + length).max(least);
    if most == text.len() {
        return most;
    }
    let from = text.floor_char_boundary(most.saturating_sub(LEAD / 2)).max(least).max(start);
    text[from..most].rfind([' ', '\n']).map_or(most, |space| from + space)
}

fn begins_sentence(text: &str, at: usize) -> bool {
    match &text.as_bytes()[..at] {
        [.., b'\n'] | [.., b'.' | b'?' | b'!', b' '] => true,
        before => before.ends_with("。".as_bytes()),
    }
}

/// Appends `text` with each run of white space as one space.
#[expect(clippy::needless_bitwise_bool, reason = "a branch at each space would mispredict")]
fn push_on_one_line(line: &mut String, text: &str) {
    // Most spaces stand alone, and are copied with the words around them.
    let (mut done, mut after_space) = (0, line.is_empty() || line.ends_with(' '));
    for (at, byte) in text.bytes().enumerate() {
        let is_space = matches!(byte, b' ' | b'\n' | b'\t');
        if is_space & (after_space | (byte != b' ')) {
            line.extend([&text[done..at], if after_space { "" } else { " " }]);
            done = at + 1;
        }
        after_space = is_space;
    }
    line.push_str(&text[done..]);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{HashMap, Highlighter, LENGTH, LanguageSet, Prefilter, Term};

    fn marked(terms: &[&str], text: &str) -> String {
        let term = |(at, &text)| {
            (
                text,
                Term { group: 1u64 << at, importance: 1.0, unrelated_in: LanguageSet::default() },
            )
        };
        let terms: HashMap<_, _> = terms.iter().enumerate().map(term).collect();
        let prefilter = Prefilter::new(terms.keys().copied());
        let (snippet, _) = Highlighter { terms, prefilter, length: LENGTH }.snippet(text, 0);
        snippet
            .pieces()
            .map(|(text, is_match)| if is_match { format!("[{text}]") } else { text.into() })
            .collect()
    }

    #[test]
    fn the_passage_with_most_words_wins_and_opens_at_its_sentence() {
        let filler = "Other words fill this line. ".repeat(20);
        let text = format!("Keys come first. {filler}You rotate\n  the Keys daily. {filler}");
        let snippet = marked(&["rotate", "keys"], &text);
        assert!(snippet.starts_with("You [rotate] the [Keys] daily."), "{snippet}");
        assert!(snippet.ends_with('…'));
    }

    #[test]
    fn parts_and_compounds_are_marked_once() {
        assert_eq!(marked(&["timeout"], "Set readTimeout."), "Set read[Timeout].");
        assert_eq!(marked(&["os", "path", "os.path"], "Use os.path"), "Use [os.path]");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_gives_a_short_snippet_on_one_line(text in r"(\PC{0,30}|[ab図 .\n]{0,30}){0,30}") {
            let snippet = marked(&["a", "b", "図"], &text).replace(['[', ']'], "");
            prop_assert!(snippet.len() <= LENGTH + 6 && !snippet.contains('\n'));
        }
    }
}
