//! Building a generation's lexicon, by merging the term dictionaries of its segments.

use std::convert::identity;
use std::io;

use itertools::Itertools;
use rayon::prelude::*;
use tantivy::termdict::TermMerger;
use trawline_model::index::{Field, FieldSet};
use trawline_model::narrow;
use trawline_retrieval::Catalog;
use trawline_text::{Lexicon, LexiconBuilder};

use crate::embedded::segments::Segment;

/// The sorted terms of some segments.
#[derive(Default)]
struct TermList {
    text: String,
    /// For each term, its end in `text`, its end in `doc_freqs`, and its fields.
    terms: Vec<(u32, u32, FieldSet)>,
    /// A language's ordinal, and a term's document frequency in that language.
    doc_freqs: Vec<(u32, u32)>,
}

impl TermList {
    /// Reserves enough for all of `parts`. Untouched capacity costs no memory, whereas growing
    /// copies the data.
    fn with_capacity_for(parts: &[Self]) -> Self {
        let sum = |length: fn(&Self) -> usize| parts.iter().map(length).sum();
        Self {
            text: String::with_capacity(sum(|it| it.text.len())),
            terms: Vec::with_capacity(sum(|it| it.terms.len())),
            doc_freqs: Vec::with_capacity(sum(|it| it.doc_freqs.len())),
        }
    }

    /// Adds the next term, with its frequency in each language.
    fn push(&mut self, term: &str, fields: FieldSet, frequencies: &[u32]) {
        self.doc_freqs
            .extend((0..).zip(frequencies.iter().copied()).filter(|&(_, frequency)| frequency > 0));
        self.text.push_str(term);
        self.terms.push((narrow(self.text.len()), narrow(self.doc_freqs.len()), fields));
    }

    /// Each term, with its fields and its document frequency in each language.
    fn iter(&self) -> impl Iterator<Item = (&str, FieldSet, &[(u32, u32)])> {
        self.terms.iter().scan((0, 0), |ends, &(text_end, doc_freqs_end, fields)| {
            let (text, doc_freqs) =
                std::mem::replace(ends, (text_end as usize, doc_freqs_end as usize));
            Some((&self.text[text..ends.0], fields, &self.doc_freqs[doc_freqs..ends.1]))
        })
    }
}

/// Reads as many segments at a time as there are threads, so that memory grows with the distinct
/// terms and not with the segments.
pub(in crate::embedded) fn build(
    segments: impl Iterator<Item = tantivy::Result<Segment>>,
    catalog: &Catalog,
) -> tantivy::Result<Lexicon> {
    let (codes, language_of) = catalog.languages();
    let languages = codes.len();
    let mut term_lists: Vec<TermList> = Vec::new();
    for batch in &segments.chunks(rayon::current_num_threads()) {
        // Merging after every batch would take time in proportion to segments times terms.
        if let [merged, later @ ..] = term_lists.as_slice()
            && 2 * later.iter().map(|it| it.terms.len()).sum::<usize>() >= merged.terms.len()
        {
            let mut so_far = TermList::with_capacity_for(&term_lists);
            merge(&term_lists, languages, |term, fields, counts| {
                so_far.push(term, fields, counts);
            });
            term_lists = vec![so_far];
        }
        let batch = batch.collect::<tantivy::Result<Vec<_>>>()?.into_par_iter();
        let read = batch.map(|segment| read(&segment, catalog, &language_of, languages));
        term_lists.extend(read.collect::<io::Result<Vec<_>>>()?);
    }
    let mut lexicon = LexiconBuilder::new(codes);
    merge(&term_lists, languages, |term, fields, counts| lexicon.add(term, fields.0, counts));
    drop(term_lists);
    Ok(lexicon.build())
}

/// Calls `each` with every distinct term in order, its fields and its frequency in each language.
fn merge(term_lists: &[TermList], languages: usize, mut each: impl FnMut(&str, FieldSet, &[u32])) {
    let mut terms = term_lists.iter().map(TermList::iter).kmerge_by(|a, b| a.0 < b.0).peekable();
    let mut frequencies = vec![0; languages];
    while let Some(&(term, ..)) = terms.peek() {
        let mut fields = FieldSet::default();
        frequencies.fill(0);
        while let Some((_, its_fields, doc_freqs)) = terms.next_if(|next| next.0 == term) {
            fields.0 |= its_fields.0;
            for &(language, frequency) in doc_freqs {
                frequencies[language as usize] += frequency;
            }
        }
        each(term, fields, &frequencies);
    }
}

fn read(
    segment: &Segment,
    catalog: &Catalog,
    language_of: &[usize],
    languages: usize,
) -> io::Result<TermList> {
    let sources: Vec<Field> = FieldSet::ALL.without(FieldSet::NAMES).fields().collect();
    let streams = sources.iter().map(|&field| segment.terms(field).terms().stream());
    let mut terms = TermMerger::new(streams.collect::<io::Result<_>>()?);
    let (mut term_list, mut frequencies) = (TermList::default(), vec![0; languages]);
    let is_all_live = !segment.reader.has_deletes() && catalog.hidden == 0;
    while terms.advance() {
        let mut fields = FieldSet::default();
        for (source, term) in terms.current_segment_ords_and_term_infos() {
            let field = FieldSet::of(&sources[source..=source]).0;
            if let ([only], true) = (frequencies.as_mut_slice(), is_all_live) {
                fields.0 |= field;
                *only += term.doc_freq;
                continue;
            }
            segment.postings(sources[source], &term, identity, |docs, _| {
                let ordinals =
                    docs.iter().map(|doc| catalog.page_of[(segment.docs.start + doc) as usize]);
                for page in ordinals.filter_map(|ordinal| catalog.pages.get(ordinal as usize)) {
                    fields.0 |= field;
                    frequencies[language_of[page.labels.language as usize]] += 1;
                }
            })?;
        }
        term_list.push(&String::from_utf8_lossy(terms.key()), fields, &frequencies);
        frequencies.fill(0);
    }
    Ok(term_list)
}
