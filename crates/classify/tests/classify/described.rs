//! Search pages that a TOML file describes.

use serde_json::json;
use trawline_classify::remote::{Remote, RemoteOptions};
use trawline_classify::{Accuracy, Answer, Count, Database};

use crate::assert_fails;
use crate::mock::{Mock, ok};

fn ask(
    toml: &str,
    mock: &Mock,
    site: Option<&str>,
    words: &str,
) -> Result<(Answer, Remote), String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("search.toml");
    std::fs::write(&path, toml.replace("MOCK", &mock.url)).unwrap();
    let options = RemoteOptions { site: site.map(str::to_owned), ..RemoteOptions::default() };
    crate::ask(path.to_str().unwrap(), &options, words)
}

const ENGINE: &str = r#"
url = "MOCK/v1?key=s3cret&q=site:{site}+{query}&num={top}"
count = { pointer = "/info/total", estimate = true, cap = 5000, partial = "/info/cut" }
results = { pointer = "/items", url = "/link" }
"#;

#[test]
fn a_web_search_engine_stands_in_for_a_site() {
    let mock = Mock::new(|request, _| match (request.url.path(), &*request.get("q")) {
        ("/robots.txt", _) => ok("User-agent: *\nDisallow: /private"),
        ("/page", _) => ok("<title>Hearts</title><nav>Home</nav><p>They pump."),
        (_, "site:a.test many") => ok(json!({ "info": { "total": 5000 } })),
        (_, "site:a.test slow") => ok(json!({ "info": { "total": 3, "cut": true } })),
        _ => ok(
            json!({ "info": { "total": "1200" }, "items": [{ "link": "/page#x" }, { "link": "/private" }] }),
        ),
    });
    let (answer, mut remote) = ask(ENGINE, &mock, Some("a.test"), "r&d heart").unwrap();
    assert_eq!(answer.count, Count { value: 1200, accuracy: Accuracy::Estimate });
    assert_eq!(
        (remote.name(), &*mock.requests()[0].get("q")),
        ("a.test", "site:a.test \"r&d\" heart")
    );
    assert_eq!(remote.text(&answer.hits[0].id).unwrap().unwrap(), "Hearts\nThey pump.\n");
    assert_fails(remote.text(&answer.hits[1].id).unwrap(), &["robots.txt"]);
    assert_fails(remote.text("file:///notes.txt").unwrap(), &["not a web address"]);

    let capped = ask(ENGINE, &mock, Some("a.test"), "many").err().unwrap();
    assert!(capped.contains("stopped counting") && !capped.contains("s3cret"), "{capped}");
    assert_fails(ask(ENGINE, &mock, Some("a.test"), "slow"), &["/info/cut is set"]);
    assert_fails(ask(ENGINE, &mock, None, "heart"), &["--site"]);
}

#[test]
fn a_json_body_is_posted_with_its_slots_filled() {
    let toml = r#"
        url = "MOCK/find"
        separator = " AND "
        body = { query = "{query}", size = "{top}" }
        count.pointer = "/n"
        results = { pointer = "/rows", text = ["/a", "/b"] }"#;
    let mock =
        Mock::saying(json!({ "n": 2.0, "rows": [{ "a": "one", "b": "two", "c": "not this" }] }));
    let (answer, _) = ask(toml, &mock, None, "c++ heart").unwrap();
    assert_eq!(mock.requests()[0].body, json!({ "query": "\"c++\" AND heart", "size": 4 }));
    assert_eq!((answer.count, answer.hits[0].text.as_deref()), (Count::exact(2), Some("one\ntwo")));
}

#[test]
fn an_html_page_gives_its_count_and_links_and_zero_only_when_it_says_so() {
    let toml = r##"
        url = "MOCK/search/{query}"
        count = { selector = "#stats", pattern = 'of (.+) results', none = "Nothing found" }
        results.selector = "a.hit""##;
    let mock = Mock::new(|request, _| {
        let links = "<a href=/about>About</a><ol><li><a class=hit href='/d?a=1&amp;b=2'>One</a> \
                     <a href=/cached>Cached</a><li><h3><a class=hit href=two>Two</a></h3></ol>";
        ok(match request.url.path() {
            "/search/heart%20rate" => {
                format!("<header><p id=stats>1-10 of <b>1,234</b> results</header>{links}")
            }
            "/search/zebra" => format!("<p>Nothing found. Try these:{links}"),
            _ => "<p id=stats>Please prove that you are human".to_owned(),
        })
    });
    let (answer, _) = ask(toml, &mock, None, "heart rate").unwrap();
    assert_eq!(answer.count, Count::exact(1234));
    let ids: Vec<_> = answer.hits.iter().map(|hit| &hit.id[mock.url.len()..]).collect();
    assert_eq!(ids, ["/d?a=1&b=2", "/search/two"]);
    assert_eq!(
        ask(toml, &mock, None, "zebra").unwrap().0,
        Answer { count: Count::exact(0), hits: vec![] }
    );
    assert_fails(
        ask(toml, &mock, None, "blocked"),
        &["shows no count", "prove that you are human"],
    );
}

#[test]
fn a_bad_description_is_refused_before_any_request() {
    let mock = Mock::saying("");
    let url = "url = 'MOCK/?q={query}'\n";
    for (toml, cause) in [
        ("url = 'MOCK/'\ncount.pointer = '/n'".to_owned(), "{query}"),
        ("url = 'example.com/{query}'\ncount.pointer = '/n'".to_owned(), "its url is wrong"),
        (format!("{url}\ncount.pionter = '/n'"), "line 3"),
        (format!("{url}count.pattern = '('"), "line 2"),
        (format!("{url}[count]"), "a pointer for JSON"),
        (format!("{url}count.pointer = 'hits.total'"), "/hits/total"),
        (format!("{url}count.selector = 'p::before'"), "selector"),
        (format!("{url}count.pointer = '/n'\nresults.selector = 'a'"), "[results]"),
        (format!("{url}name = ''\ncount.pointer = '/n'"), "`name` is empty"),
    ] {
        assert_fails(ask(&toml, &mock, None, "heart"), &["search.toml", cause]);
    }
    assert!(mock.requests().is_empty());
}

#[test]
fn words_for_no_results_that_are_not_shown_make_no_zero() {
    let toml = "url = 'MOCK/?q={query}'\ncount = { selector = '#n', none = 'Nothing found' }";
    let mock = Mock::new(|request, _| {
        ok(match &*request.get("q") {
            "down" => "<script>none = 'Nothing found'</script><p hidden>Nothing found</p><p>Busy",
            "rounded" => "<p id=n>1.2k results</p><p>Nothing found? Ask us.",
            _ => "<div><p>Nothing\n  <b>found</b></div>",
        })
    });
    assert_eq!(ask(toml, &mock, None, "zebra").unwrap().0.count, Count::exact(0));
    for words in ["down", "rounded"] {
        assert_fails(ask(toml, &mock, None, words), &["shows no count"]);
    }
}

#[test]
fn a_key_that_a_reply_quotes_stays_out_of_the_message() {
    let mock = Mock::saying(json!({ "error": "neither in-url nor in-header opens articles" }));
    let mut options = RemoteOptions::default();
    options.credentials.headers.push("Authorization: Bearer in-header".to_owned());
    let target = format!("solr:{}/solr/a?fq=articles&apiKey=in-url", mock.url);
    assert_fails(crate::ask(&target, &options, "heart"), &["neither *** nor *** opens articles"]);
}
