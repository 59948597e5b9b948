//! Sources, normal forms and ids.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use trawline_crawl::{Source, normalise, page_id, url_of};

use crate::harness::{assert_says, folder, name};

#[test]
fn spellings_of_one_url_share_a_form() {
    for (spelling, form) in [
        ("HTTP://Example.COM:80", "http://example.com/"),
        ("https://user:secret@example.com:443/a/./b/../c#part", "https://example.com/a/c"),
        ("http://example.com/%7euser/%c3%a9 x", "http://example.com/~user/%C3%A9%20x"),
        ("http://example.com/é?", "http://example.com/%C3%A9"),
        ("http://example.com/a%2fb?q=a%26b", "http://example.com/a%2Fb?q=a%26b"),
        ("http://example.com/?utm_source=x&page=2&gclid=y", "http://example.com/?page=2"),
        ("http://example.com/a;jsessionid=F00?PHPSESSID=1", "http://example.com/a"),
        ("http://example.com/?sid=0123456789abcdef0123", "http://example.com/"),
        (
            "http://example.com/?sid=42&session=keynote",
            "http://example.com/?sid=42&session=keynote",
        ),
    ] {
        assert_eq!(normalise(spelling).as_deref(), Some(form));
    }
    assert_eq!(normalise("mailto:a@example.com"), None);
}

#[test]
fn an_id_is_the_readable_path_below_the_root() {
    let root = "http://example.com/docs/";
    assert_eq!(
        page_id(root, "http://example.com/docs/caf%C3%A9%20menu.html?p=1"),
        "café menu.html?p=1"
    );
    assert_eq!(page_id(root, root), "/");
    assert_eq!(page_id(root, "http://example.com/blog"), "http://example.com/blog");
    assert_eq!(page_id("local://s/", "local://s/C%23%3F%25.md"), "C#?%.md");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn a_normal_form_is_stable_and_its_id_leads_back_to_it(path in "a([a-cA-C25é ./?#&=;\\\\|^]|%|%25|%2F|%20|%FF|%2e|%5C){0,12}") {
        let root = "http://example.com/docs/";
        let url = normalise(&format!("{root}{path}")).unwrap();
        prop_assert_eq!(&normalise(&url).unwrap(), &url);
        let id = page_id(root, &url);
        prop_assume!(id != "/");
        prop_assert_eq!(url_of(root, &id).unwrap(), url);
    }

    #[test]
    fn any_local_id_survives_its_url(id in "a\\PC{0,12}") {
        prop_assert_eq!(page_id("local://s/", &url_of("local://s/", &id).unwrap()), id);
    }
}

#[test]
fn a_password_in_a_url_becomes_a_credential_and_nothing_else() {
    let source = Source::parse("https://ann:p%40ss@www.example.com/Docs/v2/intro.html").unwrap();
    assert_eq!(source.canonical(), "https://www.example.com/Docs/v2/intro.html");
    assert_eq!(source.default_name(), "example.com-docs-v2");
    assert_eq!(source.credentials().basic_auth.as_deref(), Some("ann:p@ss"));
    assert!(!format!("{source:?} {:?}", source.credentials()).contains("ann"));
}

#[test]
fn a_path_is_named_after_its_last_telling_part() {
    let folder = folder(&[("My Manual/_build/html/Q&A.jsonl.gz", "")]);
    let parse = |path| Source::parse(&name(folder.path().join(path))).unwrap();
    assert_eq!(parse("My Manual/_build/html/").default_name(), "my-manual");
    let file = parse("My Manual/_build/../_build/html/Q&A.jsonl.gz");
    assert_eq!(file.default_name(), "q-a");
    assert_eq!(Source::parse(&file.canonical()).unwrap(), file);
}

#[test]
fn a_missing_source_says_what_may_have_been_meant() {
    let error = |text| Source::parse(text).unwrap_err().to_string();
    assert_says(&error("example.com/docs"), &["https://example.com/docs"]);
    assert_says(&error("./no-such-folder"), &["no-such-folder", "check the path"]);
    assert_says(&error("notes.md"), &["check the path"]);
    assert!(!error("ftp://ann:secret@example.com").contains("secret"));
    assert!(!error("ann:secret@example.com").contains("secret"));
}
