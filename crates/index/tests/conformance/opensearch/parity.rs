//! Both back ends give the same counts, lengths, positions and statistics, to the bit, and nearly
//! the same best pages.

use fastrand::Rng;
use trawline_index::TantivyIndex;
use trawline_model::index::{FieldSet, Handle, IndexReader, Matching, Order, PageCandidate};

use super::Scratch;
use crate::fixture::{Page, Query, build, page, pattern, query};

/// Several times the 100 pages that OpenSearch returns for rescoring, so that a first pass which
/// ranks badly loses some of the best.
const PAGES: usize = 600;

const WORDS: [&str; 14] = [
    "red",
    "fox",
    "foxes",
    "den",
    "old",
    "the",
    "max_retry",
    "retry",
    "os.path",
    "path",
    "pâté",
    "&&",
    "rare",
    "rarer",
];

/// Earlier words are commoner.
fn word(rng: &mut Rng) -> &'static str {
    WORDS[rng.usize(..WORDS.len()).min(rng.usize(..WORDS.len()))]
}

fn text(rng: &mut Rng, most: usize) -> String {
    (0..rng.usize(1..=most))
        .flat_map(|_| [word(rng), [" ", " ", " ", "\n"][rng.usize(..4)]])
        .collect()
}

fn random_page(rng: &mut Rng, number: usize) -> Page {
    let sections: Vec<_> = (0..rng.usize(1..7))
        .map(|_| format!("{} : {}", text(rng, 2), text(rng, 60 >> (number % 6))))
        .collect();
    let id = format!("{}/{number}", WORDS[number % 3]);
    Page {
        site: ["s", "t"][number % 2],
        language: ["en", "de", ""][rng.usize(..3)],
        authority: rng.f32(),
        ..page(id, format!("{} # {}", text(rng, 3), sections.join(" | ")))
    }
}

fn random_query(rng: &mut Rng) -> Query {
    let random_pattern = |rng: &mut Rng| match rng.u8(..6) {
        0 => format!("{} {}", word(rng), word(rng)),
        1 => format!("{}/rare _ {}", word(rng), word(rng)),
        2 => format!("{}/foxes", word(rng)),
        _ => WORDS[rng.usize(..WORDS.len())].to_owned(),
    };
    let mut query = query(&(0..rng.usize(1..5)).map(|_| random_pattern(rng)).collect::<Vec<_>>());
    query.excluded.extend((rng.u8(..4) == 0).then(|| pattern(&random_pattern(rng))));
    query.required = u64::from(rng.u8(..4) == 0);
    query.matching_fields = if rng.bool() { FieldSet::ALL } else { FieldSet::OWN_TEXT };
    query.matching =
        [Matching::Complete, Matching::CompleteElsePartial, Matching::Partial][rng.usize(..3)];
    query.order = if rng.u8(..4) == 0 { Order::Rank } else { Order::Relevance };
    query.filter.sites.extend((rng.u8(..4) == 0).then(|| "t".to_owned()));
    if rng.u8(..4) == 0 {
        query.clauses[0].skipped_fields = FieldSet::LONG;
    }
    query
}

/// The counts and statistics of a retrieval, and all that it gives of each page, with each
/// section's text in place of its handle.
fn answer(reader: &dyn IndexReader, query: &Query) -> (String, Vec<String>) {
    let mut found = query.on(reader);
    let describe = |mut page: PageCandidate| {
        page.first_section = Handle(0);
        let handles =
            page.sections.iter_mut().map(|it| std::mem::replace(&mut it.handle, Handle(0)));
        let texts: Vec<_> = handles.map(|handle| reader.section(handle).unwrap().text).collect();
        format!("{texts:?} {page:?}")
    };
    let pages = std::mem::take(&mut found.pages).into_iter().map(describe).collect();
    (format!("{found:?}"), pages)
}

#[test]
#[ignore = "needs TRAWLINE_TEST_OPENSEARCH"]
fn three_shards_that_were_changed_in_place_answer_as_a_fresh_embedded_index_does() {
    let rng = &mut Rng::with_seed(10);
    let mut site: Vec<Page> = (0..PAGES + 50).map(|number| random_page(rng, number)).collect();
    let scratch = Scratch::new();
    let index = scratch.index("shards=3");
    build(&index, 0, &site);
    for number in (0..site.len()).step_by(5) {
        site[number] = random_page(rng, if number % 2 == 0 { number } else { number + 2 * PAGES });
    }
    rng.shuffle(&mut site);
    let cluster = build(&index, 1, &site[..PAGES]);
    let folder = tempfile::TempDir::new().unwrap();
    let embedded = build(&TantivyIndex::new(folder.path().into()), 0, &site[..PAGES]);

    assert_eq!(format!("{:?}", cluster.lexicon()), format!("{:?}", embedded.lexicon()));
    let (mut best, mut kept) = (0, 0);
    for _ in 0..60 {
        let query = random_query(rng);
        let ((counts, pages), (exact_counts, exact)) =
            (answer(&*cluster, &query), answer(&*embedded, &query));
        assert_eq!(counts, exact_counts, "{query:?}");
        let total = query.on(&*embedded).total;
        if total <= 100 || query.order == Order::Rank {
            assert_eq!(pages, exact, "{query:?}");
        } else if total > 300 {
            best += exact.len();
            kept += exact.iter().filter(|page| pages.contains(page)).count();
        }
    }
    // The first pass is approximate. One that chose pages at random would keep under a third.
    assert!(
        best >= 100 && 100 * kept >= 90 * best,
        "{kept} of the {best} best pages were rescored"
    );
}
