//! BERT's tokens: split at spaces and punctuation, then take the longest known piece each time.

use foldhash::HashMap;
use icu_normalizer::DecomposingNormalizerBorrowed;
use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup};
use serde::Deserialize;

use super::Token;

/// A longer word is one unknown token.
const MOST_WORD_CHARS: usize = 100;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Normalizer {
    lowercase: bool,
    /// Follows `lowercase` unless it is set.
    strip_accents: Option<bool>,
    handle_chinese_chars: bool,
}

pub(super) struct WordPiece {
    normalizer: Normalizer,
    openings: HashMap<String, Token>,
    continuations: HashMap<String, Token>,
    unknown: Token,
}

impl WordPiece {
    pub fn new(
        openings: HashMap<String, Token>,
        prefix: &str,
        unknown: Token,
        normalizer: Normalizer,
    ) -> Self {
        let continuations = openings
            .iter()
            .filter_map(|(piece, &token)| Some((piece.strip_prefix(prefix)?.to_owned(), token)))
            .collect();
        Self { normalizer, openings, continuations, unknown }
    }

    pub fn split(&self, text: &str, tokens: &mut Vec<Token>) {
        for word in self.normalizer.spaced(text).split_whitespace() {
            let before = tokens.len();
            if self.split_word(word, tokens).is_none() {
                tokens.truncate(before);
                tokens.push(self.unknown);
            }
        }
    }

    fn split_word(&self, mut word: &str, tokens: &mut Vec<Token>) -> Option<()> {
        if word.chars().nth(MOST_WORD_CHARS).is_some() {
            return None;
        }
        let mut pieces = &self.openings;
        while !word.is_empty() {
            let mut ends = word.char_indices().rev().map(|(at, c)| at + c.len_utf8());
            let (end, &token) = ends.find_map(|end| Some((end, pieces.get(&word[..end])?)))?;
            tokens.push(token);
            (word, pieces) = (&word[end..], &self.continuations);
        }
        Some(())
    }
}

impl Normalizer {
    /// The normal form of `text`, with spaces around each character that is a word by itself.
    fn spaced(&self, text: &str) -> String {
        let strips_accents = self.strip_accents.unwrap_or(self.lowercase);
        let text = if strips_accents {
            DecomposingNormalizerBorrowed::new_nfd().normalize(text)
        } else {
            text.into()
        };
        let categories = CodePointMapData::<GeneralCategory>::new();
        let mut spaced = String::with_capacity(text.len() + text.len() / 4);
        for c in text.chars() {
            match categories.get(c) {
                _ if matches!(c, '\t' | '\n' | '\r') => spaced.push(' '),
                _ if c == char::REPLACEMENT_CHARACTER => {}
                GeneralCategory::Control
                | GeneralCategory::Format
                | GeneralCategory::PrivateUse => {}
                GeneralCategory::NonspacingMark if strips_accents => {}
                category
                    if c.is_ascii_punctuation()
                        || GeneralCategoryGroup::Punctuation.contains(category)
                        || self.handle_chinese_chars && is_ideograph(c) =>
                {
                    spaced.extend([' ', c, ' ']);
                }
                _ if self.lowercase => spaced.extend(c.to_lowercase()),
                _ => spaced.push(c),
            }
        }
        spaced
    }
}

/// The blocks of CJK ideographs that BERT was trained to take one at a time.
fn is_ideograph(c: char) -> bool {
    matches!(
        u32::from(c),
        0x3400..=0x4DBF
            | 0x4E00..=0x9FFF
            | 0xF900..=0xFAFF
            | 0x2_0000..=0x2_A6DF
            | 0x2_A700..=0x2_CEAF
            | 0x2_F800..=0x2_FA1F
    )
}
