use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{TokenKind, tokenize};

fn terms(text: &str) -> String {
    let mut terms = Vec::new();
    tokenize(text, |token| {
        terms.push(match token.kind {
            TokenKind::Word | TokenKind::Symbol => token.term.to_owned(),
            TokenKind::Part => format!("({})", token.term),
            TokenKind::Compound => format!("[{}]", token.term),
        });
    });
    terms.join(" ")
}

#[test]
fn identifiers_come_whole_and_in_parts() {
    assert_eq!(terms("max_retry_count"), "max_retry_count (max) (retry) (count)");
    assert_eq!(terms("readTimeout"), "readtimeout (read) (timeout)");
    assert_eq!(terms("XMLParser URLs IPv6"), "xmlparser (xml) (parser) urls ipv6");
    assert_eq!(terms("__init__ Base64Encoder"), "__init__ (init) base64encoder (base64) (encoder)");
}

#[test]
fn dotted_names_and_flags_are_compounds() {
    assert_eq!(terms("os.path.join()."), "os path join [os.path.join]");
    assert_eq!(terms("std::vec"), "std vec [std::vec]");
    assert_eq!(terms("use --dry-run or -v"), "use dry run [--dry-run] or v [-v]");
    assert_eq!(terms("read-only -1"), "read only 1");
}

#[test]
fn languages_named_by_a_letter_stay_apart() {
    assert_eq!(terms("C, C++ and C#"), "c c++ and c#");
}

#[test]
fn operators_count_only_where_they_stand_alone() {
    assert_eq!(terms(">>> a += b--c - ------"), ">>> a += b c");
}

#[test]
fn width_forms_invisible_characters_and_elisions_change_nothing() {
    assert_eq!(terms("ＡＢＣ１ hy\u{AD}phen zero\u{200B}width ﬁle"), "abc1 hyphen zerowidth file");
    assert_eq!(terms("l’homme pa\u{302}te\u{301}"), "l homme pâté");
    assert_eq!(terms("ｶﾀｶﾅ"), terms("カタカナ"));
}

#[test]
fn unspaced_scripts_are_cut_into_words() {
    assert!(terms("図書館の利用案内").contains("利用"));
    assert_eq!(terms("ภาษาไทย"), "ภาษา ไทย");
    assert_eq!(terms("ดื่มน้ำ"), "ดื่ม น้ำ");
    assert!(terms("도서관은").contains("(도서관)"));
}

#[test]
fn a_word_keeps_its_own_place_in_a_run_that_normalising_changes() {
    for words in [
        ["ภาษา", "น้ำ", "มหาวิทยาลัย"],
        ["ภาษา", "น\u{E49}\u{E4D}\u{E32}", "มหาวิทยาลัย"],
        ["ｶﾞｲﾄﾞ", "の", "利用"],
        ["利\u{200B}用", "の", "地図"],
    ] {
        let (text, mut typed) = (words.concat(), Vec::new());
        tokenize(&text, |token| {
            typed.extend((token.kind == TokenKind::Word).then(|| &text[token.range]));
        });
        assert_eq!(typed, words);
    }
}

#[test]
fn an_invisible_character_is_no_part_of_an_identifier() {
    assert_eq!(terms("a_\u{200B}_b"), terms("a__b"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn tokens_lie_in_the_text_in_order(text in r"(\PC|[-.:+#_ \nA-Za-z図館ｶ\u{301}\u{200B}])*") {
        let mut position = 0;
        tokenize(&text, |token| {
            assert!(text.get(token.range).is_some_and(|source| !source.is_empty()));
            assert!(token.position >= position);
            position = token.position;
        });
    }
}

#[test]
fn an_invisible_character_beside_a_symbol_changes_nothing() {
    let tokens = |text: &str| {
        let mut tokens = Vec::new();
        super::tokenize(text, |token| {
            let source = super::without_invisibles(&text[token.range]);
            tokens.push((token.term.to_owned(), token.kind, token.position, source));
        });
        tokens
    };
    let clean = "in C# or C++, --force os.path >>> é";
    for (at, _) in clean.char_indices() {
        let text = format!("{}\u{200B}{}", &clean[..at], &clean[at..]);
        assert_eq!(tokens(&text), tokens(clean), "{text:?}");
    }
}
