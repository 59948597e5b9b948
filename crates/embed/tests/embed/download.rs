use std::cell::Cell;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use serde_json::json;
use tempfile::TempDir;
use trawline_embed::{EmbedError, Embedder, Hub, ModelName};

use crate::{edit, model};

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";

/// A hub on loopback that holds the tiny model as `acme/tiny`.
struct Mock {
    hub: Hub,
    model: TempDir,
    requests: Arc<Mutex<Vec<String>>>,
    breaks_off: Arc<AtomicBool>,
    _cache: TempDir,
}

impl Mock {
    fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let cache = tempfile::tempdir().unwrap();
        let hub = Hub {
            endpoint: format!("http://{}/", listener.local_addr().unwrap()),
            cache: Some(cache.path().join("models")),
            token: None,
            offline: false,
        };
        let (requests, breaks_off) = (Arc::default(), Arc::default());
        let mock = Self { hub, model: model(), requests, breaks_off, _cache: cache };
        let folder = mock.model.path().to_owned();
        let (requests, breaks_off) = (Arc::clone(&mock.requests), Arc::clone(&mock.breaks_off));
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let path = head[0].split(' ').nth(1).unwrap();
                let mut requests = requests.lock().unwrap();
                requests.push(path.to_owned());
                let file = ["main", COMMIT].iter().find_map(|revision| {
                    path.strip_prefix(&format!("/acme/tiny/resolve/{revision}/"))
                });
                let body = file.and_then(|file| fs::read(folder.join(file)).ok());
                let (status, body) = body.map_or((404, Vec::new()), |body| (200, body));
                // Every test thus meets a rate limit.
                let status = if requests.len() == 1 { 429 } else { status };
                let length = body.len();
                let is_cut = breaks_off.load(Ordering::Relaxed) && path.ends_with("safetensors");
                let head = format!(
                    "HTTP/1.1 {status} \r\nconnection: close\r\nretry-after: 0\r\n\
                     x-repo-commit: {COMMIT}\r\ncontent-length: {length}\r\n\r\n"
                );
                let sent = &body[..if is_cut { length / 2 } else { length }];
                stream.write_all(&[head.as_bytes(), sent].concat()).ok();
            }
        });
        mock
    }

    fn fetch(&self, name: &str) -> Result<PathBuf, EmbedError> {
        self.hub.fetch(&name.parse().unwrap(), &|_| ControlFlow::Continue(()))
    }
}

fn tiny() -> ModelName {
    "acme/tiny".parse().unwrap()
}

#[test]
fn a_model_is_downloaded_once_with_progress() {
    let mut mock = Mock::start();
    let last = Cell::new(None);
    let progress = |download| {
        last.set(Some(download));
        ControlFlow::Continue(())
    };
    let folder = mock.hub.fetch(&tiny(), &progress).unwrap();
    let [fetched, original] = [&folder, mock.model.path()].map(|it| Embedder::load(it).unwrap());
    assert_eq!(fetched.fingerprint(), original.fingerprint());
    assert_eq!(last.get().unwrap().total, Some(last.get().unwrap().bytes));

    assert!(folder.ends_with(format!("models--acme--tiny/snapshots/{COMMIT}")));

    mock.hub.offline = true;
    assert_eq!(mock.fetch("acme/tiny").unwrap(), folder);
    assert!(matches!(mock.fetch("acme/other"), Err(EmbedError::Offline(_))));
}

#[test]
fn a_download_that_breaks_off_or_is_stopped_leaves_no_model() {
    let mock = Mock::start();
    let stopped = mock.hub.fetch(&tiny(), &|_| ControlFlow::Break(()));
    assert!(matches!(stopped, Err(EmbedError::Stopped)));
    mock.breaks_off.store(true, Ordering::Relaxed);
    assert!(matches!(mock.fetch("acme/tiny"), Err(EmbedError::Unreachable { .. })));
    assert_eq!(mock.hub.find(&tiny()), None);

    mock.breaks_off.store(false, Ordering::Relaxed);
    assert!(Embedder::load(&mock.fetch("acme/tiny").unwrap()).is_ok());
}

#[test]
fn an_unknown_model_is_reported_without_the_endpoints_password() {
    let mut mock = Mock::start();
    mock.hub.endpoint = mock.hub.endpoint.replace("//", "//user:secret@");
    let message = mock.fetch("acme/other").unwrap_err().to_string();
    assert!(message.starts_with("127.0.0.1 gives no config.json for the model acme/other"));
    assert!(!message.contains("secret"));
}

#[test]
fn the_weights_of_a_model_that_cannot_run_are_not_fetched() {
    let mock = Mock::start();
    edit(mock.model.path(), "config.json", |it| it["model_type"] = json!("llama"));
    assert!(matches!(mock.fetch("acme/tiny"), Err(EmbedError::Unsupported(_))));
    assert!(mock.requests.lock().unwrap().iter().all(|path| !path.ends_with("safetensors")));
}

#[test]
fn the_default_model_is_asked_for_by_its_commit() {
    let mock = Mock::start();
    assert!(mock.fetch("all-MiniLM-L6-v2").is_err());
    let asked = mock.requests.lock().unwrap().pop().unwrap();
    assert_eq!(asked.split('/').nth(4).unwrap().len(), COMMIT.len(), "{asked}");
}

#[test]
fn a_snapshot_that_another_client_left_without_its_settings_is_completed() {
    let mock = Mock::start();
    edit(mock.model.path(), "1_Pooling/config.json", |it| it["pooling_mode"] = json!("cls"));
    let pooling = mock.fetch("acme/tiny").unwrap().join("1_Pooling/config.json");
    fs::remove_file(&pooling).unwrap();
    assert_eq!(mock.hub.find(&tiny()), None);
    mock.requests.lock().unwrap().truncate(1);
    mock.fetch("acme/tiny").unwrap();
    assert!(pooling.is_file());
    assert!(mock.requests.lock().unwrap().iter().all(|path| !path.ends_with("safetensors")));
}
