//! What is particular to OpenSearch. Each test has an index of its own on a throwaway server.

mod faults;
mod lifecycle;
#[cfg(target_os = "linux")]
mod managed;
mod parity;

use serde_json::Value;
use trawline_index::OpenSearchIndex;
use trawline_services::{request, unique_name};

fn server() -> String {
    std::env::var("TRAWLINE_TEST_OPENSEARCH").expect("TRAWLINE_TEST_OPENSEARCH")
}

/// Asks OpenSearch behind the index's back.
fn administer(method: &str, path: &str, body: &str) -> Value {
    let (status, reply) =
        request(method, &format!("{}/{path}", server()), body.as_bytes()).unwrap();
    assert!(status < 300, "{reply}");
    serde_json::from_str(&reply).unwrap()
}

/// The name of an index, which is deleted when this is dropped.
pub struct Scratch(String);

impl Scratch {
    pub fn new() -> Self {
        Self(unique_name())
    }

    pub fn index(&self, options: &str) -> OpenSearchIndex {
        OpenSearchIndex::connect(&format!("{}/{}?{options}", server(), self.0), "store").unwrap()
    }

    /// What OpenSearch says of each index under the name.
    fn indexes(&self) -> Vec<Value> {
        let found = administer("GET", &format!("{}.*", self.0), "");
        found.as_object().unwrap().values().cloned().collect()
    }

    /// Counts what matches a Lucene query in the index or alias whose name goes on with `rest`.
    fn count(&self, rest: &str, query: &str) -> u64 {
        administer("GET", &format!("{}{rest}/_count?q={query}", self.0), "")["count"]
            .as_u64()
            .unwrap()
    }

    fn delete(&self) {
        let _ = request("DELETE", &format!("{}/{}.*", server(), self.0), &[]);
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        self.delete();
    }
}
