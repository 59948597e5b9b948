//! Building a generation's lexicon, by merging the term dictionaries of its segments.

use std::convert::identity;
use std::io;

use itertools::Itertools;
use rayon::prelude::*;
use tantivy::postings::TermInfo;
use tantivy::termdict::TermMerger;
use trawline_model::index::{Field, FieldSet};
use trawline_retrieval::Catalog;
use trawline_text::{Lexicon, LexiconBuilder};

use super::term_list::{TermList, TermLists};
use crate::embedded::segments::Segment;

/// Reads as many segments at a time as there are threads.
pub(in crate::embedded) fn build(
    segments: impl Iterator<Item = tantivy::Result<Segment>>,
    catalog: &Catalog,
) -> tantivy::Result<Lexicon> {
    let (codes, language_of) = catalog.languages();
    let mut term_lists = TermLists::new(codes.len());
    for batch in &segments.chunks(rayon::current_num_threads()) {
        let batch = batch.collect::<tantivy::Result<Vec<_>>>()?.into_par_iter();
        let read = batch.map(|segment| read(&segment, catalog, &language_of, codes.len()));
        for term_list in read.collect::<io::Result<Vec<_>>>()? {
            term_lists.add(term_list);
        }
    }
    Ok(term_lists.into_lexicon(codes))
}

fn read(
    segment: &Segment,
    catalog: &Catalog,
    language_of: &[usize],
    languages: usize,
) -> io::Result<TermList> {
    let sources: Vec<Field> = FieldSet::WORDS.fields().collect();
    let streams = sources.iter().map(|&field| segment.terms(field).terms().stream());
    let mut terms = TermMerger::new(streams.collect::<io::Result<_>>()?);
    let (mut term_list, mut frequencies) = (TermList::default(), vec![0; languages]);
    let counter = Counter { catalog, language_of };
    while terms.advance() {
        let mut fields = FieldSet::default();
        for (source, term) in terms.current_segment_ords_and_term_infos() {
            counter.count(segment, (sources[source], &term), &mut fields, &mut frequencies)?;
        }
        term_list.push(&String::from_utf8_lossy(terms.key()), fields, &frequencies);
        frequencies.fill(0);
    }
    Ok(term_list)
}

/// The lexicon of just these terms, which are in order.
pub(super) fn of_terms(
    terms: &[String],
    segments: impl Iterator<Item = tantivy::Result<Segment>>,
    catalog: &Catalog,
) -> tantivy::Result<Lexicon> {
    let (codes, language_of) = catalog.languages();
    let counter = Counter { catalog, language_of: &language_of };
    let mut counts = vec![(FieldSet::default(), vec![0; codes.len()]); terms.len()];
    for segment in segments {
        let segment = segment?;
        for field in FieldSet::WORDS.fields() {
            for (term, (fields, frequencies)) in terms.iter().zip(&mut counts) {
                if let Some(info) = segment.terms(field).terms().get(term)? {
                    counter.count(&segment, (field, &info), fields, frequencies)?;
                }
            }
        }
    }
    let mut lexicon = LexiconBuilder::new(codes);
    for (term, (fields, frequencies)) in terms.iter().zip(counts) {
        lexicon.add(term, fields.0, &frequencies);
    }
    Ok(lexicon.build())
}

/// Counts the live documents that hold a term.
struct Counter<'a> {
    catalog: &'a Catalog,
    language_of: &'a [usize],
}

impl Counter<'_> {
    /// Adds those in one field of a segment to the term's `fields` and its frequency by language.
    #[inline]
    fn count(
        &self,
        segment: &Segment,
        (field, term): (Field, &TermInfo),
        fields: &mut FieldSet,
        frequencies: &mut [u32],
    ) -> io::Result<()> {
        let (Self { catalog, language_of }, bit) = (self, FieldSet::of(&[field]).0);
        let is_all_live = !segment.reader.has_deletes() && catalog.hidden == 0;
        if let ([only], true) = (&mut *frequencies, is_all_live) {
            fields.0 |= bit;
            *only += term.doc_freq;
            return Ok(());
        }
        segment.postings(field, term, identity, |docs, _| {
            let ordinals =
                docs.iter().map(|doc| catalog.page_of[(segment.docs.start + doc) as usize]);
            for page in ordinals.filter_map(|ordinal| catalog.pages.get(ordinal as usize)) {
                fields.0 |= bit;
                frequencies[language_of[page.labels.language as usize]] += 1;
            }
        })
    }
}
