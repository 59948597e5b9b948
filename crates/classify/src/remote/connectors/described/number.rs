//! Counts as search pages write them: `1,234`, `about 1.234`, `1 000+`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::{Accuracy, Count};

/// Digits in groups of three, or in India's groups of two and then three; or plain digits.
static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[0-9]{1,3}(?:(?:,[0-9]{2})*[,.'’\p{Zs}][0-9]{3})+(?-u:\b)|[0-9]+")
        .expect("a fixed pattern")
});
const BOUNDS: [&str; 9] =
    ["more than", "at least", "over", "first", "top", "limited to", ">", "&gt;", "≥"];
const BOUNDS_AFTER: [&str; 2] = ["+", "or more"];
/// What stands before a number that counts nothing.
const LABELS: [&str; 7] = ["error", "error:", "http", "status", "code", "code:", "page"];
const ESTIMATES: [&str; 7] = ["about", "approximately", "approx.", "around", "roughly", "~", "≈"];
const MULTIPLIERS: [&str; 5] = ["k", "m", "thousand", "million", "billion"];

/// The one number within `range`, qualified by the words around it.
///
/// There is none in `1-10 of 234`, which has several, in `1.2k`, which is not written out, or in
/// `Error 503` and `nothing for x11`, which count nothing.
pub(super) fn in_text(text: &str, range: Range<usize>) -> Option<Count> {
    let within = &text[range.clone()];
    let ends_a_word = |at: usize| within[..at].ends_with(|c: char| c.is_ascii_alphabetic());
    let mut numbers = NUMBER.find_iter(within).filter(|number| !ends_a_word(number.start()));
    let number = numbers.next().filter(|_| numbers.next().is_none())?;
    let value = number.as_str().replace(|c: char| !c.is_ascii_digit(), "").parse().ok()?;
    let (before, after) =
        (&text[..range.start + number.start()], &text[range.start + number.end()..]);

    let next_word =
        after.trim_start().split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let goes_on = |rest: Option<&str>, end: fn(&str) -> Option<char>| {
        rest.and_then(end).is_some_and(|c| c.is_ascii_digit())
    };
    let is_fragment =
        goes_on(before.strip_suffix([',', '.']).or(Some(before)), |it| it.chars().next_back())
            || goes_on(after.strip_prefix([',', '.']).or(Some(after)), |it| it.chars().next());
    if is_fragment
        || before.ends_with('-')
        || MULTIPLIERS.iter().any(|it| it.eq_ignore_ascii_case(next_word))
    {
        return None;
    }
    // A tag may stand between the words and the number, and its end is no "greater than".
    let before = before.trim_end();
    let tag = before
        .rfind('<')
        .filter(|&at| before.ends_with('>') && before[at..].matches('>').count() == 1);
    let before = before[..tag.unwrap_or(before.len())].trim_end();
    let follows = |words: &[&str]| {
        words.iter().any(|word| {
            let Some((rest, end)) =
                before.len().checked_sub(word.len()).and_then(|at| before.split_at_checked(at))
            else {
                return false;
            };
            end.eq_ignore_ascii_case(word)
                && !rest.ends_with(|c: char| c.is_alphanumeric() || c == '"' || c == '\'')
        })
    };
    if follows(&LABELS) {
        return None;
    }
    let precedes = |word: &&str| {
        after.trim_start().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    let accuracy = if BOUNDS_AFTER.iter().any(precedes) || follows(&BOUNDS) {
        Accuracy::LowerBound
    } else if follows(&ESTIMATES) {
        Accuracy::Estimate
    } else {
        Accuracy::Exact
    };
    Some(Count { value, accuracy })
}

/// A JSON number that is whole and not negative, even if it is written as `12.0`.
pub(super) fn whole(number: &serde_json::Number) -> Option<u64> {
    number.as_u64().or_else(|| number.as_f64()?.to_string().parse().ok())
}

#[cfg(test)]
mod tests {
    use super::Accuracy::{Estimate, Exact, LowerBound};
    use super::in_text;

    #[test]
    fn a_count_is_read_with_its_accuracy_or_not_at_all() {
        for (text, expected) in [
            ("1,234 results", Some((1234, Exact))),
            ("1.234.567 Treffer", Some((1_234_567, Exact))),
            ("12\u{202f}345 résultats", Some((12_345, Exact))),
            ("12,34,567", Some((1_234_567, Exact))),
            ("<p><b>42</b> hits", Some((42, Exact))),
            ("Discover 7 matches", Some((7, Exact))),
            ("About <b>1,200</b> results", Some((1200, Estimate))),
            ("10,000+ results", Some((10_000, LowerBound))),
            ("More than 500", Some((500, LowerBound))),
            ("> 500", Some((500, LowerBound))),
            ("1000 or more results", Some((1000, LowerBound))),
            ("1,000 + results", Some((1000, LowerBound))),
            ("Showing the first 100 results", Some((100, LowerBound))),
            ("12 results for x11", Some((12, Exact))),
            ("Nothing for x11", None),
            ("Error 503: search unavailable", None),
            ("1-10 of 234", None),
            ("1.2k results", None),
            ("3 million results", None),
            ("-1", None),
            ("many", None),
        ] {
            let count = in_text(text, 0..text.len()).map(|count| (count.value, count.accuracy));
            assert_eq!(count, expected, "{text}");
        }
    }

    #[test]
    fn a_pattern_that_catches_part_of_a_number_gives_no_count() {
        assert_eq!(in_text("1,234 results", 2..5), None);
        assert_eq!(in_text("of 1,234", 3..4), None);
    }
}
