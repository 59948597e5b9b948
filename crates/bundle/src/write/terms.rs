//! The blocks of terms and their postings.

use std::cmp::Reverse;
use std::ops::Range;

use rayon::prelude::*;
use trawline_bundle_reader::format::{
    BitWriter, Codec, PARTS, Table, TermHeader, encode_records, postings_key,
};
use trawline_text::{Language, fold};

use super::blocks::{Block, cut, table};
use super::inverter::Term;

/// More than a query takes of one prefix, together with that word's own inflections.
const COMPLETIONS: usize = 33;

/// The blocks of [`Table::Terms`] and [`Table::Postings`].
pub(super) fn blocks(terms: &[Term], languages: &[Language]) -> Vec<Block> {
    let keys: Vec<_> = terms.iter().map(|term| Table::Terms.key(term.key.as_bytes())).collect();
    let sized: Vec<_> = keys.iter().zip(terms).map(|(key, it)| (&**key, it.value.len())).collect();
    let runs = cut(Table::Terms, &sized);
    let block_of = |text: &str| runs.partition_point(|run| run.0[1..] <= *text.as_bytes()) - 1;

    // Each is a block, and a term that its lookups must find.
    let by_stem = terms.par_iter().enumerate().flat_map_iter(|(at, term)| {
        let used = languages.iter().zip(&term.frequencies).filter(|it| *it.1 > 0);
        used.map(move |(language, _)| (block_of(&fold(&language.stem(term.text()))), at))
    });
    let prefixes = split_prefixes(terms, runs.iter().skip(1).map(|run| run.1.start));
    let by_prefix = prefixes.par_iter().flat_map_iter(|prefix| {
        completions(terms, prefix).into_iter().map(move |at| (block_of(prefix), at))
    });
    let mut foreign: Vec<_> =
        by_stem.chain(by_prefix).filter(|(block, at)| !runs[*block].1.contains(at)).collect();
    foreign.par_sort_unstable();
    foreign.dedup();

    let block = |(number, (least_key, own)): (usize, &(Vec<u8>, Range<usize>))| {
        let foreign = &foreign[foreign.partition_point(|it| it.0 < number)..];
        let foreign = foreign.iter().take_while(|it| it.0 == number);
        let headers: Vec<_> =
            foreign.map(|&(_, at)| (at, terms[at].header.clone().into_bytes())).collect();
        let mut records: Vec<_> = own.clone().map(|at| (at, &terms[at].value)).collect();
        records.extend(headers.iter().map(|(at, header)| (*at, header)));
        records.sort_by_key(|record| record.0);
        Block::of_records(least_key.clone(), records.iter().map(|&(at, it)| (&*keys[at], &**it)))
    };
    let mut blocks: Vec<_> = runs.par_iter().enumerate().map(block).collect();
    let spilled = terms.iter().flat_map(|term| {
        term.spilled.iter().map(|(part, bytes)| (postings_key(&term.key, *part), bytes.clone()))
    });
    blocks.extend(table(Table::Postings, spilled.collect()));
    blocks
}

/// The prefixes that terms on both sides of a cut have. `cuts` has the first term after each.
fn split_prefixes(terms: &[Term], cuts: impl Iterator<Item = usize>) -> Vec<&str> {
    let mut prefixes = Vec::new();
    for cut in cuts {
        let (before, after) = (terms[cut - 1].folded(), terms[cut].folded());
        let own = before.char_indices().map(|(at, letter)| &before[..at + letter.len_utf8()]);
        prefixes.extend(own.take_while(|prefix| after.starts_with(prefix)));
    }
    prefixes.sort_unstable();
    prefixes.dedup();
    prefixes
}

/// The indexes of the most frequent words with a prefix.
fn completions(terms: &[Term], prefix: &str) -> Vec<usize> {
    let first = terms.partition_point(|term| *term.key < *prefix);
    let all = (first..terms.len()).take_while(|&at| terms[at].key.starts_with(prefix));
    let mut words: Vec<_> = all.filter(|&at| terms[at].is_word()).collect();
    words.sort_by_cached_key(|&at| Reverse(terms[at].frequency()));
    words.truncate(COMPLETIONS);
    words
}

/// The records of [`Manifest::common_terms`](trawline_bundle_reader::format::Manifest). A word
/// that no page has gets a header without fields.
pub(super) fn common_terms(terms: &[Term], languages: &[Language], codec: Codec) -> Vec<u8> {
    let mut words: Vec<_> = languages.iter().flat_map(Language::function_words).map(fold).collect();
    words.extend(terms.iter().filter(|it| !it.spilled.is_empty()).map(|it| it.folded().into()));
    words.sort_unstable();
    words.dedup();
    let mut absent = BitWriter::default();
    let frequencies = vec![0; languages.len()];
    codec.write_header(
        &TermHeader { fields: Vec::new(), frequencies, inline_parts: PARTS },
        &mut absent,
    );
    let mut records = Vec::new();
    // A query has no other token with an apostrophe.
    for word in words.iter().filter(|word| !word.is_empty() && !word.contains('\'')) {
        let later = &terms[terms.partition_point(|term| *term.key < **word)..];
        let spellings = later.iter().take_while(|term| term.folded() == word);
        let mut found: Vec<_> = spellings.map(|term| (&*term.key, &term.header)).collect();
        found.extend(found.is_empty().then_some((&**word, &absent)));
        let record = |(key, header): (&str, &BitWriter)| {
            (Table::Terms.key(key.as_bytes()), header.clone().into_bytes())
        };
        records.extend(found.into_iter().map(record));
    }
    encode_records(records.iter().map(|(key, value)| (&**key, &**value))).concat()
}
