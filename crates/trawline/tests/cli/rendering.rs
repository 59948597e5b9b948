//! `--render`: pages that are empty without JavaScript.
#![cfg(target_os = "linux")]

mod differential;

use std::collections::BTreeSet;
use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;
use trawline_mock::{Hit, Mock, Reply, html, leaf, page, site, status, text, typed};

use crate::harness::{Project, Running, eventually};

/// Far more than any page here needs, on however busy a machine.
const PATIENT: [&str; 3] = ["--render", "--timeout", "300"];
/// Shows the text of the route's file, and links to the routes that the text names.
const ROUTER: &str = "fetch((location.hash.replace(/^#!?\\//, '') || 'home') + '.txt')
    .then((it) => (it.ok ? it.text() : '404 - Not found'))
    .then((text) => { app.innerHTML = text.replace(/#\\S+/g, '<a href=\"$&\">on</a>'); });";

fn shell(script: &str) -> Reply {
    html(format!("<div id=app></div><script>{script}</script>"))
}

fn script(code: &str) -> Reply {
    typed("text/javascript", code)
}

fn render(project: &Project, source: &str, more: &[&str]) -> Value {
    project.json(&[&["crawl", source], &PATIENT[..], more].concat())
}

/// Puts a program in the project. Were this process to write it, a child that another test
/// starts just then could inherit the open file, and so keep it from being run.
fn install(project: &Project, name: &str, script: &str) {
    project.write("script", script);
    let mut install = Command::new("install");
    assert!(
        install.args(["script", name]).current_dir(project.path("")).status().unwrap().success()
    );
}

fn best_url(project: &Project, query: &str) -> String {
    project.json(&["search", query])["hits"][0]["url"].as_str().unwrap().to_owned()
}

fn application(guide: Option<&'static str>) -> impl Fn(&Hit) -> Option<Reply> {
    site! {
        "/" => html("<div id=app></div><script src=app.js></script>").with("ETag", "\"1\""),
        "/app.js" => script(ROUTER),
        "/home.txt" => text("Welcome to the orchard #/guide #!/bang #/missing"),
        "/guide.txt" => guide.map_or_else(|| status(500), text),
        "/bang.txt" => text("Quince jelly"),
    }
}

#[test]
fn shells_are_counted_without_the_flag_and_static_pages_start_no_browser() {
    let mock = Mock::new(site! { "/" => page("Static", ["app"]), "/app" => shell("") });
    let out = Project::new().ok(&["crawl", &mock.url("/")]);
    assert!(out.contains("1 empty without JavaScript") && out.contains("--render"), "{out}");

    let project = Project::new();
    install(&project, "broken", "#!/bin/sh\ntouch started; echo no display >&2; exit 3");
    render(&project, &mock.url("/"), &["--browser", "./broken", "--exclude", "app"]);
    assert!(!project.path("started").exists());

    let summary = render(&project, &mock.url("/"), &["--browser", "./broken", "--exclude", "x"]);
    assert_eq!((&summary["pages"], &summary["failed"]), (&1.into(), &1.into()));
    let reason = project.ok(&["explain", &mock.url("/app")]);
    assert!(reason.contains("the browser died") && reason.contains("no display"), "{reason}");
    assert!(project.fails(2, &["crawl", "--browser", "./absent"]).contains("no program"));
    project.write("trawline.toml", "browser = './broken'");
    assert!(project.fails(2, &["crawl"]).contains("names a program"));
}

#[test]
#[ignore = "needs Chromium"]
fn routes_are_pages_that_follow_their_data_and_outlast_its_failures() {
    let (project, mock) = (Project::new(), Mock::new(application(Some("Prune pears in winter"))));
    assert_eq!(render(&project, &mock.url("/"), &["--warc", "a.warc"])["pages"], 3);
    assert_eq!(best_url(&project, "pears"), mock.url("/#/guide"));
    assert_eq!(project.find(&["quince"]), ["#!/bang"]);
    assert_eq!((mock.count("/"), mock.count("/app.js")), (1, 1));
    assert!(project.ok(&["show", &mock.url("/#/guide")]).contains("Prune pears"));
    assert_eq!(project.json(&["explain", &mock.url("/#/missing")])["status"], "soft_404");

    let replay = Project::new();
    assert_eq!(replay.json(&["crawl", project.path("a.warc").to_str().unwrap()])["pages"], 3);
    assert_eq!(replay.lines(&["links"]), project.lines(&["links"]));

    mock.change(application(Some("Graft plums in spring")));
    assert_eq!(project.json(&["crawl"])["changed"], 1);
    mock.change(application(None));
    assert_eq!(project.json(&["crawl"])["sites"][0]["kept"], 1);
    assert_eq!(project.find(&["plums"]), ["#/guide"]);
}

#[test]
#[ignore = "needs Chromium"]
fn late_text_shadow_trees_and_moves_are_followed() {
    let mock = Mock::new(site! {
        "/" => page("Start", ["late", "shadow", "moves", "clock"]),
        "/late" => shell("alert(1); app.innerText = 'The frame of the application, there at once';
            setTimeout(() => app.append(' tardy'), 1500)"),
        "/shadow" => shell("app.innerHTML = '<b>slotted</b>';
            app.attachShadow({ mode: 'open' }).innerHTML = '<p>shaded <slot></slot></p>'"),
        "/moves" => shell("location.href = 'there'"),
        "/there" => leaf("arrived"),
        "/clock" => shell("setInterval(() => { app.innerText = 'ticking ' + Date.now(); }, 10)"),
    });
    let project = Project::new();
    render(&project, &mock.url("/"), &[]);
    let expected = [("tardy", "late"), ("\"shaded slotted\"", "shadow"), ("arrived", "there")];
    for (query, id) in expected.into_iter().chain([("ticking", "clock")]) {
        assert_eq!(project.find(&[query]), [id]);
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_browser_obeys_the_rules_of_the_crawl_and_has_no_way_round_them() {
    let other = Mock::new(site! { "/lib.js" => script("window.word = 'borrowed'") });
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let (socket, stun) = (tcp.local_addr().unwrap(), udp.local_addr().unwrap());
    let (library, data, private) =
        (other.url("/lib.js"), other.url("/data"), other.by_name("/private.js"));
    let body = format!(
        "<div id=app></div><script src={library}></script><script src={private}></script>
        <link rel=prefetch href=http://{socket}/><link rel=preconnect href=http://{socket}/>
        <iframe src=http://{socket}/></iframe><script>
        new Image().src = 'image'; new WebSocket('ws://{socket}/'); open('http://{socket}/');
        new Worker(URL.createObjectURL(new Blob([`new WebSocket('ws://{socket}/'); fetch('http://{socket}/')`])));
        const peer = new RTCPeerConnection({{ iceServers: [{{ urls: 'stun:{stun}' }}] }});
        peer.createDataChannel('x'); peer.setLocalDescription();
        const asked = ['banned', 'excluded', 'logout', '{data}', 'allowed'].map((url) => fetch(url));
        Promise.allSettled([...asked, fetch('posted', {{ method: 'POST' }})])
            .then(() => {{ app.innerText = word; }});</script>"
    );
    let mock = Mock::new(site! {
        "/robots.txt" => text("User-agent: *\nDisallow: /banned"),
        "/" => html(body.clone()),
    });
    let project = Project::new();
    render(&project, &mock.url("/"), &["--cookie", "a=b", "--exclude", "excluded"]);
    assert_eq!(project.find(&["borrowed"]), ["/"]);
    let paths = Vec::from_iter(BTreeSet::from_iter(mock.paths()));
    assert_eq!(paths, ["/", "/allowed", "/llms.txt", "/robots.txt", "/sitemap.xml"]);
    assert!(mock.hits().iter().all(|hit| hit.header("cookie") == Some("a=b")));
    assert_eq!(other.paths(), ["/robots.txt", "/lib.js"]);
    assert!(other.hits().iter().all(|hit| hit.header("cookie").is_none()));
    tcp.set_nonblocking(true).and(udp.set_nonblocking(true)).unwrap();
    assert!(tcp.accept().is_err() && udp.recv(&mut [0; 64]).is_err());
}

#[test]
#[ignore = "needs Chromium"]
fn pages_that_spin_or_never_settle_are_named_and_keep_their_copy() {
    let start = || page("Start", ["spins", "restless"]);
    let mock = Mock::new(
        site! { "/" => start(), "/spins" => leaf("good"), "/restless" => leaf("good too") },
    );
    let project = Project::new();
    project.ok(&["crawl", &mock.url("/")]);
    mock.change(site! {
        "/" => start(),
        "/spins" => shell("for (;;);"),
        "/restless" => shell("let text = ''; Object.defineProperty(Text.prototype, 'data', { get: () => text += 'x' }); app.append('x')"),
    });
    assert_eq!(project.json(&["crawl", "--render", "--timeout", "5"])["failed"], 2);
    for name in ["spins", "restless"] {
        assert!(project.ok(&["explain", name]).contains("did not settle within 5 s"));
    }
    assert_eq!(project.find(&["good"]).len(), 2);
}

#[test]
#[ignore = "needs Chromium"]
fn what_a_refusal_or_a_broken_script_leaves_of_a_page_does_not_replace_it() {
    let framed = |script: &str| {
        html(format!("<nav><a href=/>Home</a></nav><main id=app></main><script>{script}</script>"))
    };
    let start = || page("Start", ["posts", "breaks"]);
    let (project, mock) = (
        Project::new(),
        Mock::new(site! {
            "/" => start(),
            "/posts" => framed("app.innerText = 'Quinces ripen late'"),
            "/breaks" => framed("app.innerText = 'Quinces keep until the spring'"),
        }),
    );
    render(&project, &mock.url("/"), &[]);
    mock.change(site! {
        "/" => start(),
        "/posts" => framed("fetch('api', { method: 'POST' }).catch(() => app.append('Something went wrong'))"),
        "/breaks" => framed("absent()"),
    });
    assert_eq!(project.json(&["crawl"])["failed"], 2);
    assert!(project.ok(&["explain", "posts"]).contains("only GET"));
    assert!(project.ok(&["explain", "breaks"]).contains("absent is not defined"));
    assert_eq!(project.find(&["quinces"]).len(), 2);
}

#[test]
#[ignore = "needs Chromium"]
fn a_page_that_fills_the_memory_costs_only_itself() {
    let mock = Mock::new(site! {
        "/" => page("Start", ["greedy", "modest"]),
        "/greedy" => shell("const all = []; while (all.length < 24) all.push(new Uint8Array(1 << 26).fill(1)); for (;;);"),
        "/modest" => shell("app.innerText = 'modest words'"),
    });
    let project = Project::new();
    render(&project, &mock.url("/"), &[]);
    assert!(project.ok(&["explain", "greedy"]).contains("MiB of memory"));
    assert_eq!(project.find(&["words"]), ["modest"]);
}

#[test]
#[ignore = "needs Chromium"]
fn a_browser_that_dies_is_reported_and_replaced() {
    let (project, mock) =
        (Project::new(), Mock::new(site! { "/" => shell("app.innerText = 'words'") }));
    install(
        &project,
        "once",
        "#!/bin/sh\ntest -e died || { touch died; exit 3; }\nexec chromium \"$@\"",
    );
    let summary = render(&project, &mock.url("/"), &["--browser", "./once"]);
    let warning = summary["sites"][0]["warnings"][0].as_str().unwrap();
    assert!(
        warning.starts_with(&mock.url("/")) && warning.contains("the browser died"),
        "{warning}"
    );
    assert_eq!(project.find(&["words"]), ["/"]);
}

/// Whether any process names `folder` in its arguments.
fn is_in_use(folder: &Path) -> bool {
    let commands = fs::read_dir("/proc").unwrap().flatten().map(|it| it.path().join("cmdline"));
    let mut commands = commands.filter_map(|path| fs::read_to_string(path).ok());
    commands.any(|command| command.contains(folder.to_str().unwrap()))
}

#[test]
#[ignore = "needs Chromium"]
fn no_process_or_profile_outlives_a_crawl_however_it_ends() {
    for signal in ["INT", "KILL"] {
        let spin = "const it = new XMLHttpRequest(); it.open('GET', 'running', false); it.send(); for (;;);";
        let (project, mock) = (Project::new(), Mock::new(site! { "/" => shell(spin) }));
        let scratch = tempfile::tempdir().unwrap();
        let mut command = project.command(&[&["crawl", &mock.url("/")], &PATIENT[..]].concat());
        let crawl =
            Running(command.env("TMPDIR", scratch.path()).stderr(Stdio::null()).spawn().unwrap());
        eventually(|| mock.count("/running") > 0);
        assert!(is_in_use(scratch.path()));
        let kill = format!("kill -s {signal} {}", crawl.0.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        eventually(|| {
            !is_in_use(scratch.path()) && scratch.path().read_dir().unwrap().count() == 0
        });
    }
}

#[test]
#[ignore = "needs Chromium, and docsify from `npm ci`"]
fn a_docsify_site_is_searchable_by_section_as_a_folder_and_on_the_web() {
    let docsify = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../node_modules/docsify");
    let project = Project::new();
    project.write("docs/docsify.js", fs::read(docsify.join("dist/docsify.min.js")).unwrap());
    project.write(
        "docs/index.html",
        "<!doctype html><meta charset=utf-8><div id=app></div>
        <script>window.$docsify = { loadSidebar: true, subMaxLevel: 2 }</script>
        <script src=docsify.js></script>",
    );
    project.write("docs/_sidebar.md", "- [Home](/)\n- [Guide](trees/guide.md)\n- [Key](.env.md)");
    project.write("docs/.env.md", "# Key\n\nhush");
    project.write("docs/README.md", "# Orchard\n\nA handbook.\n\n## Soil\n\nLoam is best.");
    project.write("docs/trees/guide.md", "# Guide\n\nTrees.\n\n## Winter pruning\n\nUse a saw.");
    let folder = project.path("docs");
    let mock = Mock::new(move |hit| match hit.path.as_str() {
        "/" => Some(html(fs::read(folder.join("index.html")).ok()?)),
        "/docsify.js" => Some(script(&fs::read_to_string(folder.join("docsify.js")).ok()?)),
        "/.env.md" => None,
        path => Some(text(fs::read(folder.join(&path[1..])).ok()?)),
    });
    for (source, shell) in [("docs", "index.html"), (&mock.url("/"), &mock.url("/"))] {
        assert_eq!(render(&project, source, &["--site", "s"])["pages"], 2, "{source}");
        assert_eq!(best_url(&project, "loam"), format!("{shell}#/?id=soil"));
        let section = best_url(&project, "saw");
        assert_eq!(section, format!("{shell}#/trees/guide?id=winter-pruning"));
        let shown = project.ok(&["show", &section]);
        assert!(shown.contains("Use a saw") && !shown.contains("Trees."), "{shown}");
        project.ok(&["remove", "s"]);
    }
}
