//! What a query finds.

use serde_json::json;

use crate::harness::{Project, sorted};

fn notes(pages: &[(&str, &str)]) -> Project {
    Project::with_site(pages.iter().map(|(name, text)| (format!("{name}.txt"), text)))
}

#[test]
fn where_page_n_lists_its_divisors_two_and_three_find_the_multiples_of_six() {
    let page = |n: u32| {
        let divisors =
            (1..=n).filter(|d| n.is_multiple_of(*d)).map(|d| format!("<a href={d}.html>{d}</a> "));
        (
            format!("{n}.html"),
            format!("<title>Number</title><p>Divisors: {}", divisors.collect::<Vec<_>>().concat()),
        )
    };
    let project = Project::with_site((1..=60).map(page));
    let found = project.find(&["2 3", "--all", "--order", "rank", "-n", "100"]);
    let by_rank = crate::harness::strings(&project.lines(&["pages"]), "id");
    let is_multiple =
        |id: &String| id.trim_end_matches(".html").parse::<u32>().unwrap().is_multiple_of(6);
    assert_eq!(found, by_rank.into_iter().filter(is_multiple).collect::<Vec<_>>());
    assert_eq!(project.json(&["search", "2 3", "--all", "-n", "1"])["total"], 10);
}

#[test]
fn all_takes_inflections_from_any_section_and_guesses_nothing() {
    let project =
        Project::with_site([("a.md", "# One\n\nthe keys\n\n# Two\n\nrotated"), ("b.md", "keys")]);
    assert_eq!(project.find(&["rotate the key", "--all"]), ["a.md"]);
    for query in ["rota", "rotaetd", "keys absent"] {
        assert!(project.find(&[query, "--all"]).is_empty(), "{query}");
    }
}

#[test]
fn languages_named_by_a_letter_find_their_own_pages() {
    let project =
        notes(&[("x", "Programs in C"), ("y", "Programs in C++"), ("z", "Programs in C#")]);
    for (query, page) in [("C", "x.txt"), ("c++", "y.txt"), ("C#", "z.txt")] {
        assert_eq!(project.find(&[query])[0], page);
    }
}

#[test]
fn identifiers_are_found_whole_and_in_parts() {
    let project = notes(&[
        ("a", "max_retry_count readTimeout os.path.join"),
        ("b", "join the path to the os"),
    ]);
    for query in [
        "retry",
        "timeout",
        "path.join",
        "os.path.join",
        "readtimeout",
        "retryCount",
        "read timeout",
    ] {
        assert_eq!(project.find(&[query])[0], "a.txt", "{query}");
    }
}

#[test]
fn any_text_is_a_query_and_a_flag_negates_nothing() {
    let project =
        notes(&[("a", "Pass --force to push"), ("b", "The force of gravity"), ("c", ">>> print")]);
    for query in
        ["error: (code 5", "27\" screen", "std::vec", "", "\"", "-", "* OR \\", "\u{200B}", "-\"\""]
    {
        assert_eq!(project.json(&["search", query])["total"], 0, "{query}");
    }
    assert_eq!(project.find(&["--force"]), ["a.txt", "b.txt"]);
    assert_eq!(project.find(&["-n1", "force"]).len(), 1);
    project.fails(2, &["search", "--forse", "gravity"]);
    assert_eq!(project.find(&[">>>"]), ["c.txt"]);
}

#[test]
fn scripts_without_spaces_match_by_word() {
    let project =
        notes(&[("a", "図書館の利用案内"), ("b", "地図を見る"), ("c", "ฉันชอบภาษาไทยมาก")]);
    assert_eq!(project.find(&["図書館"]), ["a.txt"]);
    assert_eq!(project.find(&["ภาษา"]), ["c.txt"]);
}

#[test]
fn accents_are_folded_with_the_typed_spelling_first() {
    let project = notes(&[("a", "some pâté"), ("b", "some pate")]);
    assert_eq!(project.find(&["pâté"]), ["a.txt", "b.txt"]);
    assert_eq!(project.find(&["pate"]), ["b.txt", "a.txt"]);
}

#[test]
fn each_page_is_stemmed_in_its_own_language() {
    let project = Project::with_site([
        ("de/a.html", "<html lang=de-AT><meta name=docsearch:version content=2><p>Die Häuser"),
        ("fr/a.html", "<html lang=fr><p>Les chevaux de l’homme, die"),
    ]);
    assert_eq!(project.find(&["haus", "--all"]), ["de/a.html"]);
    assert_eq!(project.find(&["cheval homme", "--all"]), ["fr/a.html"]);
    let facets = &project.json(&["search", "die"])["facets"];
    assert_eq!(
        (&facets["language"], &facets["version"]),
        (&json!({"de": 1, "fr": 1}), &json!({"2": 1}))
    );
    for filter in [["--language", "DE"], ["--path", "/de/"], ["--version", "2"]] {
        assert_eq!(project.find(&[&["die"], &filter[..]].concat()), ["de/a.html"]);
    }
}

#[test]
fn typos_are_corrected_and_named() {
    let project = notes(&[("a", "replication of the database"), ("b", "a backup schedule")]);
    let typos = [
        ("rellication", "replication"),
        ("eplication", "replication"),
        ("erplication", "replication"),
        ("repllicatin", "replication"),
        ("backupschedule", "backup schedule"),
        ("repli cation", "replication"),
    ];
    for (typed, meant) in typos {
        let results = project.json(&["search", typed]);
        assert_eq!(
            (&results["corrected"], &results["total"]),
            (&json!(meant), &json!(1)),
            "{typed}"
        );
    }
}

#[test]
fn the_last_word_is_a_prefix_until_a_space_ends_it() {
    let project =
        notes(&[("a", "server configuration"), ("b", "server config"), ("c", "client confetti")]);
    assert_eq!(project.find(&["server config"]), ["b.txt", "a.txt"]);
    assert_eq!(project.find(&["server config "]), ["b.txt"]);
    assert_eq!(
        project.json(&["complete", "client conf"])["completions"],
        json!(["client confetti"])
    );
}

#[test]
fn quotes_demand_a_phrase_and_a_minus_leaves_pages_out() {
    let project = notes(&[
        ("a", "state of the art"),
        ("b", "the art of state"),
        ("c", "state of\n\nthe art craft"),
    ]);
    assert_eq!(project.find(&["\"state of the art\""]), ["a.txt"]);
    assert_eq!(sorted(project.find(&["art -crafts"])), ["a.txt", "b.txt"]);
    assert_eq!(project.find(&["art -\"state of\""]), ["b.txt"]);
    assert!(project.find(&["\"art state\""]).is_empty());
}

#[test]
fn partial_matches_come_only_where_no_page_is_complete_and_are_marked() {
    let project = notes(&[("a", "alpha beta"), ("b", "alpha gamma")]);
    let complete = project.json(&["search", "alpha beta"]);
    assert_eq!((&complete["total"], &complete["partial"]), (&json!(1), &json!(false)));
    for query in ["beta gamma", "alpha \"users_table\" missing"] {
        let partial = project.json(&["search", query]);
        assert_eq!(
            (&partial["total"], &partial["hits"][0]["partial"]),
            (&json!(2), &json!(true)),
            "{query}"
        );
    }
}

#[test]
fn synonyms_find_each_other() {
    let project = notes(&[("a", "how to sign in"), ("b", "kubernetes pods")]);
    project.write("synonyms.txt", "login, sign in\nk8s => kubernetes\n");
    assert_eq!(project.find(&["login", "--synonyms", "synonyms.txt"]), ["a.txt"]);
    assert_eq!(project.find(&["k8s pods", "--synonyms", "synonyms.txt"]), ["b.txt"]);
}

#[test]
fn a_request_past_a_limit_is_wrong_usage() {
    let project = notes(&[("a", "word")]);
    assert!(project.fails(2, &["search", &"word ".repeat(1000)]).contains("4096"));
    assert!(project.fails(2, &["search", "word", "-n", "1000000"]).contains("1 to 1000"));
    assert!(project.fails(2, &["search", "word", "--offset", "99999999"]).contains("limit"));
}

#[test]
fn a_word_that_is_seldom_a_flag_can_still_be_left_out() {
    let project = notes(&[
        ("a", "proxy with java"),
        ("b", "proxy with python"),
        ("c", "java: cc -java -Wall"),
        ("d", "more java"),
    ]);
    assert_eq!(project.find(&["proxy -java"]), ["b.txt"]);
    assert_eq!(project.find(&["cc -Wall"]), ["c.txt"]);
}

#[test]
fn a_word_typed_without_its_hyphen_finds_it() {
    let project = notes(&[("a", "Send an e-mail in UTF-8"), ("b", "mail mail utf")]);
    for query in ["email", "utf8"] {
        assert_eq!(project.find(&[query]), ["a.txt"]);
    }
}

#[test]
fn completions_follow_the_word_before() {
    let project = notes(&[("a", "rewrite rule. A request"), ("b", "request to rewrite")]);
    assert_eq!(
        project.json(&["complete", "rewrite r"])["completions"],
        json!(["rewrite rule", "rewrite request"])
    );
}

#[test]
fn a_word_on_every_page_is_answered_from_titles_and_counted_exactly_only_with_all() {
    let project = Project::new();
    let line = |n| {
        json!({"id": n, "title": if n < 40 { "The end" } else { "End" }, "text": "the"}).to_string()
    };
    project.write("d.jsonl", (0..10_000).map(line).collect::<Vec<_>>().join("\n"));
    project.ok(&["crawl", "d.jsonl"]);
    let counts = |results: serde_json::Value| json!([results["total"], results["at_least"]]);
    assert_eq!(counts(project.json(&["search", "the"])), json!([40, true]));
    assert_eq!(counts(project.json(&["search", "the", "--all"])), json!([10_000, false]));
}

#[test]
fn phrases_of_common_words_are_answered_once_and_refused_in_numbers() {
    let project = Project::new();
    let words = ["of", "the", "to", "in", "is", "be", "or", "not"];
    let line = |n| json!({"id": n, "text": words.join(" ") + " class"}).to_string();
    project.write("d.jsonl", (0..5000).map(line).collect::<Vec<_>>().join("\n"));
    project.ok(&["crawl", "d.jsonl"]);
    let repeated = format!("class{}", " -\"the of\"".repeat(400));
    assert_eq!(project.json(&["search", &repeated])["total"], 5000);

    let varied = (0..30).map(|n| format!(" -\"{} {}\"", words[n % 8], words[n / 8]));
    let varied = format!("class{}", varied.collect::<Vec<_>>().concat());
    assert!(project.fails(2, &["search", &varied]).contains("very common words"));
    let many = (0..33).map(|n| format!(" -word{n}")).collect::<Vec<_>>().concat();
    assert!(project.fails(2, &["search", &format!("class{many}")]).contains("limit is 32"));
}
