//! What an index is asked: a query with its words already resolved to terms.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::{CategoryFilter, FieldSet, Weights};

/// A request for candidates.
///
/// A query has up to 64 *demands*, one bit each: the words and phrases that a page should hold.
/// A page meets a demand if any of its sections matches a clause that covers it.
#[derive(Clone, Debug)]
pub struct Recall<'a> {
    /// What scores.
    pub clauses: &'a [Clause<'a>],
    /// Pages that match any of these are left out.
    pub excluded: &'a [Pattern<'a>],
    /// The demands that a complete match meets.
    pub wanted: u64,
    /// The demands that even a partial match meets.
    pub required: u64,
    /// The fields in which a match meets a demand. In the others it only scores.
    pub covering: FieldSet,
    /// Whether partial matches count.
    pub matching: Matching,
    /// Which pages are searched.
    pub filter: &'a Filter,
    /// How matches score.
    pub weights: &'a Weights,
    /// Which pages are the best.
    pub order: Order,
    /// How many pages to return.
    pub pages: usize,
    /// How many of the first of them get [`Candidate::occurrences`](super::Candidate).
    pub pages_with_occurrences: usize,
    /// How many sections of each page to return.
    pub sections_per_page: usize,
}

/// One scoring part of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause<'a> {
    /// What it matches.
    pub pattern: Pattern<'a>,
    /// A factor on its score.
    pub weight: f32,
    /// The demands that a match meets.
    pub covers: u64,
    /// Its position in the query, if it is a word whose nearness to others counts.
    pub position: Option<u32>,
    /// Fields that it is too common to be searched in. It is still located there for phrases.
    pub unsearched: FieldSet,
    /// The fewest sections that it is taken to match, so that a guess at the word does not score
    /// as something rarer than the word itself.
    pub least_frequency: u32,
}

/// What a [`Clause`] matches.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern<'a> {
    /// Any of these forms of one word.
    Word(Vec<Form<'a>>),
    /// Words at these offsets from the first, each in any of its forms.
    Phrase(Vec<(u32, Vec<Form<'a>>)>),
}

impl<'a> Pattern<'a> {
    /// Every form of every word.
    pub fn forms(&self) -> impl Iterator<Item = &Form<'a>> {
        let (word, phrase) = match self {
            Self::Word(forms) => (forms.as_slice(), [].as_slice()),
            Self::Phrase(words) => ([].as_slice(), words.as_slice()),
        };
        word.iter().chain(phrase.iter().flat_map(|(_, forms)| forms))
    }

    /// The fields that any form is looked for in.
    #[must_use]
    pub fn fields(&self) -> FieldSet {
        FieldSet(self.forms().fold(0, |fields, form| fields | form.fields.0))
    }
}

/// A term that stands for a word of the query.
#[derive(Clone, Debug, PartialEq)]
pub struct Form<'a> {
    /// The term.
    pub term: Cow<'a, str>,
    /// What one occurrence counts for: 1 for the word as typed, less for an inflection.
    pub weight: f32,
    /// The fields to look in.
    pub fields: FieldSet,
}

/// Whether pages that meet only some demands count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// Never.
    Complete,
    /// Only if no page meets them all.
    CompleteElsePartial,
    /// Always.
    Partial,
}

/// The order of hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// The best match first.
    #[default]
    Relevance,
    /// The highest PageRank first.
    Rank,
}

/// Which pages are searched. A page must pass each list that is not empty, by any of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    /// Names of sites.
    pub sites: Vec<String>,
    /// Beginnings of page ids.
    pub paths: Vec<String>,
    /// Language codes.
    pub languages: Vec<String>,
    /// Versions.
    pub versions: Vec<String>,
    /// Categories.
    pub categories: CategoryFilter,
}

impl Filter {
    /// Whether every page passes.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
