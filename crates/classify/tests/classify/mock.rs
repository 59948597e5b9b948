//! A search service on loopback, which sees its requests parsed.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use trawline_mock::{Hit, Reply};
use url::Url;

pub struct Mock {
    pub url: String,
    server: trawline_mock::Mock,
}

pub struct Request {
    pub url: Url,
    /// In lower case.
    pub head: String,
    pub body: Value,
}

pub fn ok(body: impl std::fmt::Display) -> Reply {
    trawline_mock::html(body.to_string())
}

impl Mock {
    /// `respond` is also told how many requests came before.
    pub fn new(respond: impl Fn(&Request, usize) -> Reply + Send + Sync + 'static) -> Self {
        let count = AtomicUsize::new(0);
        let server = trawline_mock::Mock::new(move |hit| {
            Some(respond(&Request::of(hit), count.fetch_add(1, Ordering::Relaxed)))
        });
        Self { url: server.url(""), server }
    }

    /// A server that always gives this body.
    pub fn saying(body: impl std::fmt::Display) -> Self {
        let body = body.to_string();
        Self::new(move |_, _| ok(&body))
    }

    pub fn requests(&self) -> Vec<Request> {
        self.server.hits().iter().map(Request::of).collect()
    }
}

impl Request {
    fn of(hit: &Hit) -> Self {
        Self {
            url: Url::parse(&format!("http://mock.test{}", hit.path)).unwrap(),
            head: hit.headers.join("\n").to_lowercase(),
            body: serde_json::from_slice(&hit.body).unwrap_or_default(),
        }
    }

    /// A parameter of the query string; empty if there is none.
    pub fn get(&self, name: &str) -> String {
        let value = self.url.query_pairs().find(|(key, _)| key == name);
        value.map(|(_, value)| value.into()).unwrap_or_default()
    }
}
