//! A server of its own, set up as managed services are.

use serde_json::{Value, json};
use trawline_index::{OpenSearchIndex, TantivyIndex};
use trawline_model::Generation;
use trawline_model::index::Index;
use trawline_model::index::KeptSites;
use trawline_services::{OpenSearch, request};

use crate::fixture::{Page, build, facts, page, query};

const SETTINGS: [&str; 5] = [
    "http.max_content_length=10mb",
    "node.attr.zone=a",
    "cluster.routing.allocation.awareness.attributes=zone",
    "cluster.routing.allocation.awareness.force.zone.values=a,b,c",
    "cluster.routing.allocation.awareness.balance=true",
];

fn put(server: &OpenSearch, path: &str, body: &Value) {
    let url = format!("{}/{path}", server.url());
    let (status, reply) = request("PUT", &url, body.to_string().as_bytes()).unwrap();
    assert_eq!(status, 200, "{reply}");
}

/// A page of 4 MB, most of whose words are distinct.
fn large_page() -> Page {
    let section = |at: u32| {
        (0..300).fold(String::new(), |text, n| text + "w" + &(at * 300 + n).to_string() + " é ")
    };
    let sections: Vec<_> = (0..1300).map(section).collect();
    page("large", format!("red start | {} | red end", sections.join(" | ")))
}

#[test]
#[ignore = "starts OpenSearch"]
fn a_managed_services_limits_are_met_or_named_at_once() {
    let server = OpenSearch::start_with(1, 1024, &SETTINGS).unwrap();
    let connect = |rest| OpenSearchIndex::connect(&(server.url() + rest), "store").unwrap();
    let (index, mut site) = (connect("/docs"), vec![large_page(), page("small", "red fox")]);
    assert!(site[0].text.len() > 4_000_000);

    // Three zones, and requests of 10 MB.
    let (reader, folder) = (build(&index, 0, &site), tempfile::TempDir::new().unwrap());
    let embedded = build(&TantivyIndex::new(folder.path().into()), 0, &site);
    for words in ["red", "red end", "w7", "w389999 é", "w200000"] {
        let texts = query(&[words]).texts(&*reader);
        assert!(!texts.is_empty() && texts == query(&[words]).texts(&*embedded), "{words}");
    }
    assert_eq!(query(&["red"]).ids(&*build(&index, 1, &site[1..])), ["small"]);

    let error = connect("/two?replicas=1").build(Generation(0)).err().unwrap();
    assert!(!error.is_transient() && error.to_string().contains("replicas="), "{error}");

    // The block that OpenSearch sets when a disk is nearly full, during a build and before one.
    let builder = index.build(Generation(2)).unwrap();
    put(&server, "docs.*/_settings", &json!({ "index.blocks.read_only_allow_delete": true }));
    site[0] = page("new", "red hen");
    builder.put(&site[0].indexed()).unwrap();
    for error in [
        builder.finish(facts(&site), &KeptSites::default()).err(),
        index.build(Generation(2)).err(),
    ] {
        let error = error.unwrap();
        assert!(!error.is_transient() && error.to_string().contains("free some disk"), "{error}");
    }
    assert_eq!(query(&["red"]).ids(&*index.open(Generation(2)).unwrap()), ["small"]);
}
