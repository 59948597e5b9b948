//! Meilisearch, a search server.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;
use ureq::http::{Method, StatusCode};

use super::conda;
use crate::cache::Cache;
use crate::http::{Service, free_address};

/// The path of a search for the top ten, up to the query. Hits come without text, cropping or
/// highlights, which is Meilisearch at its fastest.
pub const SEARCH: &str =
    "/indexes/sections/search?limit=10&attributesToRetrieve=url,title,heading&q=";

/// One section, as a document.
#[derive(Serialize)]
pub struct Document {
    /// A number of its own.
    pub id: usize,
    /// The page and anchor.
    pub url: String,
    /// The page's title.
    pub title: String,
    /// The section's heading.
    pub heading: String,
    /// The section's text.
    pub text: String,
}

/// The executable, fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    conda::program(cache, "meilisearch", "1.5")
}

/// Starts a server in the empty folder `home`, and returns once it has indexed `documents`.
pub fn serve(cache: &Cache, home: &Path, documents: &[Document]) -> Result<Service> {
    let address = free_address()?;
    let mut command = Command::new(fetch(cache)?);
    command.current_dir(home).args(["--no-analytics", "--http-addr", &address.to_string()]);
    // By default it logs every request, which would slow it down.
    command.args(["--log-level", "ERROR", "--http-payload-size-limit", "2GB"]);
    let server = Service::start(&mut command, address, "/health")?;

    let settings = json!({ "searchableAttributes": ["title", "heading", "text"] });
    complete(&server, Method::PATCH, "/indexes/sections/settings", &settings)?;
    complete(&server, Method::POST, "/indexes/sections/documents?primaryKey=id", &documents)?;
    Ok(server)
}

/// Searches for each text as [`SEARCH`] does, over eight connections.
pub fn search_all(server: &Service, texts: &[String]) -> Result<()> {
    const CONNECTIONS: usize = 8;
    let search = |text: &String| {
        let fields = ["url", "title", "heading"];
        let body = json!({ "q": text, "limit": 10, "attributesToRetrieve": fields }).to_string();
        server
            .send(Method::POST, "/indexes/sections/search", body.as_bytes(), StatusCode::OK)
            .map(drop)
    };
    std::thread::scope(|scope| {
        let share =
            |first| move || texts.iter().skip(first).step_by(CONNECTIONS).try_for_each(search);
        let clients: Vec<_> = (0..CONNECTIONS).map(|first| scope.spawn(share(first))).collect();
        clients.into_iter().try_for_each(|client| client.join().expect("a client does not panic"))
    })
}

/// Sends a request that queues a task, and waits for the task.
fn complete(server: &Service, method: Method, path: &str, body: &impl Serialize) -> Result<()> {
    let queued = server.send(method, path, &serde_json::to_vec(body)?, StatusCode::ACCEPTED)?;
    loop {
        let task = server.get(&format!("/tasks/{}", queued["taskUid"]))?;
        match task["status"].as_str() {
            Some("succeeded") => return Ok(()),
            Some("enqueued" | "processing") => sleep(Duration::from_millis(200)),
            _ => bail!("Meilisearch failed at {path}: {task}"),
        }
    }
}
