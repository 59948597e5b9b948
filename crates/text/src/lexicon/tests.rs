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
fn spellings_differ_in_accents_alone() {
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
fn an_inflection_in_one_language_is_none_in_another() {
    let mut builder = LexiconBuilder::new(vec!["en".into(), "de".into()]);
    builder.add("corn", 1, &[200, 1]);
    builder.add("corner", 1, &[200, 1]);
    let lexicon = builder.build();
    let unrelated = |it: &Spelling<'_>| it.unrelated_in.codes().collect::<Vec<_>>().join(" ");
    assert_eq!(lexicon.inflections("corn").iter().map(unrelated).collect::<Vec<_>>(), ["", "en"]);
}

fn in_language(code: &str, words: &str) -> Lexicon {
    let mut builder = LexiconBuilder::new(vec![code.into()]);
    words.split(' ').for_each(|term| builder.add(term, 1, &[1]));
    builder.build()
}

#[test]
fn a_compound_is_found_by_each_part_and_not_by_chance_letters() {
    let words = "datenbankreplikationen replikationsserver zeit zeitplan legende planet";
    let german = in_language("de", words);
    assert_eq!(
        terms(german.compounds("replikation")),
        ["datenbankreplikationen", "replikationsserver"]
    );
    assert_eq!(terms(german.compounds("datenbank")), ["datenbankreplikationen"]);
    assert_eq!(terms(german.compounds("plan")), ["zeitplan"]);
    assert!(german.compounds("ende").is_empty());
    assert!(in_language("en", words).compounds("replikation").is_empty());
    assert_eq!(terms(in_language("sv", "databasserver").compounds("server")), ["databasserver"]);
}

#[test]
fn katakana_is_found_by_its_parts_and_without_its_long_vowel() {
    let lexicon = in_language("ja", "モーションキャプチャー サーバー");
    for part in ["モーション", "キャプチャ", "キャプチャー"] {
        assert_eq!(terms(lexicon.compounds(part)), ["モーションキャプチャー"]);
    }
    assert_eq!(terms(lexicon.spellings("サーバ")), ["サーバー"]);
}

#[test]
fn a_word_is_found_behind_its_article_and_prepositions() {
    assert_eq!(terms(in_language("ar", "الإعدادات").inflections("إعدادات")), ["الإعدادات"]);
    assert_eq!(terms(in_language("ar", "بالحساب").inflections("الحساب")), ["بالحساب"]);
    assert_eq!(terms(in_language("he", "בהגדרות").inflections("הגדרות")), ["בהגדרות"]);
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
fn every_kind_of_typo_is_found_even_in_the_first_letter() {
    let lexicon = lexicon();
    for typed in ["xotation", "otation", "rrotation", "ortation", "rotatino"] {
        let found = lexicon.neighbours(typed, 1).into_iter().map(|(spelling, _)| spelling);
        assert_eq!(terms(found), ["rotation"], "{typed}");
    }
}
