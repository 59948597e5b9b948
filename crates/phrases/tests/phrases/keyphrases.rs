use trawline_phrases::{Options, keyphrases};

use crate::{corpus, find, texts};

const SOLAR: &str = "<title>Solar Panels</title><p>Solar panels convert sunlight. In 2024 we \
    cleaned 300 solar panels, and each solar panel quickly fed the PostgreSQL database.";

#[test]
fn inflections_merge_under_their_commonest_spelling() {
    let found = corpus(Options::default(), &[SOLAR]).top(20);
    assert_eq!((found[0].text.as_str(), found[0].count), ("solar panels", 4));
    find(&found, "PostgreSQL database");
}

#[test]
fn numbers_verbs_and_fragments_are_left_out() {
    let found = corpus(Options::default(), &[SOLAR]).top(20);
    assert_eq!(texts(&found), ["solar panels", "PostgreSQL database", "sunlight"]);
}

#[test]
fn a_word_is_a_noun_or_a_verb_by_its_neighbours() {
    let found = keyphrases("Operators control the pumps. The flow control is slow.", "en", 10);
    find(&found, "flow control");
    assert!(!texts(&found).contains(&"operators control"));
}

#[test]
fn ignored_words_go_with_their_inflections() {
    let options =
        Options { ignore: "\u{feff}PANEL\r\nsunlight, solar".into(), ..Options::default() };
    assert_eq!(texts(&corpus(options, &[SOLAR]).top(20)), ["PostgreSQL database"]);
}

#[test]
fn what_every_page_repeats_is_not_what_the_site_is_about() {
    let fruits = ["apple", "pear", "plum", "cherry", "quince", "fig", "lime", "mango"];
    let pages = fruits.map(|fruit| {
        format!(
            "<title>{fruit} | Acme Garden Supplies</title><p>Ask for the Acme price list.\
             <p>The root system of the {fruit} is shallow."
        )
    });
    assert_eq!(texts(&corpus(Options::default(), &pages).top(1)), ["root system"]);
}

#[test]
fn a_comparison_keeps_what_the_other_does_not_say() {
    let ours = corpus(Options::default(), &["The heat pump and the gas boiler."]);
    let theirs = corpus(Options::default(), &["Gas boilers, and a wood stove."]);
    assert_eq!(texts(&ours.top_unlike(&theirs.contrast(), 10)), ["heat pump"]);
    assert_eq!(texts(&theirs.top_unlike(&ours.contrast(), 10)), ["wood stove"]);
    assert!(ours.top_unlike(&ours.contrast(), 10).is_empty());
}

#[test]
fn the_result_does_not_depend_on_how_pages_are_shared_out() {
    let pages: Vec<_> = (0..200)
        .map(|n| format!("<p>The Item{} valve and the pump{} seal.", n % 7, n % 11))
        .collect();
    let mut one_by_one = corpus(Options::default(), &pages[..1]);
    for html in &pages[1..] {
        one_by_one.add_pages(&[crate::page(html)]);
    }
    assert_eq!(corpus(Options::default(), &pages).top(30), one_by_one.top(30));
}

#[test]
fn text_without_content_has_no_keyphrases() {
    for text in ["", " ... ", "the of and", "1 2 3"] {
        assert_eq!(keyphrases(text, "en", 10), []);
    }
}

#[test]
fn addresses_and_hashes_are_numbers_but_names_with_digits_are_not() {
    let found = keyphrases("At 14C0378, 0xff, d41d8cd98f00b204, Ed25519.", "en", 10);
    assert_eq!(texts(&found), ["Ed25519"]);
}
