//! Topic crawls that start from the results of a search endpoint.

use serde_json::{Value, json};
use trawline_mock::{Mock, Reply, html, leaf, page, site, status, text, typed};

use crate::harness::{Project, sorted, strings};

fn answer(json: &Value) -> Reply {
    typed("application/json", json.to_string())
}

#[test]
fn searxng_results_are_crawled_on_their_own_hosts_under_the_usual_rules() {
    let other = Mock::new(|_| Some(leaf("Elsewhere")));
    let outside = other.url("/outside");
    let zoo = Mock::new(site! {
        "/robots.txt" => text("User-agent: *\nDisallow: /banned"),
        "/animals/otter" => page("Otters", ["/food", &outside]),
        "/food" => leaf("Otters eat fish"),
    });
    let (private, banned) = (other.by_name("/private"), zoo.url("/banned"));
    let results = [&zoo.url("/animals/otter#top"), &private, &banned, "mailto:a@example.com"];
    let results = json!({ "results": results.map(|url| json!({ "url": url })) });
    let searxng = Mock::new(move |_| Some(answer(&results)));

    let project = Project::new();
    let source = format!("searxng:{}", searxng.url("/search?language=en"));
    project.ok(&["crawl", &source, "--topic", "otter & otters", "--header", "x-key: hush"]);
    assert_eq!(searxng.paths(), ["/search?language=en&q=otter+%26+otters&format=json"]);
    assert_eq!(searxng.hits()[0].header("x-key"), Some("hush"));
    assert!(zoo.hits().iter().all(|hit| hit.header("x-key").is_none()));
    assert!(other.hits().is_empty());
    let pages = sorted(strings(&project.lines(&["pages"]), "url"));
    assert_eq!(pages, [zoo.url("/animals/otter"), zoo.url("/food")]);
    let explained = project.lines(&["explain", &private, &banned, &other.url("/outside")]);
    assert_eq!(strings(&explained, "status"), ["private_address", "robots", "out_of_scope"]);
}

#[test]
fn mediawiki_results_are_read_by_rank_and_asked_for_again_by_a_recrawl() {
    let wiki = Mock::new(|hit| {
        let host = hit.header("host")?;
        let result = |index: u32, name| json!({ "index": index, "fullurl": format!("http://{host}/wiki/{name}") });
        let pages = [result(2, "Mink"), result(1, "Lutra")];
        if hit
            .path
            .starts_with("/w/api.php?action=query&generator=search&gsrsearch=otter&gsrwhat=text&")
        {
            return Some(answer(&json!({ "batchcomplete": true, "query": { "pages": pages } })));
        }
        hit.path.starts_with("/wiki/").then(|| leaf(&format!("An otter at {}", hit.path)))
    });
    let (project, source) = (Project::new(), format!("mediawiki:{}", wiki.url("/w/api.php")));
    project.ok(&["crawl", &source, "--topic", "otter", "--max-pages", "1"]);
    assert_eq!(project.find(&["otter"]), ["wiki/Lutra"]);
    assert_eq!(project.json(&["crawl", "--max-pages", "2"])["added"], 1);
}

#[test]
fn an_endpoint_without_results_is_a_failure_that_names_its_remedy() {
    let mock = Mock::new(|hit| match hit.path.split('?').next()? {
        "/closed" => Some(status(403)),
        "/page" => Some(html("<p>Search")),
        "/none" => Some(answer(&json!({ "batchcomplete": true }))),
        "/error" => Some(answer(&json!({ "error": { "info": "You need read permission" } }))),
        _ => None,
    });
    let project = Project::new();
    for (api, path, remedy) in [
        ("searxng", "/closed", "search.formats"),
        ("searxng", "/none", "not a list of results"),
        ("mediawiki", "/page", "w/api.php"),
        ("mediawiki", "/none", "found nothing for \"otter\""),
        ("mediawiki", "/error", "You need read permission"),
    ] {
        let source = format!("{api}:{}", mock.url(path));
        let message = project.fails(1, &["crawl", &source, "--topic", "otter"]);
        assert!(message.contains(remedy), "{message}");
    }
    assert!(
        project.fails(2, &["crawl", &format!("searxng:{}", mock.url("/"))]).contains("--topic")
    );
}
