//! Credentials, login pages, proxies, certificates and private addresses.

use trawline_crawl::Credentials;
use trawline_crawl::fetch::is_public;
use trawline_model::Status;

use crate::harness::{Bench, assert_says, crawl, folder, name};
use crate::mock::{Mock, Reply, html, leaf, page, redirect, site};

fn login_form() -> Reply {
    html(
        "<title>Sign in</title><form><input name=user><input type=password><button>Go</button></form>",
    )
}

fn secrets() -> Credentials {
    Credentials {
        headers: vec!["X-Token: hush-1".into(), "Cookie: b=hush-2".into()],
        cookies: vec!["a=hush-3".into()],
        basic_auth: Some("ann:hush".into()),
        ..Credentials::default()
    }
}

#[test]
fn credentials_go_to_their_origin_alone_and_are_never_stored() {
    let other = Mock::new(site! { "/" | "/landing" => leaf("Other") });
    let (link, landing) = (other.url("/"), other.url("/landing"));
    let mock = Mock::new(
        site! { "/" => page("Home", [&link, "out", "logout"]), "/out" => redirect(&landing) },
    );
    let mut bench = Bench::new(&mock.url("/")).with(|o| o.follow_external = true);
    bench.credentials = secrets();
    assert_eq!(bench.crawl().indexed().len(), 3);
    for hit in mock.hits() {
        let sent = ["x-token", "cookie", "authorization"].map(|name| hit.header(name).unwrap());
        assert_eq!(sent, ["hush-1", "a=hush-3; b=hush-2", "Basic YW5uOmh1c2g="]);
    }
    assert_eq!(mock.count("/logout"), 0);
    assert!(other.hits().iter().all(|hit| {
        ["x-token", "cookie", "authorization"].iter().all(|name| hit.header(name).is_none())
    }));
    let paths = std::fs::read_dir(&bench.folder).unwrap().map(|entry| entry.unwrap().path());
    for file in paths.filter(|path| path.is_file()) {
        assert!(!String::from_utf8_lossy(&std::fs::read(file).unwrap()).contains("hush"));
    }
}

#[test]
fn credentials_stay_behind_when_the_start_url_moves() {
    let new = Mock::new(site! { "/" => leaf("Home") });
    let moved = new.url("/");
    let old = Mock::new(site! { "/" => redirect(&moved) });
    let mut bench = Bench::new(&old.url("/"));
    bench.credentials = secrets();
    assert_eq!(bench.crawl().indexed(), ["/"]);
    assert!(new.hits().iter().all(|hit| hit.header("x-token").is_none()));
}

#[test]
fn a_malformed_credential_is_named_but_not_shown() {
    let mock = Mock::new(|_| None);
    let none = Credentials::default;
    for (option, credentials) in [
        ("--header", Credentials { headers: vec!["Bearer hush".into()], ..none() }),
        ("--header", Credentials { headers: vec!["A: hush\r\nB: c".into()], ..none() }),
        ("--cookie", Credentials { cookies: vec!["hush".into()], ..none() }),
        ("--basic-auth", Credentials { basic_auth: Some("hush".into()), ..none() }),
        ("--proxy", Credentials { proxy: Some("http://ann:hush@".into()), ..none() }),
    ] {
        let mut bench = Bench::new(&mock.url("/"));
        bench.credentials = credentials;
        let error = bench.error();
        assert!(error.contains(option) && !error.contains("hush"), "{error}");
    }
}

#[test]
fn a_redirect_to_a_login_page_is_a_failure_but_one_to_a_page_about_logins_is_not() {
    let sso = Mock::new(|_| None);
    let authorize = sso.by_name("/oauth2/authorize?state=hush");
    let mock = Mock::new(site! {
        "/" => page("Home", ["a", "b", "c", "auth/d", "old"]),
        "/a" => redirect("/login?next=%2Fa"),
        "/b" => redirect("/users/sign_in"),
        "/c" => redirect(&authorize),
        "/auth/d" => redirect("/signin"),
        "/signin" => html("<title>Sign in | Acme</title><a href=/go>Use your company account</a>"),
        "/old" => redirect("/guide/login"),
        "/users/sign_in" => login_form(),
        "/guide/login" => leaf("How to log in"),
    });
    let found = crawl(&mock.url("/"));
    assert_eq!(found.ids(Status::Denied), ["a", "auth/d", "b", "c"]);
    assert_eq!(found.indexed(), ["/", "guide/login"]);
    assert!(sso.hits().is_empty() && !found.fetch_status("c").detail.contains("hush"));
    assert_says(&Bench::new(&mock.url("/b")).error(), &["login page", "--cookie"]);
}

#[test]
fn pages_behind_an_expired_session_fail_whatever_the_login_page_is_called() {
    let mock = Mock::new(site! { "/" => page("Home", ["a", "b"]), "/a" | "/b" => leaf("Private") });
    let bench = Bench::new(&mock.url("/"));
    bench.crawl();
    mock.change(site! { "/" | "/a" => redirect("/portal"), "/portal" | "/b" => login_form() });
    assert_eq!(bench.crawl().ids(Status::Denied), ["/", "a", "b"]);
    assert_eq!(mock.count("/portal"), 1);
}

#[test]
fn a_start_url_that_a_client_named_is_guarded_at_each_connection() {
    let mock = Mock::new(site! { "/" => leaf("Inner") });
    for url in [mock.url("/"), mock.by_name("/")] {
        assert_says(&Bench::new(&url).with(|o| o.guard_start = true).error(), &["--allow-host"]);
    }
    assert!(mock.hits().is_empty());
    let allowed = Bench::new(&mock.by_name("/")).with(|o| {
        (o.guard_start, o.allow_hosts) = (true, vec!["127.0.0.0/8".into()]);
    });
    assert_eq!(allowed.crawl().indexed().len(), 1);
}

#[test]
fn a_private_host_is_fetched_only_if_the_operator_named_it() {
    let inner = Mock::new(site! { "/" | "/landing" => leaf("Inner") });
    let (link, landing) = (inner.by_name("/"), inner.by_name("/landing"));
    let mock =
        Mock::new(site! { "/" => page("Home", [&link, "out"]), "/out" => redirect(&landing) });
    let bench = Bench::new(&mock.url("/")).with(|o| o.follow_external = true);
    assert_eq!(bench.crawl().ids(Status::PrivateAddress).len(), 2);
    assert_says(&Bench::new(&mock.url("/out")).error(), &["--allow-host"]);
    assert!(inner.hits().is_empty());
    assert_eq!(
        bench.with(|o| o.allow_hosts = vec!["LOCALHOST:80".into()]).crawl().indexed().len(),
        3
    );
}

#[test]
fn an_ip_literal_is_checked_in_any_spelling() {
    let inner = Mock::new(|_| Some(leaf("Inner")));
    let links = ["127.0.0.1", "2130706433", "[::ffff:127.0.0.1]"]
        .map(|host| inner.url("/").replace("127.0.0.1", host));
    let mock = Mock::new(site! { "/" => page("Home", &links) });
    let found = Bench::new(&mock.by_name("/")).with(|o| o.follow_external = true).crawl();
    assert_eq!(found.ids(Status::PrivateAddress).len(), 2);
    assert!(inner.hits().is_empty());
}

#[test]
fn only_globally_routed_addresses_are_public() {
    let private = "0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.168.0.1 224.0.0.1 255.255.255.255 \
        :: ::1 fe80::1 fd00::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::";
    assert!(private.split_whitespace().all(|address| !is_public(address.parse().unwrap())));
    let public = ["1.2.3.4", "172.32.0.1", "100.128.0.1", "2a00::1", "::ffff:1.2.3.4"];
    assert!(public.iter().all(|address| is_public(address.parse().unwrap())));
}

#[test]
fn a_proxy_carries_every_request_and_does_not_lift_the_guard() {
    let origin = Mock::new(|_| None);
    let (home, inner) = (origin.url("/"), origin.by_name("/inner"));
    let proxy = Mock::new(move |hit| (hit.path == home).then(|| page("Home", [&inner])));
    let mut bench = Bench::new(&origin.url("/")).with(|o| o.follow_external = true);
    bench.credentials.proxy = Some(proxy.by_name("").replace("://", "://ann:hush@"));
    let found = bench.crawl();
    assert_eq!((found.indexed().len(), found.ids(Status::PrivateAddress).len()), (1, 1));
    assert!(
        proxy
            .hits()
            .iter()
            .all(|hit| hit.header("proxy-authorization") == Some("Basic YW5uOmh1c2g="))
    );
    assert!(origin.hits().is_empty());
}

#[test]
fn a_private_certificate_is_trusted_only_when_named() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let key = rustls::pki_types::PrivatePkcs8KeyDer::from(made.signing_key.serialize_der());
    #[expect(deprecated, reason = "the provider that the crawler uses")]
    let provider = rustls::crypto::ring::default_provider();
    let config = rustls::ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![made.cert.der().clone()], key.into());
    let mock = Mock::tls(config.unwrap(), site! { "/" => leaf("Home") });
    let files = folder(&[("ca.pem", made.cert.pem()), ("bad.pem", "text".into())]);
    let trusting =
        |file| Bench::new(&mock.url("/")).with(|o| o.ca_cert = Some(name(files.path().join(file))));
    assert_says(&Bench::new(&mock.url("/")).error(), &["certificate", "--ca-cert"]);
    assert_says(&trusting("bad.pem").error(), &["--ca-cert", "PEM"]);
    assert_eq!(trusting("ca.pem").crawl().indexed(), ["/"]);

    // Closing without notice ends a body, unless more of it was promised.
    mock.change(site! {
        "/" => crate::mock::raw("HTTP/1.0 200 OK\r\n\r\n<html><p>Home <a href=cut>on</a>"),
        "/cut" => crate::mock::raw("HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n<html><p>Cut"),
    });
    let found = trusting("ca.pem").crawl();
    assert_eq!((found.indexed(), found.status("cut")), (vec!["/"], Status::Unreachable));
}
