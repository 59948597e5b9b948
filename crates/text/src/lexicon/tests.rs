use super::{Lexicon, LexiconBuilder, Spelling};

fn lexicon() -> Lexicon {
    let mut builder = LexiconBuilder::new(vec!["en".into(), "de".into()]);
    let english =
        [("rotate", 5), ("rotated", 2), ("rotation", 9), ("pate", 1), ("pâté", 1), ("the", 9)];
    for (term, frequency) in english {
        builder.add(term, 1, &[frequency, 0]);
    }
    for term in ["haus", "häuser", "rotates"] {
        builder.add(term, 1, &[0, 1]);
    }
    builder.add("die", 1, &[1, 9]);
    builder.add("war", 1, &[9, 1]);
    builder.build()
}

fn terms<'a>(spellings: impl IntoIterator<Item = Spelling<'a>>) -> Vec<&'a str> {
    spellings.into_iter().map(|spelling| spelling.term).collect()
}

#[test]
fn variants_differ_in_accents_alone() {
    assert_eq!(terms(lexicon().spellings("pàte")), ["pate", "pâté"]);
}

#[test]
fn inflections_follow_the_language_of_their_pages() {
    let lexicon = lexicon();
    assert_eq!(terms(lexicon.inflections("rotating")), ["rotate", "rotated", "rotation"]);
    assert_eq!(terms(lexicon.inflections("hauser")), ["haus", "häuser"]);
}

#[test]
fn a_short_word_is_no_inflection_of_its_neighbour_in_another_language() {
    let mut builder = LexiconBuilder::new(vec!["en".into(), "de".into()]);
    builder.add("job", 1, &[1, 0]);
    builder.add("joe", 1, &[0, 1]);
    builder.add("hue", 1, &[1, 0]);
    builder.add("hub", 1, &[0, 1]);
    let lexicon = builder.build();
    assert_eq!(terms(lexicon.inflections("job")), ["job"]);
    assert_eq!(terms(lexicon.inflections("hub")), ["hub"]);
}

#[test]
fn a_stray_language_stems_only_its_own_words() {
    let mut builder = LexiconBuilder::new(vec!["en".into(), "de".into()]);
    for (term, frequencies) in
        [("corn", [200, 1]), ("corner", [200, 1]), ("haus", [0, 1]), ("häuser", [0, 1])]
    {
        builder.add(term, 1, &frequencies);
    }
    let lexicon = builder.build();
    assert_eq!(terms(lexicon.inflections("corn")), ["corn"]);
    assert_eq!(terms(lexicon.inflections("haus")), ["haus", "häuser"]);
}

#[test]
fn a_stop_word_is_one_on_most_of_its_pages() {
    let lexicon = lexicon();
    let is_stop_word = |term| lexicon.spellings(term).all(|spelling| spelling.is_stop_word);
    assert_eq!(["the", "die", "war"].map(is_stop_word), [true, true, false]);
}

#[test]
fn completions_come_most_frequent_first() {
    assert_eq!(terms(lexicon().completions("rot", 2)), ["rotation", "rotate"]);
}

#[test]
fn every_kind_of_slip_is_forgiven_even_in_the_first_letter() {
    let lexicon = lexicon();
    for typed in ["xotation", "otation", "rrotation", "ortation", "rotatino"] {
        let found = lexicon.neighbours(typed, 1).into_iter().map(|(spelling, _)| spelling);
        assert_eq!(terms(found), ["rotation"], "{typed}");
    }
}
