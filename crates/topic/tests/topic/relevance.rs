use trawline_topic::{MAX_WORDS, Occurrences, Topic, TopicError};

use crate::page;

fn in_body(topic: &str, text: &str) -> u32 {
    Topic::new(topic, None).unwrap().occurrences(&page(&format!("<html lang=en><p>{text}"))).body
}

#[test]
fn title_headings_and_body_are_counted_apart_and_navigation_is_not() {
    let page = page(
        "<title>Locks</title><nav><a href=a>Locks</a></nav><main><h1>Locking</h1><h2>A lock</h2>\
         <p>It locked, so LOCK it with a ReentrantLock. Blocks and clocks differ.</main>",
    );
    let found = Topic::new("Lock", None).unwrap().occurrences(&page);
    assert_eq!(found, Occurrences { title: 1, heading: 2, body: 3 });
}

#[test]
fn words_that_stand_together_count_most() {
    let count = |text: &str| in_body("state of the art", &text.repeat(8));
    assert_eq!(count("It is the state of the art.<p>"), 8);
    assert_eq!(count("The state has long paid a great deal for its art.<p>"), 4);
    assert_eq!(count("The state of the union.<p>"), 1);
    assert_eq!(count("Part of the whole.<p>"), 0);
}

#[test]
fn commas_separate_other_names() {
    assert_eq!(in_body("backup, dump,", "Backups and dumps are dumped."), 3);
}

#[test]
fn topics_match_in_the_language_of_the_page() {
    let german = page("<html lang=de><p>Die Häuser und das Haus.");
    assert_eq!(Topic::new("Haus", None).unwrap().occurrences(&german).body, 2);
    assert_eq!(in_body("cafe", "A café."), 1);
    assert_eq!(in_body("复制", "数据库的复制和备份"), 1);
    assert_eq!(in_body("C++", "C and C++"), 1);
    assert_eq!(in_body("having", "HAVING filters groups."), 1);
}

#[test]
fn own_rules_replace_the_default_but_never_score_a_page_without_the_topic() {
    let rules = "FUNCTION_BLOCK f VAR_INPUT body : REAL; END_VAR VAR_OUTPUT out : REAL; END_VAR
        FUZZIFY body TERM any := (0, 1) (1, 1); END_FUZZIFY
        DEFUZZIFY out TERM fair := 3; METHOD : COGS; RANGE := (0 .. 4); END_DEFUZZIFY
        RULEBLOCK r RULE 7 : IF body IS any THEN out IS fair; END_RULEBLOCK END_FUNCTION_BLOCK";
    let topic = Topic::new("lock", Some(rules)).unwrap();
    assert!((topic.relevance(&page("<p>A lock.")) - 0.75).abs() < 1e-9);
    assert!(topic.relevance(&page("<p>A key.")) < 1e-9);
    assert_eq!(topic.explain(&page("<p>A lock.")).rules[0].name, "7");
}

#[test]
fn unfit_topics_and_rules_are_refused() {
    assert!(matches!(Topic::new(" ?, ", None), Err(TopicError::Empty)));
    assert!(matches!(Topic::new(&"a ".repeat(MAX_WORDS + 1), None), Err(TopicError::TooLong(_))));
    assert_eq!(in_body(&"lock,".repeat(MAX_WORDS), "lock"), 64);
    assert!(Topic::new("a", Some("RULE")).unwrap_err().to_string().contains("line 1"));
}
