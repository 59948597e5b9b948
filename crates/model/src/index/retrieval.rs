//! What an index is asked: a query with its words already resolved to terms.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use trawline_text::{Language, LanguageSet};

use super::{Bm25Params, CategoryFilter, Deadline, FieldSet};

/// A request for candidate retrieval.
///
/// Each of up to 64 *query terms*, the words and phrases that a page should hold, is one bit of a
/// mask. A page matches a query term if any of its sections matches a clause that satisfies it.
#[derive(Clone, Debug)]
pub struct Retrieval<'a> {
    /// The clauses that add to a score.
    pub clauses: &'a [Clause<'a>],
    /// The pairs of words whose proximity counts.
    pub pairs: &'a [Pair],
    /// Pages that match any of these are left out.
    pub excluded: &'a [Pattern<'a>],
    /// The query terms that a complete match holds.
    pub all_terms: u64,
    /// The query terms of each group of sites, where those differ in their stop words. Else empty.
    pub site_terms: &'a [SiteTerms<'a>],
    /// The query terms that even a partial match holds.
    pub required_terms: u64,
    /// The fields in which a clause satisfies its query terms. In the others it only scores.
    pub matching_fields: FieldSet,
    /// Whether partial matches count.
    pub matching: Matching,
    /// Which pages are searched.
    pub filter: &'a Filter,
    /// How matches score.
    pub bm25: &'a Bm25Params,
    /// A page's score is multiplied by `1 + prior * citations`, and by its boost.
    pub prior: f32,
    /// Which pages are the best.
    pub order: Order,
    /// How many pages to return.
    pub pages: usize,
    /// How many of the first of them get [`Candidate::occurrences`](super::Candidate).
    pub pages_with_occurrences: usize,
    /// Whether the variants of a page count as one match, and outdated pages rank below the others.
    pub collapse: bool,
    /// How many of each page's best sections to return. Its first section is returned too.
    pub sections_per_page: usize,
    /// The ranks, from 0, of pages that are returned without counts or sections, to save time.
    pub skipped: Range<usize>,
    /// Once this has passed, retrieval may stop and return nothing. So the caller must check it.
    pub deadline: Deadline,
}

/// Sites that are written in the same languages.
#[derive(Clone, Debug)]
pub struct SiteGroup {
    /// Their indexes in [`IndexReader::sites`](super::IndexReader::sites), in order.
    pub sites: Vec<u32>,
    /// The main languages of each.
    pub languages: Vec<Language>,
}

/// What a query asks of the pages of one [`SiteGroup`]. `die` is a query term on an English site,
/// and a stop word on a German one.
#[derive(Clone, Copy, Debug)]
pub struct SiteTerms<'a> {
    /// As in [`SiteGroup::sites`].
    pub sites: &'a [u32],
    /// Those of [`Retrieval::all_terms`] that count there. A page that holds any of them is taken
    /// to hold the others, and one that holds none is no match.
    pub terms: u64,
    /// Whether partial matches count there even beside complete ones, under
    /// [`Matching::CompleteElsePartial`].
    pub allows_partial: bool,
}

/// Two clauses, by their numbers, whose words follow each other in the query.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    /// The one that comes first.
    pub first: usize,
    /// The other.
    pub second: usize,
    /// 1 if nothing stands between them.
    pub distance: u32,
}

/// One scoring part of a query.
#[derive(Clone, Debug, PartialEq)]
pub struct Clause<'a> {
    /// What it matches.
    pub pattern: Pattern<'a>,
    /// A factor on its score.
    pub weight: f32,
    /// The query terms that a match satisfies. A synonym or a prefix satisfies those it stands for.
    pub satisfies: u64,
    /// Fields that it is too common to be searched in.
    pub skipped_fields: FieldSet,
    /// A floor on its document frequency, so that a completion of a word does not get a higher IDF
    /// than the word itself.
    pub min_frequency: u32,
}

impl<'a> From<Pattern<'a>> for Clause<'a> {
    /// A clause of weight 1 that satisfies no query term.
    fn from(pattern: Pattern<'a>) -> Self {
        let skipped_fields = FieldSet::default();
        Self { pattern, weight: 1.0, satisfies: 0, skipped_fields, min_frequency: 0 }
    }
}

/// What a [`Clause`] matches.
#[derive(Clone, Debug, PartialEq)]
pub enum Pattern<'a> {
    /// Any of these variants of one word.
    Word(Vec<TermVariant<'a>>),
    /// Words at these offsets from the first, each in any of its variants.
    Phrase(Vec<(u32, Vec<TermVariant<'a>>)>),
}

impl<'a> Pattern<'a> {
    /// Every variant of every word.
    pub fn variants(&self) -> impl Iterator<Item = &TermVariant<'a>> {
        let (word, phrase) = match self {
            Self::Word(variants) => (variants.as_slice(), [].as_slice()),
            Self::Phrase(words) => ([].as_slice(), words.as_slice()),
        };
        word.iter().chain(phrase.iter().flat_map(|(_, variants)| variants))
    }

    /// The fields that any variant is looked for in.
    #[must_use]
    pub fn fields(&self) -> FieldSet {
        FieldSet(self.variants().fold(0, |fields, variant| fields | variant.fields.0))
    }
}

/// A term of the index that matches a word of the query: the word itself, or an inflection.
#[derive(Clone, Debug, PartialEq)]
pub struct TermVariant<'a> {
    /// The term.
    pub term: Cow<'a, str>,
    /// What one occurrence counts for: 1 for the word as typed, less for an inflection.
    pub weight: f32,
    /// The fields to look in.
    pub fields: FieldSet,
    /// The languages of pages on which it does not match.
    pub unrelated_in: LanguageSet<'a>,
}

/// Whether pages that hold only some query terms, and at least one, count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// Never.
    Complete,
    /// Only if no page holds them all.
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
    /// The path in the URL of a page, whose version and language fill those lists if they are empty.
    pub from: Option<String>,
}

impl Filter {
    /// Whether every page passes.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// Whether two names are of one version, as `2.0` and `v2.0` are.
#[must_use]
pub fn is_same_version(one: &str, other: &str) -> bool {
    let bare = |name| {
        let number = str::strip_prefix(name, 'v').filter(|it| it.starts_with(char::is_numeric));
        number.unwrap_or(name)
    };
    bare(one) == bare(other)
}
