//! Servers that are wrong, down or overloaded, as mocks and as proxies before the real one.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};
use trawline_index::OpenSearchIndex;
use trawline_mock::{Hit, Mock, Reply, html, redirect, status, stream, typed};
use trawline_model::Generation;
use trawline_model::index::Index;
use trawline_services::request;

use super::{Scratch, server};
use crate::fixture::{build, page, pages, query};

fn answer(value: &Value) -> Reply {
    typed("application/json", value.to_string())
}

/// What the real server says to `hit` with this body.
fn forward(hit: &Hit, body: &[u8]) -> (u16, Value) {
    let method = hit.headers[0].split(' ').next().unwrap();
    let (status, reply) = request(method, &(server() + &hit.path), body).unwrap();
    (status, serde_json::from_str(&reply).unwrap())
}

fn relay(hit: &Hit) -> Reply {
    let (status, reply) = forward(hit, &hit.body);
    answer(&reply).with_status(status)
}

fn hang_up() -> Reply {
    stream(|_| Ok(())).with("Content-Length", "100")
}

fn with_login(url: &str, password: &str) -> String {
    url.replace("://", &format!("://me:{password}@"))
}

fn failure(address: &str) -> trawline_model::StoreError {
    let error = OpenSearchIndex::connect(address, "store").err().unwrap();
    assert!(!format!("{error} {error:?}").contains("hunter2"), "{error}");
    error
}

#[test]
fn a_server_that_is_no_recent_opensearch_is_named_and_sent_nothing_more() {
    let version = |version: Value| move || answer(&json!({ "version": version }));
    let servers: [(Box<dyn Fn() -> Reply + Send + Sync>, _); 5] = [
        (Box::new(|| html("<h1>Welcome</h1>")), "is not OpenSearch"),
        (Box::new(|| redirect("/login")), "is not OpenSearch"),
        (Box::new(|| status(401)), "user name or password"),
        (
            Box::new(version(json!({ "number": "8.1.0", "lucene_version": "9" }))),
            "is Elasticsearch 8",
        ),
        (
            Box::new(version(json!({ "number": "1.3.0", "distribution": "opensearch" }))),
            "is OpenSearch 1",
        ),
    ];
    for (reply, says) in servers {
        let mock = Mock::new(move |_| Some(reply()));
        let error = failure(&with_login(&mock.url("/"), "hunter2"));
        assert!(!error.is_transient() && error.to_string().contains(says), "{error}");
        assert_eq!(mock.paths(), ["/"]);
    }
}

#[test]
fn a_missing_permission_is_named_with_the_role_that_has_it() {
    let reason = "no permissions for [cluster:monitor/main] and User [name=me]";
    let error = json!({ "error": { "type": "security_exception", "reason": reason } });
    let mock = Mock::new(move |_| Some(answer(&error).with_status(403)));
    let error = failure(&with_login(&mock.url("/"), "hunter2"));
    assert!(!error.is_transient() && error.to_string().contains(reason), "{error}");
    assert!(error.to_string().contains("cluster_composite_ops") && mock.paths().len() == 1);
}

#[test]
fn a_server_that_is_down_is_unavailable_even_to_a_caller_in_an_async_task() {
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    for reply in [hang_up, || status(503)] {
        let mock = Mock::new(move |_| Some(reply()));
        let error = runtime.block_on(async { failure(&with_login(&mock.url(""), "hunter2")) });
        assert!(error.is_transient() && error.to_string().contains("OpenSearch is unavailable"));
    }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn tls_needs_a_trusted_certificate_and_the_right_password() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[expect(deprecated, reason = "the provider that the index uses")]
    let config = rustls::ServerConfig::builder_with_provider(
        rustls::crypto::ring::default_provider().into(),
    );
    let config = config.with_safe_default_protocol_versions().unwrap().with_no_client_auth();
    let config = config.with_single_cert(vec![made.cert.der().clone()], key.into()).unwrap();
    let proxy = Mock::tls(config, |hit| {
        let is_known = hit.header("authorization") == Some("Basic bWU6aHVudGVyMkA=");
        Some(if is_known { relay(hit) } else { status(401) })
    });
    let authority = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&authority, made.cert.pem()).unwrap();
    let scratch = Scratch::new();
    let path = format!("/{}?ca={}", scratch.0, authority.path().display());

    for (url, password, says) in [
        (proxy.url("/"), "hunter2%40", "?ca=FILE"),
        (proxy.by_name(&path), "hunter2%40", "is not trusted"),
        (proxy.url(&format!("{path}x")), "hunter2%40", "PEM"),
        (proxy.url(&path), "hunter2", "user name or password"),
    ] {
        let error = failure(&with_login(&url, password));
        assert!(!error.is_transient() && error.to_string().contains(says), "{error}");
    }
    let index = OpenSearchIndex::connect(&with_login(&proxy.url(&path), "hunter2%40"), "store");
    assert_eq!(query(&["red"]).ids(&*build(&index.unwrap(), 0, &[page("a", "red")])), ["a"]);
}

/// Writes only the first document of a bulk request, and rejects the others as a busy node does.
fn write_one(hit: &Hit) -> Reply {
    let lines: Vec<&[u8]> = hit.body.split_inclusive(|&byte| byte == b'\n').collect();
    let (_, mut reply) = forward(hit, &lines[..2].concat());
    let rejected =
        json!({ "index": { "status": 429, "error": { "type": "rejected_execution_exception" } } });
    reply["items"].as_array_mut().unwrap().resize(lines.len() / 2, rejected);
    answer(&reply)
}

#[test]
fn a_build_says_that_it_waits_for_a_server_that_has_gone_down() {
    static WARNINGS: AtomicUsize = AtomicUsize::new(0);
    let greeting = json!({ "version": { "number": "3.5.0", "distribution": "opensearch" } });
    let mock = Mock::new(move |_| Some(answer(&greeting)));
    let index = OpenSearchIndex::connect(&mock.url(""), "store").unwrap().on_outage(|error| {
        assert!(error.to_string().contains("it answered 503"), "{error}");
        WARNINGS.fetch_add(1, Ordering::SeqCst);
    });
    mock.change(|_| Some(status(if WARNINGS.load(Ordering::SeqCst) == 0 { 503 } else { 401 })));
    let error = index.build(Generation(0)).err().unwrap();
    assert!(error.to_string().contains("password"), "{error}");
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn a_build_outlasts_a_dead_node_rejected_writes_and_lost_replies() {
    let (writes, changes) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let flaky = Mock::new(move |hit| {
        let next = |count: &AtomicUsize| count.fetch_add(1, Ordering::SeqCst);
        let is_change = hit.headers[0].starts_with("PUT") || hit.path == "/_aliases";
        Some(match hit.path.contains("_bulk").then(|| next(&writes)) {
            Some(0) => status(429),
            Some(1 | 2) => write_one(hit),
            None if is_change && next(&changes) % 2 == 0 => {
                relay(hit);
                hang_up()
            }
            _ => relay(hit),
        })
    });
    let (dead, scratch) = (Mock::new(|_| Some(hang_up())), Scratch::new());
    let address = format!("{},{}/{}", dead.url(""), flaky.url(""), scratch.0);
    let index = OpenSearchIndex::connect(&address, "store").unwrap();
    let reader = build(&index, 0, &pages(&[("a", "red ant"), ("b", "red bee"), ("c", "red cow")]));
    assert_eq!(query(&["red"]).texts(&*reader), ["red ant", "red bee", "red cow"]);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn a_search_that_some_shard_missed_is_unavailable_and_no_shorter_list() {
    let (proxy, scratch) = (Mock::new(|hit| Some(relay(hit))), Scratch::new());
    let index = OpenSearchIndex::connect(&proxy.url(&format!("/{}", scratch.0)), "store").unwrap();
    let reader = build(&index, 0, &[page("a", "red fox")]);

    proxy.change(|hit| {
        let (_, mut reply) = forward(hit, &hit.body);
        reply["responses"][0]["_shards"]["total"] = 2.into();
        Some(answer(&reply))
    });
    assert!(query(&["red"]).try_on(&*reader).is_err_and(|error| error.is_transient()));
    proxy.change(|_| Some(hang_up()));
    assert!(query(&["owl"]).try_on(&*reader).is_err_and(|error| error.is_transient()));
    assert!(
        index.open(Generation(1)).is_err_and(|error| error.is_transient()) && !reader.is_stale()
    );

    proxy.change(|hit| Some(relay(hit)));
    assert_eq!(query(&["red", "fox"]).texts(&*reader), ["red fox"]);
    assert_eq!(proxy.hits().len(), 2, "one round trip finds the page, and one shows it");
}
