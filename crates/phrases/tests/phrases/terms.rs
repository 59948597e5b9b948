use trawline_phrases::{Options, Places};

use crate::corpus;

/// Each term and its count in the body, in alphabetical order.
fn bodies(pages: &[&str], weights: &[f32]) -> Vec<String> {
    let mut corpus = corpus(Options::default(), pages);
    corpus.set_weights(weights.to_vec());
    let terms = corpus.terms(50);
    let mut lines: Vec<_> =
        terms.iter().map(|term| format!("{} {}", term.text, term.places.body)).collect();
    lines.sort();
    lines
}

#[test]
fn a_repeated_word_is_no_phrase() {
    assert_eq!(bodies(&["disk disk disk disk cache cache"], &[]), ["cache 2", "disk 4"]);
}

#[test]
fn a_word_of_a_set_phrase_stays_only_if_it_also_stands_alone() {
    let text = "A heat pump, the heat pump, this heat pump, and a pump, a pump, a pump, a pump.";
    assert_eq!(bodies(&[text], &[]), ["heat pump 3", "pump 7"]);
}

#[test]
fn a_text_without_nouns_still_has_terms() {
    assert_eq!(bodies(&["we explore and we enjoy"], &[]), ["enjoy 1", "explore 1"]);
}

#[test]
fn pages_count_by_their_weight() {
    let pages = ["the oak or an oak", "the elm, an elm, my elm, no elm", "the yew"];
    assert_eq!(bodies(&pages, &[1.0, 0.25, 0.0]), ["elm 1", "oak 2"]);
}

#[test]
fn a_summary_is_the_keyphrases_and_terms_that_are_found_apart() {
    let pages = [
        "<title>Heat pumps</title><p>An air source heat pump warms a house. All rights reserved.",
        "<p>The air source heat pump, an air source heat pump, a boiler. All rights reserved.",
    ];
    let (long, short) = (Options::default(), Options { max_words: 2, ..Options::default() });
    let whole = corpus(long, &pages);
    assert_eq!(whole.summary(5, 6, 2), (whole.top(5), corpus(short, &pages).terms(6)));
}

#[test]
fn places_are_told_apart() {
    let html = "<title>Oak</title><h2>The oak</h2><p>An oak is an oak.";
    let terms = corpus(Options::default(), &[html]).terms(5);
    assert_eq!(terms[0].places, Places { title: 1, heading: 1, body: 2 });
}
