//! Reading and writing web archives.

use std::process::Command;

use serde_json::Value;
use trawline_mock::{Mock, gzip, html, leaf, page, redirect, site, status, stream, text, typed};

use crate::harness::{Project, Ran, sorted, strings};

fn record(kind: &str, url: &str, fields: &str, block: impl AsRef<[u8]>) -> Vec<u8> {
    let (block, len) = (block.as_ref(), block.as_ref().len());
    let head = format!(
        "WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: <{url}>\r\n{fields}Content-Length: {len}\r\n\r\n"
    );
    [head.as_bytes(), block, b"\r\n\r\n"].concat()
}

fn response(url: &str, fields: &str, body: &str) -> Vec<u8> {
    let message = format!("HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<p>{body}</p>");
    record("response", url, fields, message)
}

/// The records of pages that each say "common" and their own name.
fn pages(names: &[&str]) -> Vec<Vec<u8>> {
    let page = |name| response(&format!("http://a.test/{name}"), "", &format!("common {name}"));
    names.iter().map(page).collect()
}

fn packed(records: &[Vec<u8>]) -> Vec<Vec<u8>> {
    records.iter().map(gzip).collect()
}

fn crawled(archive: impl AsRef<[u8]>) -> (Project, Value) {
    let project = Project::new();
    project.write("a.warc", archive);
    let summary = project.json(&["crawl", "a.warc"]);
    (project, summary)
}

fn small_site() -> Mock {
    Mock::new(site! {
        "/robots.txt" => text("User-agent: *\nDisallow: /docs/private"),
        "/docs/" => page("Orchard handbook", ["pears?kind=1", "pears", "old", "gone", "private", "chunks"]),
        "/docs/pears?kind=1" => html("<h1>Pears</h1><p>Orchard fruit</p><h2 id=wall>Walls</h2><p>espalier</p>"),
        "/docs/old" => redirect("/docs/plums"),
        "/docs/plums" => page("Orchard plums", ["/docs/"]),
        "/docs/chunks" => stream(|out| out.write_all(b"b\r\n<p>Orchard \r\n6\r\nquince\r\n0\r\n\r\n"))
            .with("Content-Type", "text/html").with("Transfer-Encoding", "chunked"),
    })
}

/// All that a user sees of a site's pages, links and hits.
fn view(project: &Project) -> Vec<Vec<Value>> {
    let hits = |query| project.json(&["search", query])["hits"].as_array().unwrap().clone();
    vec![project.lines(&["pages"]), project.lines(&["links"]), hits("orchard"), hits("espalier")]
}

fn assert_same_as_live(project: &Project, archive: &str, mock: &Mock) {
    let live = Project::new();
    live.ok(&["crawl", &mock.url("/docs/"), "--site", "s"]);
    let read = Project::new();
    read.ok(&["crawl", project.path(archive).to_str().unwrap(), "--site", "s"]);
    assert_eq!(live.lines(&["pages"]).len(), 4);
    assert_eq!(view(&read), view(&live));
}

#[test]
fn an_archive_that_a_recrawl_wrote_gives_the_same_pages_and_hits() {
    let (project, mock) = (Project::new(), small_site());
    for archive in ["first.warc", "again.warc.gz"] {
        project.ok(&["crawl", &mock.url("/docs/"), "--warc", archive]);
        assert_same_as_live(&project, archive, &mock);
    }
}

#[test]
#[ignore = "needs wget"]
fn an_archive_that_wget_wrote_gives_the_same_pages_and_hits() {
    let (project, mock) = (Project::new(), small_site());
    let mut wget = Command::new("wget");
    wget.args(["-q", "-r", "--no-proxy", "--no-config", "--warc-file=site", &mock.url("/docs/")]);
    Ran::of(wget.current_dir(project.path("")));
    assert_same_as_live(&project, "site.warc.gz", &mock);
}

#[test]
#[ignore = "needs warcio, on the PATH or named by WARCIO"]
fn warcio_reads_and_checks_what_a_crawl_wrote() {
    let (project, mock) = (Project::new(), small_site());
    let warcio = std::env::var("WARCIO").unwrap_or_else(|_| "warcio".into());
    for archive in ["a.warc", "a.warc.gz"] {
        project.ok(&["crawl", &mock.url("/docs/"), "--warc", archive]);
        let ran = Ran::of(Command::new(&warcio).args(["check", "-v"]).arg(project.path(archive)));
        assert_eq!(ran.code, Some(0), "{}{}", ran.out, ran.err);
        let records = ran.out.matches("WARC-Record-ID").count();
        assert!(records > 10 && ran.out.matches("digest pass").count() == records, "{}", ran.out);
    }
}

#[test]
fn a_written_archive_has_every_body_and_no_credential() {
    let mock = Mock::new(site! { hit;
        "/" if hit.header("if-none-match").is_some() => status(304),
        "/" => page("Members only", ["away"]).with("ETag", "\"1\"").with("Set-Cookie", "id=SECRET1")
            .with("X-Echo", hit.header("x-key").unwrap_or_default()),
        "/away" => redirect("http://ann:SECRET2@elsewhere.test/"),
    });
    let (project, url) = (Project::new(), mock.url("/").replace("://", "://bob:SECRET3@"));
    let crawl = ["crawl", &url, "--header", "X-Key: SECRET4-long", "--cookie", "a=SECRET5"];
    project.ok(&crawl);
    project.ok(&[&crawl[..], &["--warc", "a.warc"]].concat());
    let archive = project.read("a.warc");
    assert!(archive.contains("Members only") && archive.contains("http://elsewhere.test/"));
    for secret in ["secret", "authorization", "cookie", "x-key", "bob"] {
        assert!(!archive.to_lowercase().contains(secret), "{secret} in {archive}");
    }
}

#[test]
fn an_existing_file_is_never_written_to_and_an_empty_archive_never_left() {
    let archive = pages(&["one"]).concat();
    let (project, _) = crawled(&archive);
    assert!(project.fails(2, &["crawl", "a.warc", "--warc", "a.warc"]).contains("exists already"));
    assert_eq!(project.read("a.warc").as_bytes(), archive);
    let ran = project.run(&["crawl", "a.warc", "--warc", "b.warc"]);
    assert!(ran.err.contains("only web sites") && !project.path("b.warc").exists(), "{}", ran.err);
}

#[test]
fn every_packing_is_read_from_a_file_a_folder_or_standard_input() {
    let records = pages(&["one", "two"]);
    let version_1_1 = String::from_utf8(records.concat()).unwrap().replace("WARC/1.0", "WARC/1.1");
    let split: Vec<_> = records.concat().chunks(50).map(gzip).collect();
    for archive in
        [version_1_1.into(), gzip(records.concat()), packed(&records).concat(), split.concat()]
    {
        let (project, _) = crawled(&archive);
        assert_eq!(sorted(project.find(&["common"])), ["one", "two"]);
        project.write("folder/part.WARC.gz", &archive);
        project.ok(&["crawl", "folder"]);
        assert_eq!(project.find(&["two", "--site", "folder"]), ["http://a.test/two"]);
        let mut extract = project.command(&["extract", "-"]);
        let ran = Ran::of(extract.stdin(std::fs::File::open(project.path("a.warc")).unwrap()));
        assert!(ran.out.contains("common one") && ran.out.contains("common two"), "{}", ran.err);
    }
}

#[test]
fn records_of_every_kind_and_host_are_read() {
    let coded = [
        b"HTTP/2 200\r\ncontent-type: text/html\r\ncontent-encoding: gzip\r\n\r\n",
        &*gzip("<p>common coded"),
    ];
    let digest = "WARC-Payload-Digest: sha1:ABC\r\n";
    let (project, summary) = crawled(
        [
            record("response", "dns:a.test", "", "a.test. 60 IN A 192.0.2.1"),
            response("http://a.test/", digest, "common start <a href=http://b.test/note>b</a>"),
            record("response", "http://a.test/coded", "", coded.concat()),
            record("resource", "http://b.test/note", "Content-Type: text/plain\r\n", "common note"),
            record("resource", "http://b.test/a.png", "Content-Type: image/png\r\n", "common"),
            record("revisit", "http://a.test/twin", digest, "HTTP/1.1 200 OK\r\n\r\n"),
            record("revisit", "http://a.test/", digest, ""),
            record(
                "request",
                "http://a.test/form",
                "WARC-Record-ID: <1>\r\n",
                "POST /form HTTP/1.1\r\n\r\n",
            ),
            response("http://a.test/form", "WARC-Concurrent-To: <1>\r\n", "common thanks"),
            response("http://a.test/cut", "WARC-Truncated: length\r\n", "common beginning"),
        ]
        .concat(),
    );
    assert_eq!(sorted(project.find(&["common"])), ["/", "coded", "http://b.test/note"]);
    assert_eq!(strings(&project.lines(&["links"]), "to"), ["http://b.test/note"]);
    assert_eq!(project.json(&["show", "http://a.test/twin"])["url"], "http://a.test/");
    assert_eq!((&summary["failed"], &summary["skipped"]), (&1.into(), &0.into()));
    assert!(project.ok(&["explain", "http://a.test/cut"]).contains("only part of it: length"));
}

#[test]
fn the_latest_capture_that_did_not_fail_counts() {
    let on = |day: u8| format!("WARC-Date: 2024-05-0{day}T10:00:00.5Z\r\n");
    let (project, summary) = crawled(
        [
            response("http://a.test/", &on(2), "second"),
            response("http://a.test/gone", &on(1), "vanished"),
            response("http://a.test/", &on(3), "third"),
            response("http://a.test/", &on(1), "first"),
            record("response", "http://a.test/", &on(4), "HTTP/1.1 503 Busy\r\n\r\n"),
            record("response", "http://a.test/gone", &on(2), "HTTP/1.1 404 Not Found\r\n\r\n"),
        ]
        .concat(),
    );
    assert_eq!(summary["pages"], 1);
    assert_eq!(project.json(&["show", "/"])["text"].as_str().map(str::trim), Some("third"));
}

#[test]
fn a_damaged_record_is_reported_the_rest_is_read_and_its_last_good_copy_stays() {
    type Harm = fn(&mut Vec<u8>);
    fn rewrite(record: &mut Vec<u8>, old: &str, new: &str) {
        *record = String::from_utf8_lossy(record).replacen(old, new, 1).into();
    }
    let harms: [(bool, Harm, &str); 7] = [
        (false, |it| it.truncate(it.len() - 20), "Content-Length says"),
        (false, |it| rewrite(it, "Length: ", "Length: 99999999"), "ends before"),
        (false, |it| rewrite(it, "WARC/", "JUNK/"), "does not begin"),
        (false, |it| rewrite(it, "HTTP/1.1", "ICY/1111"), "no HTTP response"),
        (true, |it| it.truncate(it.len() / 2), "at byte"),
        (true, |it| *it.iter_mut().nth_back(5).unwrap() ^= 1, "gzip member"),
        (true, |it| it[0] = b'x', "gzip member"),
    ];
    for (is_packed, harm, cause) in harms {
        let (project, _) = crawled(pages(&["one", "two", "three"]).concat());
        let mut records = pages(&["one", "two", "four", "three"]);
        if is_packed {
            records = packed(&records);
        }
        harm(&mut records[1]);
        project.write("a.warc", records.concat());
        let out = project.ok(&["crawl", "a.warc"]);
        assert!(
            out.contains("1 failed") && out.contains("a.warc:2") && out.contains(cause),
            "{out}"
        );
        assert_eq!(sorted(project.find(&["common"])), ["four", "one", "three", "two"], "{out}");
    }
}

#[test]
fn a_record_that_its_digest_denies_is_damaged_however_the_digest_is_written() {
    let block = "HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nTransfer-Encoding: chunked\r\n\r\n\
                 13\r\n<p>common otter</p>\r\n0\r\n\r\n";
    // Of the block twice, of the body with its chunks, and without them.
    for field in [
        "Block-Digest: sha1:XRXIUZ27LJJ7W5GIIQIPD6K5TTLWW6BZ",
        "Block-Digest: SHA-256:927476a1d829f7a251b9bbca0d3daad5f755428cab7cf37c3dd99d558b8701c5",
        "Payload-Digest: sha1:bcd15035c1c65e6c88356066f8751b8249c5bbf7",
        "Payload-Digest: sha256:M2665UFHCASJUGYX25ME5JWM4QSTEWKUROUFREIOKJDMPF5LWGBA====",
    ] {
        let at = |url, block: &str| record("response", url, &format!("WARC-{field}\r\n"), block);
        let harmed = at("http://a.test/harmed", &block.replace("otter", "otler"));
        let (project, summary) = crawled([at("http://a.test/whole", block), harmed].concat());
        assert_eq!(project.find(&["common"]), ["whole"], "{field}");
        assert!(summary.to_string().contains("does not match its digest"), "{summary}");
    }
}

#[test]
fn globs_choose_among_the_pages_of_an_archive() {
    let project = Project::new();
    project.write("a.warc", pages(&["one", "two"]).concat());
    project.ok(&["crawl", "a.warc", "--exclude", "tw*"]);
    assert_eq!(project.find(&["common"]), ["one"]);
}

#[test]
fn several_sites_share_one_archive() {
    let (one, two) = (
        Mock::new(site! { "/" => leaf("common one") }),
        Mock::new(site! {
            "/" => page("common two", ["file"]),
            "/file" => typed("application/zip", "PK"),
        }),
    );
    let project = Project::new();
    project.ok(&["crawl", &one.url("/"), &two.url("/"), "--warc", "both.warc"]);
    let summary = project.json(&["crawl", "both.warc"]);
    assert_eq!((&summary["pages"], &summary["failed"]), (&2.into(), &0.into()));
}
