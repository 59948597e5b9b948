//! Probes: the queries that stand for a category.

use std::fmt;

/// Meilisearch ignores the words of a query after the tenth.
const MAX_WORDS: usize = 10;

/// A few words in lower case, all of which a document must hold.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Probe(String);

impl Probe {
    /// Reads words that are set apart by spaces, commas or semicolons.
    ///
    /// # Errors
    /// What is wrong, if there are no words or too many, or one can't be searched for.
    pub fn parse(text: &str) -> Result<Self, String> {
        let text = crate::files::lower(text);
        let words: Vec<&str> = text
            .split(is_separator)
            .map(|word| word.trim_matches(['"', '“', '”']))
            .filter(|word| !word.is_empty())
            .collect();
        let is_odd = |word: &&&str| {
            !word.contains(char::is_alphanumeric)
                || word.contains(|c: char| c.is_control() || c == '"' || c == '\\')
        };
        match (words.len(), words.iter().find(is_odd)) {
            (0, _) => Err("the probe has no words".to_owned()),
            (1..=MAX_WORDS, None) => Ok(Self(words.join(" "))),
            (1..=MAX_WORDS, Some(word)) => Err(format!("{word:?} is not a word")),
            _ => Err(format!("the probe has more than {MAX_WORDS} words")),
        }
    }

    /// Its words, with a space between them.
    #[must_use]
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Its words.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.0.split(' ')
    }

    /// The text for a search box. A word with punctuation is quoted, so that it is no operator.
    #[must_use]
    pub fn query(&self) -> String {
        let spell = |word: &str| {
            if word.chars().all(char::is_alphanumeric) {
                word.to_owned()
            } else {
                format!("\"{word}\"")
            }
        };
        self.words().map(spell).collect::<Vec<_>>().join(" ")
    }
}

/// Whether a character sets the parts of a probe file's line apart.
pub(crate) fn is_separator(character: char) -> bool {
    character.is_whitespace() || character == ',' || character == ';'
}

impl fmt::Display for Probe {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
