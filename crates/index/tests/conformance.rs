//! What every back end of `Index` must do. The tests use the traits alone.

use std::sync::Arc;

use tempfile::TempDir;
use trawline_index::TantivyIndex;
use trawline_model::Generation;
use trawline_model::index::{
    Candidates, Clause, Field, FieldSet, Filter, Form, Index, IndexReader, IndexedPage,
    IndexedSection, Matching, Order, PageCard, PageFacts, PageKey, Pattern, PerField, Recall,
    SectionCard, Weights,
};

fn open() -> (Box<dyn Index>, TempDir) {
    let folder = TempDir::new().unwrap();
    (Box::new(TantivyIndex::new(folder.path().into())), folder)
}

/// Builds the generation after `base`, of pages given as an id and sections parted by `|`.
fn build(index: &dyn Index, base: u32, pages: &[(&str, &str)]) -> Arc<dyn IndexReader> {
    let builder = index.build(Generation(base)).unwrap();
    let mut facts = Vec::new();
    for &(id, text) in pages {
        let (key, fingerprint) = (PageKey::of("s", id), PageKey::of("", text).0);
        let section = |text: &str| IndexedSection {
            card: SectionCard { text: text.to_owned().into(), ..SectionCard::default() },
            texts: vec![(Field::Body, text.to_owned().into())],
            popularity: 0,
        };
        let card = PageCard { id: id.into(), ..PageCard::default() };
        let sections = text.split('|').map(section).collect();
        builder.put(&IndexedPage { key, fingerprint, card, texts: Vec::new(), sections }).unwrap();
        facts.push(PageFacts {
            key,
            fingerprint,
            site: "s",
            id,
            language: "en",
            version: "",
            authority: 0.0,
        });
    }
    builder.finish(&facts).unwrap();
    index.open(Generation(base + 1)).unwrap()
}

fn form(term: &str) -> Vec<Form<'_>> {
    vec![Form { term: term.into(), weight: 1.0, fields: FieldSet::ALL }]
}

/// The pages that match every pattern.
fn recall(reader: &dyn IndexReader, patterns: Vec<Pattern<'_>>) -> Candidates {
    let clause = |(at, pattern)| Clause {
        pattern,
        weight: 1.0,
        covers: 1u64 << at,
        position: Some(at),
        unsearched: FieldSet::default(),
        least_frequency: 0,
    };
    let clauses: Vec<_> = (0..).zip(patterns).map(clause).collect();
    let (field, dilution) = (PerField::from_fn(|_| 1.0), PerField::from_fn(|_| 0.5));
    let weights = Weights {
        field,
        dilution,
        saturation: 1.2,
        page: 0.0,
        page_dilution: 0.0,
        authority: 0.0,
        popularity: 0.0,
    };
    let recall = Recall {
        clauses: &clauses,
        excluded: &[],
        wanted: (1 << clauses.len()) - 1,
        required: 0,
        covering: FieldSet::ALL,
        matching: Matching::Complete,
        filter: &Filter::default(),
        weights: &weights,
        order: Order::Relevance,
        pages: 10,
        pages_with_occurrences: 10,
        sections_per_page: 1,
    };
    reader.recall(&recall).unwrap()
}

/// The text of each page's best section.
fn texts(reader: &dyn IndexReader, found: &Candidates) -> Vec<String> {
    found.pages.iter().map(|page| reader.section(page.sections[0].handle).unwrap().text).collect()
}

#[test]
fn a_page_matches_across_its_sections_and_reports_its_counts() {
    let (index, _folder) = open();
    let reader = build(&*index, 0, &[("a", "red|fox and red fox"), ("b", "red|fox"), ("c", "red")]);
    let found = recall(&*reader, vec![Pattern::Word(form("red")), Pattern::Word(form("fox"))]);
    assert_eq!(texts(&*reader, &found), ["fox and red fox", "fox"]);
    assert_eq!(
        (found.statistics.section_frequencies, found.statistics.page_frequencies),
        (vec![4, 2], vec![3, 2])
    );
    let best = &found.pages[0];
    assert_eq!((&best.counts, best.sections[0].lengths[Field::Body]), (&vec![2.0, 2.0], 4.0));
    let occurrences = &best.sections[0].occurrences;
    let places =
        occurrences.iter().map(|found| (found.position - occurrences[0].position, found.clause));
    assert_eq!(places.collect::<Vec<_>>(), [(0, 1), (2, 0), (3, 1)]);
}

#[test]
fn a_phrase_matches_only_in_order_and_within_a_line() {
    let (index, _folder) = open();
    let reader = build(&*index, 0, &[("a", "fox red"), ("b", "red\nfox"), ("c", "a red fox")]);
    let found = recall(&*reader, vec![Pattern::Phrase(vec![(0, form("red")), (1, form("fox"))])]);
    assert_eq!(texts(&*reader, &found), ["a red fox"]);
}

#[test]
fn a_new_generation_forgets_what_changed_while_the_old_one_still_answers() {
    let (index, _folder) = open();
    let old = build(&*index, 0, &[("a", "red ant"), ("b", "red bee"), ("c", "red cow")]);
    let new = build(&*index, 1, &[("a", "red ant"), ("b", "red bat")]);
    index.retain(Generation(2));
    let red = || vec![Pattern::Word(form("red"))];
    assert_eq!(texts(&*old, &recall(&*old, red())), ["red ant", "red bee", "red cow"]);
    let found = recall(&*new, red());
    assert_eq!(texts(&*new, &found), ["red ant", "red bat"]);
    assert_eq!((found.statistics.sections, new.lexicon().variants("bee").count()), (2, 0));
    assert!(index.open(Generation(1)).is_err());
}

#[test]
fn a_search_with_a_common_word_answers_alike_every_time() {
    let (index, _folder) = open();
    let text = |n: usize| {
        format!(
            "{}|{}",
            "red ".repeat(n % 5 + 1),
            if n.is_multiple_of(61) { "fox" } else { "red ant" }
        )
    };
    let pages: Vec<_> = (0..400).map(|n| (n.to_string(), text(n))).collect();
    let reader =
        build(&*index, 0, &pages.iter().map(|(id, text)| (&**id, &**text)).collect::<Vec<_>>());
    let search = || recall(&*reader, vec![Pattern::Word(form("red")), Pattern::Word(form("fox"))]);
    let first = search();
    assert_eq!((first.total, first.statistics.page_frequencies[0]), (7, 400));
    assert_eq!(format!("{:?}", search()), format!("{first:?}"));
}
