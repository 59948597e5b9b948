//! What a crawl takes from its process: standard input, and the proxy variables.

use trawline_mock::{Mock, gzip, html};

use crate::harness::{Project, Ran, strings};

#[test]
fn standard_input_is_read_by_what_it_holds_and_left_alone_by_a_refresh() {
    let documents = "\u{FEFF}{\"id\": \"one\", \"text\": \"An otter\"}\r\n";
    for (bytes, id) in [
        (documents.into(), "one"),
        (gzip(documents), "one"),
        (b"<title>Zoo</title><p>An ot<b>ter</b>".to_vec(), "-"),
        (b"An otter".to_vec(), "-"),
    ] {
        let project = Project::new();
        project.write("input", bytes);
        let input = std::fs::File::open(project.path("input")).unwrap();
        let ran = Ran::of(project.command(&["crawl", "-"]).stdin(input));
        assert_eq!(ran.code, Some(0), "{}", ran.err);
        project.ok(&["crawl"]);
        assert_eq!(project.find(&["otter", "--all"]), [id]);
    }
}

#[test]
fn empty_standard_input_is_a_failure() {
    assert!(Project::new().fails(1, &["crawl", "-"]).contains("no page could be read"));
}

#[test]
fn proxy_variables_apply_unless_no_proxy_or_the_flag_says_otherwise() {
    let [origin, proxy, named] = ["origin", "proxy", "named"].map(|name| {
        let page = format!("<title>{name}</title>Text");
        Mock::new(move |hit| hit.path.ends_with('/').then(|| html(page.clone())))
    });
    let (address, flag) = (proxy.url(""), format!("--proxy={}", named.url("")));
    let answered_by = |variables: &[(&str, &str)], options: &[&str]| {
        let project = Project::new();
        let mut command = project.command(&["crawl", &origin.url("/")]);
        let ran = Ran::of(command.args(options).envs(variables.iter().copied()));
        assert_eq!(ran.code, Some(0), "{}", ran.err);
        strings(&project.lines(&["pages"]), "title").concat()
    };
    for name in ["HTTP_PROXY", "http_proxy", "ALL_PROXY"] {
        assert_eq!(answered_by(&[(name, &address)], &[]), "proxy", "{name}");
    }
    assert_eq!(answered_by(&[("HTTPS_PROXY", &address)], &[]), "origin");
    assert_eq!(answered_by(&[("HTTP_PROXY", &address), ("NO_PROXY", "127.0.0.1")], &[]), "origin");
    assert_eq!(answered_by(&[("HTTP_PROXY", &address)], &[&flag]), "named");
}

#[test]
fn a_recrawl_never_goes_round_the_proxy_and_its_password_is_not_stored() {
    let [origin, proxy] =
        [(); 2].map(|()| Mock::new(|hit| hit.path.ends_with('/').then(|| html("Text"))));
    let (project, url) = (Project::new(), origin.url("/"));
    project.ok(&["crawl", &url, "--proxy", &proxy.url("")]);
    project.ok(&["crawl"]);
    assert_eq!(proxy.count(&url), 2);

    project.ok(&["crawl", "--proxy", &proxy.url("").replace("://", "://ann:hush@")]);
    assert!(project.fails(1, &["crawl"]).contains("give --proxy again"));
    assert_eq!(project.json(&["sites"])["options"]["proxy"], proxy.url(""));
    assert!(origin.hits().is_empty());
    project.ok(&["crawl", "--reset-options"]);
    assert_eq!(origin.count("/"), 1);
}
