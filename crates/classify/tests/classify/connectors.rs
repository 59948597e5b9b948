//! Each service, on a mock that has the traps which its documentation describes.

use serde_json::{Value, json};
use trawline_classify::remote::RemoteOptions;
use trawline_classify::{Accuracy, Answer, Count, Database};
use trawline_mock::status;

use crate::mock::{Mock, ok};
use crate::{ask, assert_fails};

fn answer(kind: &str, mock: &Mock, path: &str) -> Result<Answer, String> {
    Ok(ask(&format!("{kind}:{}{path}", mock.url), &RemoteOptions::default(), "heart c++")?.0)
}

fn opensearch(total: &Value) -> Value {
    let hit = json!({ "_index": "a", "_id": "7", "_source": { "id": "x", "text": ["one", { "b": "two" }] } });
    let shards = json!({ "total": 2, "successful": 2, "skipped": 0, "failed": 0 });
    json!({ "timed_out": false, "_shards": shards, "hits": { "total": total, "hits": [hit] } })
}

#[test]
fn opensearch_is_asked_for_every_word_and_a_full_count() {
    let mock = Mock::saying(opensearch(&json!({ "value": 25_000, "relation": "eq" })));
    let Answer { count, hits } = answer("opensearch", &mock, "/a/").unwrap();
    assert_eq!(count, Count::exact(25_000));
    assert_eq!((&*hits[0].id, hits[0].text.as_deref()), ("a/7", Some("one\ntwo")));
    let request = &mock.requests()[0];
    assert_eq!(
        (request.url.path(), &request.body["track_total_hits"]),
        ("/a/_search", &json!(true))
    );
    assert_eq!(request.body["query"]["bool"]["must"][1]["multi_match"]["query"], "c++");

    let old = Mock::saying(opensearch(&json!(12)));
    assert_eq!(answer("Elasticsearch", &old, "/a/_search").unwrap().count, Count::exact(12));
    assert_eq!(old.requests()[0].url.path(), "/a/_search");
}

#[test]
fn a_partial_or_missing_count_is_retried_and_then_refused() {
    let whole = opensearch(&json!({ "value": 3, "relation": "eq" }));
    let with = |pointer: &str, value| {
        let mut body = whole.clone();
        *body.pointer_mut(pointer).unwrap() = value;
        ("opensearch", body.to_string())
    };
    let solr =
        json!({ "responseHeader": { "partialResults": true }, "response": { "numFound": 3 } });
    let wiki =
        json!({ "warnings": { "search": {} }, "query": { "searchinfo": { "totalhits": 3 } } });
    let cases = [
        (with("/timed_out", json!(true)), "timed out"),
        (with("/_shards/failed", json!(1)), "shards"),
        (with("/_shards/successful", json!(1)), "shards"),
        (with("/hits/total", json!(null)), "no count"),
        (with("/hits/total", json!(-1)), "no count"),
        (("solr", solr.to_string()), "partialResults"),
        (("mediawiki", wiki.to_string()), "warning"),
        (("mediawiki", json!({ "query": { "search": [] } }).to_string()), "no count"),
        (("meilisearch", json!({ "hits": [] }).to_string()), "no count"),
        (("trawline", "<h1>Log\n in</h1>".to_owned()), "it replied <h1>Log in</h1>"),
    ];
    std::thread::scope(|scope| {
        for ((kind, body), cause) in cases {
            scope.spawn(move || {
                let mock = Mock::saying(body);
                assert_fails(answer(kind, &mock, "/a"), &["\"heart c++\"", cause, "it replied"]);
                assert_eq!(mock.requests().len(), 3, "{kind}: {cause}");
            });
        }
    });
}

#[test]
fn a_capped_count_is_refused_or_marked_but_never_exact() {
    let wiki = json!({ "query": { "searchinfo": { "totalhits": 10_000, "approximate_totalhits": true } } });
    for (kind, body, remedy) in [
        (
            "opensearch",
            opensearch(&json!({ "value": 10_000, "relation": "gte" })),
            "track_total_hits",
        ),
        (
            "solr",
            json!({ "response": { "numFound": 10_000, "numFoundExact": false } }),
            "minExactCount",
        ),
        ("mediawiki", wiki, "fewer pages"),
        (
            "meilisearch",
            json!({ "totalHits": 10_000, "maxTotalHits": 10_000 }),
            "pagination.maxTotalHits",
        ),
    ] {
        let mock = Mock::saying(body);
        assert_fails(
            answer(kind, &mock, "/a"),
            &["stopped counting at 10000", remedy, "--accept-bounds"],
        );
        let lenient = RemoteOptions { accept_bounds: true, ..RemoteOptions::default() };
        let (answer, _) = ask(&format!("{kind}:{}/a", mock.url), &lenient, "heart").unwrap();
        assert_eq!(answer.count, Count { value: 10_000, accuracy: Accuracy::LowerBound });
    }
}

#[test]
fn solr_is_told_that_every_word_is_required() {
    let mock = Mock::new(|request, _| {
        let found = if request.get("q.op") == "AND" { 2 } else { 90 };
        let docs = json!([{ "id": "a", "title": ["One"], "_version_": 1 }, { "id": "b", "title": ["One"] }]);
        ok(
            json!({ "responseHeader": { "status": 0 }, "response": { "numFound": found, "docs": docs } }),
        )
    });
    let options =
        RemoteOptions { fields: vec!["title".into(), "body".into()], ..RemoteOptions::default() };
    let (answer, _) =
        ask(&format!("solr:{}/solr/a?fq=lang:en&q.op=OR", mock.url), &options, "heart c++")
            .unwrap();
    assert_eq!((answer.count, answer.hits[0].text.as_deref()), (Count::exact(2), Some("One")));
    assert_ne!(answer.hits[0].id, answer.hits[1].id);
    let request = &mock.requests()[0];
    assert_eq!(request.url.path(), "/solr/a/select");
    assert_eq!(
        ["q", "qf", "fq"].map(|it| request.get(it)),
        ["heart \"c++\"", "title body", "lang:en"]
    );
}

#[test]
fn mediawiki_is_waited_for_and_its_pages_are_read() {
    let mock = Mock::new(|request, before| match &*request.get("action") {
        _ if !request.head.contains("user-agent: trawline/") => status(403),
        _ if before == 0 => ok(json!({ "error": { "code": "maxlag" } })).with("Retry-After", "0"),
        _ if before == 1 => status(429).with("Retry-After", "0"),
        "parse" => ok(
            json!({ "parse": { "title": request.get("pageid"), "text": "<p>A <b>pump</b>.</p>" } }),
        ),
        _ => ok(
            json!({ "query": { "searchinfo": { "totalhits": 31 }, "search": [{ "pageid": 42 }] } }),
        ),
    });
    let (answer, mut wiki) =
        ask(&format!("mediawiki:{}/w", mock.url), &RemoteOptions::default(), "heart").unwrap();
    assert_eq!(answer.count, Count::exact(31));
    assert_eq!(wiki.text(&answer.hits[0].id).unwrap().unwrap(), "42\nA pump.\n");
    assert_eq!(
        (mock.requests()[2].url.path(), &*mock.requests()[2].get("srwhat")),
        ("/w/api.php", "text")
    );
}

#[test]
fn a_wiki_that_gives_the_rows_it_fetched_as_its_total_is_not_believed() {
    let count = |matches: u64| {
        let mock = Mock::new(move |request, _| {
            let fetched = matches.min(request.get("srlimit").parse::<u64>().unwrap() + 1);
            ok(json!({ "query": { "searchinfo": { "totalhits": fetched } } }))
        });
        answer("mediawiki", &mock, "/w").map(|answer| answer.count)
    };
    for matches in [0, 4, 5, 6, 500] {
        assert_eq!(count(matches), Ok(Count::exact(matches)));
    }
    assert_fails(count(9_000), &["stopped counting at 501", "--accept-bounds"]);
}

#[test]
fn a_search_that_is_posted_is_repeated_at_a_redirect_unless_that_is_to_its_result() {
    for (code, is_repeated) in [(301, true), (303, false), (307, true)] {
        let mock = Mock::new(move |_, before| match before {
            0 => status(code).with("Location", "/other"),
            _ => ok(opensearch(&json!(12))),
        });
        assert_eq!(answer("opensearch", &mock, "/a").unwrap().count, Count::exact(12));
        let second = &mock.requests()[1];
        assert_eq!(
            [second.body.is_object(), second.head.contains("content-type")],
            [is_repeated; 2],
            "{code}"
        );
    }
}

#[test]
fn meilisearch_shows_its_cap_even_to_a_key_that_may_only_search() {
    let mock = Mock::new(|request, _| match request.body["q"].as_str() {
        None => ok(json!({ "code": "invalid_api_key" })).with_status(403),
        Some("\"rare\"") => ok(json!({ "totalHits": 199 })),
        Some("\"old\"") => ok(json!({ "estimatedTotalHits": 5 })),
        Some(_) => ok(json!({ "totalHits": 200 })),
    });
    let count = |words| {
        let target = format!("meilisearch:{}/indexes/a", mock.url);
        ask(&target, &RemoteOptions::default(), words).map(|(answer, _)| answer.count)
    };
    assert_eq!(count("rare"), Ok(Count::exact(199)));
    assert_eq!(count("old"), Ok(Count { value: 5, accuracy: Accuracy::Estimate }));
    assert_fails(count("common"), &["stopped counting at 200"]);
    assert_eq!(mock.requests()[0].body["matchingStrategy"], "all");
    assert_eq!(mock.requests()[1].url.path(), "/indexes/a/settings/pagination");
}

#[test]
fn credentials_are_sent_and_never_shown() {
    let mock = Mock::new(|request, _| {
        let is_known = request.head.contains("authorization: basic yw5uonmzy3jlda==");
        ok("no such index").with_status(if is_known { 404 } else { 401 })
    });
    assert_fails(answer("opensearch", &mock, "/a"), &["HTTP 401", "--basic-auth"]);
    let target = format!("opensearch:{}/a", mock.url.replace("//", "//ann:s3cret@"));
    let message = ask(&target, &RemoteOptions::default(), "heart").err().unwrap();
    assert!(message.contains("no such index") && message.contains("URL of an index"), "{message}");
    assert!(!message.contains("s3cret"));
}

#[test]
fn a_malformed_target_is_told_the_forms() {
    let plain = RemoteOptions::default();
    assert_fails(ask("http://127.0.0.1/", &plain, "x"), &["KIND:URL", "meilisearch"]);
    assert_fails(ask("solr:localhost/solr", &plain, "x"), &["http://"]);
    let fielded = RemoteOptions { fields: vec!["title".into()], ..plain };
    assert_fails(ask("mediawiki:http://127.0.0.1/", &fielded, "x"), &["--field"]);
}

#[test]
fn a_trawline_that_counts_partial_matches_gives_no_count() {
    let mock = Mock::saying(json!({ "total": 5, "partial": true, "hits": [] }));
    assert_fails(answer("trawline", &mock, ""), &["lack some word"]);
}
