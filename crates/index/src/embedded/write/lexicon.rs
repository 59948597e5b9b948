//! Building a generation's lexicon, by merging the term dictionaries of its segments.

use std::convert::identity;
use std::io;

use itertools::Itertools;
use rayon::prelude::*;
use tantivy::postings::TermInfo;
use tantivy::schema::IndexRecordOption;
use tantivy::termdict::TermMerger;
use trawline_model::index::{Field, FieldSet};
use trawline_model::narrow;
use trawline_retrieval::{Catalog, DocId};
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
    let sources: Vec<Field> = word_fields().collect();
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
        for field in word_fields() {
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

/// The terms of some documents of a segment, which are in order. An index lists no document's
/// terms, so this seeks in the postings of all.
pub(super) fn terms_of(segment: &Segment, docs: &[DocId]) -> io::Result<Vec<String>> {
    let (mut found, record) = (Vec::new(), IndexRecordOption::Basic);
    let docs: Vec<_> = docs.iter().map(|doc| doc - segment.docs.start).collect();
    for field in word_fields() {
        let (index, lengths) = (segment.terms(field), segment.lengths(field));
        let docs: Vec<_> = docs.iter().copied().filter(|&doc| lengths.fieldnorm(doc) > 0).collect();
        let mut terms = index.terms().stream()?;
        while let Some((term, info)) = terms.next().filter(|_| !docs.is_empty()) {
            let (mut blocks, mut rest) =
                (index.read_block_postings_from_terminfo(info, record)?, docs.as_slice());
            while let [wanted, ..] = *rest {
                let at = blocks.seek(wanted);
                let Some(&doc) = blocks.docs().get(at) else { break };
                if doc == wanted {
                    found.push(String::from_utf8_lossy(term).into_owned());
                    break;
                }
                rest = &rest[rest.partition_point(|&it| it < doc)..];
            }
        }
    }
    Ok(found)
}

/// The fields whose terms are in a lexicon.
fn word_fields() -> impl Iterator<Item = Field> {
    FieldSet::ALL.without(FieldSet::NAMES).fields()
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
