//! Bad input gets one clear error, and stored data stays as it was.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, SystemTime};

use crate::harness::Project;

fn stored() -> Project {
    Project::with_site([("a.md", "# Kept\n\nStill here.")])
}

#[test]
fn a_source_that_gives_nothing_fails_and_changes_nothing() {
    let project = stored();
    project.write("empty/picture.png", "x");
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let cases = [
        ("missing", "no file or folder"),
        ("empty", "no page"),
        (&format!("http://{closed}/"), "unreachable"),
    ];
    for (source, cause) in cases {
        let error = project.fails(1, &["crawl", source]);
        assert!(error.contains(cause) && error.lines().count() == 1, "{error}");
    }
    assert_eq!(project.json(&["crawl"])["pages"], 1);
    assert_eq!(project.find(&["still"]), ["a.md"]);
}

#[test]
fn a_search_before_any_crawl_says_what_to_do_and_makes_no_folder() {
    let project = Project::new();
    assert!(project.fails(1, &["search", "x"]).contains("trawline crawl SOURCE"));
    assert!(!project.path(".trawline").exists());
}

#[test]
fn a_second_writer_is_refused_while_readers_go_on() {
    let project = stored();
    let lock = File::open(project.path(".trawline/write.lock")).unwrap();
    lock.lock().unwrap();
    assert!(project.fails(1, &["crawl", "site"]).contains("another trawline process"));
    assert_eq!(project.find(&["still"]), ["a.md"]);
}

#[test]
fn a_newer_format_is_refused() {
    let project = stored();
    let path = project.path(".trawline/store.sqlite");
    let mut bytes = fs::read(&path).unwrap();
    // SQLite keeps `user_version` at this offset of its header.
    bytes[60..64].copy_from_slice(&99u32.to_be_bytes());
    fs::write(&path, bytes).unwrap();
    assert!(project.fails(1, &["search", "x"]).contains("format 99"));
}

#[test]
fn a_lost_or_damaged_index_is_rebuilt_without_the_source() {
    let project = stored();
    fs::remove_dir_all(project.path("site")).unwrap();
    project.write(".trawline/store.index/1/catalog", "damaged");
    assert_eq!(project.find(&["still"]), ["a.md"]);
    fs::remove_dir_all(project.path(".trawline/store.index")).unwrap();
    assert_eq!(project.find(&["still"]), ["a.md"]);
}

/// Overwrites the start of each file of the index's first generation that has this ending.
fn damage(project: &Project, ending: &str, modified: SystemTime) -> Vec<std::path::PathBuf> {
    let mut damaged = Vec::new();
    let files = fs::read_dir(project.path(".trawline/store.index/1")).unwrap();
    for path in files.map(|file| file.unwrap().path()) {
        if path.extension().is_some_and(|own| own == ending) {
            let mut file = File::options().write(true).open(&path).unwrap();
            file.write_all(&[0x7f; 4]).unwrap();
            file.set_modified(modified).unwrap();
            damaged.push(path);
        }
    }
    damaged
}

#[test]
fn a_search_mends_a_segment_that_was_written_to_and_a_crawl_mends_any() {
    for ending in ["idx", "pos", "term", "store", "fieldnorm", "fast"] {
        for (modified, command) in [
            (SystemTime::now() + Duration::from_hours(1), &["search", "x"][..]),
            (SystemTime::UNIX_EPOCH, &["crawl"]),
        ] {
            let project = stored();
            let damaged = damage(&project, ending, modified);
            project.ok(command);
            assert!(!damaged[0].exists(), "{ending}, {command:?}");
            assert_eq!(project.find(&["\"still here\""]), ["a.md"]);
        }
    }
}

#[test]
fn a_search_that_meets_silent_damage_mends_it_and_answers() {
    let project = stored();
    damage(&project, "store", SystemTime::UNIX_EPOCH + Duration::from_secs(1));
    assert_eq!(project.find(&["still"]), ["a.md"]);
}

#[cfg(unix)]
#[test]
fn whoever_may_read_the_store_may_read_the_index() {
    let project = stored();
    let permissions = |name: &str| fs::metadata(project.path(name)).unwrap().permissions();
    assert_eq!(
        permissions(".trawline/store.index/1/meta.json"),
        permissions(".trawline/.gitignore")
    );
}

#[test]
fn a_failed_command_leaves_its_output_file_whole() {
    let project = stored();
    project.write("out.csv", "mine");
    project.fails(1, &["show", "nope", "-o", "out.csv"]);
    assert_eq!(project.read("out.csv"), "mine");
    assert!(project.fails(2, &["pages", "-o", "out.doc"]).contains(".csv"));
}

#[test]
fn a_misplaced_address_is_repeated_without_its_password() {
    let address = "postgres://me:hunter2@db.example/pages";
    for args in [&[address][..], &["worker", address], &["copy", address]] {
        let error = Project::new().fails(2, args);
        assert!(error.contains("db.example") && !error.contains("hunter2"), "{error}");
    }
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let ran = crate::harness::Ran::of(stored().command(&["pages"]).stdout(writer));
    assert_eq!((ran.code, &*ran.err), (Some(0), ""));
}

#[test]
fn the_data_folder_ignores_itself_in_git() {
    assert_eq!(stored().read(".trawline/.gitignore"), "*\n");
}

#[cfg(unix)]
#[test]
fn an_output_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let project = stored();
    project.write("real.jsonl", "old");
    fs::set_permissions(project.path("real.jsonl"), fs::Permissions::from_mode(0o600)).unwrap();
    symlink("real.jsonl", project.path("link.jsonl")).unwrap();
    project.ok(&["pages", "-o", "link.jsonl"]);
    assert!(project.read("real.jsonl").contains("a.md") && project.path("link.jsonl").is_symlink());
    assert_eq!(
        fs::metadata(project.path("real.jsonl")).unwrap().permissions().mode() & 0o777,
        0o600
    );
}
