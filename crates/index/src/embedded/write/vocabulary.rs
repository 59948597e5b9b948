//! Gathering a generation's live terms into its lexicon.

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

/// The terms of some segments, in order.
#[derive(Default)]
struct Vocabulary {
    text: String,
    /// For each term, its end in `text`, its end in `uses`, and its fields.
    terms: Vec<(u32, u32, FieldSet)>,
    /// A language's place, and a term's frequency in it.
    uses: Vec<(u32, u32)>,
}

impl Vocabulary {
    /// Room that is never used costs no memory, where growing would leave copies behind.
    fn with_room_for(parts: &[Self]) -> Self {
        let sum = |length: fn(&Self) -> usize| parts.iter().map(length).sum();
        Self {
            text: String::with_capacity(sum(|it| it.text.len())),
            terms: Vec::with_capacity(sum(|it| it.terms.len())),
            uses: Vec::with_capacity(sum(|it| it.uses.len())),
        }
    }

    /// Adds the next term, with its frequency in each language.
    fn push(&mut self, term: &str, fields: FieldSet, frequencies: &[u32]) {
        self.uses
            .extend((0..).zip(frequencies.iter().copied()).filter(|&(_, frequency)| frequency > 0));
        self.text.push_str(term);
        self.terms.push((narrow(self.text.len()), narrow(self.uses.len()), fields));
    }

    /// Each term, with its fields and its uses.
    fn iter(&self) -> impl Iterator<Item = (&str, FieldSet, &[(u32, u32)])> {
        self.terms.iter().scan((0, 0), |ends, &(text_end, uses_end, fields)| {
            let (text, uses) = std::mem::replace(ends, (text_end as usize, uses_end as usize));
            Some((&self.text[text..ends.0], fields, &self.uses[uses..ends.1]))
        })
    }
}

/// Reads as many segments at a time as there are threads, so that memory grows with the distinct
/// terms and not with the segments.
pub(in crate::embedded) fn gather(
    segments: impl Iterator<Item = tantivy::Result<Segment>>,
    catalog: &Catalog,
) -> tantivy::Result<Lexicon> {
    let (codes, language_of) = catalog.languages();
    let languages = codes.len();
    let mut vocabularies: Vec<Vocabulary> = Vec::new();
    for batch in &segments.chunks(rayon::current_num_threads()) {
        // Merging after every batch would take time in proportion to segments times terms.
        if let [merged, later @ ..] = vocabularies.as_slice()
            && 2 * later.iter().map(|it| it.terms.len()).sum::<usize>() >= merged.terms.len()
        {
            let mut so_far = Vocabulary::with_room_for(&vocabularies);
            merge(&vocabularies, languages, |term, fields, counts| {
                so_far.push(term, fields, counts);
            });
            vocabularies = vec![so_far];
        }
        let batch = batch.collect::<tantivy::Result<Vec<_>>>()?.into_par_iter();
        let read = batch.map(|segment| read(&segment, catalog, &language_of, languages));
        vocabularies.extend(read.collect::<io::Result<Vec<_>>>()?);
    }
    let mut lexicon = LexiconBuilder::new(codes);
    merge(&vocabularies, languages, |term, fields, counts| lexicon.add(term, fields.0, counts));
    drop(vocabularies);
    Ok(lexicon.build())
}

/// Passes on each distinct term in order, with its fields and its frequency in each language.
fn merge(
    vocabularies: &[Vocabulary],
    languages: usize,
    mut each: impl FnMut(&str, FieldSet, &[u32]),
) {
    let mut terms =
        vocabularies.iter().map(Vocabulary::iter).kmerge_by(|a, b| a.0 < b.0).peekable();
    let mut frequencies = vec![0; languages];
    while let Some(&(term, ..)) = terms.peek() {
        let mut fields = FieldSet::default();
        frequencies.fill(0);
        while let Some((_, its_fields, uses)) = terms.next_if(|next| next.0 == term) {
            fields.0 |= its_fields.0;
            for &(language, frequency) in uses {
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
) -> io::Result<Vocabulary> {
    let sources: Vec<Field> = FieldSet::ALL.without(FieldSet::NAMES).fields().collect();
    let streams = sources.iter().map(|&field| segment.terms(field).terms().stream());
    let mut terms = TermMerger::new(streams.collect::<io::Result<_>>()?);
    let (mut vocabulary, mut frequencies) = (Vocabulary::default(), vec![0; languages]);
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
                let places =
                    docs.iter().map(|doc| catalog.page_of[(segment.docs.start + doc) as usize]);
                for page in places.filter_map(|place| catalog.pages.get(place as usize)) {
                    fields.0 |= field;
                    frequencies[language_of[page.labels.language as usize]] += 1;
                }
            })?;
        }
        vocabulary.push(&String::from_utf8_lossy(terms.key()), fields, &frequencies);
        frequencies.fill(0);
    }
    Ok(vocabulary)
}
