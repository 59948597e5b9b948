//! A page's term vectors: every term with its positions, which OpenSearch returns for rescoring.
//!
//! They are partitioned into binary doc values fields (columns) by a hash of each term's prefix.
//! The variants of a word mostly share a prefix, so a search fetches a small part of each page.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use trawline_model::StoreError;
use trawline_model::index::{Field, PerField};
use xxhash_rust::xxh3::xxh3_64;

use crate::analysis::field_length;
use crate::opensearch::error::damaged;
use crate::opensearch::search::Hit;

const BUCKETS: u64 = 64;
const PREFIX_BYTES: usize = 3;
const HEADER: &str = "header";

/// The data about a page that goes with its term vectors.
#[derive(Serialize, Deserialize)]
pub(crate) struct PageHeader {
    pub(crate) fingerprint: u64,
    pub(crate) language: String,
    /// The page's own document, then one for each section.
    pub(crate) documents: Vec<Document>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(crate) popularity: u8,
    /// Fieldnorm ids.
    pub(crate) lengths: PerField<u8>,
}

/// One occurrence of a term.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Token {
    /// Its index in [`PageHeader::documents`].
    pub(crate) document: u32,
    /// Its index in [`Field::ALL`].
    pub(crate) field: u8,
    pub(crate) position: u32,
}

impl PageHeader {
    pub(crate) fn of(hit: &Hit) -> Result<Self, StoreError> {
        let header: Self = unpack(&hit.bytes(HEADER)?.unwrap_or_default())?;
        if header.documents.len() < 2 { Err(damaged("a page has no section")) } else { Ok(header) }
    }

    pub(crate) fn sections(&self) -> u32 {
        trawline_model::narrow(self.documents.len() - 1)
    }
}

impl Document {
    pub(crate) fn words(&self) -> PerField<f32> {
        PerField(self.lengths.0.map(field_length))
    }
}

/// Serializes a page's header and terms into columns. Each term's tokens must be sorted.
pub(super) fn pack<'a>(
    header: &PageHeader,
    terms: impl Iterator<Item = (&'a str, &'a [Token])>,
) -> postcard::Result<Vec<(String, Vec<u8>)>> {
    let mut buckets = std::collections::BTreeMap::<u64, Vec<u8>>::new();
    for (term, tokens) in terms {
        // The tokens are a byte string inside the entry, so that a reader can skip unwanted terms.
        let tokens = postcard::to_stdvec(tokens)?;
        postcard::to_io(&(term, tokens), buckets.entry(bucket(term)).or_default())?;
    }
    let buckets = buckets.into_iter().map(|(bucket, bytes)| (column(bucket), bytes));
    Ok(buckets.chain([(HEADER.to_owned(), postcard::to_stdvec(header)?)]).collect())
}

/// Calls `each` with the tokens of every term in a page's `columns` for which `is_wanted` is true.
pub(crate) fn each_term(
    hit: &Hit,
    (header, columns): (&PageHeader, &[String]),
    is_wanted: impl Fn(&str) -> bool,
    mut each: impl FnMut(&str, &[Token]),
) -> Result<(), StoreError> {
    let is_valid = |token: &Token| {
        token.document <= header.sections() && usize::from(token.field) < Field::ALL.len()
    };
    for column in columns.iter().filter(|&column| column != HEADER) {
        let bytes = hit.bytes(column)?.unwrap_or_default();
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            let (term, packed): (&str, &[u8]);
            ((term, packed), rest) = postcard::take_from_bytes(rest).map_err(damaged)?;
            if is_wanted(term) {
                let tokens: Vec<Token> = unpack(packed)?;
                if !tokens.iter().all(is_valid) {
                    return Err(damaged("a word stands outside its page"));
                }
                each(term, &tokens);
            }
        }
    }
    Ok(())
}

/// The columns that hold a page's header and these terms.
pub(crate) fn columns<'a>(terms: impl Iterator<Item = &'a str>) -> Vec<String> {
    let buckets: BTreeSet<u64> = terms.map(bucket).collect();
    buckets.into_iter().map(column).chain([HEADER.to_owned()]).collect()
}

pub(crate) fn all_columns() -> Vec<String> {
    (0..BUCKETS).map(column).chain([HEADER.to_owned()]).collect()
}

fn bucket(term: &str) -> u64 {
    xxh3_64(&term.as_bytes()[..term.len().min(PREFIX_BYTES)]) % BUCKETS
}

fn column(bucket: u64) -> String {
    format!("d{bucket}")
}

fn unpack<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, StoreError> {
    postcard::from_bytes(bytes).map_err(damaged)
}
