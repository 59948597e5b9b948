//! Folding: the spelling that a word shares with its variants in accents.

use std::borrow::Cow;

use crate::platform::decomposed;

/// A lower-case term without its accents: `pâté` gives `pate`, and `straße` gives `strasse`.
///
/// Marks that make another letter altogether, as in Indic scripts and kana, are kept. A katakana word
/// of four letters or more loses a final long-vowel mark, which writers put in or leave out.
#[must_use]
pub fn fold(term: &str) -> Cow<'_, str> {
    if term.is_ascii() {
        return Cow::Borrowed(term);
    }
    let mut folded = String::with_capacity(term.len());
    for letter in term.chars() {
        match letter {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' | 'ð' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            // Latin, Greek, Cyrillic, Hebrew and Arabic, and the extended Latin and Greek blocks.
            '\u{80}'..='\u{6FF}' | '\u{1E00}'..='\u{1FFF}' => {
                folded.extend(decomposed(letter).filter(|&part| !is_accent(part)));
            }
            _ => folded.push(letter),
        }
    }
    if folded.ends_with('ー') && folded.chars().all(is_katakana) && folded.chars().count() >= 4 {
        folded.pop();
    }
    Cow::Owned(folded)
}

pub(crate) fn is_katakana(letter: char) -> bool {
    matches!(letter, '\u{30A1}'..='\u{30FA}' | 'ー')
}

/// Combining accents, Hebrew points, and the Arabic vowel signs and tatweel.
fn is_accent(mark: char) -> bool {
    matches!(mark, '\u{300}'..='\u{36F}' | '\u{591}'..='\u{5C7}' | '\u{640}' | '\u{64B}'..='\u{65F}' | '\u{670}')
}

#[cfg(test)]
mod tests {
    use super::fold;

    #[test]
    fn accents_go_and_letters_stay() {
        for (term, folded) in [
            ("pâté", "pate"),
            ("straße", "strasse"),
            ("việt", "viet"),
            ("ёж", "еж"),
            ("がき", "がき"),
            ("サーバー", "サーバ"),
            ("コピー", "コピー"),
        ] {
            assert_eq!(fold(term), folded);
        }
    }
}
