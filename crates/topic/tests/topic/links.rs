use trawline_model::{LinkScorer, Promise};
use trawline_topic::Topic;

use crate::page;

/// What the page `list-1` says of each of its targets, for the topic "otter".
fn promises<const N: usize>(html: &str) -> [Promise; N] {
    Topic::new("otter", None).unwrap().appraise("list-1", &page(html)).links.try_into().unwrap()
}

#[test]
fn link_text_counts_most_then_the_sentence_then_the_description() {
    let found: [_; 4] = promises(
        "<main><p><a href=a>Otters</a><p>Text<p>An otter has <a href=b>this</a><p>Text\
         <p><a href=c>Lutra</a><p>A river otter<p><a href=d>Shop</a></main>",
    );
    assert!(found.is_sorted_by(|a, b| a.gain > b.gain), "{found:?}");
    assert_eq!(found.map(|promise| promise.names_topic), [true, true, true, false]);
}

#[test]
fn a_page_lends_its_relevance_and_most_of_all_to_the_rest_of_its_series() {
    let links = "<main><p><a href=list-2>Next</a><p><a href=shop>Shop</a></main>";
    let [next, other] = promises(&format!("<title>Otters</title>{links}"));
    assert!(next.gain > other.gain && other.gain > 0.0);
    assert_eq!(promises(links), [Promise::default(); 2]);
}

#[test]
fn links_that_are_not_followed_promise_nothing() {
    let found = promises("<main><p><a href=a rel=nofollow>Otters</a> <a href=list-1>Otters</a>");
    assert_eq!(found, [Promise::default(); 2]);
}

#[test]
fn an_index_is_known_by_its_whole_name() {
    let found = promises("<nav><a href=a>Index</a> <a href=b>CREATE INDEX</a></nav><p>Text");
    assert_eq!(found.map(|promise| promise.is_directory), [true, false]);
}

#[test]
fn a_file_name_promises_more_than_a_folder_and_an_ending_nothing() {
    let promise = |path| Topic::new("html", None).unwrap().appraise_path(path);
    assert!(promise("a/HtmlParser.md") > promise("html/parser.md"));
    assert!(promise("a/html/index.html") > promise("html/parser.md"));
    assert!(promise("html/parser.md") > 0.0 && promise("a/parser.html") <= 0.0);
}
