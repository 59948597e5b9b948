//! A query's text as words, phrases and exclusions. Every text is a query: what is not well-formed
//! syntax, such as a stray quote, is punctuation.

use std::collections::HashSet;
use std::ops::Range;

use trawline_text::{TokenKind, tokenize};

/// A parsed query.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Query {
    /// The words outside quotes, in order.
    pub words: Vec<Word>,
    /// Dotted names and flags, each with the words that it spans.
    pub compounds: Vec<(String, Range<usize>)>,
    pub symbols: Vec<String>,
    pub phrases: Vec<Vec<Word>>,
    /// The words and phrases after a minus sign.
    pub excluded: Vec<Vec<Word>>,
    /// The text without its exclusions.
    pub wanted_text: String,
    /// Whether the text stops in a word, which may be unfinished.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Word {
    pub term: String,
    pub parts: Vec<String>,
    pub position: u32,
    /// Its bytes in the query.
    pub range: Range<usize>,
}

impl Query {
    /// Parses `text`. `is_flag` tells a known flag such as `-wall` from the exclusion of a word.
    pub fn parse(text: &str, is_flag: impl Fn(&str) -> bool) -> Self {
        let mut query = Self::default();
        let (mut free, mut at) = (0, 0);
        while let Some(letter) = text[at..].chars().next() {
            let begins_item =
                text[..at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '(');
            let Some(item) = begins_item.then(|| Item::at(text, at, &is_flag)).flatten() else {
                at += letter.len_utf8();
                continue;
            };
            query.add_free(text, free..at);
            let mut inner = Self::default();
            inner.add_free(text, item.inner);
            if item.is_excluded {
                query.excluded.extend(Some(inner.words).filter(|words| !words.is_empty()));
            } else {
                query.wanted_text.push_str(&inner.wanted_text);
                query.symbols.append(&mut inner.symbols);
                query.phrases.extend(Some(inner.words).filter(|words| !words.is_empty()));
            }
            (free, at) = (item.end, item.end);
        }
        query.add_free(text, free..text.len());
        if query.words.is_empty() && query.phrases.is_empty() && !query.excluded.is_empty() {
            // With nothing to take them from, the words were meant as flags.
            query = Self::default();
            query.add_free(text, 0..text.len());
        }
        let terms = |words: &Vec<Word>| words.iter().map(|it| it.term.clone()).collect::<Vec<_>>();
        for list in [&mut query.phrases, &mut query.excluded] {
            let mut seen = HashSet::new();
            list.retain(|words| seen.insert(terms(words)));
        }
        query.is_open = query.words.last().is_some_and(|word| word.range.end == text.len());
        query
    }

    fn add_free(&mut self, text: &str, range: Range<usize>) {
        let first_position = self.words.last().map_or(0, |word| word.position + 2);
        self.wanted_text.extend([&text[range.clone()], " "]);
        tokenize(&text[range.clone()], |token| {
            let term = token.term.to_owned();
            let range = range.start + token.range.start..range.start + token.range.end;
            match (token.kind, self.words.last_mut()) {
                (TokenKind::Part, Some(word)) => word.parts.push(term),
                (TokenKind::Word | TokenKind::Part, _) => {
                    let position = first_position + token.position;
                    self.words.push(Word { term, parts: Vec::new(), position, range });
                }
                (TokenKind::Compound, _) => {
                    let first = self.words.partition_point(|word| word.range.start < range.start);
                    self.compounds.push((term, first..self.words.len()));
                }
                (TokenKind::Symbol, _) => self.symbols.push(term),
            }
        });
    }
}

/// A quoted phrase or an exclusion.
struct Item {
    inner: Range<usize>,
    end: usize,
    is_excluded: bool,
}

impl Item {
    fn at(text: &str, at: usize, is_flag: impl Fn(&str) -> bool) -> Option<Self> {
        const QUOTES: [char; 6] = ['"', '“', '”', '„', '«', '»'];
        let after_minus = text[at..].strip_prefix('-');
        let (rest, is_excluded) = (after_minus.unwrap_or(&text[at..]), after_minus.is_some());
        let offset = |tail: &str| text.len() - tail.len();
        if let Some(quoted) = rest.strip_prefix(QUOTES) {
            let (phrase, tail) = quoted.split_once(QUOTES)?;
            let inner = offset(quoted)..offset(quoted) + phrase.len();
            return Some(Self { inner, end: offset(tail), is_excluded });
        }
        let word = after_minus?.split(char::is_whitespace).next()?;
        let inner = offset(rest)..offset(rest) + word.len();
        // `-v` is a flag and `-1` a number, whatever the site holds.
        let is_word = word.starts_with(char::is_alphabetic) && word.len() > 1;
        (is_word && !is_flag(&text[at..inner.end].to_lowercase())).then_some(Self {
            end: inner.end,
            inner,
            is_excluded,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{Query, Word};

    /// The free words, the phrases and the exclusions.
    fn parse(text: &str) -> [String; 3] {
        let query = Query::parse(text, |flag| flag == "-wall");
        let join = |words: &Vec<Word>| words.iter().map(|w| &*w.term).collect::<Vec<_>>().join(" ");
        let list = |lists: &[Vec<Word>]| lists.iter().map(join).collect::<Vec<_>>().join("|");
        [join(&query.words), list(&query.phrases), list(&query.excluded)]
    }

    #[test]
    fn quotes_make_phrases_and_a_minus_excludes() {
        assert_eq!(parse(r#"a "b c" -dd -“e f” g"#), ["a g", "b c", "dd|e f"]);
    }

    #[test]
    fn stray_syntax_is_punctuation() {
        assert_eq!(parse(r#"27" screen"#), ["27 screen", "", ""]);
        assert_eq!(parse(r#"error: ("code 5"#), ["error code 5", "", ""]);
        assert_eq!(parse(r#"a - b "" read-only"#), ["a b read only", "", ""]);
    }

    #[test]
    fn flags_and_numbers_exclude_nothing() {
        assert_eq!(parse("gcc --force -v -Wall -12"), ["gcc force v wall 12", "", ""]);
        assert_eq!(parse("-verbose"), ["verbose", "", ""]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_text_parses(text in r#"(\PC|[-"“ (.a-c])*"#) {
            let query = Query::parse(&text, |_| false);
            prop_assert!(query.words.iter().all(|word| text.get(word.range.clone()).is_some()));
            prop_assert!(query.compounds.iter().all(|(_, words)| query.words.get(words.clone()).is_some()));
        }
    }
}
