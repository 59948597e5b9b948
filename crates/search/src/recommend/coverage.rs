//! Whether the sites treat a post's subject at all.
//!
//! A score can't tell: it leaves out the words that tell most, those that no page holds. So the
//! words are weighted by what they say in everyday language, which is the same for ten pages as for
//! a million, and one section must cover enough of them.

use trawline_model::index::{Field, FieldSet, PerField};
use trawline_text::EnglishWord;

use crate::plan::{Role, Source, Term};
use crate::searcher::Retrieved;

/// The least coverage of a subject that the sites treat.
pub(crate) const ENOUGH: f32 = 0.43;

/// What a word counts for that the section only mentions in passing, in its text or code.
const IN_PASSING: f32 = 0.4;

/// The norm that measures a post. Under 1, a long post would have to be matched to its last aside;
/// under 2, a long post on any subject would pass on chance matches.
const NORM: f32 = 1.5;

/// Where sections are embedded, the least similarity of the nearest that makes a post their subject.
const NEAR_ENOUGH: f32 = 0.35;

/// From 0 to 1, how much of a post the best section by retrieval covers.
pub(crate) fn of(retrieved: &Retrieved<'_>) -> f32 {
    let Retrieved { plan, candidates, reranked, similarities } = retrieved;
    let Some(page) = candidates.pages.first() else { return 0.0 };
    let Some(section) = page.sections.iter().max_by(|a, b| a.score.total_cmp(&b.score)) else {
        return 0.0;
    };
    let counts = |clause: usize| {
        PerField::from_fn(|field| {
            let is_shared = FieldSet::OF_PAGE.contains(field);
            (if is_shared { &page.counts } else { &section.counts })[clause][field]
        })
    };
    let known = plan.sources.iter().enumerate().filter_map(|(clause, source)| match source {
        Source::Term(term) if term.role != Role::StopWord => Some((term, counts(clause))),
        _ => None,
    });
    // The names in a user's own code are unknown to any site.
    let unknown = plan.unknown.iter().filter(|term| term.prose > 0.0);
    let mut words: Vec<_> = known.chain(unknown.map(|term| (term, PerField::default()))).collect();
    words.retain(|(term, _)| information(term) > 0.0);

    let weight = |term: &Term<'_>| term.emphasis() * information(term);
    let whole: f32 = words.iter().map(|(term, _)| weight(term).powf(NORM)).sum();
    let held: f32 = words.iter().map(|(term, counts)| weight(term) * share(counts)).sum();
    let by_words = (held / whole.powf(NORM.recip()).max(f32::MIN_POSITIVE)).min(1.0);

    // Unless the best page by its words is not embedded yet, something must also be near in meaning.
    let by_meaning =
        similarities.as_ref().filter(|all| all.of_page(page.handle).is_some()).map(|all| {
            let pages =
                candidates.pages.iter().take(*reranked).filter_map(|it| all.of_page(it.handle));
            pages.map(|it| it.nearest).fold(0.0, f32::max)
        });
    let is_doubtful = is_coincidence(&words) || by_meaning.is_some_and(|it| it < NEAR_ENOUGH);
    if is_doubtful { by_words.min(ENOUGH / 2.0) } else { by_words }
}

/// Whether only one of several words is matched, and that an everyday one that heads nothing. Such
/// a word has many senses: "I lost my key" is not about `del d[key]`.
fn is_coincidence(words: &[(&Term<'_>, PerField<f32>)]) -> bool {
    let mut matched = words.iter().filter(|(_, counts)| share(counts) > 0.0);
    let (Some((term, counts)), None) = (matched.next(), matched.next()) else { return false };
    let is_everyday = !term.is_code_name && information(term) < 1.0;
    words.len() > 1 && is_everyday && counts[Field::Title] + counts[Field::Heading] == 0.0
}

fn information(term: &Term<'_>) -> f32 {
    EnglishWord::of(&term.text).information()
}

fn share(counts: &PerField<f32>) -> f32 {
    let holding = Field::ALL.into_iter().filter(|&field| counts[field] > 0.0);
    let worth = |field| if FieldSet::LONG.contains(field) { IN_PASSING } else { 1.0 };
    holding.map(worth).fold(0.0, f32::max)
}
