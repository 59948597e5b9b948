//! The part of the lexicon that one search needs.

use std::borrow::Cow;

use trawline_text::{Lexicon, LexiconBuilder, Lookup};

use crate::Bundle;
use crate::blocks::{Record, beginning_with};
use crate::format::{
    BitReader, MAX_CORRECTION_LETTERS, Table, TermHeader, split_term_key, typo_buckets,
};

/// The terms that the lookups of a search have called for so far.
#[derive(Default)]
pub(crate) struct Selection {
    /// Blocks of [`Table::Terms`].
    blocks: Vec<usize>,
    /// The prefixes of keys in [`Table::Typos`] and [`Table::Compounds`].
    prefixes: Vec<Vec<u8>>,
}

impl Selection {
    /// Adds what the lookups in `lexicon` could have found. Returns whether that is any more.
    pub fn extend(&mut self, bundle: &Bundle, lexicon: &Lexicon) -> bool {
        let size = self.blocks.len() + self.prefixes.len();
        for lookup in lexicon.take_lookups() {
            match lookup {
                Lookup::Spelling(word) if bundle.is_common_term(&word) => {}
                Lookup::Spelling(text) | Lookup::Stem(text) | Lookup::Prefix(text) => {
                    let block = bundle.blocks.find(&Table::Terms.key(text.as_bytes()));
                    let block = block.filter(|&it| bundle.blocks.read(it).is_some());
                    self.blocks.extend(block.filter(|it| !self.blocks.contains(it)));
                }
                Lookup::Neighbours(word, edits) => {
                    let typed = word.chars().count();
                    for letters in 1..=MAX_CORRECTION_LETTERS {
                        if typed.abs_diff(letters.into()) <= edits as usize {
                            for bucket in typo_buckets(&word, letters) {
                                self.add_prefix(bundle, bucket);
                            }
                        }
                    }
                }
                Lookup::Part(text) => {
                    self.add_prefix(bundle, Table::Compounds.key(text.as_bytes()));
                }
            }
        }
        self.blocks.len() + self.prefixes.len() > size
    }

    fn add_prefix(&mut self, bundle: &Bundle, prefix: Vec<u8>) {
        if !self.prefixes.contains(&prefix) && !bundle.blocks.scan(&prefix).is_empty() {
            self.prefixes.push(prefix);
        }
    }

    /// The lexicon of the selected terms.
    pub fn lexicon(&self, bundle: &Bundle) -> Lexicon {
        let (mut terms, codec) = (Terms::default(), bundle.manifest.codec());
        let header = |record: &Record| codec.read_header(&mut BitReader::new(&record.value));
        let blocks = self.blocks.iter().filter_map(|&number| bundle.blocks.peek(number));
        for record in blocks.flatten().chain(&bundle.common_terms) {
            terms.add(record.text(1).into(), header(record));
        }
        let mut parts = Vec::new();
        for prefix in &self.prefixes {
            for record in bundle.blocks.scan(prefix) {
                if prefix[0] == Table::Typos as u8 {
                    terms.add(record.text(prefix.len()).into(), header(record));
                    continue;
                }
                let (ending, rest) = split_term_key(record.text(1));
                let (beginning, term) = rest.split_at(rest.find('\0').unwrap_or(rest.len()));
                let (folded, mut input) =
                    ([beginning, ending].concat(), BitReader::new(&record.value));
                let header = codec.read_header(&mut input);
                for _ in 0..input.golomb(0) {
                    let (before, after) = folded.split_at(input.golomb(2) as usize);
                    let part = if input.bits(1) == 0 { before } else { after };
                    parts.push((part.to_owned(), header.clone()));
                }
                terms.add((folded + term).into(), header);
            }
        }
        terms.sort();
        let has = |part: &str| {
            let next = terms.0.get(terms.0.partition_point(|other| *other.0 < *part));
            next.is_some_and(|it| split_term_key(&it.0).0 == part)
        };
        parts.retain(|(part, _)| !has(part));
        // Of a part it matters only that it is a word, so the compound's header stands in.
        for (part, header) in parts {
            terms.add(part.into(), header);
        }
        terms.sort();

        let mut builder = LexiconBuilder::new(bundle.manifest.languages.clone());
        for (key, header) in &terms.0 {
            builder.add(split_term_key(key).1, header.word_fields().0, &header.frequencies);
        }
        builder.build().into_partial(bundle.manifest.max_frequency)
    }
}

/// The keys and headers of words.
#[derive(Default)]
struct Terms<'a>(Vec<(Cow<'a, str>, TermHeader)>);

impl<'a> Terms<'a> {
    fn add(&mut self, key: Cow<'a, str>, header: TermHeader) {
        if header.word_fields().0 != 0 {
            self.0.push((key, header));
        }
    }

    fn sort(&mut self) {
        self.0.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        self.0.dedup_by(|a, b| a.0 == b.0);
    }
}

impl Bundle {
    /// Whether the manifest has all the terms with this folded spelling.
    pub(crate) fn is_common_term(&self, folded: &str) -> bool {
        let records = beginning_with(&self.common_terms, &Table::Terms.key(folded.as_bytes()));
        records.first().is_some_and(|it| split_term_key(it.text(1)).0 == folded)
    }
}
