//! The BM25F scores of one clause, at a weight of 1.
//!
//! A section's score counts its page's fields as well as its own. So it is kept in two parts: what
//! the page's fields contribute to every section, and what a section's own fields add.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use trawline_model::index::{Clause, FieldSet, Idf, Pattern, Retrieval};
use trawline_model::{HeapSize, narrow};

use crate::matching::Match;
use crate::{Catalog, DocId};

/// A clause with more matches than this keeps only its bounds in the cache.
const MAX_CACHED_MATCHES: usize = 1 << 20;

/// The document frequency of a clause.
#[derive(Clone, Copy, Debug)]
pub struct DocFrequency {
    /// The sections that it matches. A page's own fields count as one more section.
    pub sections: u32,
    /// The pages that it matches.
    pub pages: u32,
}

impl HeapSize for DocFrequency {
    fn heap_size(&self) -> usize {
        0
    }
}

impl DocFrequency {
    /// The frequency of a clause with these matches.
    pub(crate) fn of(matches: &[Match], catalog: &Catalog) -> Self {
        let count = |with_secondary: bool| {
            let is_counted = |on_page: &&[Match]| {
                with_secondary
                    || !catalog.pages[catalog.page_of[on_page[0].doc as usize] as usize]
                        .is_secondary
            };
            let pages = by_page(matches, catalog).filter(is_counted);
            pages.fold(Self { sections: 0, pages: 0 }, |sum, on_page| Self {
                sections: sum.sections + narrow(on_page.chunk_by(|a, b| a.doc == b.doc).count()),
                pages: sum.pages + 1,
            })
        };
        let all = count(true);
        if catalog.largest_group > 1 { all.without_copies(count(false), catalog) } else { all }
    }

    /// Turns a frequency over all pages into one that counts a page once for all its
    /// versions. That is the
    /// frequency in the `primary` pages, unless mainly older versions have the clause.
    #[must_use]
    pub fn without_copies(self, primary: Self, catalog: &Catalog) -> Self {
        let copies = catalog.largest_group.max(1);
        Self {
            sections: primary
                .sections
                .max(self.sections.div_ceil(copies))
                .min(catalog.sections + catalog.page_count),
            pages: primary.pages.max(self.pages.div_ceil(copies)),
        }
    }
}

/// A cache key that hashes everything that decides which documents a clause matches.
pub struct MatchKey<'a>(pub &'a Clause<'a>);

impl Hash for MatchKey<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Clause { pattern, skipped_fields, .. } = self.0;
        for variant in pattern.variants() {
            (&variant.term, variant.fields.without(*skipped_fields).0).hash(hasher);
            variant.unrelated_in.hash(hasher);
        }
        if let Pattern::Phrase(words) = pattern {
            for (offset, variants) in words {
                (offset, variants.len()).hash(hasher);
            }
        }
    }
}

/// A cache key that hashes everything that decides the [`ClauseScores`] of a clause.
pub(crate) struct ScoreKey<'a>(pub &'a Retrieval<'a>, pub &'a Clause<'a>);

impl Hash for ScoreKey<'_> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self(retrieval, clause) = *self;
        (MatchKey(clause), clause.min_frequency).hash(hasher);
        (retrieval.matching_fields.0, retrieval.bm25).hash(hasher);
        clause.pattern.variants().for_each(|variant| variant.weight.to_bits().hash(hasher));
    }
}

pub(crate) struct ClauseScores {
    pub frequency: DocFrequency,
    /// The pages that it matches, by ordinal.
    pub bounds: Vec<PageBound>,
    /// The details of each of `bounds`, unless [`ClauseScores::for_cache`] has dropped them.
    details: Vec<PageDetail>,
    sections: Vec<(DocId, f32)>,
    matches: Vec<Match>,
}

#[derive(Clone, Copy)]
pub(crate) struct PageBound {
    pub ordinal: u32,
    /// The clause's highest score in any section of the page.
    pub max_score: f32,
    /// Whether it matches in one of [`Retrieval::matching_fields`].
    pub is_match: bool,
}

struct PageDetail {
    shared: f32,
    whole: f32,
    sections: Range<u32>,
    matches: Range<u32>,
}

/// A clause's scores and matches on one page.
pub(crate) struct OnPage<'a> {
    /// The contribution of the page's own fields to every section's score.
    pub shared: f32,
    /// Its BM25 in the whole page.
    pub whole: f32,
    /// The further contribution of each matching section's own fields.
    pub sections: &'a [(DocId, f32)],
    pub matches: &'a [Match],
}

impl ClauseScores {
    /// Scores `matches`, which are in the order of documents.
    pub fn new(
        matches: Vec<Match>,
        (frequency, idf): (DocFrequency, Idf),
        catalog: &Catalog,
        &Retrieval { bm25, matching_fields, .. }: &Retrieval<'_>,
    ) -> Self {
        let weigh = |found: &Match| {
            let (length, mean) = (found.field_length.into(), catalog.mean_lengths[found.field]);
            found.count * bm25.occurrence(found.field, length, mean)
        };
        let (mut pages, mut end) = (Vec::new(), 0);
        for on_page in by_page(&matches, catalog) {
            let start = end;
            end += narrow(on_page.len());
            pages.push((catalog.page_of[on_page[0].doc as usize], start..end));
        }
        pages.sort_unstable_by_key(|(ordinal, _)| *ordinal);
        let (mut bounds, mut details) =
            (Vec::with_capacity(pages.len()), Vec::with_capacity(pages.len()));
        let mut sections = Vec::with_capacity(matches.len().min(frequency.sections as usize));
        for (ordinal, range) in pages {
            let on_page = &matches[range.start as usize..range.end as usize];
            let row = &catalog.pages[ordinal as usize];
            let (own_fields, in_sections) =
                on_page.split_at(on_page.iter().take_while(|it| it.doc == row.doc).count());
            let page_count: f32 = own_fields.iter().map(weigh).sum();
            let (base, first) = (bm25.saturate(page_count), narrow(sections.len()));
            let mut best: f32 = 0.0;
            for in_section in in_sections.chunk_by(|a, b| a.doc == b.doc) {
                let count = page_count + in_section.iter().map(weigh).sum::<f32>();
                let score = idf.among_sections * (bm25.saturate(count) - base).max(0.0);
                sections.push((in_section[0].doc, score));
                best = best.max(score);
            }
            let in_text = on_page.iter().filter(|it| FieldSet::OWN_TEXT.contains(it.field));
            let count = in_text.map(|it| it.count).sum();
            let shared = idf.among_sections * base;
            let whole =
                idf.among_pages * bm25.page_share(count, row.length, catalog.mean_page_length);
            let is_match = on_page.iter().any(|it| matching_fields.contains(it.field));
            bounds.push(PageBound { ordinal, max_score: shared + whole + best, is_match });
            details.push(PageDetail {
                shared,
                whole,
                sections: first..narrow(sections.len()),
                matches: range,
            });
        }
        Self { frequency, bounds, details, sections, matches }
    }

    /// The same, in as little memory as will do.
    pub fn for_cache(mut self) -> Self {
        if self.matches.len() > MAX_CACHED_MATCHES {
            (self.details, self.sections, self.matches) = Default::default();
        }
        self.sections.shrink_to_fit();
        self.matches.shrink_to_fit();
        self
    }

    pub fn has_details(&self) -> bool {
        self.details.len() == self.bounds.len()
    }

    /// Its scores on those of `ordinals` that it matches, each with its index in that sorted
    /// list. It must have its details.
    pub fn on<'a>(&'a self, ordinals: &'a [u32]) -> impl Iterator<Item = (usize, OnPage<'a>)> {
        let wide = |range: &Range<u32>| range.start as usize..range.end as usize;
        let mut at = 0;
        ordinals.iter().enumerate().filter_map(move |(index, &ordinal)| {
            at += gallop(&self.bounds[at..], ordinal);
            self.bounds.get(at).filter(|bound| bound.ordinal == ordinal)?;
            let PageDetail { shared, whole, sections, matches } = &self.details[at];
            let (sections, matches) =
                (&self.sections[wide(sections)], &self.matches[wide(matches)]);
            Some((index, OnPage { shared: *shared, whole: *whole, sections, matches }))
        })
    }
}

impl HeapSize for ClauseScores {
    fn heap_size(&self) -> usize {
        size_of_val(&*self.bounds)
            + size_of_val(&*self.details)
            + size_of_val(&*self.sections)
            + size_of_val(&*self.matches)
    }
}

/// The number of `bounds` before `ordinal`, by exponential search, which is quick if they are few.
#[inline]
fn gallop(bounds: &[PageBound], ordinal: u32) -> usize {
    let mut end = 1;
    while bounds.get(end - 1).is_some_and(|bound| bound.ordinal < ordinal) {
        end *= 2;
    }
    let start = end / 2;
    start + bounds[start..end.min(bounds.len())].partition_point(|bound| bound.ordinal < ordinal)
}

/// A page's documents follow each other, and so do its matches.
fn by_page<'a>(matches: &'a [Match], catalog: &'a Catalog) -> impl Iterator<Item = &'a [Match]> {
    matches.chunk_by(|a, b| catalog.page_of[a.doc as usize] == catalog.page_of[b.doc as usize])
}
