//! Who may use the server: readers on its own machine, the holder of the token, and visitors to `--public`.

use std::fs::File;

use serde_json::json;

use crate::harness::{Project, Reply, Server};

const TOKEN: &str = "correct-horse-battery";
const BEARER: &str = "Authorization: Bearer correct-horse-battery";
const FOREIGN: &str = "Origin: https://other.example";

/// The sites `open` and `backroom`. Only the second says "zymurgy", is German, or has `vault/`.
fn two_sites() -> Project {
    let project = Project::new();
    project.write("open/keys.md", "# Keys\n\nRotate the brewing keys monthly.");
    project.write("open/locks.md", "# Locks\n\nRotate the locks with the keys.");
    project
        .write("backroom/keys.md", "# Zymurgy keys\n\nRotate `zymurgy` keys. Zymurgy is brewing.");
    project.write("backroom/vault/a.html", "<html lang=de><h1>Zymurgy</h1><p>Rotate zymurgy keys.");
    project.ok(&["crawl", "open", "backroom"]);
    project
}

fn public(project: &Project, more: &[&str]) -> Server {
    project.serve(&[&["--token", TOKEN, "--public", "open", "--public", "later"], more].concat())
}

/// The header that sends back the cookie of a reply.
fn cookie(reply: &Reply) -> String {
    format!("Cookie: {}", reply.header("set-cookie").unwrap().split(';').next().unwrap())
}

#[test]
fn a_visitor_learns_nothing_of_a_private_sites_topic_tree() {
    let project = two_sites();
    project.write("probes/root.txt", "Mergers zymurgy\nOther locks\n");
    project.ok(&["classify", "backroom", "--probes", "probes"]);
    let server = public(&project, &[]);
    let search = |name, headers| {
        server.ask("GET", &format!("/api/search?q=keys&category={name}"), headers, "")
    };
    assert_eq!(search("Mergers", &[BEARER]).status, 200);
    let (guessed, wrong) = (search("Mergers", &[]), search("Nothing", &[]));
    assert_eq!(guessed.body.replace("Mergers", "Nothing"), wrong.body);
}

#[test]
fn on_loopback_no_other_page_or_proxy_reads_or_drives_the_server() {
    let project = two_sites();
    let mut server = project.serve(&[]);
    let token = server.token.take();
    let cross_site = ["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: document"];
    let strangers: [&[&str]; 6] = [
        &[FOREIGN],
        &["Origin: null"],
        &["Origin: http://127.0.0.1:1"],
        &["Sec-Fetch-Site: same-site"],
        &["Sec-Fetch-Site: cross-site", "Sec-Fetch-Dest: iframe"],
        &["X-Forwarded-For: 192.0.2.1"],
    ];
    for headers in strangers {
        for (method, path) in [("GET", "/api/search?q=keys"), ("DELETE", "/api/sites/open")] {
            let reply = server.ask(method, path, headers, "");
            assert_eq!(reply.status, 403, "{method} {headers:?}");
            assert_eq!(reply.header("access-control-allow-origin"), None);
        }
    }
    assert_eq!(server.ask("GET", "/?q=keys", &cross_site, "").status, 200);
    assert_eq!(server.ask("POST", "/api/sites/open/recrawl", &cross_site, "").status, 403);
    server.token = token;
    assert_eq!(server.get("/api/jobs").json(), json!([]));
}

#[test]
fn without_the_token_nobody_on_loopback_changes_fetches_or_sees_what_is_private() {
    let project = two_sites();
    let mut server = project.serve(&["--log-searches", "--allow-host", "127.0.0.1"]);
    let token = server.token.take();
    let fetch = format!("GET /api/extract?url=http://{}/login", server.host);
    let refused = [
        "POST /api/jobs",
        "GET /api/jobs",
        "POST /api/jobs/1/stop",
        "POST /api/sites/open/recrawl",
        "DELETE /api/sites/open",
        "GET /api/audit/searches",
        "DELETE /api/audit/searches",
        "GET /audit/searches",
        "GET /audit/searches/download",
        "POST /api/audit/checks",
        "POST /audit/searches/clear",
        "GET /sites",
        "POST /sites",
        "GET /sites/open",
        "POST /sites/open/remove",
        "GET /posts",
        "POST /posts",
        &fetch,
    ];
    for request in refused {
        let (method, path) = request.split_once(' ').unwrap();
        // This is all that nginx sends with `proxy_http_version 1.1`.
        let head = format!("Host: {}\r\nConnection: close\r\nContent-Length: 0", server.host);
        assert_eq!(
            server.send(&format!("{request} HTTP/1.1\r\n{head}\r\n\r\n")).status,
            401,
            "{path}"
        );
        if !path.starts_with("/api/") {
            let page = server.ask(method, path, &["Accept: text/html"], "");
            assert!(page.header("location").unwrap().starts_with("/login?"), "{request}");
        }
    }
    for path in ["/api/search?q=keys&explain", "/api/export", "/api/sites", "/audit", "/metrics"] {
        assert_eq!(server.get(path).status, 200, "{path}");
    }
    server.token = token;
    assert_eq!(server.get("/api/jobs").json(), json!([]));
    assert_eq!(server.get("/posts").header("cache-control"), Some("no-store"));
    assert_eq!(server.ask("DELETE", "/api/sites/open", &[], "").status, 202);
}

#[test]
fn a_proxy_that_rewrites_the_host_and_adds_no_header_is_refused_if_anything_gives_it_away() {
    let project = two_sites();
    let server = project.serve(&[]).without_token();
    let status = |headers: &[&str]| server.ask("GET", "/api/sites", headers, "").status;
    let own_page = "Sec-Fetch-Site: same-origin";
    assert_eq!(status(&["Connection: close"]), 403);
    assert_eq!(status(&[own_page, "Referer: https://search.example/sites"]), 403);
    assert_eq!(status(&[own_page, "Origin: https://search.example"]), 403);
    assert_eq!(status(&[own_page, "Referer: http://localhost:8000/sites"]), 200);
    let direct = "GET /api/sites HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n";
    assert_eq!(server.send(direct).status, 200);
}

#[test]
fn with_a_token_every_endpoint_but_health_needs_it() {
    let project = two_sites();
    let server = project.serve(&["--token", TOKEN]);
    let api = server.ask("GET", "/api/openapi.json", &[BEARER], "").json();
    for (path, item) in api["paths"].as_object().unwrap() {
        for method in item.as_object().unwrap().keys() {
            let reply = server.ask(&method.to_uppercase(), &path.replace(['{', '}'], ""), &[], "");
            assert_eq!(reply.status, if path == "/api/health" { 200 } else { 401 }, "{path}");
        }
    }
    for path in ["/", "/metrics", "/mcp", "/read/open/keys.md", "/api/openapi.json", "/nothing"] {
        assert_eq!(server.get(path).header("www-authenticate"), Some("bearer"), "{path}");
    }
    let proxied = [BEARER, "X-Forwarded-For: 192.0.2.1"];
    assert_eq!(server.ask("GET", "/api/search?q=zymurgy", &proxied, "").json()["total"], 2);
}

#[test]
fn the_printed_address_signs_the_operator_in() {
    let project = two_sites();
    let server = project.serve_with(&["--public", "open"], |command| {
        command.stderr(File::create(project.path("log")).unwrap());
    });
    let (log, token) = (project.read("log"), project.read(".trawline/server.token"));
    assert_eq!(log.matches(token.trim()).count(), 1);
    let path = log.split_once(&server.host).unwrap().1.lines().next().unwrap();
    let signed_in = server.get(path);
    assert_eq!(signed_in.header("location"), Some("/"));
    assert_eq!(server.get("/api/jobs").status, 401);
    assert_eq!(server.ask("GET", "/api/jobs", &[&cookie(&signed_in)], "").status, 200);
    assert_eq!(server.get("/login/token?token=guess").header("set-cookie"), None);
    assert!(!project.fails(2, &["serve", "--token", "sh0rt"]).contains("sh0rt"));
}

#[test]
fn a_log_that_is_saved_in_a_public_folder_does_not_give_the_token_away() {
    let project = two_sites();
    let server = project.serve_with(&["--public", "open"], |command| {
        command.stderr(File::create(project.path("log")).unwrap());
    });
    project.write("open/log.txt", project.read("log"));
    project.ok(&["crawl", "open"]);
    let token = project.read(".trawline/server.token");
    for path in ["/api/search?q=operator", "/api/show?url=log.txt"] {
        let body = server.get(path).body;
        assert!(body.contains("Sign in as") && !body.contains(token.trim()), "{body}");
    }
}

#[test]
#[cfg(unix)]
fn the_token_file_is_its_owners_alone_and_holds_while_any_server_runs() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = two_sites();
    let file = project.path(".trawline/server.token");
    project.write("elsewhere", "untouched");
    std::fs::create_dir_all(project.path(".trawline")).unwrap();
    symlink(project.path("elsewhere"), &file).unwrap();
    let (first, second) = (project.serve(&[]), project.serve(&[]));
    assert_eq!(project.read("elsewhere"), "untouched");
    assert_eq!(file.symlink_metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(first.token, second.token);
    assert_eq!([first.get("/api/jobs").status, second.get("/api/jobs").status], [200; 2]);
    let old = first.token.clone();
    drop((first, second));
    assert_ne!(project.serve(&[]).token, old);
}

#[test]
fn a_browser_signs_in_for_a_cookie_that_other_pages_cannot_use() {
    let project = two_sites();
    let server = project.serve(&["--token", TOKEN]);
    let asked = server.ask("GET", "/?q=keys", &["Accept: text/html"], "");
    assert_eq!(asked.header("location"), Some("/login?next=%2f%3fq%3dkeys"));
    let wrong = server.post("/login", "token=guess");
    assert_eq!(wrong.header("location"), Some("/login?failed=wrong&next=%2f"));
    for (next, led) in [("/?q=a", "/?q=a"), ("//other.example", "/"), ("/%09/other.example", "/")] {
        let reply = server.post("/login", &format!("token={TOKEN}&next={next}"));
        assert_eq!(reply.header("location"), Some(led));
    }
    let signed_in = server.post("/login", &format!("token={TOKEN}"));
    let (cookie, attributes) = signed_in.header("set-cookie").unwrap().split_once(';').unwrap();
    assert!(attributes.contains("httponly") && attributes.contains("samesite"));
    assert!(!cookie.contains(TOKEN));
    let cookie = format!("Cookie: theme=dark; {cookie}");
    assert_eq!(server.ask("GET", "/api/sites", &[&cookie], "").status, 200);
    assert_eq!(server.ask("DELETE", "/api/sites/open", &[&cookie, FOREIGN], "").status, 403);
    let signed_out = server.ask("POST", "/logout", &[&cookie], "");
    assert!(signed_out.header("set-cookie").unwrap().contains("max-age=0"));
    assert_eq!(server.ask("GET", "/api/sites", &[&cookie], "").status, 401);
    let form = [&*cookie, "Accept: text/html", "Referer: http://localhost/sites/open"];
    let late = server.ask("POST", "/sites/open/recrawl", &form, "");
    assert_eq!(late.header("location"), Some("/login?next=%2fsites%2fopen"));
}

#[test]
fn signing_out_ends_that_session_alone_on_every_server_and_after_a_restart() {
    let (project, token) = (two_sites(), TOKEN.repeat(2));
    let start = || project.serve(&["--token", &token]);
    let (first, second) = (start(), start());
    let [ended, kept] = [(); 2].map(|()| cookie(&first.post("/login", &format!("token={token}"))));
    assert_eq!(second.ask("POST", "/logout", &[&ended], "").status, 303);
    for server in [first, second, start()] {
        let status = |cookie: &str| server.ask("GET", "/api/jobs", &[cookie], "").status;
        assert_eq!([status(&ended), status(&kept)], [401, 200]);
    }
}

#[test]
fn a_cookie_holds_on_other_servers_with_the_same_token_unless_that_could_be_guessed() {
    let (project, long) = (two_sites(), TOKEN.repeat(2));
    for (token, other, status) in
        [(&*long, &*long, 200), (&long, &long[1..], 401), (TOKEN, TOKEN, 401)]
    {
        let signed_in =
            project.serve(&["--token", token]).post("/login", &format!("token={token}"));
        let other = project.serve(&["--token", other]);
        let reply = other.ask("GET", "/api/sites", &[&cookie(&signed_in)], "");
        assert_eq!(reply.status, status, "{token}");
    }
}

#[test]
fn guessing_the_token_is_soon_refused() {
    let server = Project::new().serve(&["--token", TOKEN]);
    let guess = || server.ask("GET", "/api/sites", &["Authorization: Bearer guess"], "");
    assert_eq!(guess().status, 401);
    let refusal = (0..1000).map(|_| guess()).find(|reply| reply.status == 429).unwrap();
    assert!(refusal.header("retry-after").is_some());
}

#[test]
fn nothing_tells_a_visitor_of_a_site_that_is_not_public() {
    let project = two_sites();
    let server = public(&project, &["--rate-limit", "1000"]);
    let paths = [
        "/api/search?q=rotate+keys",
        "/api/search?q=keys&category=Root",
        "/api/search?q=zymurgi",
        "/api/search?q=zymu",
        "/api/complete?q=zym",
        "/api/complete?q=rotate+z",
        "/api/recommend?text=How+do+I+rotate+brewing+keys",
        "/api/related?url=keys.md",
        "/api/show?url=keys.md",
        "/?q=rotate",
        "/",
    ];
    for path in paths {
        let reply = server.ask("GET", path, &[FOREIGN], "");
        assert_eq!(reply.status, 200, "{path}: {}", reply.body);
        assert_eq!(reply.header("access-control-allow-origin"), Some("*"));
        for secret in ["zymurgy", "vault", "backroom", "\"de\""] {
            assert!(!reply.body.to_lowercase().contains(secret), "{path}: {}", reply.body);
        }
    }
    assert_eq!(server.get("/api/search?q=rotate").json()["total"], 2);
    assert_eq!(server.get("/api/search?q=lockszymurgy").json()["corrected"], json!(null));
    assert_eq!(server.get("/api/recommend?text=zymurgy").json()["keywords"], json!([]));
    assert_eq!(server.ask("GET", "/api/search?q=rotate", &[BEARER], "").json()["total"], 4);

    for path in [
        "/api/search?q=keys&site=backroom",
        "/api/complete?q=k&site=open&site=backroom",
        "/api/show?url=keys.md&site=backroom",
        "/api/related?url=keys.md&from_site=backroom",
        "/api/recommend?text=keys&site=backroom",
        "/read/backroom/keys.md",
    ] {
        let (real, unreal) = (server.get(path), server.get(&path.replace("backroom", "absent")));
        assert_eq!(real.status, 404, "{path}");
        assert_eq!(
            real.body.replace("backroom", "absent"),
            unreal.body.replace("backroom", "absent")
        );
    }
    assert_eq!(server.get("/api/show?url=vault/a.html").status, 404);
    assert_eq!(server.get("/api/show?url=local://backroom/keys.md").status, 404);
}

#[test]
fn a_visitor_gets_the_same_answers_whatever_a_private_site_says() {
    let paths = [
        "/api/search?q=rotate+keys",
        "/api/search?q=rotating",
        "/api/search?q=rotate_keys",
        "/api/search?q=bre",
        "/api/search?q=monthlies+ledgerbok",
        "/api/search?q=ladgerbok",
        "/api/search?q=keys+-locks",
        "/api/complete?q=bre",
        "/api/recommend?text=How+do+I+rotate+brewing+keys",
        "/api/related?url=keys.md",
    ];
    let answers = |project: &Project, server: &Server, private_pages: usize| {
        for page in 0..private_pages {
            let text =
                "# Brewing\n\nRotating `rotate_keys -locks` breaks ladgerbook keys. Brevity.";
            project.write(&format!("backroom/{page}.md"), format!("{text} [Page {page}](0.md)"));
            project.ok(&["crawl", "backroom"]);
        }
        // The priors are scaled back to the public pages, which is exact but for rounding.
        let rounded = |reply: serde_json::Value| {
            let round =
                |part: &str| part.parse::<f32>().map_or(part.to_owned(), |it| format!("{it:.3}"));
            reply.to_string().split([':', ',', '}']).map(round).collect::<Vec<_>>().join(" ")
        };
        paths.map(|path| rounded(server.get(path).json()))
    };
    let project = Project::new();
    project.write(
        "open/keys.md",
        "# Keys\n\nRotate the brewing keys monthly, and the [locks](locks.md).",
    );
    project.write("open/locks.md", "# Locks\n\nRotate the locks with the keys. Bread and breaks.");
    project.write("open/ledger.md", "# Accounts\n\nThe ledgerbook lists bread and keys.");
    project.ok(&["crawl", "open"]);
    let server = public(&project, &["--rate-limit", "1000"]);
    let alone = answers(&project, &server, 0);
    assert!(alone.iter().all(|answer| answer.contains(".md") || answer.contains("bread")));
    for private_pages in [1, 4] {
        for (found, alone) in answers(&project, &server, private_pages).iter().zip(&alone) {
            assert_eq!(found, alone);
        }
    }
}

#[test]
fn what_a_private_site_calls_a_public_page_is_neither_found_nor_completed() {
    let project = Project::new();
    project.write("open/keys.md", "# Keys\n\nRotate the keys monthly.");
    project.write("open/locks.md", "# Locks\n\nThey need [latchkeys](keys.md).");
    project.write("backroom/a.md", "# Plan\n\nSee [zymurgy](https://open.example/keys.md) now.");
    project.ok(&["crawl", "open", "--site", "open", "--base-url", "https://open.example/"]);
    project.ok(&["crawl", "backroom"]);
    let server = public(&project, &[]);
    let inlinks = |page: &serde_json::Value| page["inlinks"].as_u64();
    assert_eq!(project.lines(&["pages"]).iter().filter_map(inlinks).max(), Some(1));
    assert_eq!(server.get("/api/search?q=latchkeys").json()["total"], 2);
    assert_eq!(server.get("/api/search?q=zymurgy").json()["total"], 0);
    assert_eq!(server.get("/api/complete?q=zym").json()["completions"], json!([]));
}

#[test]
fn a_visitor_gets_only_the_public_endpoints_and_small_bodies() {
    let project = two_sites();
    let server = public(&project, &[]);
    for path in ["/api/sites", "/api/pages", "/api/explain?url=a", "/api/export", "/api/jobs"] {
        let reply = server.ask("GET", path, &[FOREIGN], "");
        assert_eq!((reply.status, reply.header("access-control-allow-origin")), (401, None));
    }
    assert_eq!(server.get("/api/search?q=keys&explain").status, 403);
    assert_eq!(server.get("/api/recommend?text=keys&keywords_from=**").status, 403);
    for path in ["/api/search?q=keys", "/api/related?url=keys.md", "/?q=keys"] {
        assert_eq!([100, 101].map(|n| server.get(&format!("{path}&n={n}")).status), [200, 400]);
    }
    assert_eq!(server.post("/api/recommend", "rotate keys").status, 200);
    assert_eq!(server.post("/api/recommend", &"a".repeat((64 << 10) + 1)).status, 413);
    let asks = [FOREIGN, "Access-Control-Request-Method: POST"];
    assert_eq!(server.ask("OPTIONS", "/api/recommend", &asks, "").status, 204);
    assert_eq!(server.ask("OPTIONS", "/api/jobs", &asks, "").status, 401);
}

#[test]
fn a_visitor_sees_nothing_while_no_public_site_is_published() {
    let project = two_sites();
    let server = project.serve(&["--token", TOKEN, "--public", "later"]);
    assert_eq!(server.get("/api/search?q=keys").status, 503);
    assert_eq!(server.get("/api/show?url=locks.md").status, 404);
}

#[test]
fn visitors_are_rate_limited_whatever_address_they_claim_and_the_operator_is_not() {
    let project = two_sites();
    let server = public(&project, &["--rate-limit", "1"]);
    let search = |header: &str| server.ask("GET", "/api/complete?q=k", &[header], "");
    let mut replies = (0..250).map(|number| search(&format!("X-Forwarded-For: 192.0.2.{number}")));
    let refusal = replies.find(|reply| reply.status == 429).unwrap();
    assert_eq!(refusal.header("retry-after"), Some("1"));
    assert_eq!(refusal.header("access-control-allow-origin"), Some("*"));
    assert!((0..20).all(|_| search(BEARER).status == 200));
}
