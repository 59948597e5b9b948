//! A query's text as words, phrases and exclusions. Every text is a query: what is not well-formed
//! syntax, such as a stray quote, is punctuation.

use std::ops::Range;

use foldhash::HashSet;
use trawline_text::{Token, TokenKind, tokenize};

/// Parts two stretches of a text by more positions than a pair of words can span.
const GAP: u32 = 8;

/// A parsed query.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Query {
    /// The words outside quotes, in order.
    pub words: Vec<Word>,
    pub compounds: Vec<Compound>,
    pub symbols: Vec<String>,
    pub phrases: Vec<Vec<Word>>,
    /// The words and phrases after a minus sign.
    pub excluded: Vec<Vec<Word>>,
    /// The text without its exclusions; for a post, its subject.
    pub positive_text: String,
    /// Whether the text stops in a word, which may be unfinished.
    pub is_open: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Word {
    pub term: String,
    pub parts: Vec<String>,
    pub position: u32,
    /// Its bytes in the query.
    pub range: Range<usize>,
    pub mention: Mention,
    /// Whether it is no piece of a flag, a path or a name, as the `i` of `-i` and `i/o` is.
    pub stands_alone: bool,
}

/// A dotted name or a flag.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Compound {
    pub term: String,
    /// The words that it spans.
    pub words: Range<usize>,
    pub mention: Mention,
}

/// How a word is used at one place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Mention {
    /// 1 in a query or a post's title, and less in the rest of a post.
    pub weight: f32,
    /// Whether it stands in a code listing.
    pub is_code: bool,
    /// Whether it is written as a name of code, as `split(` is.
    pub is_code_name: bool,
}

impl Mention {
    const TYPED: Self = Self { weight: 1.0, is_code: false, is_code_name: false };

    pub fn times(self, share: f32) -> Self {
        Self { weight: self.weight * share, ..self }
    }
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
                query.positive_text.push_str(&inner.positive_text);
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
            let mut seen = HashSet::default();
            list.retain(|words| seen.insert(terms(words)));
        }
        query.is_open = query.words.last().is_some_and(|word| word.range.end == text.len());
        query
    }

    /// Adds a line of a post, unless that makes more than `max_words`. Only in its subject do
    /// numbers and single letters say anything.
    pub fn add_line(&mut self, line: &str, mention: Mention, is_subject: bool, max_words: usize) {
        if self.words.len() >= max_words {
            return;
        }
        if is_subject {
            self.positive_text.extend([line, " "]);
        }
        self.add_tokens(line, 0..line.len(), mention, |token, words| {
            let is_telling = token.term.len() > 1 && token.term.contains(char::is_alphabetic);
            words < max_words && (is_subject || is_telling)
        });
    }

    fn add_free(&mut self, text: &str, range: Range<usize>) {
        self.positive_text.extend([&text[range.clone()], " "]);
        self.add_tokens(text, range, Mention::TYPED, |_, _| true);
    }

    /// Adds the tokens that `keeps` accepts, given the number of words so far.
    fn add_tokens(
        &mut self,
        text: &str,
        range: Range<usize>,
        mention: Mention,
        keeps: impl Fn(&Token<'_>, usize) -> bool,
    ) {
        let first_position = self.words.last().map_or(0, |word| word.position + GAP);
        let first_word = self.words.len();
        tokenize(&text[range.clone()], |token| {
            if !keeps(&token, self.words.len()) {
                return;
            }
            let (term, position) = (token.term.to_owned(), first_position + token.position);
            let range = range.start + token.range.start..range.start + token.range.end;
            let (before, after) = (&text[..range.start], &text[range.end..]);
            match token.kind {
                TokenKind::Word => self.words.push(Word {
                    term,
                    parts: Vec::new(),
                    position,
                    mention: Mention { is_code_name: after.starts_with('('), ..mention },
                    stands_alone: !before.ends_with(['/', '.', ':'])
                        && !before.ends_with(" -")
                        && !after.starts_with(['/', '(']),
                    range,
                }),
                TokenKind::Part => {
                    if let Some(whole) = self.words.last_mut().filter(|it| it.position == position)
                    {
                        whole.parts.push(term);
                    }
                }
                TokenKind::Compound => {
                    let own = &self.words[first_word..];
                    let first = first_word + own.partition_point(|it| it.range.start < range.start);
                    self.compounds.push(Compound { term, words: first..self.words.len(), mention });
                }
                TokenKind::Symbol => self.symbols.push(term),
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
            prop_assert!(query.compounds.iter().all(|it| query.words.get(it.words.clone()).is_some()));
        }
    }
}
