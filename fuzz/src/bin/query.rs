//! Queries: any text parses, and each word has its place in it.
#![no_main]

// The parser is private to its crate, and the way to it would lead through an index.
#[allow(dead_code, reason = "posts are not parsed here")]
#[path = "../../../crates/search/src/query.rs"]
mod query;

use query::Query;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let query = Query::parse(text, |flag| flag.len() % 2 == 0);
    for words in query.phrases.iter().chain(&query.excluded).chain([&query.words]) {
        for word in words {
            assert!(text.get(word.range.clone()).is_some_and(|typed| !typed.is_empty()));
            assert!(!word.term.is_empty() && !word.parts.iter().any(String::is_empty));
        }
        assert!(words.is_sorted_by(|a, b| a.position < b.position));
        // Normalising may make two words of one letter, which they then share.
        assert!(
            words.is_sorted_by(|a, b| a.range.start <= b.range.start && a.range.end <= b.range.end)
        );
    }
    assert!(!query.phrases.iter().chain(&query.excluded).any(Vec::is_empty));
    assert!(query.compounds.iter().all(|it| query.words.get(it.words.clone()).is_some()));
    // Exclusions alone would find every other page.
    assert!(query.excluded.is_empty() || !query.words.is_empty() || !query.phrases.is_empty());
});
