use trawline_phrases::{Limits, Options, keyphrases};

use crate::{corpus, find, texts};

const FRENCH: &str = "<html lang=fr><p>Le serveur Nagios surveille les machines. Nagios envoie des \
    alertes. Nous utilisons Nagios pour la supervision des réseaux.";
const ENGLISH: &str = "<html lang=en><p>The Nagios server watches the machines. Nagios sends \
    alerts when they fail. We use Nagios for the monitoring of all our networks.";
const MIXED: &str = "<html lang=en><h1>Lager und Versand</h1><h2>Preise und Rabatte</h2><p>The \
    orchard ships the apples in wooden crates. Die Ernte und der Garten sind groß.";

#[test]
fn each_sentence_has_the_stop_words_of_its_own_language() {
    let terms = corpus(Options::default(), &[MIXED]).terms(50);
    let words: Vec<_> = terms.iter().flat_map(|term| term.text.split(' ')).collect();
    assert!(words.contains(&"Ernte") && words.contains(&"orchard"), "{words:?}");
    assert!(!words.iter().any(|word| ["und", "der", "die", "sind"].contains(word)), "{words:?}");
}

#[test]
fn a_language_can_be_read_alone() {
    let limits = Limits { language: Some("de".into()), ..Limits::default() };
    let found = corpus(Options { limits, ..Options::default() }, &[MIXED, ENGLISH]).top(20);
    let mut found = texts(&found);
    found.sort_unstable();
    assert_eq!(found, ["Ernte", "Garten", "Lager", "Preise", "Rabatte", "Versand"]);
}

#[test]
fn a_phrase_is_one_row_across_languages_and_no_difference_between_them() {
    let found = corpus(Options::default(), &[FRENCH, ENGLISH]).top(20);
    assert_eq!(found.iter().filter(|phrase| phrase.text == "Nagios").count(), 1);
    assert_eq!(find(&found, "Nagios").count, 6);

    let [french, english] = [FRENCH, ENGLISH].map(|page| corpus(Options::default(), &[page]));
    let own = french.top_unlike(&english.contrast(), 20);
    assert!(!texts(&own).contains(&"Nagios"));
    assert!(!own.is_empty() && own.iter().all(|phrase| phrase.other_count == Some(0)));
}

#[test]
fn compounds_with_a_preposition_are_phrases() {
    let text = "La mise à jour corrige la base de données. Installez la mise à jour avant de \
        sauvegarder la base de données. Une mise à jour est publiée chaque mois.";
    let mut found = keyphrases(text, "fr", 10);
    found.sort_by_key(|phrase| phrase.count);
    assert_eq!(texts(&found), ["base de données", "mise à jour"]);
    find(&keyphrases("Le chef d'État parle. C'est un chef d'État.", "fr", 10), "chef d'État");
}

#[test]
fn japanese_and_chinese_give_whole_content_words() {
    let japanese = "詳細はマニュアルを参照下さい。設定についてはヘルプを参照下さい。この機能を使って作業します。";
    let chinese =
        "一个人每天喝茶会更健康。不幸的是，很多人不喝茶。一个朋友说绿茶很好，红茶也很好。";
    for (text, language, content) in [(japanese, "ja", "マニュアル"), (chinese, "zh", "绿茶")]
    {
        let found = keyphrases(text, language, 20);
        find(&found, content);
        let is_fragment =
            |text: &&str| text.chars().count() < 2 || text.contains(['下', '使', '会', '很', '一']);
        assert!(!texts(&found).iter().any(is_fragment), "{:?}", texts(&found));
    }
}

#[test]
fn russian_nouns_are_in_their_base_form_where_the_text_has_it() {
    let text = "Настройка сети занимает час. Адрес сети указан ниже. Список пользователей хранится \
        в файле. Для пользователей создана группа. Сеть работает, и пользователь тоже.";
    let found = keyphrases(text, "ru", 20);
    assert_eq!((find(&found, "сеть").count, find(&found, "пользователь").count), (3, 3));
}
