use trawline_model::{LinkScore, LinkScorer};
use trawline_topic::Topic;

use crate::page;

/// What the page `list-1` says of each of its targets, for the topic "otter".
fn link_scores<const N: usize>(html: &str) -> [LinkScore; N] {
    Topic::new("otter", None).unwrap().score_page("list-1", &page(html)).links.try_into().unwrap()
}

#[test]
fn link_text_counts_most_then_the_sentence_then_the_description() {
    let found: [_; 4] = link_scores(
        "<main><p><a href=a>Otters</a><p>Text<p>An otter has <a href=b>this</a><p>Text\
         <p><a href=c>Lutra</a><p>A river otter<p><a href=d>Shop</a></main>",
    );
    assert!(found.is_sorted_by(|a, b| a.gain > b.gain), "{found:?}");
    assert_eq!(found.map(|link_score| link_score.names_topic), [true, true, true, false]);
}

#[test]
fn a_page_lends_its_relevance_and_most_of_all_to_the_rest_of_its_series() {
    let links = "<main><p><a href=list-2>Next</a><p><a href=shop>Shop</a></main>";
    let [next, other] = link_scores(&format!("<title>Otters</title>{links}"));
    assert!(next.gain > other.gain && other.gain > 0.0);
    assert_eq!(link_scores(links), [LinkScore::default(); 2]);
}

#[test]
fn links_that_are_not_followed_promise_nothing() {
    let found = link_scores("<main><p><a href=a rel=nofollow>Otters</a> <a href=list-1>Otters</a>");
    assert_eq!(found, [LinkScore::default(); 2]);
}

#[test]
fn an_index_is_known_by_its_name() {
    let found = link_scores(
        "<nav><a href=a>Index</a> <a href=b>Full index on one page</a> <a href=c>CREATE INDEX</a> \
         <a href=d>Indexing</a></nav><p>Text",
    );
    assert_eq!(found.map(|link_score| link_score.is_directory), [true, true, false, false]);
}

#[test]
fn a_page_of_many_sections_promises_more_than_a_short_one() {
    let [long, short] = link_scores(
        "<main><p><a href=a#x>Otters</a><p>Text<p><a href=a#y>Fish</a><p>Text<p><a href=b>Otters</a>",
    );
    assert!(long.gain > short.gain);
}

#[test]
fn a_file_name_promises_more_than_a_folder_and_an_ending_nothing() {
    let link_score = |path| Topic::new("html", None).unwrap().score_path(path);
    assert!(link_score("a/HtmlParser.md") > link_score("html/parser.md"));
    assert!(link_score("a/html/index.html") > link_score("html/parser.md"));
    assert!(link_score("html/parser.md") > 0.0 && link_score("a/parser.html") <= 0.0);
}
