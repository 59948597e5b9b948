//! What an index answers: counts and lengths, from which shared code computes scores.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Field, Handle, PerField};

/// The answer to a [`Retrieval`](super::Retrieval).
#[derive(Clone, Debug, Default)]
pub struct Candidates {
    /// The best pages, best first.
    pub pages: Vec<PageCandidate>,
    /// The number of pages that match.
    pub total: usize,
    /// The number of them that hold every query term.
    pub complete: usize,
    /// How the matching pages divide.
    pub facets: Facets,
    /// Collection statistics.
    pub statistics: Statistics,
}

/// Collection statistics.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    /// The number of pages.
    pub pages: u32,
    /// The number of sections.
    pub sections: u32,
    /// The mean length of a page.
    pub mean_page_length: f32,
    /// For each clause, the number of sections that match it.
    pub section_frequencies: Vec<u32>,
    /// For each clause, the number of pages that match it.
    pub page_frequencies: Vec<u32>,
}

/// A clause's inverse document frequency.
#[derive(Clone, Copy, Debug)]
pub struct Idf {
    /// With sections as the documents.
    pub among_sections: f32,
    /// With pages as the documents.
    pub among_pages: f32,
}

impl Idf {
    /// The IDF of a clause that matches so many of all sections, and so many of all pages.
    #[must_use]
    #[expect(clippy::cast_precision_loss, reason = "a logarithm needs few digits")]
    pub fn new(sections: (u32, u32), pages: (u32, u32)) -> Self {
        let idf = |(matching, all): (u32, u32)| {
            ((all.saturating_sub(matching) as f32 + 0.5) / (matching as f32 + 0.5)).ln_1p()
        };
        Self { among_sections: idf(sections), among_pages: idf(pages) }
    }
}

impl Statistics {
    /// The IDF of the clause with this number.
    #[must_use]
    pub fn idf(&self, clause: usize) -> Idf {
        let sections = (self.section_frequencies[clause], self.sections);
        Idf::new(sections, (self.page_frequencies[clause], self.pages))
    }
}

/// A page that matches.
#[derive(Clone, Debug)]
pub struct PageCandidate {
    /// Where to fetch its stored fields. Handles order pages by falling PageRank.
    pub handle: Handle,
    /// Its score in candidate retrieval; 0 if it is skipped.
    pub score: f32,
    /// Its [`PageFacts::boost`](super::PageFacts::boost), lowered if it is of an outdated version.
    pub boost: f32,
    /// The number of its language in the lexicon.
    pub language: u32,
    /// The number of its sections.
    pub section_count: u32,
    /// The handle of its first section.
    pub first_section: Handle,
    /// As in [`PageFacts::citations`](super::PageFacts::citations).
    pub citations: f32,
    /// The length of its own text.
    pub length: f32,
    /// For each clause, its occurrences in each field of the page and of all its sections.
    pub counts: Vec<PerField<f32>>,
    /// For each clause, its occurrences as typed in the page's own text.
    pub typed_counts: Vec<f32>,
    /// The number of words in its title, if that holds a match.
    pub title_length: f32,
    /// The query terms that it holds.
    pub matched_terms: u64,
    /// Its best sections: at least one, unless it is [skipped](super::Retrieval::skipped).
    pub sections: Vec<Candidate>,
}

/// A section of a page that matches. Its score counts the fields of its page too.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// Where to fetch its stored fields. Handles order the sections of a page as the page does.
    pub handle: Handle,
    /// As in [`IndexedSection::popularity`](super::IndexedSection::popularity).
    pub popularity: u8,
    /// Its BM25F.
    pub score: f32,
    /// For each clause, its occurrences in each of the section's own fields, weighted by
    /// [`TermVariant`](super::TermVariant).
    pub counts: Vec<PerField<f32>>,
    /// In order, where the words of each [`Pair`](super::Pair) stand, in fields that hold both.
    /// Those in the page's title are given with its first section.
    pub occurrences: Vec<Occurrence>,
}

/// One place where a clause matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Occurrence {
    /// The field.
    pub field: Field,
    /// The number of words before it.
    pub position: u32,
    /// The clause's number in [`Retrieval::clauses`](super::Retrieval::clauses).
    pub clause: usize,
}

/// The number of matching pages for each value that a [`Filter`](super::Filter) could take.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Facets {
    /// By site.
    pub site: BTreeMap<String, u32>,
    /// By top folder.
    pub path: BTreeMap<String, u32>,
    /// By language.
    pub language: BTreeMap<String, u32>,
    /// By version.
    pub version: BTreeMap<String, u32>,
    /// By category, if the pages have any.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub category: BTreeMap<String, u32>,
}

impl Facets {
    /// The most values that one facet lists.
    pub const MAX_VALUES: usize = 50;

    /// Counts further pages.
    pub fn add(&mut self, more: Self) {
        let Self { site, path, language, version, category } = self;
        let more = [more.site, more.path, more.language, more.version, more.category];
        for (own, more) in [site, path, language, version, category].into_iter().zip(more) {
            for (value, count) in more {
                *own.entry(value).or_default() += count;
            }
        }
    }

    /// One facet: the named values with the largest counts above zero.
    pub fn largest<'a>(counts: impl Iterator<Item = (&'a str, u32)>) -> BTreeMap<String, u32> {
        let mut counts: Vec<_> =
            counts.filter(|&(name, count)| count > 0 && !name.is_empty()).collect();
        counts.sort_by_key(|&(_, count)| Reverse(count));
        counts.truncate(Self::MAX_VALUES);
        counts.into_iter().map(|(name, count)| (name.to_owned(), count)).collect()
    }
}
