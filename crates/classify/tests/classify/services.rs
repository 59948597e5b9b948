//! A real OpenSearch and a real Meilisearch, which `.ci/services` starts.

use std::time::Duration;

use serde_json::{Value, json};
use trawline_classify::remote::{Remote, RemoteOptions};
use trawline_classify::summary::{TOP, summarise};
use trawline_classify::{Count, classify};

use crate::{ask, assert_fails, small_tree, thresholds};

/// More than either service counts by default. The words of `heart rate` are in two fields, and
/// `leagues` and `cancel` are what a prefix or a typo would match.
fn documents() -> impl Iterator<Item = Value> {
    let kinds = [
        (10_500, "Doctor", "workout"),
        (30, "Heart", "rate cancer"),
        (20, "Heart", "leagues cancel"),
    ];
    let all = kinds
        .into_iter()
        .flat_map(|(copies, title, text)| std::iter::repeat_n((title, text), copies));
    all.zip(0..)
        .map(|((title, text), id)| json!({ "id": id, "title": title, "text": text, "year": 2020 }))
}

fn send(method: &str, url: &str, body: String) -> Value {
    let request = ureq::http::Request::builder().method(method).uri(url);
    let request = request.header("content-type", "application/json").body(body).unwrap();
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    serde_json::from_str(&agent.run(request).unwrap().body_mut().read_to_string().unwrap()).unwrap()
}

/// Checks the counts, the class and the summary of an index of [`documents`].
fn check(target: &str) {
    let count = |options: &RemoteOptions, words| ask(target, options, words).unwrap().0.count;
    let plain = RemoteOptions::default();
    let counts = ["doctor", "heart rate", "league", "cancer"].map(|words| count(&plain, words));
    assert_eq!(counts, [10_500, 30, 0, 30].map(Count::exact));
    let titles = RemoteOptions { fields: vec!["title".into()], ..plain.clone() };
    assert_eq!(["heart", "cancer"].map(|words| count(&titles, words)), [50, 0].map(Count::exact));
    assert_fails(
        ask(&format!("{target}-absent"), &plain, "doctor"),
        &["HTTP 404", "URL of an index"],
    );

    let tree = small_tree();
    for top in [0, TOP] {
        let caches = tempfile::tempdir().unwrap();
        let mut remote = Remote::open(target, &plain, caches.path()).unwrap();
        let probing = classify(&tree, &mut remote, thresholds(0.6, 100.0), top).unwrap();
        assert_eq!(probing.classification.categories, ["Root/Health/Fitness"]);
        let root = summarise(&probing, &mut remote, &mut drop).unwrap().remove(0);
        let cancer = root.summary.words["cancer"];
        assert_eq!((cancer.sampled > 0, cancer.hits), (top > 0, Some(30)));
    }
}

fn index_name() -> String {
    format!("probing-{}", std::process::id())
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn opensearch_counts_every_match_exactly() {
    let index = format!("{}/{}", std::env::var("TRAWLINE_TEST_OPENSEARCH").unwrap(), index_name());
    send(
        "PUT",
        &index,
        json!({ "settings": { "number_of_shards": 2, "number_of_replicas": 0 } }).to_string(),
    );
    let lines: Vec<_> =
        documents().map(|document| format!("{{\"index\":{{}}}}\n{document}\n")).collect();
    let loaded =
        send("POST", &format!("{index}/_bulk?refresh=true&filter_path=errors"), lines.concat());
    assert_eq!(loaded["errors"], false);

    check(&format!("opensearch:{index}"));
    let plain = RemoteOptions::default();
    assert_fails(
        ask(&format!("opensearch:{index}?terminate_after=5"), &plain, "doctor"),
        &["terminated early"],
    );
    assert_fails(
        ask(&format!("opensearch:{index}-absent*"), &plain, "doctor"),
        &["matches no index"],
    );
    send("DELETE", &index, String::new());
}

#[test]
#[ignore = "needs TRAWLINE_TEST_MEILISEARCH"]
fn meilisearch_is_refused_at_its_cap_and_exact_below_it() {
    let server = std::env::var("TRAWLINE_TEST_MEILISEARCH").unwrap();
    let index = format!("{server}/indexes/{}", index_name());
    let complete = |method, path, body: Value| {
        let task = format!(
            "{server}/tasks/{}",
            send(method, &format!("{index}{path}"), body.to_string())["taskUid"]
        );
        let status = || send("GET", &task, String::new())["status"].take();
        while matches!(status().as_str(), Some("enqueued" | "processing")) {
            std::thread::sleep(Duration::from_millis(50));
        }
        assert_eq!(status(), "succeeded");
    };
    complete("POST", "/documents?primaryKey=id", documents().collect());

    let target = format!("meilisearch:{index}");
    assert_fails(
        ask(&target, &RemoteOptions::default(), "doctor"),
        &["stopped counting at 1000", "maxTotalHits"],
    );
    complete("PATCH", "/settings/pagination", json!({ "maxTotalHits": 20_000 }));
    check(&target);
    complete("DELETE", "", Value::Null);
}
