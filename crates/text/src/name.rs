//! Names: a whole heading or query as one term.

use xxhash_rust::xxh3::xxh3_64;

use crate::{Language, TokenKind, fold, tokenize};

/// Longer headings are sentences, which nobody types whole.
const MAX_WORDS: usize = 8;
/// The letters of a word that a key begins with.
const PREFIX_LETTERS: usize = 6;

/// One term for all of `text`, which a query shares only if it says the same and no more.
///
/// Inflection, accents, punctuation, word order and articles make no difference, so
/// "The `with` statement" and "statements, with" have one key. Returns `None` where there are no
/// words, or too many for a name.
///
/// The key is a short hash, as a dictionary of terms is slow to build from long and unique ones. It
/// follows the start of the longest word, so that a static bundle has the name and the word in one
/// block. No token has a `$`.
#[must_use]
pub fn name_key(text: &str, language: Language) -> Option<String> {
    let mut words = Vec::new();
    tokenize(text, |token| {
        let is_word = matches!(token.kind, TokenKind::Word | TokenKind::Symbol);
        if is_word && words.len() <= MAX_WORDS && !matches!(token.term, "the" | "an") {
            words.push(fold(&language.stem(token.term)).into_owned());
        }
    });
    words.sort_unstable();
    let longest = words.iter().max_by_key(|it| it.len()).filter(|_| words.len() <= MAX_WORDS)?;
    let mut key: String = longest.chars().take(PREFIX_LETTERS).chain(['$']).collect();
    let hash = xxh3_64(words.join(" ").as_bytes());
    key.extend((0..4).map(|digit| char::from(b'0' + (hash.to_le_bytes()[digit] & 63))));
    Some(key)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_same_words_share_a_key() {
        let key = |text| name_key(text, Language::from_code("en"));
        assert_eq!(key("The with statement"), key("statements, with"));
        assert_ne!(key("The with statement"), key("statement"));
        assert_eq!(key(" ? "), None);
    }
}
