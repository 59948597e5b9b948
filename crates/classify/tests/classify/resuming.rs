use std::fs;
use std::io::Write;

use serde_json::json;
use trawline_classify::remote::{Remote, RemoteOptions};
use trawline_classify::{Database, classify};

use crate::mock::{Mock, ok};
use crate::{assert_fails, probe, small_tree, thresholds};

#[test]
fn a_broken_run_goes_on_from_its_answers_and_a_complete_one_leaves_none() {
    let mock = Mock::new(|request, before| match before {
        2 => ok("quota used up").with_status(403),
        _ => ok(json!({ "total": if request.get("q") == "league" { 9 } else { 0 } })),
    });
    let (caches, tree) = (tempfile::tempdir().unwrap(), small_tree());
    let open = || {
        Remote::open(&format!("trawline:{}", mock.url), &RemoteOptions::default(), caches.path())
            .unwrap()
    };
    assert_fails(
        classify(&tree, &mut open(), thresholds(0.6, 1.0), 0),
        &["\"league\"", "quota used up", "cached (2)"],
    );

    // As if the run had been killed in the middle of a line.
    let cache = fs::read_dir(caches.path()).unwrap().next().unwrap().unwrap().path();
    write!(fs::File::options().append(true).open(cache).unwrap(), "\n[{{\"secs").unwrap();

    let mut remote = open();
    let result = classify(&tree, &mut remote, thresholds(0.6, 1.0), 0).unwrap();
    assert_eq!(
        (result.classification.categories, remote.cached()),
        (vec!["Root/Sports".to_owned()], 2)
    );
    let asked: Vec<_> = mock.requests().iter().map(|request| request.get("q")).collect();
    assert_eq!(asked, ["doctor", "heart rate", "league", "league"]);

    remote.discard_cache().unwrap();
    assert_eq!(fs::read_dir(caches.path()).unwrap().count(), 0);
}

#[test]
fn an_answer_is_reused_only_for_the_same_question() {
    let mock = Mock::saying(json!({ "total": 1 }));
    let caches = tempfile::tempdir().unwrap();
    let is_cached = |options: &RemoteOptions, top| {
        let mut remote =
            Remote::open(&format!("trawline:{}", mock.url), options, caches.path()).unwrap();
        remote.ask(&probe("heart"), top).unwrap();
        remote.cached() == 1
    };
    let plain = RemoteOptions::default();
    assert_eq!([0, 0, 4, 0].map(|top| is_cached(&plain, top)), [false, true, false, true]);
    assert!(!is_cached(&RemoteOptions { site: Some("docs".into()), ..plain.clone() }, 0));
    assert!(!is_cached(&RemoteOptions { fresh: true, ..plain }, 0));
}
