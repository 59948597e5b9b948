//! What differs between languages: stems and stop words.

use std::borrow::Cow;

use frostem::{Algorithm, Stemmer};

/// A language's stemmer and stop words.
#[derive(Clone, Copy, Debug)]
pub struct Language {
    algorithm: Option<Algorithm>,
    stop_words: &'static [&'static str],
}

impl Language {
    /// The language with this primary subtag. A page that names none is taken for English; a
    /// language without a stemmer or a stop list gets none.
    #[must_use]
    pub fn from_code(code: &str) -> Self {
        let code = match code {
            "" => "en",
            "nb" | "nn" => "no",
            other => other,
        };
        Self {
            algorithm: Algorithm::from_name(code).ok(),
            stop_words: stop_words::lookup(code).unwrap_or_default(),
        }
    }

    /// The stem of a lower-case word. Anything with a digit or punctuation in it is its own stem.
    #[must_use]
    pub fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        match self.algorithm {
            Some(algorithm) if is_inflectable(word) => Stemmer::new(algorithm).stem(word),
            _ => Cow::Borrowed(word),
        }
    }

    /// The words that carry grammar rather than meaning, in lower case.
    #[must_use]
    pub fn stop_words(&self) -> &'static [&'static str] {
        self.stop_words
    }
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
