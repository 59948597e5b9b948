//! The ranking signals. Each runs from 0 to about 1, whatever the query and the site. Only a
//! section that the query names exactly can score far above that.
//!
//! To add one, write its function and name it in [`SIGNALS`]. It counts once it has been fitted.

use trawline_model::index::{Candidate, Field, FieldSet, PageCandidate, PerField, length_norm};

use super::Ranker;
use crate::plan::Source;
use crate::semantic::PageSimilarity;

/// The citations of a page that has twenty times the usual number of links.
const WELL_CITED: f32 = 3.0;

/// One input of the scoring function.
#[derive(Clone, Copy)]
pub struct Signal {
    /// Its name in the model and in explanations.
    pub name: &'static str,
    /// Whether it needs sentence vectors.
    pub is_semantic: bool,
    pub(super) value: fn(&SignalInputs<'_>) -> f32,
}

/// Every signal.
pub const SIGNALS: [Signal; 15] = [
    lexical("section", section),
    lexical("typed", typed),
    lexical("passage", passage),
    lexical("pairs", |inputs| inputs.pairs),
    lexical("whole_title", whole_title),
    lexical("opening", |inputs| inputs.share(|counts| counts[Field::Opening].min(1.0))),
    lexical("coverage", coverage),
    lexical("anchor_text", anchor_text),
    lexical("named_section", |inputs| inputs.share(|counts| counts[Field::Name].min(1.0))),
    lexical("named_page", named_page),
    lexical("inlinks", inlinks),
    semantic("nearest_section", |inputs| inputs.similarity.nearest),
    semantic("near_sections", |inputs| inputs.similarity.several),
    semantic("near_opening", |inputs| inputs.similarity.opening),
    semantic("near_page", |inputs| inputs.similarity.mean),
];

const fn lexical(name: &'static str, value: fn(&SignalInputs<'_>) -> f32) -> Signal {
    Signal { name, is_semantic: false, value }
}

const fn semantic(name: &'static str, value: fn(&SignalInputs<'_>) -> f32) -> Signal {
    Signal { name, is_semantic: true, value }
}

/// What the signals of one page are worked out from.
pub(super) struct SignalInputs<'a> {
    ranker: &'a Ranker<'a>,
    page: &'a PageCandidate,
    /// The credit for adjacent words, on the page and in each of its candidate sections.
    pairs: f32,
    pub section_pairs: Vec<f32>,
    similarity: PageSimilarity,
}

impl<'a> SignalInputs<'a> {
    pub fn new(ranker: &'a Ranker<'a>, page: &'a PageCandidate) -> Self {
        let (pairs, section_pairs) = ranker.proximity.pairs(page);
        let mut inputs =
            Self { ranker, page, pairs, section_pairs, similarity: PageSimilarity::default() };
        if let Some(similarities) = ranker.similarities {
            // Without vectors for this page, its lexical score stands in for its similarity.
            let estimate = || similarities.estimate(ranker.share_of_best(page));
            inputs.similarity = similarities.of_page(page.handle).unwrap_or_else(estimate);
        }
        inputs
    }

    /// The mean of `value` over the query's terms, each weighted by its importance.
    fn share(&self, value: impl Fn(&PerField<f32>) -> f32) -> f32 {
        self.ranker
            .importance
            .iter()
            .zip(&self.page.counts)
            .map(|(it, counts)| it * value(counts))
            .sum()
    }
}

impl Ranker<'_> {
    fn share_of_best(&self, page: &PageCandidate) -> f32 {
        let unpinned = self.candidates.pages.iter().find(|page| !self.is_pinned(page));
        (page.score / unpinned.map_or(0.0, |best| best.score)).min(1.0)
    }
}

/// The BM25F of the best section.
fn section(SignalInputs { ranker, page, .. }: &SignalInputs<'_>) -> f32 {
    let best = page.sections.iter().map(|section| section.score).fold(0.0, f32::max);
    // The pin's own clause would swamp this signal.
    if ranker.is_pinned(page) { 1.0 } else { best / ranker.ideal_score }
}

/// The BM25 of the whole page by the words as they were typed, and no other inflection.
fn typed(SignalInputs { ranker, page, .. }: &SignalInputs<'_>) -> f32 {
    const K1: f32 = 1.2;
    const B: f32 = 0.6;
    let half = K1 * length_norm(B, page.length, ranker.candidates.statistics.mean_page_length);
    let counts = page.typed_counts.iter().zip(&ranker.page_importance);
    counts.map(|(count, it)| it * count / (count + half)).sum()
}

/// The BM25 of the best section's text, in which the title and the heading count once and no field
/// can stand in for missing words. It tells whether one place has the whole query.
fn passage(SignalInputs { ranker, page, .. }: &SignalInputs<'_>) -> f32 {
    const K1: f32 = 1.2;
    let score = |section: &Candidate| -> f32 {
        let counts = page.counts.iter().zip(&section.counts).map(|(on_page, own)| {
            let heading = own[Field::Heading] + own[Field::DefinedTerm];
            on_page[Field::Title].min(1.0) + heading.min(1.0) + own[Field::Body] + own[Field::Code]
        });
        counts.zip(&ranker.importance).map(|(count, it)| it * count / (count + K1)).sum()
    };
    page.sections.iter().map(score).fold(0.0, f32::max)
}

/// The share of the query's words that the page holds, whatever their IDF.
fn coverage(SignalInputs { ranker, page, .. }: &SignalInputs<'_>) -> f32 {
    let (mut held, mut all) = (0.0, f32::MIN_POSITIVE);
    for (at, clause) in ranker.plan.clauses.iter().enumerate() {
        if ranker.importance[at] > 0.0 {
            all += clause.weight;
            held += if in_own_text(&page.counts[at]) > 0.0 { clause.weight } else { 0.0 };
        }
    }
    held / all
}

/// How nearly the title and the query say the same, with nothing left over in either.
fn whole_title(inputs: &SignalInputs<'_>) -> f32 {
    let SignalInputs { ranker, page, .. } = inputs;
    let words = ranker.plan.sources.iter().zip(&page.counts).filter(|it| it.0.is_content_word());
    let matched: f32 = words.map(|(_, counts)| counts[Field::Title].min(1.0)).sum();
    inputs.share(|counts| counts[Field::Title].min(1.0))
        * (matched / page.title_length.max(1.0)).min(1.0)
}

/// The query's words in the anchor text of links to the page's sections, by how much the page is
/// cited. What a site links to in those words is often where it keeps the answer.
fn anchor_text(inputs: &SignalInputs<'_>) -> f32 {
    let saturate = |count: f32| count / (count + 1.0);
    inputs.share(|counts| saturate(counts[Field::AnchorText])) * inputs.page.citations / WELL_CITED
}

/// Whether one word of a longer query is the page's whole name, as a class's or a product's is.
/// That tells most of a well cited page among long ones, as in the reference of a large library.
fn named_page(SignalInputs { ranker, page, .. }: &SignalInputs<'_>) -> f32 {
    let (mut naming, mut heaviest) = (0.0, f32::MIN_POSITIVE);
    for (at, clause) in ranker.plan.clauses.iter().enumerate() {
        if matches!(ranker.plan.sources[at], Source::Term(_)) {
            heaviest = heaviest.max(clause.weight);
            naming = f32::max(naming, clause.weight * page.counts[at][Field::PageName].min(1.0));
        }
    }
    naming / heaviest * ranker.page_size.powi(2) * page.citations.sqrt()
}

/// The links to the page from the main text of others. They count for more where the candidates
/// are long pages, because those hold many of a query's words by chance.
fn inlinks(SignalInputs { ranker, page, .. }: &SignalInputs<'_>) -> f32 {
    page.citations / WELL_CITED * ranker.page_size
}

fn in_own_text(counts: &PerField<f32>) -> f32 {
    // This form compiles to a few additions, where an iterator over the set's fields does not.
    let own = |field| if FieldSet::OWN_TEXT.contains(field) { counts[field] } else { 0.0 };
    Field::ALL.map(own).iter().sum()
}
