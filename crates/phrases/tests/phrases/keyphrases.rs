use trawline_phrases::{Limits, Options, keyphrases};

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

#[test]
fn names_stay_whole_and_keep_their_capitals() {
    let text = "New Zealand is an island country. New Zealand exports wool to New York. The New \
        York Times praised New Zealand. Tourists fly from New York to New Zealand. The Second World \
        War is taught in New York. The Bank of England raised its rate, and the Bank of England \
        explained why.";
    let found = keyphrases(text, "en", 20);
    assert_eq!(found[0].text, "New Zealand");
    for name in ["New York", "Second World War", "Bank of England"] {
        find(&found, name);
    }
    for fragment in ["Zealand", "York", "World War", "England"] {
        assert!(!texts(&found).contains(&fragment), "{fragment}");
    }
}

#[test]
fn credits_bylines_and_references_are_not_what_a_page_is_about() {
    let picture = "<p>Image source, Acme Pictures<p>Media caption, Watch it";
    let html = format!(
        "<title>Sea wall holds</title><p>By Harbour Desk, Coast News{picture}<p>The sea wall held \
         against the storm surge, and the town council praised the sea wall.{picture}<p>A storm \
         surge had flooded the old harbour before.{picture}<h2>References</h2><p>The report is in \
         the Coastal Journal, and the Coastal Journal has the data."
    );
    let found = corpus(Options::default(), &[html]).top(3);
    assert!(["sea wall", "storm surge"].iter().all(|it| texts(&found)[..2].contains(it)));
    let is_credit =
        |text: &&str| ["Acme", "mage", "edia", "Coast", "Desk"].iter().any(|it| text.contains(it));
    assert!(!texts(&found).iter().any(is_credit), "{:?}", texts(&found));
}

#[test]
fn a_word_that_is_used_often_comes_before_a_misspelling() {
    let text = format!("We saw the gardne. {}", "It is in the garden. ".repeat(9));
    assert_eq!(keyphrases(&text, "en", 1)[0].text, "garden");
}

#[test]
fn limits_leave_out_short_and_rare_phrases() {
    let text = "The heat pump is by the boiler, and a heat pump is no boiler or wood stove.";
    let limited = |min_words, min_count| {
        let limits = Limits { min_words, min_count, language: None };
        corpus(Options { limits, ..Options::default() }, &[text]).top(10)
    };
    assert_eq!(texts(&limited(2, 1)), ["heat pump", "wood stove"]);
    assert_eq!(texts(&limited(1, 2)), ["heat pump", "boiler"]);
}
