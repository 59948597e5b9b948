//! The order of hits.

use crate::harness::Project;

const FILLER: &str = "<p>Some other words stand here, to give the page a length.";

/// Asserts that `better` ranks above `worse`, whichever comes first by name.
#[track_caller]
fn assert_beats(query: &str, better: &str, worse: &str) {
    for (first, second) in [("a.html", "b.html"), ("b.html", "a.html")] {
        let page = |html| format!("<title>Page</title><main>{html}{FILLER}</main>");
        let project = Project::with_site([(first, page(better)), (second, page(worse))]);
        assert_eq!(project.find(&[query]), [first, second]);
    }
}

#[test]
fn a_heading_or_a_definition_beats_mentions() {
    let mentions = "<h2>Other</h2><p>The quota, and again the quota.";
    assert_beats("quota", "<h2>Quota</h2><p>A limit.", mentions);
    assert_beats("quota", "<dl><dt id=q>quota (integer)<dd>A limit.</dl>", mentions);
    assert_beats("quota", "<table><tr><th>Name<th>Use<tr><td>quota<td>A limit.</table>", mentions);
}

#[test]
fn a_heading_that_is_the_query_beats_one_that_holds_it() {
    assert_beats("drop view", "<h2>4.2. Drop views</h2>", "<h2>Drop view rules</h2>");
}

#[test]
fn a_phrase_beats_the_same_words_apart() {
    assert_beats(
        "connection pool",
        "<p>A connection pool is one we keep for speed.",
        "<p>A connection is one we keep for pool speed.",
    );
}

#[test]
fn a_page_is_found_by_what_links_call_it() {
    let project = Project::with_site([
        ("a.html", "<p>See the <a href=b.html#lock>GIL</a> for more.".to_owned()),
        ("b.html", format!("<h1>Threads</h1>{FILLER}<h2 id=lock>The big lock</h2>{FILLER}")),
    ]);
    assert_eq!(project.json(&["search", "gil"])["hits"][0]["url"], "b.html#lock");
    assert_eq!(project.find(&["gil", "--all"]), ["a.html"]);
}

#[test]
fn an_explanation_adds_up_to_its_score() {
    let project = Project::with_site([(
        "a.md",
        "# Keys\n\nRotate keys.\n\n## More keys\n\nRotate keys again.",
    )]);
    let hit = &project.json(&["search", "rotate keys", "--explain"])["hits"][0];
    let (parts, number) =
        (&hit["explanation"], |value: &serde_json::Value| value.as_f64().unwrap());
    let signals = parts["signals"].as_array().unwrap();
    let sum: f64 = signals.iter().map(|it| number(&it["value"]) * number(&it["weight"])).sum();
    assert!((sum * number(&parts["boost"]) - number(&hit["score"])).abs() < 1e-4);
    assert!(signals.iter().any(|it| it["name"] == "pairs" && number(&it["value"]) > 0.0));
    assert_eq!(hit["sections"].as_array().unwrap().len(), 1);
}

#[test]
fn pages_of_results_join_up_into_the_whole_ranking() {
    let page = |n: usize| {
        (format!("{n}.txt"), format!("alpha {} beta {}", "x ".repeat(n % 7), "y ".repeat(n)))
    };
    let project = Project::with_site((0..70).map(page));
    let paged = (0..70)
        .step_by(10)
        .flat_map(|offset| project.find(&["alpha beta", "--offset", &offset.to_string()]));
    assert_eq!(paged.collect::<Vec<_>>(), project.find(&["alpha beta", "-n", "70"]));
}

#[test]
fn a_snippet_comes_from_deep_in_a_long_section_but_never_from_nosnippet() {
    let page = format!(
        "<h1 id=top>Long</h1>{}<p data-nosnippet>needle hidden<p>The needle is here.",
        FILLER.repeat(400)
    );
    let hit = &Project::with_site([("a.html", page)]).json(&["search", "needle"])["hits"][0];
    let snippet = hit["snippet"].as_str().unwrap();
    assert!(snippet.contains("The needle is here.") && !snippet.contains("hidden"), "{snippet}");
    assert_eq!(hit["url"], "a.html#top");
}
