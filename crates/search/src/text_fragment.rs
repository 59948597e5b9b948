//! Text fragments, as in `page.html#setup:~:text=some%20words`, which open a page at a quotation.
//!
//! A browser looks for whole words within one block, and goes to the anchor if it finds none.

use std::ops::Range;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use trawline_model::Style;

/// What parts a fragment's anchor from its directives.
pub const DIRECTIVE_DELIMITER: &str = ":~:";

/// The browser goes to the first match on the page, so a quotation should be this many bytes long.
const QUOTED_BYTES: usize = 48;
/// The bytes that are quoted of the lines around one that is too short by itself.
const CONTEXT_BYTES: usize = 16;
/// A longer run without a space is data, and would only bloat the address.
const LONGEST_WORD: usize = 240;
/// Hyphens and commas are part of the syntax.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'.').remove(b'_').remove(b'/');

/// `url`, leading to the words around the byte `at` of `text`, which has a block on each line.
/// `None` if they can't be quoted.
pub(crate) fn with_text_fragment(url: &str, text: &str, at: usize) -> Option<String> {
    let start = text.get(..at)?.rfind('\n').map_or(0, |end| end + 1);
    let (line, after) = text[start..].split_once('\n').unwrap_or((&text[start..], ""));
    let quoted = quotation(line, at - start, QUOTED_BYTES)?;
    let escaped = |words: &str| utf8_percent_encode(words.trim(), ESCAPED).to_string();
    let mut terms = vec![escaped(&line[quoted.clone()])];
    if quoted.len() < QUOTED_BYTES {
        let before = text[..start].trim_end().rsplit('\n').next().unwrap_or_default();
        let after = after.trim_start().lines().next().unwrap_or_default();
        let prefix = quotation(before, before.len().saturating_sub(1), CONTEXT_BYTES);
        if let Some(prefix) = prefix.filter(|_| quoted.start == 0) {
            terms.insert(0, escaped(&before[prefix]) + "-");
        }
        if let Some(suffix) =
            quotation(after, 0, CONTEXT_BYTES).filter(|_| quoted.end == line.len())
        {
            terms.push(format!("-{}", escaped(&after[suffix])));
        }
    }
    let sign = if url.contains('#') { "" } else { "#" };
    Some(format!("{url}{sign}{DIRECTIVE_DELIMITER}text={}", terms.join(",")))
}

/// The whole words from the byte `at` on that make up `length` bytes, with earlier ones if the line
/// ends too soon. It stops at the marks that extraction adds, which the page does not show.
fn quotation(line: &str, at: usize, length: usize) -> Option<Range<usize>> {
    let mut end = 0;
    let words = line.split_inclusive([' ', '\t', '。', '、', '，']).map(|word| {
        end += word.len();
        end - word.len()..end
    });
    let words: Vec<_> = words.collect();
    let is_shown = |range: &&Range<usize>| {
        let word = &line[range.start..range.end];
        let is_task = range.start < "[x] ".len() && matches!(line.get(..4), Some("[x] " | "[ ] "));
        word.len() <= LONGEST_WORD
            && !(is_task || word.contains('^') || word.contains(Style::STRIKE_MARK))
    };
    let reached = words.iter().position(|word| word.end > at)?;
    let first = reached + words[reached..].iter().position(|word| is_shown(&word))?;
    let mut quoted = words[first].clone();
    let later = words[first + 1..].iter().take_while(is_shown);
    for word in later.chain(words[..first].iter().rev().take_while(is_shown)) {
        if line[quoted.clone()].trim().len() < length {
            quoted = quoted.start.min(word.start)..quoted.end.max(word.end);
        }
    }
    Some(quoted).filter(|quoted| !line[quoted.clone()].trim().is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn directive(text: &str, word: &str) -> String {
        let url = with_text_fragment("a", text, text.find(word).unwrap()).unwrap();
        url.strip_prefix("a#:~:text=").unwrap().replace("%20", " ")
    }

    #[test]
    fn a_long_line_is_quoted_in_whole_words_and_a_short_one_with_its_neighbours() {
        let long =
            "First words. Then you rotate the well-known keys, daily & at noon, for ever and ever.";
        let quoted = "rotate the well%2Dknown keys%2C daily %26 at noon%2C for";
        assert_eq!(directive(long, "tate"), quoted);
        assert_eq!(
            directive("Options\ntimeout\nIn seconds", "timeout"),
            "Options-,timeout,-In seconds"
        );
        assert_eq!(with_text_fragment("a#b", "One", 0).unwrap(), "a#b:~:text=One");
        assert_eq!(with_text_fragment("a", "", 0), None);
    }

    #[test]
    fn marks_that_the_page_does_not_show_are_not_quoted() {
        assert_eq!(directive("[x] Allow 2^32 keys\nMore", "Allow"), "Allow");
        assert_eq!(directive("Use ~~old~~ new keys", "old"), "new keys");
    }
}
