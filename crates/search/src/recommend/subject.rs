//! Whether the sites treat a subject, as against mentioning it.
//!
//! When the pages on a subject are missing, others still mention it, so no count of words can
//! tell. What is missing is a title, and all but a few headings.

use trawline_model::index::{
    Clause, Field, FieldSet, Matching, Order, PageCandidate, Pattern, Retrieval,
};
use trawline_text::EnglishWord;

use super::Recommender;
use crate::SearchError;
use crate::plan::{Plan, term_variants};
use crate::query::Query;

/// The fields that say what a page or section is about.
const NAMING: FieldSet = FieldSet::of(&[Field::Title, Field::Heading, Field::DefinedTerm]);

/// A word is treated if the headings of one page in so many hold it.
const PAGES_PER_HEADING: u32 = 60;
/// So many pages with such a heading are enough for a site of any size.
const MAX_HEADINGS: u16 = 20;
/// A section of that very name counts for so many headings.
const NAMED: f32 = 3.0;

/// A word on this share of the pages, or on less if it is an everyday word, is general vocabulary.
const GENERAL: f32 = 0.35;
/// On fewer pages than this, no word is.
const MIN_GENERAL_PAGES: u32 = 3;

/// The shortest name that a version number may follow. "S3" and "DB2" are names as they stand.
const MIN_NAME_BYTES: usize = 4;

/// Release notes, and whatever else is demoted so far, name subjects without treating them.
const DEMOTED: f32 = 0.5;

impl Recommender<'_> {
    /// Whether any page has a word, in any inflection.
    #[must_use]
    pub fn mentions(&self, word: &str) -> bool {
        let lexicon = self.searcher.index.lexicon();
        let words = Query::parse(word, |_| true).words;
        words.iter().any(|word| !term_variants::inflected(lexicon, &word.term).is_empty())
    }

    /// Whether the sites treat what a phrase names. For one word, a page has it in its title, or
    /// enough have it in headings, or so many use it that it names no subject. For several, the
    /// title and headings of one page hold them all.
    ///
    /// # Errors
    /// If the index fails, or the deadline passes.
    #[expect(clippy::cast_precision_loss, reason = "a share needs few digits")]
    pub fn treats(&self, phrase: &str) -> Result<bool, SearchError> {
        let lexicon = self.searcher.index.lexicon();
        let mut words = Query::parse(phrase, |_| true).words;
        words.retain(|word| !term_variants::is_stop_word(lexicon, &word.term));
        let mut clauses = Vec::new();
        for (word, bit) in words.iter().zip(0..u64::BITS - 1) {
            let mut variants = term_variants::inflected(lexicon, &word.term);
            // "python3" is Python.
            let name = word.term.trim_end_matches(|it: char| it.is_ascii_digit());
            if (MIN_NAME_BYTES..word.term.len()).contains(&name.len()) {
                variants.extend(term_variants::spelled(lexicon, name));
            }
            if variants.is_empty() {
                return Ok(false);
            }
            variants.extend(term_variants::names(lexicon, &word.term, 1.0));
            clauses.push(Clause { satisfies: 1 << bit, ..Pattern::Word(variants).into() });
        }
        if clauses.is_empty() {
            return Ok(true);
        }
        let plan = Plan { all_terms: (1 << clauses.len()) - 1, clauses, ..Plan::default() };
        let found = self.searcher.retrieve(&Retrieval {
            matching_fields: NAMING,
            matching: Matching::Complete,
            order: Order::Relevance,
            prior: 0.0,
            pages: 2 * usize::from(MAX_HEADINGS),
            pages_with_occurrences: 0,
            sections_per_page: 1,
            ..plan.retrieval(&self.filter, self.deadline)
        })?;
        let mut pages = found.pages.iter().filter(|page| page.boost > DEMOTED);
        let [word] = &words[..] else { return Ok(pages.next().is_some()) };

        let (all, mentioning) = (found.statistics.pages, found.statistics.page_frequencies[0]);
        let general = GENERAL * EnglishWord::of(&word.term).information() * all as f32;
        let headings = ((all / PAGES_PER_HEADING) as f32).clamp(1.0, MAX_HEADINGS.into());
        let worth = |page: &PageCandidate| match page.counts[0] {
            counts if counts[Field::Title] > 0.0 => 1.0,
            // A reference defines a name once.
            counts if counts[Field::Name] > 0.0 && counts[Field::DefinedTerm] > 0.0 => 1.0,
            counts if counts[Field::Name] > 0.0 => NAMED / headings,
            _ => headings.recip(),
        };
        let is_general = mentioning >= MIN_GENERAL_PAGES && mentioning as f32 >= general;
        Ok(is_general || pages.map(worth).sum::<f32>() > 0.99)
    }
}
