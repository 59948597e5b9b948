//! Tells a hyphen that breaks a word at the end of a line from one that belongs to it.
//!
//! No dictionary is needed, since a document spells most such words out somewhere else.

use foldhash::HashMap;

use super::lines::{Line, PageText};

/// The spellings that would settle a document's hyphens, and how often it uses each.
pub(super) struct Spellings(HashMap<String, u32>);

impl Spellings {
    pub fn new(page_texts: &[PageText]) -> Self {
        let lines = || page_texts.iter().flat_map(|page_text| &page_text.lines);
        let mut counts = HashMap::default();
        for (head, tail) in lines().zip(lines().skip(1)).filter_map(|(a, b)| halves(a, b)) {
            counts.extend(spellings(head, tail).map(|spelling| (spelling, 0)));
        }
        let (mut lower, mut after_break) = (String::new(), false);
        for line in lines().take(if counts.is_empty() { 0 } else { usize::MAX }) {
            lower.clone_from(&line.text);
            lower.make_ascii_lowercase();
            let words = lower.split(|c: char| !c.is_alphabetic() && c != '-');
            for word in words.skip(after_break.into()).filter(|word| word.len() > 2) {
                if let Some(count) = counts.get_mut(word) {
                    *count += 1;
                }
            }
            after_break = line.text.ends_with('-');
        }
        Self(counts)
    }

    /// If a word goes on from one line to the next, whether its hyphen stays.
    pub fn keeps_hyphen(&self, line: &Line, next: &Line) -> Option<bool> {
        let (head, tail) = halves(line, next)?;
        let [closed, hyphenated, first, second] =
            spellings(head, tail).map(|spelling| self.0.get(&spelling).copied().unwrap_or(0));
        Some(if closed + hyphenated > 0 {
            hyphenated > closed
        } else {
            line.ends_in_code()
                || head.ends_with(char::is_lowercase) != tail.starts_with(char::is_lowercase)
                || first > 0 && second > 0
        })
    }
}

/// The letters before a hyphen that ends a line, and those that start the next.
fn halves<'a>(line: &'a Line, next: &'a Line) -> Option<(&'a str, &'a str)> {
    let is_outside = |c: char| !c.is_alphabetic();
    let head = line.text.strip_suffix('-')?.rsplit(is_outside).next()?;
    let tail = next.text.split(is_outside).next()?;
    (!head.is_empty() && !tail.is_empty()).then_some((head, tail))
}

fn spellings(head: &str, tail: &str) -> [String; 4] {
    let (head, tail) = (head.to_ascii_lowercase(), tail.to_ascii_lowercase());
    [format!("{head}{tail}"), format!("{head}-{tail}"), head, tail]
}
