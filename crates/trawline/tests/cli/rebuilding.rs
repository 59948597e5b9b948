//! A running server whose index is damaged, and the views of the index that it keeps.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};

use trawline_engine::{Audience, Engine, Error, SearchRequest, SearchStatus, StoreError};

use crate::harness::{Project, Server, eventually};

fn project() -> Project {
    Project::with_site((0..50).map(|n| (format!("{n}.md"), format!("# Page {n}\n\nStill here."))))
}

/// The files of the first generation that have this ending.
fn segment_files(project: &Project, ending: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(project.path(".trawline/store.index/1")).into_iter().flatten();
    let paths = files.flatten().map(|file| file.path());
    paths.filter(|path| path.extension().is_some_and(|own| own == ending)).collect()
}

/// Overwrites the start of each such file, and returns their paths.
fn overwrite(project: &Project, ending: &str) -> Vec<PathBuf> {
    let files = segment_files(project, ending);
    for path in &files {
        // The server may have replaced the rest after the first.
        let _ = File::options().write(true).open(path).and_then(|mut it| it.write_all(&[0x7f; 8]));
    }
    assert!(!files.is_empty());
    files
}

fn finds_every_page(server: &Server) -> bool {
    let reply = server.get("/api/search?q=%22still+here%22");
    assert!(matches!(reply.status, 200 | 503), "{}", reply.body);
    reply.status == 200 && reply.json()["total"] == 50
}

/// Holds the lock that a rebuild takes, as another process's rebuild would.
fn delay_rebuilds(project: &Project) -> File {
    let lock = File::create(project.path(".trawline/store.index/rebuild.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
fn a_server_rebuilds_an_index_that_is_overwritten_during_searches() {
    let project = project();
    let (server, is_done) = (project.serve(&[]), AtomicBool::new(false));
    std::thread::scope(|scope| {
        let _done = trawline_engine::StopOnDrop(&is_done);
        for _ in 0..2 {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    finds_every_page(&server);
                }
            });
        }
        for ending in ["idx", "store", "term"] {
            let damaged = overwrite(&project, ending);
            eventually(|| !damaged[0].exists() && finds_every_page(&server));
        }
    });
}

#[test]
fn a_server_rebuilds_a_file_that_is_cut_short_while_a_crawl_holds_the_write_lock() {
    let project = project();
    let server = project.serve(&[]);
    let write_lock = File::create(project.path(".trawline/write.lock")).unwrap();
    write_lock.lock().unwrap();
    let file = segment_files(&project, "idx").remove(0);
    File::create(&file).unwrap();
    eventually(|| !file.exists());
    eventually(|| finds_every_page(&server));
    // So does a command that runs once.
    drop(server);
    overwrite(&project, "idx");
    assert_eq!(project.json(&["search", "still"])["total"], 50);
}

#[test]
fn during_a_rebuild_the_status_says_so_and_no_reader_waits() {
    let project = project();
    let engine = Engine::new(project.path(".trawline")).with_public_sites(vec!["site".into()]);
    let (engine, request) = (std::sync::Arc::new(engine), SearchRequest::new("still"));
    engine.monitor_index(&std::sync::Arc::default(), |_| {});
    eventually(|| engine.search_status() == SearchStatus::Ready);

    let other_rebuild = delay_rebuilds(&project);
    overwrite(&project, "pos");
    eventually(|| engine.search_status() == SearchStatus::Rebuilding);
    assert!(matches!(engine.search(&request), Err(Error::Store(StoreError::Rebuilding))));
    assert_eq!(*engine.visible_sites(Audience::Public).unwrap(), ["site"]);
    assert!(engine.show("7.md", None).is_ok());

    drop(other_rebuild);
    eventually(|| engine.search_status() == SearchStatus::Ready);
    assert_eq!(engine.search(&request).unwrap().total, 50);
}

#[test]
fn a_rebuild_that_fails_is_reported_and_tried_again() {
    let project = project();
    let engine = std::sync::Arc::new(Engine::new(project.path(".trawline")));
    let obstacle = project.path(".trawline/store.index/rebuild.lock");
    fs::create_dir(&obstacle).unwrap();
    overwrite(&project, "idx");
    engine.monitor_index(&std::sync::Arc::default(), |_| {});
    eventually(
        || matches!(engine.search_status(), SearchStatus::Failed(it) if it.contains("rebuild.lock")),
    );
    fs::remove_dir(obstacle).unwrap();
    eventually(|| engine.search_status() == SearchStatus::Ready);
}

#[cfg(target_os = "linux")]
#[test]
fn a_bus_error_ends_the_server_with_its_cause() {
    use rustix::process::{Pid, Signal, kill_process};

    let project = project();
    let mut server = project.serve_with(&[], |command| {
        command.stderr(Stdio::piped());
    });
    let (child, mut log) = (&mut server.process.0, String::new());
    kill_process(Pid::from_child(child), Signal::BUS).unwrap();
    child.stderr.take().unwrap().read_to_string(&mut log).unwrap();
    assert!(log.contains("cut short") && child.wait().unwrap().code() == Some(1), "{log}");
}

#[test]
fn each_audience_searches_its_own_sites_and_follows_a_publish() {
    let project = Project::with_site([("a.md", "# Open\n\nThe handbook.")]);
    let engine = Engine::new(project.path(".trawline")).with_public_sites(vec!["site".into()]);
    engine.warm_up().unwrap();
    project.write("notes/b.md", "# Notes\n\nThe handbook, and a handrail.");
    project.ok(&["crawl", "notes", "--site", "notes"]);
    let staff =
        trawline_mock::Mock::new(|hit| (hit.path == "/").then(|| trawline_mock::leaf("Handcuffs")));
    project.ok(&["crawl", &staff.url("/"), "--site", "staff", "--cookie", "session=1"]);

    let complete = |sites: &[String]| {
        let mut request = SearchRequest::new("hand");
        request.filter.sites = sites.to_vec();
        crate::harness::sorted(engine.complete(&request).unwrap())
    };
    let [public, local] =
        [Audience::Public, Audience::Local].map(|it| engine.visible_sites(it).unwrap());
    assert_eq!((public.join(" "), local.join(" ")), ("site".into(), "notes site".into()));
    assert_eq!(complete(&public), ["handbook"]);
    assert_eq!(complete(&local), ["handbook", "handrail"]);
    assert_eq!(complete(&[]), ["handbook", "handcuffs", "handrail"]);

    // Scores tell of no hidden site: they are those of a store without it.
    let score = || {
        let mut request = SearchRequest::new("handbook");
        request.filter.sites = local.to_vec();
        engine.search(&request).unwrap().hits[0].best.score
    };
    let beside_staff = score();
    project.ok(&["remove", "staff"]);
    assert!((score() - beside_staff).abs() < 1e-4);
}
