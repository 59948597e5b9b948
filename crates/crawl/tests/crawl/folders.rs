//! Folders and files of pages.

use trawline_crawl::{Credentials, Source, read_each};
use trawline_model::{CrawlOptions, Status};

use crate::harness::{Bench, assert_says, crawl, folder, name};
use crate::mock::gzip;

#[test]
fn a_folder_gives_its_pages_and_passes_over_the_rest() {
    let folder = folder(&[
        ("index.html", b"<title>Home</title><p>Welcome".to_vec()),
        ("README.md", b"# Read me".to_vec()),
        ("a b/NOTES.TXT", b"plain words".to_vec()),
        ("old.html.gz", gzip("<p>packed")),
        ("empty.md", Vec::new()),
        ("logo.png", b"PNG".to_vec()),
        (".secret.md", b"hidden".to_vec()),
        (".git/notes.md", b"hidden".to_vec()),
        ("node_modules/x/README.md", b"theirs".to_vec()),
    ]);
    let found = crawl(&name(&folder));
    assert_eq!(found.indexed(), ["README.md", "a b/NOTES.TXT", "index.html", "old.html.gz"]);
    assert_eq!(found.status("empty.md"), Status::Empty);
    assert_eq!(found.page("a b/NOTES.TXT").metadata.title, "NOTES.TXT");
    assert_eq!(found.page("old.html.gz").body.text, "packed\n");
    assert_eq!(found.notes.start.as_deref(), Some("local://site/index.html"));
    assert_eq!(found.notes.incomplete, None);
}

#[test]
fn links_reach_files_however_they_are_spelt_and_never_climb_out() {
    let links = [
        "../b%28x%29.html?v=1",
        "/b(x).html",
        "../../b(x).html",
        "//cdn/x",
        "../guide/",
        "https://example.com",
    ];
    let html = links.map(|link| format!("<a href='{link}'>link</a>")).concat();
    let folder =
        folder(&[("a/p.html", html.as_str()), ("b(x).html", "<p>b"), ("guide/README.md", "Guide")]);
    let found = crawl(&name(&folder));
    let b = found.entries["b(x).html"].url.as_str();
    assert_eq!(
        found.page("a/p.html").metadata.links.targets,
        [b, b, "", "", "local://site/guide/", "https://example.com/"]
    );
    found.expect("guide/", Status::Redirect, "local://site/guide/README.md");
    found.expect("guide", Status::Redirect, "local://site/guide/README.md");
}

#[test]
fn a_base_url_gives_files_their_web_addresses() {
    let folder = folder(&[("a b.html", "<a href='/docs/c.md'>c</a>"), ("c.md", "C")]);
    let found = Bench::new(&name(&folder))
        .with(|o| o.base_url = Some("https://example.com/docs".into()))
        .crawl();
    assert_eq!(found.entries["a b.html"].url, "https://example.com/docs/a%20b.html");
    assert_eq!(found.page("a b.html").metadata.links.targets, [found.entries["c.md"].url.as_str()]);
}

#[cfg(unix)]
#[test]
fn symbolic_links_and_sockets_lead_nowhere_outside() {
    use std::os::unix::fs::symlink;
    let folder = folder(&[("site/a.md", "A"), ("site/.env", "key"), ("private/b.md", "B")]);
    let site = folder.path().join("site");
    for (target, link) in [
        ("a.md", "alias.md"),
        ("../private/b.md", "b.md"),
        ("../private", "out"),
        (".", "loop"),
        (".env", "env.md"),
    ] {
        symlink(target, site.join(link)).unwrap();
    }
    let _socket = std::os::unix::net::UnixListener::bind(site.join("socket.md")).unwrap();
    let found = crawl(&name(site));
    assert_eq!(found.indexed(), ["a.md"]);
    found.expect("alias.md", Status::Redirect, "local://site/a.md");
    assert_eq!(found.ids(Status::OutOfScope), ["b.md", "env.md"]);
    assert_eq!(found.entries.len(), 4);
}

#[test]
fn a_recrawl_reads_again_only_what_changed() {
    let folder = folder(&[("same.md", "Same"), ("changed.md", "Before")]);
    let bench = Bench::new(&name(&folder));
    let first = bench.crawl();
    std::fs::write(folder.path().join("changed.md"), "Behind").unwrap();
    let second = bench.crawl();
    assert_eq!(first.capture("same.md"), second.capture("same.md"));
    assert_eq!(second.page("changed.md").body.text, "Behind\n");
    let third = bench.with(|o| o.ignore_selectors = vec![".ad".into()]).crawl();
    assert_ne!(first.capture("same.md").content, third.capture("same.md").content);
}

#[test]
fn globs_and_caps_apply_to_files() {
    let folder = folder(&[("a.md", "a"), ("api/b.md", "b"), ("api/old/c.md", "c"), ("z.txt", "z")]);
    let with = |change: fn(&mut CrawlOptions)| Bench::new(&name(&folder)).with(change).crawl();
    let excluded = with(|o| o.exclude = vec!["*/old".into()]);
    excluded.expect("api/old/c.md", Status::Excluded, "*/old");
    assert_eq!(with(|o| o.include = vec!["/api/".into()]).indexed(), ["api/b.md", "api/old/c.md"]);
    let shallow = with(|o| o.max_depth = Some(0));
    assert_eq!(shallow.indexed(), ["a.md", "z.txt"]);
    assert!(shallow.notes.incomplete.is_some());
    let capped = with(|o| o.max_pages = Some(2));
    assert_eq!(capped.indexed(), ["a.md", "api/b.md"]);
    assert!(capped.notes.incomplete.is_some());
    assert_eq!(with(|o| o.max_pages = Some(4)).notes.incomplete, None);
}

#[test]
fn a_damaged_file_is_reported_and_the_crawl_goes_on() {
    let folder = folder(&[("a.md.gz", &gzip("cut short")[..12]), ("b.md", b"fine")]);
    let found = crawl(&name(&folder));
    assert_eq!(
        (found.status("a.md.gz"), found.status("b.md")),
        (Status::Unreadable, Status::Indexed)
    );
}

#[test]
fn bad_options_are_named() {
    let folder = folder(&[("a.md", "a")]);
    let error = |change: fn(&mut CrawlOptions)| Bench::new(&name(&folder)).with(change).error();
    assert_says(&error(|o| o.exclude = vec!["[a".into()]), &["--exclude", "[a"]);
    assert_says(&error(|o| o.base_url = Some("docs".into())), &["--base-url", "https://"]);
    assert_says(&error(|o| o.root_selector = Some("div[".into())), &["div["]);
}

#[test]
fn read_each_gives_files_in_path_order_and_reads_a_named_file_of_any_ending() {
    let folder = folder(&[
        ("b.md", "[B](a/z.md)"),
        ("a/z.md", "Z"),
        ("LICENSE", "Terms"),
        ("x.bin", "\0\0"),
    ]);
    let read = |path: &str| {
        let (source, mut pages) =
            (Source::parse(&name(folder.path().join(path))).unwrap(), Vec::new());
        let mut each = |id, page: Result<trawline_model::Page, trawline_model::FetchStatus>| {
            pages.push(format!(
                "{id} {}",
                page.map_or_else(|fetch_status| fetch_status.detail, |page| page.body.text)
            ));
        };
        read_each(&source, &CrawlOptions::default(), &Credentials::default(), &mut each).unwrap();
        pages
    };
    assert_eq!(read(""), ["a/z.md Z\n", "b.md B\n"]);
    assert_eq!(read("LICENSE"), ["LICENSE Terms\n"]);
    assert_eq!(read("x.bin"), ["x.bin not a text file"]);
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_is_read_if_it_shares_a_page_with_another_folder_or_its_target_is_not_read() {
    let folder = folder(&[("en/a.md", "A"), ("da/b.md", "B"), ("README", "Read me")]);
    for (target, link) in
        [("../en/a.md", "da/a.md"), ("../en/a.md", "da/c.md"), ("README", "README.md")]
    {
        std::os::unix::fs::symlink(target, folder.path().join(link)).unwrap();
    }
    assert_eq!(crawl(&name(&folder)).indexed(), ["README.md", "da/a.md", "da/b.md", "en/a.md"]);
    let danish = Bench::new(&name(&folder)).with(|o| o.include = vec!["da".into()]).crawl();
    assert_eq!(danish.indexed(), ["da/a.md", "da/b.md", "da/c.md"]);
}

#[test]
fn installed_packages_are_entered_only_for_a_glob_that_names_them() {
    let folder = folder(&[("a.md", "a"), ("node_modules/x/b.md", "b")]);
    let with = |glob: &str| Bench::new(&name(&folder)).with(|o| o.include = vec![glob.into()]);
    assert_eq!(with("*.md").crawl().indexed(), ["a.md"]);
    assert_eq!(with("node_modules/x").crawl().indexed(), ["node_modules/x/b.md"]);
}

#[test]
fn documents_of_other_types_are_counted_and_assets_are_not() {
    let names = ["a.md", "b.RTF", "c.rst.gz", "d.png", "e.css"];
    let folder = folder(&names.map(|name| (name, "x")));
    let found = crawl(&name(&folder));
    assert_eq!(found.ids(Status::Unsupported), ["b.RTF", "c.rst.gz"]);
    assert_eq!(found.entries.len(), 3);
}
