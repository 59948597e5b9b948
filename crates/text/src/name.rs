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
    let (mut stems, mut words, mut count) = (String::with_capacity(64), [(0, 0); MAX_WORDS], 0);
    tokenize(text, |token| {
        let is_word = matches!(token.kind, TokenKind::Word | TokenKind::Symbol);
        if is_word && !matches!(token.term, "the" | "an") {
            if let Some(word) = words.get_mut(count) {
                let start = stems.len();
                stems.push_str(&fold(&language.stem(token.term)));
                *word = (start, stems.len());
            }
            count += 1;
        }
    });
    let mut words = words.map(|(start, end)| &stems[start..end]);
    let words = words.get_mut(..count)?;
    words.sort_unstable();
    let longest = words.iter().max_by_key(|it| it.len())?;
    let hash = xxh3_64(words.join(" ").as_bytes()).to_le_bytes();
    let digits = hash[..4].iter().map(|byte| char::from(b'0' + (byte & 63)));
    let mut key = String::with_capacity(16);
    key.extend(longest.chars().take(PREFIX_LETTERS).chain(['$']).chain(digits));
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
