//! What differs between languages: stems, stop words, question words and compounding.

use std::borrow::Cow;

use crate::platform::{Stemmer, stop_words};

/// Lines of a language's code and its question words, pronouns and modal verbs.
const QUESTION_WORDS: &str = include_str!("question_words.txt");

/// The languages that write a compound as one word.
const COMPOUNDING: [&str; 13] =
    ["af", "da", "de", "et", "fi", "fo", "fy", "hu", "is", "lb", "nl", "no", "sv"];

/// Some of the languages of a [`Lexicon`](crate::Lexicon). The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct LanguageSet<'a> {
    /// By the number of each language. The last bit stands for all that come after it too.
    bits: u64,
    codes: &'a [String],
}

impl<'a> LanguageSet<'a> {
    pub(crate) fn new(bits: u64, codes: &'a [String]) -> Self {
        if bits == 0 { Self::default() } else { Self { bits, codes } }
    }

    /// Whether it has no language.
    #[must_use]
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// Whether it has the lexicon's language with this number.
    #[must_use]
    #[inline]
    pub fn contains(self, number: usize) -> bool {
        self.bits & language_bit(number) != 0
    }

    /// The codes of its languages.
    pub fn codes(self) -> impl Iterator<Item = &'a str> {
        let held = self.codes.iter().enumerate().filter(move |&(number, _)| self.contains(number));
        held.map(|(_, code)| code.as_str())
    }
}

#[inline]
pub(crate) fn language_bit(number: usize) -> u64 {
    1 << number.min(63)
}

/// A language's stemmer and word lists.
#[derive(Clone, Copy, Debug)]
pub struct Language {
    stemmer: Option<Stemmer>,
    stop_words: &'static [&'static str],
    /// Parted by spaces.
    question_words: &'static str,
    compounds: bool,
}

impl Language {
    /// The language with this primary subtag. A page that names none is taken for English; a
    /// language without a stemmer or a stop list gets none.
    #[must_use]
    pub fn from_code(code: &str) -> Self {
        let code = Self::canonical_code(code);
        let mut lists = QUESTION_WORDS.lines().filter_map(|line| line.split_once(' '));
        Self {
            question_words: lists.find(|list| list.0 == code).map_or("", |list| list.1),
            compounds: COMPOUNDING.contains(&code),
            stemmer: Stemmer::of(code),
            stop_words: stop_words(code),
        }
    }

    /// The code under which the stemmer and word lists of a language are kept.
    #[must_use]
    pub fn canonical_code(code: &str) -> &str {
        match code {
            "" => "en",
            "nb" | "nn" => "no",
            other => other,
        }
    }

    /// The stem of a lower-case word. Anything with a digit or punctuation in it is its own stem.
    #[must_use]
    pub fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        match self.stemmer {
            Some(stemmer) if is_inflectable(word) => stemmer.stem(word),
            _ => Cow::Borrowed(word),
        }
    }

    /// The name of its Snowball stemmer, such as `french`.
    #[must_use]
    pub fn stemmer_name(&self) -> Option<&'static str> {
        self.stemmer.map(Stemmer::name)
    }

    /// The words that carry grammar rather than meaning, in lower case.
    #[must_use]
    pub fn stop_words(&self) -> &'static [&'static str] {
        self.stop_words
    }

    /// Whether a lower-case word is one of [`Language::stop_words`].
    #[must_use]
    pub fn is_stop_word(&self, word: &str) -> bool {
        self.stop_words.iter().any(|it| is_same(it.as_bytes(), word))
    }

    /// Whether a lower-case word only makes a sentence a question, as "how", "do" and "I" do.
    #[must_use]
    pub fn is_question_word(&self, word: &str) -> bool {
        self.question_words.as_bytes().split(|&byte| byte == b' ').any(|it| is_same(it, word))
    }

    /// Its stop words and question words.
    pub fn function_words(&self) -> impl Iterator<Item = &'static str> {
        self.stop_words.iter().copied().chain(self.question_words.split(' '))
    }

    /// Whether a lower-case word is a stop word or a question word.
    #[must_use]
    pub fn is_function_word(&self, word: &str) -> bool {
        self.is_stop_word(word) || self.is_question_word(word)
    }

    /// Whether it writes a compound as one word.
    #[must_use]
    pub fn compounds(&self) -> bool {
        self.compounds
    }
}

/// Most words of one length differ in their last byte, which saves a call to compare them.
#[inline]
fn is_same(listed: &[u8], word: &str) -> bool {
    listed.len() == word.len()
        && listed.last() == word.as_bytes().last()
        && listed == word.as_bytes()
}

/// Whether a term is all letters, and so can have other inflections.
pub(crate) fn is_inflectable(term: &str) -> bool {
    term.bytes().all(|byte| byte.is_ascii_lowercase() || !byte.is_ascii())
}

#[cfg(test)]
mod tests {
    use super::Language;

    #[test]
    fn each_language_stems_its_own_way() {
        assert_eq!(Language::from_code("en").stem("running"), "run");
        assert_eq!(Language::from_code("de").stem("häuser"), "haus");
        assert_eq!(Language::from_code("zz").stem("running"), "running");
    }

    #[test]
    fn technical_words_are_not_stop_words() {
        let stop_words = Language::from_code("en").stop_words();
        assert!(stop_words.contains(&"the"));
        assert!(!stop_words.contains(&"system") && !stop_words.contains(&"index"));
    }
}
