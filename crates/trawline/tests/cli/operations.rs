//! Running the server: metrics, the request log, and shutting down.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;
use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use crate::harness::{Project, Server, eventually};
use crate::jobs::slow_site;

fn project() -> Project {
    Project::with_site([("keys.md", "# Keys\n\nRotate them monthly.")])
}

fn terminate(server: &Server) {
    let kill = format!("kill {}", server.process.0.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn metrics_count_by_route_and_take_no_label_from_a_request() {
    let project = project();
    let server = project.serve(&[]);
    for path in ["/api/search?q=sesame", "/api/search?q=keys", "/sesame", "/api/jobs/7"] {
        server.get(path);
    }
    server.ask("SESAME", "/api/search", &[], "");
    let metrics = server.get("/metrics").body;
    for line in [
        r#"trawline_http_requests_total{route="/api/search",method="GET",status="200"} 2"#,
        r#"trawline_http_requests_total{route="/api/jobs/{id}",method="GET",status="404"} 1"#,
        r#"trawline_http_request_seconds_count{route="other"} 1"#,
        r#"trawline_site_pages{site="site"} 1"#,
    ] {
        assert!(metrics.lines().any(|given| given == line), "{line} is not in {metrics}");
    }
    assert!(!metrics.to_lowercase().contains("sesame"));
}

#[test]
fn the_log_says_who_asked_for_what_only_if_told_to_and_never_holds_the_token() {
    let project = project();
    for (file, more) in [("plain", &[][..]), ("detailed", &["--log-details"])] {
        let server =
            project.serve(&[&["--token", "open-sesame", "--request-log", file], more].concat());
        server.ask("GET", "/api/search?q=keys", &["Authorization: Bearer open-sesame"], "");
        server.get("/login/token?token=open-sesame");
        server.get("/api/extract?url=http://localhost/%3Faccess_token=sesame");
        eventually(|| project.read(file).matches('\n').count() == 3);
        let (log, is_detailed) = (project.read(file), !more.is_empty());
        let line: Value = serde_json::from_str(log.lines().next().unwrap()).unwrap();
        assert_eq!([&line["route"], &line["status"]], [&json!("/api/search"), &json!(200)]);
        assert_eq!([log.contains("keys"), log.contains("127.0.0.1")], [is_detailed; 2]);
        assert!(!log.contains("sesame"));
    }
}

#[test]
#[cfg(unix)]
fn a_signal_lets_an_open_request_finish_and_a_crawl_resume() {
    let ((mock, is_released), project) = (slow_site(), project());
    let mut server = project.serve(&["--allow-host", "127.0.0.1"]);
    server.post("/api/jobs", &json!({ "url": mock.url("/"), "site": "zoo" }).to_string());
    eventually(|| mock.count("/slow") == 1);
    let mut open = TcpStream::connect(&server.host).unwrap();
    let head = "POST /api/recommend HTTP/1.1\r\nHost: localhost\r\nContent-Length: 4\r\nExpect: 100-continue";
    write!(open, "{head}\r\n\r\n").unwrap();
    open.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    terminate(&server);
    eventually(|| TcpStream::connect(&server.host).is_err());
    open.write_all(b"keys").unwrap();
    let mut reply = String::new();
    open.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200") && reply.contains("keys.md"), "{reply}");
    assert!(server.process.0.wait().unwrap().success());

    is_released.store(true, Ordering::Relaxed);
    assert_eq!(project.json(&["crawl", "--site", "zoo"])["pages"], 2);
    assert_eq!(mock.count("/"), 1);
}

#[test]
#[cfg(unix)]
fn a_server_that_has_stopped_leaves_each_database_whole_in_one_file() {
    let project = Project::new();
    project.write("site/keys.md", "# Keys\n\nRotate them monthly.");
    let mut server = project.serve(&["site"]);
    assert_eq!(server.get("/api/audit").status, 200);
    terminate(&server);
    assert!(server.process.0.wait().unwrap().success());
    for log in ["store.sqlite-wal", "shelf.sqlite-wal"] {
        assert!(!project.path(".trawline").join(log).exists(), "{log}");
    }
}
