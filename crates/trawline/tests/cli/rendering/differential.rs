//! What Chromium reads, Trawline reads: odd but working replies and pages are served to both.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

use trawline_mock::{Hit, Mock, Reply, gzip, html, page, raw, typed};

use crate::harness::Project;

/// What every case shows. The letter outside ASCII tells whether it was decoded rightly.
const TEXT: &str = "Quince purée";
const PAGE: &[u8] = b"<meta charset=utf-8><p>Quince pur\xC3\xA9e</p>";
const LATIN: &[u8] = b"<p>Quince pur\xE9e</p>";
const STYLE: &str = "p { color: teal }";
const STYLE_HASH: &str = "sha256-8fPwlIw/PLRUIsg7vYlNotoeuR0WiP8RAqPPGm2Lo4U=";

/// Heads that are followed by [`PAGE`], and by the end of the connection.
const HEADS: [(&str, &[u8]); 16] = [
    ("folded", b"HTTP/1.1 200 OK\r\nContent-Type:\r\n text/html\r\nX-Long: a,\r\n\tb\r\n\r\n"),
    ("space-before-colon", b"HTTP/1.1 200 OK\r\nX-Powered-By : PHP\r\nContent-Type : text/html\r\n\r\n"),
    ("space-in-name", b"HTTP/1.1 200 OK\r\nCache Control: none\r\nContent-Type: text/html\r\n\r\n"),
    ("no-colon", b"HTTP/1.1 200 OK\r\nPHP Warning\r\n: x\r\nContent-Type: text/html\r\n\r\n"),
    ("odd-bytes", b"HTTP/1.1 200 Tr\xE8s bien\r\nX-\xE9: \xE9\r\nX-Bell: \x07\r\nContent-Type: text/html\r\n\r\n"),
    ("line-feeds", b"HTTP/1.1 200 OK\nContent-Type: text/html\n\n"),
    ("no-reason", b"HTTP/1.0 200\r\nContent-Type: text/html\r\n\r\n"),
    ("blank-line-first", b"\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"),
    ("early-hints", b"HTTP/1.1 103 Early Hints\r\nX: y\r\n\r\nHTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n"),
    ("two-lengths", b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 40\r\nContent-Length: 40\r\n\r\n"),
    ("two-types", b"HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Type: text/html\r\n\r\n"),
    ("type-list", b"HTTP/1.1 200 OK\r\nContent-Type: image/png, TEXT/HTML, */*\r\n\r\n"),
    ("type-without-semicolon", b"HTTP/1.1 200 OK\r\nContent-Type: text/html charset=utf-8\r\n\r\n"),
    ("type-with-odd-byte", b"HTTP/1.1 200 OK\r\nContent-Type: text/html; name=\xE9\r\n\r\n"),
    ("unknown-coding", b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Encoding: UTF-8\r\n\r\n"),
    ("other-success", b"HTTP/1.1 203 Copy\r\nContent-Type: text/html\r\n\r\n"),
];

/// The scripts of app shells, each after the markup that it needs. `show` displays a text.
const SHELLS: [(&str, &str); 6] = [
    (
        "odd-data",
        "<script>fetch('folded').then((it) => it.text()).then((it) => (app.innerHTML = it))</script>",
    ),
    (
        "preloaded-data",
        "<link rel=preload as=fetch href=text.json crossorigin>
        <script>fetch('text.json').then((it) => it.json()).then(show)</script>",
    ),
    (
        "json-module",
        "<script type=module>import text from './text.json' with { type: 'json' }; show(text)</script>",
    ),
    (
        "preloaded-module",
        "<link rel=modulepreload href=text.js><script type=module src=text.js></script>",
    ),
    (
        "checked-style",
        "<link rel=stylesheet href=a.css integrity=HASH onload=\"import('./text.js')\">",
    ),
    ("checked-style-by-script", "<script src=style.js></script>"),
];

/// The cases that need no script.
fn pages() -> Vec<(&'static str, Vec<u8>)> {
    let ok = |headers: &str, body: &[u8]| {
        [b"HTTP/1.1 200 OK\r\n", headers.as_bytes(), b"\r\n\r\n", body].concat()
    };
    let of_type = |media_type: &str, body: &[u8]| ok(&format!("Content-Type: {media_type}"), body);
    let xhtml = |body: &str| {
        let head = "<head><title/><script src=\"none.js\"/></head>";
        format!("<html xmlns=\"http://www.w3.org/1999/xhtml\">{head}<body>{body}</body></html>")
    };
    let paragraph = xhtml(&format!("<div hidden=\"\"/><p>{TEXT}</p>"));
    let declared = format!("<?xml version=\"1.0\"?><!-- A page -->{paragraph}");
    let chunks = [b"28 ;name=value\r\n", PAGE, b"\r\n0\r\nX-Trailer: a\r\n\r\n"].concat();
    let others = [
        ("many-headers", ok(&("X-Cookie: a\r\n".repeat(1000) + "Content-Type: text/html"), PAGE)),
        (
            "long-header",
            ok(&format!("X-Policy: {}\r\nContent-Type: text/html", "a".repeat(200_000)), PAGE),
        ),
        (
            "chunks",
            ok(
                "Content-Type: text/html\r\nTransfer-Encoding: Chunked\r\nContent-Length: 3",
                &chunks,
            ),
        ),
        (
            "gzip-and-more",
            ok(
                "Content-Type: text/html\r\nContent-Encoding: gzip",
                &[gzip(PAGE), b"\n".into()].concat(),
            ),
        ),
        ("no-type", ok("Server: old", &[b"<html>", PAGE].concat())),
        ("unknown-type", of_type("unknown/unknown", &[b"<!DOCTYPE html>", PAGE].concat())),
        ("quoted-charset", of_type("text/html;Charset=\"ISO-8859-1\"", LATIN)),
        ("charset-of-first-type", of_type("text/html; charset=latin1, text/html", LATIN)),
        ("unknown-charset", of_type("text/html; charset=none", PAGE)),
        ("latin-location", b"HTTP/1.1 302 Found\r\nLocation: caf\xE9\r\n\r\n".into()),
        ("spaced-location", b"HTTP/1.1 301 Moved\r\nLocation:  a b \r\n\r\n".into()),
        ("xhtml", of_type("application/xhtml+xml", paragraph.as_bytes())),
        ("xhtml-as-xml", of_type("application/xml", declared.as_bytes())),
        (
            "xhtml-cdata",
            of_type("text/xml", xhtml(&format!("<p><![CDATA[{TEXT}]]></p>")).as_bytes()),
        ),
        (
            "tag-soup",
            of_type("text/html", b"</p><!--><table><b><tr><td>Quince <i>pur&eacute;e</b></table"),
        ),
    ];
    HEADS.into_iter().map(|(name, head)| (name, [head, PAGE].concat())).chain(others).collect()
}

fn all_names() -> Vec<&'static str> {
    pages().into_iter().map(|(name, _)| name).chain(SHELLS.map(|(name, _)| name)).collect()
}

fn answer(hit: &Hit) -> Option<Reply> {
    let script = |code: String| typed("text/javascript; charset=utf-8", code);
    Some(match &hit.path[1..] {
        "" => page("Cases", all_names()),
        "frames" => html(frames()),
        "caf%E9" | "a%20b" => html(PAGE),
        "text.json" => typed("application/json", format!("{TEXT:?}")),
        "text.js" => script(format!("show({TEXT:?})")),
        "a.css" => typed("text/css", STYLE),
        "style.js" => script(format!(
            "document.head.append(Object.assign(document.createElement('link'), {{ rel: 'stylesheet',
                href: 'a.css', integrity: '{STYLE_HASH}', onload: () => show({TEXT:?}) }}))"
        )),
        name => match SHELLS.iter().find(|it| it.0 == name) {
            Some((_, markup)) => html(format!(
                "<div id=app></div><script>show = (text) => (app.textContent = text)</script>{}",
                markup.replace("HASH", STYLE_HASH)
            )),
            None => raw(pages().into_iter().find(|it| it.0 == name)?.1),
        },
    })
}

/// A page that opens each case in a frame, and then replaces itself with what they show.
fn frames() -> String {
    let mut markup = String::new();
    for name in all_names() {
        write!(markup, "<iframe name={name} src={name}></iframe>").unwrap();
    }
    markup
        + "<script>onload = () => setTimeout(() => {
        const shown = (it) => [it.name, it.contentDocument?.body?.innerText.trim() ?? ''];
        const frames = [...document.querySelectorAll('iframe')];
        document.body.textContent = JSON.stringify(Object.fromEntries(frames.map(shown)));
    }, 5000)</script>"
}

/// The text that a crawl stores for each of these cases.
fn read_by_trawline(mock: &Mock, names: &[&str], options: &[&str]) -> BTreeMap<String, String> {
    let project = Project::new();
    project.run(&[&["crawl", &mock.url("/"), "--delay", "0"], options].concat());
    let text = |name: &str| {
        let shown = project.run(&["show", &mock.url(&format!("/{name}"))]);
        let trouble = || project.ok(&["explain", &mock.url(&format!("/{name}"))]);
        if shown.code == Some(0) {
            shown.out.trim().lines().last().unwrap_or_default().to_owned()
        } else {
            trouble()
        }
    };
    names.iter().map(|&name| (name.to_owned(), text(name))).collect()
}

#[track_caller]
fn assert_all_show_the_text(reader: &str, mut texts: BTreeMap<String, String>) {
    texts.retain(|_, text| text != TEXT);
    assert!(texts.is_empty(), "{reader}: {texts:#?}");
}

#[test]
fn odd_replies_are_read() {
    let names: Vec<_> = pages().into_iter().map(|(name, _)| name).collect();
    assert_all_show_the_text("Trawline", read_by_trawline(&Mock::new(answer), &names, &[]));
}

#[test]
#[ignore = "needs Chromium"]
fn chromium_reads_the_same_as_a_crawl_that_renders() {
    let (mock, profile) = (Mock::new(answer), tempfile::tempdir().unwrap());
    let mut chromium = Command::new("chromium");
    // It is given only this test's pages, and as root it starts only without its sandbox.
    chromium.args([
        "--headless",
        "--no-sandbox",
        "--disable-background-networking",
        "--no-proxy-server",
    ]);
    chromium.arg("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");
    chromium.arg(format!("--user-data-dir={}", profile.path().display()));
    let dom =
        chromium.args(["--virtual-time-budget=60000", "--dump-dom", &mock.url("/frames")]).output();
    let dom = String::from_utf8(dom.unwrap().stdout).unwrap();
    let shown =
        dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap().0;
    let shown: BTreeMap<String, String> = serde_json::from_str(shown).unwrap();
    assert_eq!(shown.len(), all_names().len());
    assert_all_show_the_text("Chromium", shown);

    let options = ["--render", "--timeout", "300"];
    assert_all_show_the_text("Trawline", read_by_trawline(&mock, &all_names(), &options));
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_stays_empty_names_what_it_was_refused() {
    for (name, banned) in [("json-module", "/text.json"), ("checked-style", "/a.css")] {
        let mock = Mock::new(move |hit| match hit.path.as_str() {
            "/robots.txt" => {
                Some(typed("text/plain", format!("User-agent: *\nDisallow: {banned}")))
            }
            "/" => Some(page("Cases", [name])),
            _ => answer(hit),
        });
        let explanation =
            &read_by_trawline(&mock, &[name], &["--render", "--timeout", "300"])[name];
        assert!(explanation.contains(&format!("{banned} was not loaded")), "{explanation}");
    }
}

#[test]
fn a_user_agent_is_remembered_and_robots_rules_still_go_by_trawline() {
    const AGENT: &str = "DocsBot/1 (ops@example.com)";
    let mock = Mock::new(trawline_mock::site! {
        "/robots.txt" => typed("text/plain", "User-agent: Trawline\nDisallow: /no"),
        "/" => page("Home", ["no"]),
    });
    let project = Project::new();
    let refusal = project.run(&["crawl", &mock.url("/"), "--user-agent", "a\nb"]);
    assert!(refusal.code != Some(0) && refusal.err.contains("--user-agent"), "{}", refusal.err);
    project.ok(&["crawl", &mock.url("/"), "--user-agent", AGENT]);
    project.ok(&["crawl"]);
    assert_eq!((mock.count("/robots.txt"), mock.count("/no")), (2, 0));
    assert!(mock.hits().iter().all(|hit| hit.header("user-agent") == Some(AGENT)));
}
