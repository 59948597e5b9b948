use super::{Candidate, find};

const TOPICS: [&str; 6] = [
    "Take an atomic lock before you refill the cache, and release it afterwards.",
    "Tokens are minted by a call to the endpoint, which needs an account.",
    "We went to the mountains in spring and it rained for the whole week.",
    "Fixed a crash at start-up when the configuration file was empty.",
    "Ask the help desk for a laptop during your first morning here.",
    "Holidays must be booked with your manager a fortnight ahead.",
];

/// A page whose text is one of [`TOPICS`].
fn page(id: &'static str, topic: usize) -> (Candidate<'static>, usize) {
    (Candidate { id, url: id, language: "en", ..Candidate::default() }, topic)
}

fn with(
    (mut candidate, topic): (Candidate<'static>, usize),
    change: impl Fn(&mut Candidate<'static>),
) -> (Candidate<'static>, usize) {
    change(&mut candidate);
    (candidate, topic)
}

fn declared(id: &'static str, topic: usize, language: &'static str) -> (Candidate<'static>, usize) {
    with(page(id, topic), |it| (it.language, it.is_language_declared) = (language, true))
}

/// Each group as the ids of its variants, with the current ones in brackets.
fn groups_with(pages: &[(Candidate<'static>, usize)], default: Option<&str>) -> Vec<String> {
    let number = |(page, it): (usize, &(Candidate<'static>, usize))| {
        if it.0.is_duplicate { it.0 } else { Candidate { page, ..it.0 } }
    };
    let candidates: Vec<_> = pages.iter().enumerate().map(number).collect();
    let groups = find(&candidates, default, &|page| Ok(TOPICS[pages[page].1].into())).unwrap();
    let name = |it: &super::Found<'_>| {
        let id = candidates[it.candidate].id;
        if it.is_current { format!("[{id}]") } else { id.to_owned() }
    };
    groups.iter().map(|group| group.iter().map(name).collect::<Vec<_>>().join(" ")).collect()
}

fn groups(pages: &[(Candidate<'static>, usize)]) -> Vec<String> {
    groups_with(pages, None)
}

#[test]
fn the_highest_release_is_current_unless_something_says_otherwise() {
    let mut pages =
        ["d/1.9/a", "d/1.10/a", "d/2.0-rc1/a", "d/next/a"].map(|id| page(id, 0)).to_vec();
    assert_eq!(groups(&pages), ["[d/1.10/a] d/1.9/a d/2.0-rc1/a d/next/a"]);
    assert_eq!(groups_with(&pages, Some("next")), ["[d/next/a] d/1.10/a d/1.9/a d/2.0-rc1/a"]);
    pages.extend([page("d/a", 0), page("d/blog", 2), page("d/1.9/gone", 1)]);
    assert_eq!(groups(&pages), ["[d/a] d/1.10/a d/1.9/a d/2.0-rc1/a d/next/a", "d/1.9/gone"]);
    pages[1].0.canonical = Some("https://example.com/d/1.9/a");
    assert_eq!(groups(&pages)[0], "[d/1.9/a] d/a d/1.10/a d/2.0-rc1/a d/next/a");
}

#[test]
fn years_lists_chapters_release_notes_and_departments_are_not_variants() {
    let sites: [&[_]; 6] = [
        &[page("2021/", 2), page("2022/", 2), page("2021/schedule", 4), page("2022/schedule", 4)],
        &[page("2021/10/", 2), page("2021/11/", 2), page("2021/10/a", 2), page("2021/11/a", 2)],
        &[page("page/2/", 2), page("page/3/", 2), page("/", 2)],
        &[page("1/", 0), page("1/exercises", 1), page("2/", 2), page("2/exercises", 3)],
        &[page("releases/1.0/", 3), page("releases/1.1/", 1)],
        &[declared("it/", 4, "en"), declared("hr/", 5, "en"), declared("/", 0, "en")],
    ];
    for pages in sites {
        assert_eq!(groups(pages), [""; 0], "{}", pages[0].0.id);
    }
}

#[test]
fn versions_and_languages_combine_in_either_order() {
    for ids in [
        ["de/1.0/a", "de/2.0/a", "en/1.0/a", "en/2.0/a"],
        ["1.0/de/a", "2.0/de/a", "1.0/a", "2.0/a"],
    ] {
        let pages = [(0, "de"), (1, "de"), (2, "en"), (3, "en")]
            .map(|(at, language)| declared(ids[at], at / 2, language));
        let [old_de, de, old_en, en] = ids;
        assert_eq!(groups(&pages), [format!("[{en}] [{de}] {old_en} {old_de}")]);
    }
}

#[test]
fn a_copy_is_a_variant_only_in_another_version_or_language() {
    let copy = |id| with(declared(id, 0, "en"), |it| (it.page, it.is_duplicate) = (0, true));
    let pages = [declared("a", 0, "en"), copy("a?print"), copy("de/a")];
    assert_eq!(groups(&pages), ["[a] [de/a]"]);
}

#[test]
fn links_join_translations_and_versions_but_never_two_pages_of_one() {
    let translated =
        |id, language| with(declared(id, 0, language), |it| it.first_translation = Some("about"));
    assert_eq!(
        groups(&[translated("uber-uns", "de"), translated("about", "en")]),
        ["[about] [uber-uns]"]
    );
    assert_eq!(
        groups(&[translated("a", "de"), translated("b", "de"), translated("about", "en")]),
        [""; 0]
    );

    let naming =
        |id, version| with(page(id, 0), |it| (it.version, it.canonical) = (version, Some("list")));
    assert_eq!(groups(&[naming("list", ""), naming("list?page=2", "")]), [""; 0]);
    assert_eq!(groups(&[naming("list?v=3", "3"), naming("list", "2")]), ["[list] list?v=3"]);
}

#[test]
fn a_page_that_falls_back_is_in_its_folders_language_whichever_copy_is_stored() {
    let mut pages =
        vec![declared("da/a", 0, "en"), declared("da/b", 1, "da"), declared("en/b", 2, "en")];
    pages.push(with(declared("en/a", 0, "en"), |it| it.is_duplicate = true));
    let number =
        |(page, it): (usize, &(Candidate<'static>, usize))| Candidate { page: page % 3, ..it.0 };
    let candidates: Vec<_> = pages.iter().enumerate().map(number).collect();
    let groups = find(&candidates, None, &|page| Ok(TOPICS[page].into())).unwrap();
    let labels: Vec<_> =
        groups[0].iter().map(|it| (candidates[it.candidate].id, it.language)).collect();
    assert_eq!(labels, [("en/a", Some("en")), ("da/a", Some("da"))]);
}

#[test]
fn a_reorganised_release_is_a_version_and_a_folder_with_only_an_index_is_not() {
    let old = [page("1.0/a", 0), page("1.0/b", 1), page("1.1/a", 0), page("1.1/b", 1)];
    let new = [page("2.0/c", 2), page("2.0/d", 3), page("2.0/e", 4)];
    let groups = groups_with(&[&old[..], &new].concat(), None);
    assert_eq!(groups, ["1.1/a 1.0/a", "1.1/b 1.0/b", "[2.0/c]", "[2.0/d]", "[2.0/e]"]);
    let notes = [page("news/1.0/index.html", 3), page("news/1.1/index.html", 3)];
    assert_eq!(groups_with(&notes, None), [""; 0]);
}

#[test]
fn a_language_may_be_named_in_the_file_name() {
    let pages = [declared("de/faq.de.html", 0, "de"), declared("faq.en.html", 1, "en")];
    assert_eq!(groups_with(&pages, None), ["[faq.en.html] [de/faq.de.html]"]);
}
