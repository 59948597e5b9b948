//! Gathering a generation's live terms into its lexicon.

use std::io;

use tantivy::termdict::TermMerger;
use trawline_model::index::{Field, FieldSet};
use trawline_text::{Lexicon, LexiconBuilder};

use crate::embedded::catalog::Catalog;
use crate::embedded::segments::Segment;

pub(super) fn gather(segments: &[Segment], catalog: &Catalog) -> io::Result<Lexicon> {
    let fields = Field::ALL.into_iter().filter(|&field| !FieldSet::NAMES.contains(field));
    let sources: Vec<(Field, &Segment)> =
        fields.flat_map(|field| segments.iter().map(move |segment| (field, segment))).collect();
    let streams = sources.iter().map(|(field, segment)| segment.terms(*field).terms().stream());
    let mut terms = TermMerger::new(streams.collect::<io::Result<_>>()?);

    let (codes, language_of) = languages(&catalog.labels.language);
    let mut frequencies = vec![0; codes.len()];
    let mut lexicon = LexiconBuilder::new(codes);
    while terms.advance() {
        let mut fields = FieldSet::default();
        frequencies.fill(0);
        for (source, term) in terms.current_segment_ords_and_term_infos() {
            let (field, segment) = sources[source];
            fields.0 |= FieldSet::of(&[field]).0;
            if let ([only], false) = (frequencies.as_mut_slice(), segment.reader.has_deletes()) {
                *only += term.doc_freq;
                continue;
            }
            segment.postings(field, &term, |doc, _| {
                if let Some(page) = catalog.pages.get(catalog.page_of[doc as usize] as usize) {
                    frequencies[language_of[page.labels.language as usize]] += 1;
                }
            })?;
        }
        lexicon.add(&String::from_utf8_lossy(terms.key()), fields.0, &frequencies);
    }
    Ok(lexicon.build())
}

/// The languages to stem in, and the place among them of each label. Pages that name no language
/// are taken for English, so an English site with a few of those still has one language.
fn languages(labels: &[String]) -> (Vec<String>, Vec<usize>) {
    match labels {
        [unknown, only] if unknown.is_empty() && only == "en" => (vec![only.clone()], vec![0, 0]),
        _ => (labels.to_vec(), (0..labels.len()).collect()),
    }
}
