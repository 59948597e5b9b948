use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trawline_phrases::{By, Options, Phrase};

use crate::{corpus, find, texts};

fn by_count() -> Options {
    Options { by: By::Count, ..Options::default() }
}

fn all(html: &str) -> Vec<Phrase> {
    corpus(by_count(), &[html]).top(usize::MAX)
}

fn table(phrases: &[Phrase]) -> BTreeMap<String, u64> {
    phrases.iter().map(|phrase| (phrase.text.clone(), phrase.count)).collect()
}

#[test]
fn a_block_is_taken_for_an_earlier_one_only_if_it_is_the_same() {
    let words: Vec<String> = ('a'..='z').map(|last| format!("pc{last}")).collect();
    let blocks = words.iter().flat_map(|word| ["<h2>", word, "</h2><p>", word, "<p>", word]);
    let expected = words.iter().map(|word| (word.clone(), 3)).collect();
    assert_eq!(table(&all(&blocks.collect::<String>())), expected);
}

#[test]
fn every_part_of_a_run_is_counted() {
    let found = all("a word a word a word density word density");
    let expected = [
        ("word", 4),
        ("density", 2),
        ("word density", 2),
        ("density word", 1),
        ("word density word", 1),
        ("density word density", 1),
        ("word density word density", 1),
    ];
    assert_eq!(table(&found), expected.map(|(text, count)| (text.to_owned(), count)).into());
    assert!((find(&found, "word density").density - 4.0 / 9.0).abs() < 1e-12);
}

#[test]
fn no_phrase_crosses_punctuation_or_blocks_and_markup_is_no_text() {
    let found = all("<p class=big>red, fox<br>den</p><p>hill <b>top</b><script>var x</script>");
    assert_eq!(
        table(&found).keys().collect::<Vec<_>>(),
        ["den", "fox", "hill", "hill top", "red", "top"]
    );
}

#[test]
fn alt_text_and_the_description_count() {
    let found = all(
        "<meta name=description content='tide tables'><p>Sea <img alt='tide tables' src=t.png>",
    );
    assert_eq!(find(&found, "tide tables").count, 2);
}

#[test]
fn joined_words_are_one_word() {
    for word in ["real-time", "os.path.join", "--dry-run", "c++", "pi 3.14", "/etc/fstab"] {
        assert_eq!(find(&all(&format!("the {word} is")), word).words, word.split(' ').count());
    }
    assert_eq!(texts(&all("TCP/IP isn’t")), ["tcp/ip"]);
    assert_eq!(texts(&all("<html lang=fr>l'eau")), ["eau"]);
}

#[test]
fn numbers_and_fillers_are_no_phrases_by_themselves() {
    let found = all("It is 0 or 1, and also 1 since Python 3 is in New York.");
    assert_eq!(
        table(&found).keys().collect::<Vec<_>>(),
        ["new york", "python", "python 3", "york"]
    );
}

#[test]
fn pages_titles_and_headings_are_told() {
    let pages = ["<title>Tides</title><h2>Moon</h2><p>tides, moon, salt", "<p>salt and salt"];
    let found = corpus(by_count(), &pages).top(10);
    let figures = |text| {
        let phrase = find(&found, text);
        (phrase.count, phrase.pages, phrase.in_title, phrase.in_heading)
    };
    assert_eq!(figures("tides"), (2, 1, true, false));
    assert_eq!(figures("moon"), (2, 1, false, true));
    assert_eq!(figures("salt"), (3, 2, false, false));
}

#[test]
fn a_heading_that_serves_as_the_title_counts_once() {
    let found = all("<h1>Tides</h1><p>salt");
    let tides = find(&found, "tides");
    assert_eq!((tides.count, tides.in_title, tides.in_heading), (1, true, true));
}

#[test]
fn stop_words_may_stand_inside_a_phrase_but_not_at_its_ends() {
    let options = Options { inner_stop_words: true, ..by_count() };
    let found = corpus(options, &["the state of the art is"]).top(10);
    assert_eq!(table(&found).keys().collect::<Vec<_>>(), ["art", "state", "state of the art"]);
}

#[test]
fn stop_words_follow_the_language_of_each_page() {
    let pages = ["<html lang=de><p>die Katze und der Hund", "<html lang=en><p>the die"];
    let found = corpus(by_count(), &pages).top(10);
    assert_eq!(texts(&found), ["katze", "hund", "die"]);
    assert_eq!(find(&found, "die").count, 1);
}

#[test]
fn a_script_without_spaces_gets_none() {
    assert_eq!(find(&all("<html lang=ja>図書館の利用案内"), "利用案内").words, 2);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn counts_match_a_naive_count(
        pages in prop::collection::vec(prop::collection::vec(prop::sample::select(&["ash", "elm", "oak", "the"]), 0..30), 1..6),
        max_words in 1..6usize,
    ) {
        let mut expected = BTreeMap::new();
        for run in pages.iter().flat_map(|words| words.split(|&word| word == "the")) {
            for words in (1..=max_words).flat_map(|length| run.windows(length)) {
                *expected.entry(words.join(" ")).or_default() += 1;
            }
        }
        let pages: Vec<_> = pages.iter().map(|words| format!("<html lang=en>{}", words.join(" "))).collect();
        let found = corpus(Options { max_words, ..by_count() }, &pages).top(usize::MAX);
        prop_assert_eq!(table(&found), expected);
    }

    #[test]
    fn any_text_gives_densities_and_scores_in_range(text in "(\\PC|[ .'/-]|word ){0,80}", inner_stop_words: bool) {
        let mut corpus = trawline_phrases::Corpus::new(Options { inner_stop_words, ..Options::default() });
        corpus.add_text(&text, "");
        for phrase in corpus.top(50) {
            prop_assert!(phrase.density > 0.0 && (0.0..1.0).contains(&phrase.score), "{phrase:?}");
        }
        prop_assert!(corpus.terms(5).len() <= 5);
    }
}
