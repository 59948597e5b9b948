//! What every back end of `Index` must do. These tests use the traits alone.

mod fixture;
#[cfg(target_os = "linux")]
mod opensearch;

use std::sync::Arc;

use fixture::{Page, Query, build, facts, ids, page, pages, pattern, query, variant};
use trawline_model::Generation;
use trawline_model::index::{
    CategoryFilter, Field, FieldSet, Filter, Index, IndexedVariant, KeptSites, Matching, Order,
    PageCategories, PageFacts, PerField, SiteTerms,
};

/// Runs each of these functions as a test of each back end.
macro_rules! on_each_back_end {
    ($($test:ident,)*) => {
        mod on_tantivy {$(
            #[test]
            fn $test() {
                let folder = tempfile::TempDir::new().unwrap();
                super::$test(&trawline_index::TantivyIndex::new(folder.path().into()));
            }
        )*}
        #[cfg(target_os = "linux")]
        mod on_opensearch {$(
            #[test]
            #[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
            fn $test() {
                super::$test(&super::opensearch::Scratch::new().index("shards=2"));
            }
        )*}
    };
}

on_each_back_end! {
    a_page_matches_across_its_sections_and_reports_its_counts,
    a_phrase_matches_only_in_order_and_within_a_line,
    a_new_generation_forgets_what_changed_while_the_old_one_still_answers,
    a_build_that_is_never_published_leaves_no_trace,
    a_search_with_a_common_word_counts_every_page_and_answers_alike_every_time,
    partial_matches_and_exclusions_go_by_whole_pages,
    each_group_of_sites_has_its_own_query_terms,
    filters_and_categories_choose_pages_and_facets_count_them,
    named_sections_are_described_whether_or_not_they_match,
    no_term_or_label_is_too_long_or_too_odd,
    a_generation_may_be_empty,
    variants_are_one_hit_whether_they_match_or_are_named,
}

#[test]
fn the_few_best_pages_are_those_that_scoring_every_page_puts_first() {
    let mut rng = fastrand::Rng::with_seed(1);
    let word = |rng: &mut fastrand::Rng| format!("w{}", rng.u32(..30).min(rng.u32(..30)));
    let joined = |parts: Vec<String>, joint: &str| parts.join(joint);
    let section = |rng: &mut fastrand::Rng| {
        format!("{} : {}", word(rng), joined((0..rng.u32(1..9)).map(|_| word(rng)).collect(), " "))
    };
    let mut site: Vec<Page> = (0..500u16)
        .map(|n| {
            let text = joined((0..rng.u32(1..12)).map(|_| section(&mut rng)).collect(), " | ");
            let text = format!("{} # {text}", word(&mut rng));
            let (authority, site) = (f32::from(500 - n) / 100.0, ["s", "t"][rng.usize(..2)]);
            Page { site, authority, ..page(n.to_string(), text) }
        })
        .collect();
    let folder = tempfile::TempDir::new().unwrap();
    let index = trawline_index::TantivyIndex::new(folder.path().into());
    let first = build(&index, 0, &site);
    site.retain(|_| rng.u32(..10) > 0);
    site.iter_mut().step_by(15).for_each(|page| page.text += " | w1 : w2 w3");
    let builder = index.build(Generation(1)).unwrap();
    for page in site.iter().step_by(15) {
        builder.put(&page.indexed()).unwrap();
    }
    builder.finish(facts(&site), &KeptSites::default()).unwrap();
    let with_deleted = index.open(Generation(2)).unwrap();
    let readers = [first, with_deleted.view(&["s".into()]).unwrap(), with_deleted];

    for reader in readers.iter().cycle().take(150) {
        let mut pattern = || [word(&mut rng), word(&mut rng)].join(["/", "/", " "][rng.usize(..3)]);
        let patterns = [pattern(), pattern(), pattern()];
        let asked = query(&patterns[..rng.usize(1..=3)]).with(|it| {
            it.matching = [Matching::Complete, Matching::CompleteElsePartial][rng.usize(..2)];
            it.order = if rng.u32(..5) == 0 { Order::Rank } else { Order::Relevance };
            it.filter.sites.extend((rng.u32(..3) == 0).then(|| "s".to_owned()));
            it.excluded.extend((rng.u32(..3) == 0).then(|| fixture::pattern("w25")));
            it.matching_fields = if rng.bool() { FieldSet::ALL } else { FieldSet::LONG };
            (it.pages, it.clauses[0].weight) = (rng.usize(0..8), 0.1 + rng.f32());
        });
        let few = asked.on(&**reader);
        let wanted = asked.pages;
        let mut all = asked.with(|it| it.pages = usize::MAX).on(&**reader);
        assert_eq!(all.pages.len(), all.total);
        all.pages.truncate(wanted);
        assert_eq!(format!("{few:?}"), format!("{all:?}"), "{patterns:?}");
    }
}

#[test]
fn a_search_past_its_deadline_stops_and_leaves_no_trace_in_the_next() {
    let folder = tempfile::TempDir::new().unwrap();
    let index = trawline_index::TantivyIndex::new(folder.path().into());
    let reader = build(&index, 0, &pages(&[("a", "red fox"), ("b", "red")]));
    let asked = || query(&["red", "red fox"]);
    let late = asked().with(|it| it.deadline = std::time::Instant::now().into());
    assert_eq!((late.on(&*reader).total, reader.is_stale()), (0, false));
    assert_eq!(asked().ids(&*reader), ["a"]);
}

#[test]
fn the_embedded_index_deletes_a_replaced_generation_at_once() {
    let folder = tempfile::TempDir::new().unwrap();
    let index = trawline_index::TantivyIndex::new(folder.path().into());
    for base in 0..2 {
        build(&index, base, &[page("a", "red")]);
    }
    index.retain(Generation(2));
    assert_eq!([1, 2].map(|it| index.is_current(Generation(it))), [false, true]);
}

fn a_page_matches_across_its_sections_and_reports_its_counts(index: &dyn Index) {
    let site = pages(&[("a", "red | fox and red fox"), ("b", "red | fox"), ("c", "red")]);
    let reader = build(index, 0, &site);
    assert_eq!(query(&["red", "fox"]).texts(&*reader), ["fox and red fox", "fox"]);
    let found = query(&["red", "fox"]).on(&*reader);
    assert_eq!(
        (found.statistics.section_frequencies, found.statistics.page_frequencies),
        (vec![4, 2], vec![3, 2])
    );
    let best = &found.pages[0];
    let in_body = |counts: &[PerField<f32>]| counts.iter().map(|it| it[Field::Body]).collect();
    assert_eq!(
        (in_body(&best.counts), in_body(&best.sections[0].counts)),
        (vec![2.0, 2.0], vec![1.0, 2.0])
    );
    let occurrences = &best.sections[0].occurrences;
    let places =
        occurrences.iter().map(|found| (found.position - occurrences[0].position, found.clause));
    assert_eq!(places.collect::<Vec<_>>(), [(0, 1), (2, 0), (3, 1)]);
}

fn a_phrase_matches_only_in_order_and_within_a_line(index: &dyn Index) {
    let site = [("a", "fox red"), ("b", "red\nfox"), ("c", "a red fox"), ("d", "red_hot dog")];
    let reader = build(index, 0, &pages(&site));
    let found = |phrase| (query(&[phrase]).on(&*reader).total, query(&[phrase]).ids(&*reader));
    assert_eq!(found("red fox"), (1, vec!["c".to_owned()]));
    assert_eq!(found("a _ fox"), (1, vec!["c".to_owned()]));
    assert_eq!(found("blue/red cat/dog"), (1, vec!["d".to_owned()]));
}

fn a_new_generation_forgets_what_changed_while_the_old_one_still_answers(index: &dyn Index) {
    let before = pages(&[("a", "red ant"), ("b", "red bee"), ("c", "red cow")]);
    let old = build(index, 0, &before);
    let new = build(index, 1, &pages(&[("a", "red ant"), ("b", "red bat")]));
    index.retain(Generation(2));
    let red = query(&["red"]);
    assert_eq!(red.texts(&*old), ["red ant", "red bee", "red cow"]);
    assert_eq!(red.texts(&*new), ["red ant", "red bat"]);
    assert_eq!((red.on(&*new).statistics.sections, new.lexicon().spellings("bee").count()), (2, 0));

    let again = build(index, 2, &before);
    assert_eq!(red.texts(&*again), red.texts(&*old));
    assert_eq!(red.texts(&*new), ["red ant", "red bat"]);
}

fn a_build_that_is_never_published_leaves_no_trace(index: &dyn Index) {
    let site = pages(&[("a", "red ant"), ("b", "red bee")]);
    let reader = build(index, 0, &site);
    build(index, 1, &pages(&[("b", "red bat"), ("c", "red cow")]));
    let killed = index.build(Generation(1)).unwrap();
    killed.put(&page("d", "red deer").indexed()).unwrap();
    killed.flush().unwrap();
    drop(killed);
    assert!(index.open(Generation(2)).is_err() && index.is_current(Generation(1)));
    assert_eq!(query(&["red"]).texts(&*reader), ["red ant", "red bee"]);

    let builder = index.build(Generation(1)).unwrap();
    assert!(facts(&site).iter().all(|page| builder.holds(page.key, page.fingerprint)));
    builder.finish(facts(&site), &KeptSites::default()).unwrap();
    let next = index.open(Generation(2)).unwrap();
    assert_eq!(query(&["red"]).texts(&*next), ["red ant", "red bee"]);
    assert_eq!(query(&["red"]).on(&*next).total, 2);
}

fn a_search_with_a_common_word_counts_every_page_and_answers_alike_every_time(index: &dyn Index) {
    let text = |n: usize| {
        let last = if n.is_multiple_of(61) { "fox" } else { "red ant" };
        format!("{} | {last}", "red ".repeat(n % 5 + 1))
    };
    let site: Vec<_> = (0..400).map(|n| page(n.to_string(), text(n))).collect();
    let reader = build(index, 0, &site);
    let search = || query(&["red", "fox"]).on(&*reader);
    let first = search();
    assert_eq!((first.total, first.statistics.page_frequencies[0]), (7, 400));
    assert_eq!(format!("{:?}", search()), format!("{first:?}"));

    let by_rank = query(&["ant"]).with(|it| (it.order, it.pages) = (Order::Rank, 3));
    assert_eq!(
        (by_rank.on(&*reader).total, by_rank.ids(&*reader).join(" ")),
        (393, "1 2 3".into())
    );
    assert_eq!(query(&["ant"]).with(|it| it.pages = usize::MAX).on(&*reader).pages.len(), 393);
}

fn partial_matches_and_exclusions_go_by_whole_pages(index: &dyn Index) {
    let site = [("a", "red | fox | old den"), ("b", "Red # fox"), ("fox", "red"), ("d", "ant")];
    let reader = build(index, 0, &pages(&site));
    let found = |words: &[&str], change: &dyn Fn(&mut Query)| {
        let found = query(words).with(|it| it.order = Order::Rank).with(change).on(&*reader);
        (ids(&*reader, &found).join(" "), found.total, found.complete)
    };
    assert_eq!(found(&["red", "fox"], &|_| {}), ("a b fox".into(), 3, 3));
    assert_eq!(
        found(&["red", "fox"], &|it| it.matching_fields = FieldSet::OWN_TEXT),
        ("a b".into(), 2, 2)
    );
    assert_eq!(
        found(&["red"], &|it| it.excluded = vec![pattern("old den")]),
        ("b fox".into(), 2, 2)
    );
    assert_eq!(found(&["red"], &|it| it.excluded = vec![pattern("fox")]), ("fox".into(), 1, 1));
    let lenient = |it: &mut Query| it.matching = Matching::CompleteElsePartial;
    assert_eq!(found(&["den", "red"], &lenient), ("a".into(), 1, 1));
    assert_eq!(found(&["den", "ant"], &lenient), ("a d".into(), 2, 0));
    assert_eq!(
        found(&["den", "red"], &|it| it.matching = Matching::Partial),
        ("a b fox".into(), 3, 1)
    );
    assert_eq!(found(&["owl"], &lenient), (String::new(), 0, 0));
    assert_eq!(found(&[], &lenient), (String::new(), 0, 0));
}

fn each_group_of_sites_has_its_own_query_terms(index: &dyn Index) {
    let german = |id, text| Page { site: "t", language: "de", ..page(id, text) };
    let site = [page("a", "die hut"), page("b", "hut"), german("c", "hut"), german("d", "die")];
    let reader = build(index, 0, &site);
    let groups: Vec<_> = reader.site_groups().iter().map(|group| group.sites.clone()).collect();
    assert_eq!(groups, [[0], [1]]);
    let found = |matching, allows_partial| {
        let asked = query(&["die", "hut"]).with(|it| {
            (it.order, it.matching) = (Order::Rank, matching);
            it.site_terms = vec![
                SiteTerms { sites: &[0], terms: 0b11, allows_partial },
                SiteTerms { sites: &[1], terms: 0b10, allows_partial: false },
            ];
        });
        let found = asked.on(&*reader);
        (ids(&*reader, &found).join(" "), found.total, found.complete)
    };
    assert_eq!(found(Matching::CompleteElsePartial, false), ("a c".into(), 2, 2));
    assert_eq!(found(Matching::CompleteElsePartial, true), ("a b c".into(), 3, 2));
    assert_eq!(found(Matching::Partial, false), ("a b c".into(), 3, 2));
}

fn filters_and_categories_choose_pages_and_facets_count_them(index: &dyn Index) {
    let site = [
        page("api/a", "red ant"),
        Page { language: "de", version: "2", ..page("api/b", "red bee") },
        Page { site: "t", ..page("guide/c", "red cow") },
    ];
    let reader = build(index, 0, &site);
    let facets = query(&["red"]).on(&*reader).facets;
    assert_eq!(
        format!("{:?} {:?} {:?} {:?}", facets.site, facets.path, facets.language, facets.version),
        r#"{"s": 2, "t": 1} {"api/": 2, "guide/": 1} {"de": 1, "en": 2} {"2": 1}"#
    );
    let paths = ["Root", "Root/Big", "Root/Small"].map(String::from).into();
    let known = Some(Arc::new(PageCategories { paths, places: vec![2, 2, 1] }));
    let (all, one) = (Filter::default, |value: &str| vec![value.to_owned()]);
    let categories = CategoryFilter { wanted: one("Root/Big"), known: known.clone() };
    for (filter, id) in [
        (Filter { sites: one("t"), ..all() }, "guide/c"),
        (Filter { paths: one("api"), languages: one("en"), ..all() }, "api/a"),
        (Filter { versions: one("2"), ..all() }, "api/b"),
        (Filter { categories, ..all() }, "guide/c"),
    ] {
        assert_eq!(reader.occurs(&variant("cow"), &filter).unwrap(), id == "guide/c");
        let red = query(&["red"]).with(|it| it.filter = filter);
        assert_eq!((red.on(&*reader).total, red.ids(&*reader)), (1, one(id)));
    }
    let counted = query(&["red"]).with(|it| it.filter.categories.known = known).on(&*reader);
    assert_eq!(format!("{:?}", counted.facets.category), r#"{"Root/Big": 1, "Root/Small": 2}"#);
}

fn named_sections_are_described_whether_or_not_they_match(index: &dyn Index) {
    let mut site =
        pages(&[("a", "old"), ("b", "1 | 2 | 3 | 4 | 5 | red"), ("c", "cow"), ("d", "x")]);
    site.push(Page { site: "t", ..page("e", "red") });
    let reader = build(index, 0, &site);
    let mut places = reader.sections("s").unwrap();
    places.sort();
    reader.prefetch(&mut places.iter().copied()).unwrap();
    let texts: Vec<_> = places.iter().map(|it| reader.section(it.section).unwrap().text).collect();
    assert_eq!(texts.join(" "), "old 1 2 3 4 5 red cow x");

    let red = query(&["red"]).with(|it| (it.pages, it.excluded) = (2, vec![pattern("old")]));
    let named = [0, 6, 5, 7, 8].map(|at| places[at]);
    let found = reader.retrieve_among(&red.retrieval(), &named).unwrap();
    let described = found.pages.iter().map(|it| (it.sections[0].handle, it.counts[0][Field::Body]));
    assert_eq!(described.collect::<Vec<_>>(), [(named[1].section, 1.0), (named[3].section, 0.0)]);
    assert_eq!((found.total, found.statistics.page_frequencies), (1, vec![2]));
}

fn no_term_or_label_is_too_long_or_too_odd(index: &dyn Index) {
    let (long, parts) = ("x".repeat(40_000), "aB".repeat(40_000));
    let site = [
        page(format!("{long}/a"), format!("{long} : {long} {parts} red")),
        page("b", "a, b%20 : a || b %= c \0 \u{fdfa} \u{1c} \"red\" \\"),
    ];
    let reader = build(index, 0, &site);
    assert_eq!(query(&["red"]).on(&*reader).total, 2);
    for term in ["||", "%="] {
        assert_eq!(query(&[term]).ids(&*reader), ["b"]);
    }
    let mut by_name = query(&["a"]);
    by_name.clauses[0].pattern = trawline_model::index::Pattern::Word(vec![variant("a, b%20")]);
    assert_eq!(by_name.ids(&*reader), ["b"]);
    assert_eq!(query(&[","]).on(&*reader).total, 0);

    let variants = |word| (0..20).map(|n| format!("w{word}x{n}")).collect::<Vec<_>>().join("/");
    let many: Vec<String> = (0..64).map(|word| variants(word) + "/red").collect();
    assert_eq!(query(&many).on(&*reader).total, 2);
}

fn a_generation_may_be_empty(index: &dyn Index) {
    build(index, 0, &[page("a", "red")]);
    let reader = build(index, 1, &[]);
    assert_eq!((query(&["red"]).on(&*reader).total, reader.sites().len()), (0, 0));
}

fn variants_are_one_hit_whether_they_match_or_are_named(index: &dyn Index) {
    let of = |version, text| Page { version, ..page(format!("{version}/a"), text) };
    let site = [of("1", "red fox den"), of("2", "red fox"), page("b", "hen")];
    let variant = |at: usize, preference| {
        let stored = site[at].indexed().stored;
        vec![IndexedVariant { stored, group: 0, preference, is_current: preference == 0 }]
    };
    let variants = [variant(0, 1), variant(1, 0), Vec::new()];
    let builder = index.build(Generation(0)).unwrap();
    for page in &site {
        builder.put(&page.indexed()).unwrap();
    }
    let facts = facts(&site).into_iter().zip(&variants);
    builder
        .finish(
            facts.map(|(it, variants)| PageFacts { variants, ..it }).collect(),
            &KeptSites::default(),
        )
        .unwrap();
    let reader = index.open(Generation(1)).unwrap();

    assert_eq!(query(&["red"]).ids(&*reader), ["2/a"]);
    let lenient = query(&["red", "den"]).with(|it| it.matching = Matching::Partial);
    assert_eq!((lenient.ids(&*reader), lenient.on(&*reader).complete), (vec!["1/a".to_owned()], 1));

    // Sections that are near in meaning add no second variant of a page.
    let mut sections = reader.sections("s").unwrap();
    sections.sort();
    let named = |word| {
        ids(&*reader, &reader.retrieve_among(&query(&[word]).retrieval(), &sections).unwrap())
    };
    assert_eq!([named("hen"), named("den")], [["2/a", "b"], ["1/a", "b"]]);
}
