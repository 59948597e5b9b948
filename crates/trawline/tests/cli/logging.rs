//! The log on standard error, `-v` and `RUST_LOG`.

use trawline_mock::{Mock, html, status};

use crate::harness::{Project, Ran};

#[test]
fn verbosity_chooses_what_is_logged_and_never_hides_why_a_command_failed() {
    let mock = Mock::new(|hit| match &*hit.path {
        "/" => Some(html("<h1>Home</h1><p>Welcome. <a href=/broken>More</a>")),
        "/broken" => Some(status(404)),
        _ => None,
    });
    let log = |flags: &[&str], filter: &str| {
        let (project, url) = (Project::new(), mock.url("/"));
        let mut command =
            project.command(&[&["crawl", &url, "--cookie", "a=sesame"], flags].concat());
        let ran = Ran::of(command.env("RUST_LOG", filter));
        assert!(ran.code == Some(0) && !ran.err.contains("sesame"), "{}", ran.err);
        [ran.err.contains("warning: "), ran.err.contains("DEBUG trawline")]
    };
    assert_eq!(log(&[], ""), [true, false]);
    assert_eq!(log(&["-vv"], ""), [true, true]);
    assert_eq!(log(&[], "another_program=debug"), [true, false]);
    assert_eq!(log(&[], "trawline=debug"), [true, true]);
    assert_eq!(log(&["-v"], "error"), [false, false]);

    let project = Project::new();
    let ran = Ran::of(project.command(&["search", "keys"]).env("RUST_LOG", "off"));
    assert!(ran.err.starts_with("error: nothing is stored"), "{}", ran.err);
}

#[test]
fn a_query_that_is_only_the_flag_is_searched_for() {
    let project = Project::with_site([("a.md", "# Flags\n\nPass `-v` for more.")]);
    assert_eq!(project.find(&["-v"]), ["a.md"]);
}

#[test]
fn a_server_answers_although_nothing_reads_its_log() {
    let project = Project::with_site([("a.md", "# Keys")]);
    let server = project.serve_with(&["-v"], |command| {
        command.stderr(std::process::Stdio::piped());
    });
    // These lines are more than a pipe holds.
    assert!((0..1000).all(|_| server.get("/api/health").status == 200));
}
