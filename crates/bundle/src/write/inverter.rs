//! Turning the tokens of all pages into each term's postings, by one counting sort.

use rayon::prelude::*;
use trawline_bundle_reader::format::{
    BitWriter, Codec, FieldPostings, PARTS, TermHeader, split_term_key, term_key,
};
use trawline_index::TermTable;
use trawline_model::index::Field;
use trawline_model::narrow;
use trawline_retrieval::Posting;

use super::Pages;

/// The most bytes of postings that stay with a term, and are loaded with all its neighbours.
const INLINE_BYTES: usize = 3000;

/// A term of the index, encoded.
pub(super) struct Term {
    /// Its [`term_key`].
    pub key: String,
    /// Its number of postings in each language. A whole name has none.
    pub frequencies: Vec<u32>,
    /// Its header alone.
    pub header: BitWriter,
    /// Its header, and the parts of its postings that are not `spilled`.
    pub value: Vec<u8>,
    /// The last parts of its postings, each with its number.
    pub spilled: Vec<(u8, Vec<u8>)>,
}

impl Term {
    pub fn folded(&self) -> &str {
        split_term_key(&self.key).0
    }

    pub fn text(&self) -> &str {
        split_term_key(&self.key).1
    }

    pub fn frequency(&self) -> u32 {
        self.frequencies.iter().sum()
    }

    /// Whether the lexicon has it.
    pub fn is_word(&self) -> bool {
        !self.frequencies.is_empty()
    }
}

/// One field of one document.
#[derive(Clone, Copy)]
struct Source {
    doc: u32,
    field: Field,
    words: u32,
    language: u32,
}

/// The terms, in the order of their keys. `page_languages` has the number of each page's language,
/// and comes with the number of languages.
pub(super) fn invert(
    pages: &Pages,
    term_tables: &[TermTable],
    (page_languages, languages): (&[usize], usize),
    codec: Codec,
) -> Vec<Term> {
    let (keys, numbers) = merge(term_tables);
    let mut next = vec![0; keys.len() + 1];
    for (page, _) in pages {
        let numbers = &numbers[page.term_table];
        page.tokens.iter().for_each(|&(id, _)| next[numbers[id as usize] as usize + 1] += 1);
    }
    (1..next.len()).for_each(|at| next[at] += next[at - 1]);
    let starts: Vec<usize> = next.clone();

    // Each token's source and position, by term, then by field and document.
    let (mut sources, mut tokens) = (Vec::new(), vec![(0u32, 0u32); starts[keys.len()]]);
    for field in Field::ALL {
        let mut first_doc = 0;
        for ((page, _), &language) in pages.iter().zip(page_languages) {
            let (numbers, language) = (&numbers[page.term_table], narrow(language));
            for run in page.fields.iter().filter(|it| it.field == field) {
                let source = narrow(sources.len());
                sources.push(Source {
                    doc: first_doc + run.doc,
                    field,
                    words: run.words,
                    language,
                });
                for &(id, position) in &page.tokens[run.tokens.clone()] {
                    let slot = &mut next[numbers[id as usize] as usize];
                    tokens[*slot] = (source, position);
                    *slot += 1;
                }
            }
            first_doc += page.docs();
        }
    }
    // A table also has the terms of pages that a later generation dropped.
    let term = |(at, key): (usize, String)| {
        let tokens = &tokens[starts[at]..starts[at + 1]];
        (!tokens.is_empty()).then(|| encode(key, tokens, &sources, languages, codec))
    };
    keys.into_par_iter().enumerate().filter_map(term).collect()
}

/// The sorted keys of all terms, and for each table the index among them of each of its ids.
fn merge(term_tables: &[TermTable]) -> (Vec<String>, Vec<Vec<u32>>) {
    let mut all = Vec::new();
    for (number, table) in term_tables.iter().enumerate() {
        let ids = (0..narrow(table.len())).into_par_iter();
        all.par_extend(ids.map(|id| (term_key(table.term(id)), number, id)));
    }
    all.par_sort_unstable_by(|a, b| a.0.cmp(&b.0));
    let mut numbers: Vec<_> = term_tables.iter().map(|table| vec![0; table.len()]).collect();
    let mut keys: Vec<String> = Vec::new();
    for (key, table, id) in all {
        if keys.last() != Some(&key) {
            keys.push(key);
        }
        numbers[table][id as usize] = narrow(keys.len() - 1);
    }
    (keys, numbers)
}

fn encode(
    key: String,
    tokens: &[(u32, u32)],
    sources: &[Source],
    languages: usize,
    codec: Codec,
) -> Term {
    let (mut lists, mut frequencies) = (Vec::<FieldPostings>::new(), vec![0; languages]);
    for in_doc in tokens.chunk_by(|a, b| a.0 == b.0) {
        let Source { doc, field, words, language } = sources[in_doc[0].0 as usize];
        if lists.last().is_none_or(|last| last.field != field) {
            lists.push(FieldPostings { field, postings: Vec::new(), positions: Vec::new() });
        }
        let last = lists.len() - 1;
        lists[last].postings.push(Posting {
            doc,
            count: narrow(in_doc.len()),
            field_length: words,
        });
        lists[last].positions.extend(in_doc.iter().map(|&(_, position)| position));
        frequencies[language as usize] += 1;
    }
    let parts = codec.write_parts(&lists);
    let bytes = |count: u8| parts[..count.into()].iter().map(BitWriter::byte_len).sum::<usize>();
    let inline = (0..=PARTS).rfind(|&count| bytes(count) <= INLINE_BYTES).unwrap_or(0);
    let fields = lists.iter().map(|it| (it.field, narrow(it.postings.len()))).collect();
    let described = TermHeader { fields, frequencies, inline_parts: inline };
    let mut header = BitWriter::default();
    codec.write_header(&described, &mut header);

    let (mut value, mut spilled) = (header.clone(), Vec::new());
    for (number, part) in (0..).zip(parts) {
        if number < inline {
            value.append(&part);
        } else {
            spilled.push((number, part.into_bytes()));
        }
    }
    let is_word = described.word_fields().0 != 0;
    let frequencies = if is_word { described.frequencies } else { Vec::new() };
    Term { key, frequencies, header, value: value.into_bytes(), spilled }
}
