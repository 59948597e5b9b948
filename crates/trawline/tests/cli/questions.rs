//! Queries as people ask them: questions, missing words, titles, and words of other languages.

use serde_json::{Value, json};

use crate::harness::{Project, strings};

fn page(language: &str, title: &str, body: &str) -> String {
    format!("<html lang={language}><title>{title}</title><main><h1>{title}</h1>{body}</main>")
}

fn site(language: &str, pages: &[(&str, &str, &str)]) -> Project {
    Project::with_site(pages.iter().map(|(name, title, body)| (name, page(language, title, body))))
}

fn urls(results: &Value) -> Vec<String> {
    strings(results["hits"].as_array().unwrap(), "url")
}

#[test]
fn question_words_and_pronouns_are_never_required() {
    let listing = "<pre>for i := range jobs {}</pre>";
    let notes =
        format!("<p>This is how we do releases. Fixed a crash when you send mail.{listing}");
    let project = Project::with_site([
        ("notes.html", page("en", "Notes", &notes)),
        ("fr.html", page("fr", "Courrier", &format!("<p>Appelez la fonction.{listing}"))),
        ("mail.html", page("en", "Mail", "<p>To send mail, call Mail.Send with a subject.")),
    ]);
    let results = project.json(&["search", "How do I send mail?"]);
    assert_eq!(urls(&results), ["mail.html", "notes.html"]);
    assert_eq!((&results["partial"], &results["corrected"]), (&json!(false), &Value::Null));
}

#[test]
fn a_pronoun_is_no_flag_but_a_lone_question_word_can_be_a_keyword() {
    let project = site(
        "en",
        &[
            ("deps.html", "Dependencies", "<h2 id=add>Adding a dependency</h2><p>List it."),
            (
                "tree.html",
                "tree",
                "<p>Add --depth.<dl><dt id=i>-i spec<dd>The reverse dependency.</dl>",
            ),
            ("a.html", "The LIMIT clause", "<p>Cuts rows."),
            ("b.html", "The WHERE clause", "<p>Picks rows."),
        ],
    );
    let first = |query| urls(&project.json(&["search", query])).remove(0);
    assert_eq!(first("How do I add a dependency?"), "deps.html#add");
    assert_eq!(first("tree -i"), "tree.html#i");
    assert_eq!(first("where clause"), "b.html");
}

#[test]
fn a_missing_word_does_not_hide_the_best_page() {
    let aside = "<p>Configure logs first. There are limits on names. A pool of threads serves each connection.";
    let project = site(
        "en",
        &[
            ("logs.html", "Logging", aside),
            ("pool.html", "Connection pool limits", "<p>The connection pool has two limits."),
        ],
    );
    let results = project.json(&["search", "configure connection pool limits"]);
    assert_eq!(urls(&results), ["pool.html", "logs.html"]);
    assert_eq!(results["hits"][0]["partial"], true);
}

#[test]
fn a_title_leads_to_the_top_of_its_page() {
    let project = Project::with_site([(
        "hooks.md",
        "---\ntitle: Chart Hooks\n---\nYou can intervene.\n\n## Deleting hooks\n\nOld hooks go before new hooks.",
    )]);
    assert_eq!(urls(&project.json(&["search", "chart hooks"])), ["hooks.md"]);
    assert_eq!(urls(&project.json(&["search", "deleting hooks"])), ["hooks.md#deleting-hooks"]);
}

#[test]
fn a_qualified_name_leads_to_its_definition() {
    let methods = "<h2 id=new>pub fn new() -&gt; Vec</h2><p>Makes one for Vec::push.\
        <pre>let mut vec = Vec::new();\nvec.push(1);\nvec.push(2);</pre>\
        <h2 id=push>pub fn push(&amp;mut self, value: T)</h2><p>Appends an element.";
    let project = site("en", &[("vec.html", "Struct Vec", methods)]);
    assert_eq!(urls(&project.json(&["search", "Vec::push"])), ["vec.html#push"]);
}

#[test]
fn a_page_of_one_definition_opens_at_its_top() {
    let definition = "<dl><dt id=def>Table.split(parts)<dd>Cuts a table into equal shards.</dl>";
    let first = |body: &str| {
        let html = format!("<title>Split</title><h1 id=top>data.Table.split</h1>{body}");
        urls(&Project::with_site([("a.html", html)]).json(&["search", "equal shards"])).remove(0)
    };
    assert_eq!(first(definition), "a.html#top");
    assert_eq!(first(&format!("<p>First some background.{definition}")), "a.html#def");
}

#[test]
fn the_words_that_a_title_lacks_choose_the_section() {
    let sections = "<h2 id=about>About runtime environments</h2>\
        <p>Runtime environments hold packages. A cache speeds runtime environments up.\
        <h2 id=cache>The cache</h2><p>It lies in a folder.";
    let project = site("en", &[("a.html", "Runtime environments", sections)]);
    let results = project.json(&["search", "where is the cache of runtime environments?"]);
    assert_eq!(urls(&results), ["a.html#cache"]);
}

#[test]
fn a_real_word_is_never_corrected() {
    let project = site(
        "en",
        &[
            ("a.html", "Logs", "<p>The WAL is a log."),
            ("b.html", "Loops", &"<p>Now asyncio was there, and a mouse was too.".repeat(9)),
        ],
    );
    for query in ["wal asyncio", "How do I loop?", "house loops "] {
        assert_eq!(project.json(&["search", query])["corrected"], Value::Null, "{query}");
    }
    assert_eq!(project.json(&["search", "asynico "])["corrected"], "asyncio ");
}

#[test]
fn a_filter_keeps_the_pages_that_its_facet_counts() {
    let project = Project::with_site([
        ("pg/a.txt", "enable the wal archive"),
        ("py/a.txt", "sqlite was here"),
        ("py/b.txt", "enable a mode"),
    ]);
    for query in ["enable wal mode in sqlite", "enabel wal mode"] {
        let all = project.json(&["search", query]);
        let narrowed = project.json(&["search", query, "--path", "py/"]);
        assert_eq!(narrowed["total"], all["facets"]["path"]["py/"]);
        assert_eq!(narrowed["corrected"], all["corrected"]);
    }
}

#[test]
fn a_search_as_typed_is_otherwise_an_ordinary_one() {
    let project = Project::with_site([("a.txt", "replication slots"), ("b.txt", "slots")]);
    let typed = project.json(&["search", "replicaton slo", "--no-correct"]);
    assert_eq!((&typed["corrected"], &typed["total"]), (&Value::Null, &json!(2)));
    let served = project.serve(&[]).get("/api/search?q=replicaton+slo&correct=false").json();
    assert_eq!(served, typed);
}

#[test]
fn another_sites_language_changes_no_match() {
    let project = Project::with_site([(
        "pasta.html",
        page("en", "Pasta", "<h2>Serve</h2><p>Boil and serve."),
    )]);
    project.write("fr/chien.html", page("fr", "Chien", "<p>Il faut que cela serve."));
    project.ok(&["crawl", "fr", "--site", "fr"]);
    assert_eq!(project.find(&["server", "--all"]), ["chien.html"]);
    assert_eq!(project.find(&["server "]), ["chien.html"]);
}

#[test]
fn another_sites_stop_words_change_no_match() {
    let project = site(
        "en",
        &[
            ("dice.html", "Dice", "<p>Roll a die on the table."),
            ("bread.html", "Bread", "<p>Bake a roll."),
            ("war.html", "History", "<p>The war was long, and the man dies."),
        ],
    );
    let queries = ["die roll ", "die roll table ", "dies ", "man war roll ", "the roll ", "die "];
    let matches = |filter: &[&str]| {
        queries.map(|query| {
            let results = project.json(&[&["search", query], filter].concat());
            let hits = results["hits"].as_array().unwrap().iter().filter(|it| it["site"] != "de");
            let mut hits: Vec<_> =
                hits.map(|it| format!("{} {}", it["id"], it["partial"])).collect();
            hits.sort();
            hits
        })
    };
    let before = matches(&[]);
    assert_eq!(before[0], [r#""dice.html" false"#]);
    for number in 0..5 {
        let text = format!("<p>Dies war die Rolle {number}, die man sah.");
        project.write(&format!("de/{number}.html"), page("de", "Die Rolle", &text));
    }
    project.ok(&["crawl", "de", "--site", "de"]);
    assert_eq!((&matches(&[]), &matches(&["--site", "site"])), (&before, &before));
    assert_eq!(project.json(&["search", "das Rolle ", "--site", "de"])["partial"], false);
}

#[test]
fn a_compound_is_found_by_its_parts_below_the_word_itself() {
    let project = site(
        "de",
        &[
            ("a.html", "Eins", "<p>Die Datenbankreplikation läuft."),
            ("b.html", "Zwei", "<p>Die Replikation läuft."),
        ],
    );
    assert_eq!(project.find(&["Replikation "]), ["b.html", "a.html"]);
    let results = project.json(&["search", "Datenbank "]);
    assert_eq!(
        (urls(&results), &results["hits"][0]["highlights"]),
        (vec!["a.html".into()], &json!([[4, 24]]))
    );
}

#[test]
fn katakana_parts_and_words_behind_an_article_are_found() {
    let project = Project::with_site([
        ("ja.html", page("ja", "機能", "<p>モーションキャプチャーはサーバーで動きます。")),
        ("ar.html", page("ar", "دليل", "<p>افتح الإعدادات من القائمة")),
    ]);
    for query in ["モーション ", "キャプチャ ", "サーバ "] {
        assert_eq!(project.find(&[query]), ["ja.html"], "{query}");
    }
    assert_eq!(project.find(&["إعدادات "]), ["ar.html"]);
}

#[test]
fn a_zero_width_space_beside_a_symbol_changes_nothing() {
    let project = Project::with_site([("a.txt", "C and force"), ("b.txt", "C# and --force")]);
    for (pasted, clean) in [("C\u{200B}#", "C#"), ("\u{200B}--\u{200B}force", "--force")] {
        let hits = |query| project.json(&["search", "--", query])["hits"].clone();
        assert_eq!(hits(pasted), hits(clean));
    }
}

#[test]
fn confidence_falls_where_pages_compete_and_the_threshold_can_be_set() {
    let project = site(
        "en",
        &[
            ("a.html", "Refunds", "<p>Ask for a refund within 30 days."),
            ("b.html", "Toner one", "<p>Replace the toner cartridge."),
            ("c.html", "Toner two", "<p>Replace the toner cartridge now."),
            ("d.html", "Toner six", "<p>Replace the toner cartridge soon."),
        ],
    );
    let answer = |more: &[&str]| project.json(&[&["recommend", "--text"], more].concat());
    let flags = |answer: Value| json!([answer["confident"], answer["covered"]]);
    assert_eq!(flags(answer(&["Can I get a refund?"])), json!([true, true]));
    assert_eq!(flags(answer(&["toner cartridge"])), json!([false, true]));
    assert_eq!(flags(answer(&["toner cartridge", "--min-confidence", "0.1"])), json!([true, true]));
    assert_eq!(flags(answer(&["Is Bitcoin accepted within Europe?"])), json!([false, false]));
    project.fails(2, &["recommend", "--text", "toner", "--min-confidence", "55"]);
}

#[test]
fn eval_lists_the_signals_and_grades_that_the_ranking_is_fitted_on() {
    let project = Project::with_site([("a.txt", "rotate keys"), ("b.txt", "keys to rotate")]);
    project.write("judged.jsonl", r#"{"query": "rotate keys", "relevant": ["b.txt"]}"#);
    let sample = project.json(&["eval", "judged.jsonl", "--signals"]);
    let pages = sample["candidates"].as_array().unwrap();
    let relevant: Vec<_> = pages.iter().filter(|it| it["grade"] == 1.0).cloned().collect();
    assert_eq!((pages.len(), strings(&relevant, "id")), (2, vec!["b.txt".to_owned()]));
}
