//! Finds where each section starts, and names it.

use std::ops::Range;

use super::lines::{Line, PageText, line_separator};
use super::outline::{Entry, Place};

/// The most lines of a printed heading.
const LINES: usize = 4;
/// The most letters that may be printed before a bookmark's title, as in "Appendix B".
const PREFIX_LETTERS: usize = 10;

/// The start of a section.
pub(super) struct Heading {
    pub text: String,
    /// Counted from 0.
    pub level: usize,
    /// The lines of its page that print it. If none does, the empty range where it belongs.
    pub lines: Range<usize>,
}

/// The headings of each page, in order. A page before the first bookmark is a section by itself.
pub(super) fn place(entries: Vec<Entry>, page_texts: &[PageText]) -> Vec<Vec<Heading>> {
    let mut pages: Vec<Vec<Heading>> = page_texts.iter().map(|_| Vec::new()).collect();
    let mut keys = (usize::MAX, Vec::new());
    for Entry { title, level, mut place } in entries {
        // A bookmark may point to the end of the page before the one that its heading is on.
        if first_line_at(place, &page_texts[place.page].lines).is_none()
            && page_texts.get(place.page + 1).and_then(|next| next.lines.first()).is_some_and(
                |line| !key(&title).is_empty() && key(&line.text).ends_with(&key(&title)),
            )
        {
            place = Place { page: place.page + 1, left: None, top: None };
        }
        let (lines, taken) = (&page_texts[place.page].lines, &mut pages[place.page]);
        if keys.0 != place.page {
            keys = (place.page, lines.iter().map(|line| key(&line.text)).collect());
        }
        let at = first_line_at(place, lines).unwrap_or(lines.len());
        taken.push(match printed(&key(&title), &keys.1, lines, place.top.map(|_| at), taken) {
            Some(range) => Heading { text: join(&lines[range.clone()]), level, lines: range },
            None => Heading { text: title, level, lines: at..at },
        });
    }
    let front = pages.iter().position(|page| !page.is_empty()).unwrap_or(pages.len());
    for (number, (page, page_text)) in pages.iter_mut().zip(page_texts).enumerate() {
        page.sort_by_key(|heading| heading.lines.start);
        if number < front && !page_text.lines.is_empty() {
            // The word "page" in each heading would swamp the document's keyphrases.
            page.insert(0, Heading { text: format!("p. {}", number + 1), level: 5, lines: 0..0 });
        }
    }
    pages
}

/// The first line that stands at or below a place, in its column.
pub(super) fn first_line_at(place: Place, lines: &[Line]) -> Option<usize> {
    let is_below = |line: &Line| place.top.is_none_or(|top| line.baseline > top - 1.0);
    let is_beside = |line: &Line| place.left.is_none_or(|left| line.right > left);
    (lines.iter().position(|line| is_below(line) && is_beside(line)))
        .or_else(|| lines.iter().position(is_below))
}

/// The lines that print a title: those nearest to line `near`, or without it the largest.
fn printed(
    title: &str,
    keys: &[String],
    lines: &[Line],
    near: Option<usize>,
    taken: &[Heading],
) -> Option<Range<usize>> {
    let spelled_from = |start: usize| {
        let mut letters = String::new();
        let last = keys[start..].iter().take(LINES).position(|key| {
            letters.push_str(key);
            letters.ends_with(title)
        })?;
        // The end of the paragraph before is not the "Chapter 2" of a heading.
        let prefix = letters.len() - title.len();
        let (first, title_line) = (&lines[start], &lines[start + last]);
        let mut words = first.text.split(' ');
        let is_numbered = words.nth(1).is_some_and(is_number);
        // A label on a line of its own has two words, and is large or stands below the bookmark.
        let is_own_line = last > 0 && keys[start].len() <= prefix;
        let is_label = is_numbered
            && (!is_own_line
                || words.next().is_none()
                    && !first.is_row
                    && (near.is_some_and(|near| start >= near)
                        || first.size > 0.8 * title_line.size));
        let is_whole = if prefix == 0 { !keys[start].is_empty() } else { is_label };
        (is_whole && letters[..prefix].chars().count() <= PREFIX_LETTERS)
            .then_some(start..start + last + 1)
    };
    let is_free = |range: &Range<usize>| {
        taken.iter().all(|other| other.lines.end <= range.start || other.lines.start >= range.end)
    };
    let from = near.map_or(0, |near| near.saturating_sub(LINES));
    let found =
        (from..lines.len()).filter(|_| !title.is_empty()).filter_map(spelled_from).filter(is_free);
    match near {
        // Of two that touch the bookmark, the one above it ends the section before.
        Some(near) => found.min_by_key(|range| {
            (range.start.saturating_sub(near) + near.saturating_sub(range.end), range.end <= near)
        }),
        None => found.min_by(|a, b| lines[b.end - 1].size.total_cmp(&lines[a.end - 1].size)),
    }
}

fn is_number(word: &str) -> bool {
    word.chars().all(|c| c.is_numeric() || matches!(c, 'A'..='Z' | '.' | ':')) && word.len() < 8
}

/// The letters of a title, which are all that a bookmark and its heading surely share.
fn key(text: &str) -> String {
    let numbered =
        text.split_once(' ').filter(|(first, _)| first.contains('.') && is_number(first));
    let letters = numbered.map_or(text, |(_, rest)| rest).chars().filter(|c| c.is_alphabetic());
    letters.flat_map(char::to_lowercase).collect()
}

fn join(lines: &[Line]) -> String {
    lines.iter().fold(String::new(), |mut text, line| {
        let is_broken = text.ends_with('-') && line.text.starts_with(char::is_lowercase);
        if is_broken {
            text.pop();
        }
        text.extend([if is_broken { "" } else { line_separator(&text, &line.text) }, &line.text]);
        text
    })
}
