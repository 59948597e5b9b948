//! Published counts of real sites, with their right answers.

use std::path::PathBuf;

use serde_json::{Map, Value};
use trawline_classify::remote::{Remote, RemoteOptions};
use trawline_classify::{Tree, classify};

use crate::mock::{Mock, ok};
use crate::thresholds;

#[test]
#[ignore = "needs TRAWLINE_TEST_DATA"]
fn the_five_sites_of_the_course_get_their_exact_figures() {
    let data = PathBuf::from(std::env::var("TRAWLINE_TEST_DATA").unwrap()).join("classify");
    let tree = Tree::load(&data.join("course-probes")).unwrap();
    let sites: Map<String, Value> =
        serde_json::from_slice(&std::fs::read(data.join("course-counts.json")).unwrap()).unwrap();
    assert_eq!((sites.len(), tree.warnings()), (5, &[][..]));

    for (site, expected) in sites {
        let counts = expected["counts"].clone();
        let mock = Mock::new(move |request, _| {
            ok(format!("{{\"total\":{}}}", counts[request.get("q")].as_u64().unwrap_or(0)))
        });
        let caches = tempfile::tempdir().unwrap();
        let mut remote = Remote::open(
            &format!("trawline:{}", mock.url),
            &RemoteOptions::default(),
            caches.path(),
        )
        .unwrap();
        let result =
            classify(&tree, &mut remote, thresholds(0.6, 100.0), 0).unwrap().classification;

        assert_eq!(result.categories, [expected["classification"].as_str().unwrap()], "{site}");
        assert_eq!(result.nodes.len(), expected["coverage"].as_object().unwrap().len(), "{site}");
        for node in result.nodes {
            let name = node.path.rsplit('/').next().unwrap();
            assert_eq!(expected["coverage"][name], node.coverage, "{site}: {name}");
            let error = expected["specificity"][name].as_f64().unwrap() - node.specificity;
            assert!(error.abs() < 1e-12, "{site}: {name}");
        }
    }
}
