//! Builds that several processes share, rebuilds, and clearing away.

use trawline_index::OpenSearchIndex;
use trawline_model::index::Index;
use trawline_model::index::KeptSites;
use trawline_model::{Generation, StoreError};

use super::{Scratch, administer, server};
use crate::fixture::{build, facts, page, pages, query};

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn workers_may_repeat_each_other_and_a_late_one_changes_nothing() {
    let (scratch, site) = (Scratch::new(), pages(&[("a", "red ant"), ("b", "red bee")]));
    let (publisher, worker) = (scratch.index(""), scratch.index(""));
    let abandoned = publisher.build(Generation(0)).unwrap();
    let frozen = worker.join(&abandoned.build_id().unwrap()).unwrap();
    let builder = publisher.build(Generation(0)).unwrap();
    let build_id = builder.build_id().unwrap();
    let writers = [(); 2].map(|()| worker.join(&build_id).unwrap());
    for writer in &writers {
        for page in site.iter().chain([&page("unwanted", "red cow")]) {
            writer.put(&page.indexed()).unwrap();
        }
        writer.flush().unwrap();
    }
    builder.finish(facts(&site), &KeptSites::default()).unwrap();

    for late in [&frozen, &writers[0]] {
        late.put(&page("a", "red deer").indexed()).unwrap();
        assert!(matches!(late.flush(), Err(StoreError::BuildEnded)));
    }
    assert!(matches!(worker.join(&build_id), Err(StoreError::BuildEnded)));
    assert!(matches!(
        abandoned.finish(Vec::new(), &KeptSites::default()),
        Err(StoreError::BuildEnded)
    ));
    assert_eq!(
        query(&["red"]).texts(&*worker.open(Generation(1)).unwrap()),
        ["red ant", "red bee"]
    );
    assert_eq!(scratch.indexes().len(), 1);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn a_build_that_lacks_a_page_is_not_finished() {
    let scratch = Scratch::new();
    let index = scratch.index("");
    assert!(
        index
            .build(Generation(0))
            .unwrap()
            .finish(facts(&[page("a", "red")]), &KeptSites::default())
            .is_err()
    );
    assert!(index.open(Generation(1)).is_err());
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn only_changed_pages_are_written_and_a_generation_that_is_cleared_away_says_so() {
    let scratch = Scratch::new();
    let index = scratch.index("linger=0");
    let old = build(&index, 0, &pages(&[("a", "red ant"), ("b", "red bee"), ("c", "red cow")]));
    build(&index, 1, &pages(&[("a", "red ant"), ("b", "red bat")]));
    index.retain(Generation(2));
    assert!(
        query(&["red"]).try_on(&*old).is_err_and(|error| error.is_transient()) && old.is_stale()
    );
    assert_eq!([scratch.count("", "since:1"), scratch.count("", "since:2")], [1, 1]);
    // The page that has not changed, and its stored fields.
    assert_eq!(scratch.count(".1*", "since:1"), 2);
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn another_number_of_shards_is_built_beside_the_old_index_and_then_replaces_it() {
    let (scratch, site) = (Scratch::new(), pages(&[("a", "red ant")]));
    let old = build(&scratch.index(""), 0, &site);
    scratch.index("").retain(Generation(1));
    let index = scratch.index("shards=2&replicas=2&linger=0");
    assert!(!index.is_current(Generation(1)));
    build(&index, 1, &site);
    assert_eq!((scratch.indexes().len(), query(&["red"]).on(&*old).total), (2, 1));

    index.retain(Generation(2));
    let [only] = &scratch.indexes()[..] else { panic!("the old index is still there") };
    let settings = &only["settings"]["index"];
    assert_eq!([&settings["number_of_shards"], &settings["number_of_replicas"]], ["2", "2"]);
    assert_eq!(scratch.count("", "since:2"), 1);
    assert!(scratch.index("").is_current(Generation(2)));
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn an_index_that_is_damaged_outdated_or_deleted_is_stale_and_is_built_afresh() {
    let (scratch, site) = (Scratch::new(), pages(&[("a", "red ant"), ("b", "red bee")]));
    let index = scratch.index("linger=0");
    let damage = || {
        let query = r#"{"query": {"term": {"id": "b"}}}"#;
        administer("POST", &format!("{}/_delete_by_query?refresh=true", scratch.0), query);
    };
    let outdate = || {
        let stamp = r#"{"_meta": {"trawline": {"store": "store", "versions": "0"}}}"#;
        administer("PUT", &format!("{}/_mapping", scratch.0), stamp);
    };
    let harms: [&dyn Fn(); 3] = [&damage, &outdate, &|| scratch.delete()];
    build(&index, 0, &site);
    for (generation, harm) in (1..).zip(harms) {
        index.retain(Generation(generation));
        harm();
        assert!(matches!(index.open(Generation(generation)), Err(StoreError::StaleIndex(_))));
        assert_eq!(query(&["red"]).ids(&*build(&index, generation, &site)), ["a", "b"]);
    }
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn an_index_of_another_store_or_another_program_is_refused() {
    let (ours, theirs) = (Scratch::new(), Scratch::new());
    build(&ours.index(""), 0, &[page("a", "red")]);
    administer(
        "PUT",
        &format!("{}.logs", theirs.0),
        &format!(r#"{{"aliases": {{"{}": {{}}}}}}"#, theirs.0),
    );
    for (Scratch(name), says) in [(&ours, "another store's"), (&theirs, "not Trawline's")] {
        let error =
            OpenSearchIndex::connect(&format!("{}/{name}", server()), "other").err().unwrap();
        assert!(!error.is_transient() && error.to_string().contains(says), "{error}");
    }
}
