//! A page's own postings, which OpenSearch hands back for the pages that it proposes.
//!
//! They are dealt into columns by how their terms begin. The variants of a word mostly begin alike,
//! so a search fetches a small part of each page.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use trawline_model::StoreError;
use trawline_model::index::{Field, PerField};
use xxhash_rust::xxh3::xxh3_64;

use crate::opensearch::error::damaged;
use crate::opensearch::search::Hit;
use crate::tokens::words;

const BUCKETS: u64 = 64;
const BEGINNING_BYTES: usize = 3;
const SHAPE: &str = "shape";

/// All of a digest but its terms.
#[derive(Serialize, Deserialize)]
pub(crate) struct Shape {
    pub(crate) fingerprint: u64,
    pub(crate) language: String,
    /// The page's own document, then one for each section.
    pub(crate) documents: Vec<Document>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Document {
    pub(crate) popularity: u8,
    /// As they are stored.
    pub(crate) lengths: PerField<u8>,
}

/// One occurrence of a term.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Token {
    /// Its place in [`Shape::documents`].
    pub(crate) document: u32,
    /// Its place in [`Field::ALL`].
    pub(crate) field: u8,
    pub(crate) position: u32,
}

impl Shape {
    pub(crate) fn of(hit: &Hit) -> Result<Self, StoreError> {
        let shape: Self = unpack(&hit.bytes(SHAPE)?.unwrap_or_default())?;
        if shape.documents.len() < 2 { Err(damaged("a page has no section")) } else { Ok(shape) }
    }

    pub(crate) fn sections(&self) -> u32 {
        trawline_model::narrow(self.documents.len() - 1)
    }
}

impl Document {
    pub(crate) fn words(&self) -> PerField<f32> {
        PerField(self.lengths.0.map(words))
    }
}

/// The columns of a page with these terms, each of which has its tokens in order.
pub(super) fn pack<'a>(
    shape: &Shape,
    terms: impl Iterator<Item = (&'a str, &'a [Token])>,
) -> postcard::Result<Vec<(String, Vec<u8>)>> {
    let mut buckets = std::collections::BTreeMap::<u64, Vec<u8>>::new();
    for (term, tokens) in terms {
        // Packed twice, so that a reader can skip the terms that it does not want.
        let tokens = postcard::to_stdvec(tokens)?;
        postcard::to_io(&(term, tokens), buckets.entry(bucket(term)).or_default())?;
    }
    let buckets = buckets.into_iter().map(|(bucket, bytes)| (column(bucket), bytes));
    Ok(buckets.chain([(SHAPE.to_owned(), postcard::to_stdvec(shape)?)]).collect())
}

/// Passes on the tokens of each term that `columns` of a page hold and that `is_wanted`.
pub(crate) fn each_term(
    hit: &Hit,
    (shape, columns): (&Shape, &[String]),
    is_wanted: impl Fn(&str) -> bool,
    mut each: impl FnMut(&str, &[Token]),
) -> Result<(), StoreError> {
    let is_sound = |token: &Token| {
        token.document <= shape.sections() && usize::from(token.field) < Field::ALL.len()
    };
    for column in columns.iter().filter(|&column| column != SHAPE) {
        let bytes = hit.bytes(column)?.unwrap_or_default();
        let mut rest = bytes.as_slice();
        while !rest.is_empty() {
            let (term, packed): (&str, &[u8]);
            ((term, packed), rest) = postcard::take_from_bytes(rest).map_err(damaged)?;
            if is_wanted(term) {
                let tokens: Vec<Token> = unpack(packed)?;
                if !tokens.iter().all(is_sound) {
                    return Err(damaged("a word stands outside its page"));
                }
                each(term, &tokens);
            }
        }
    }
    Ok(())
}

/// The columns that hold a page's shape and these terms.
pub(crate) fn columns<'a>(terms: impl Iterator<Item = &'a str>) -> Vec<String> {
    let buckets: BTreeSet<u64> = terms.map(bucket).collect();
    buckets.into_iter().map(column).chain([SHAPE.to_owned()]).collect()
}

pub(crate) fn all_columns() -> Vec<String> {
    (0..BUCKETS).map(column).chain([SHAPE.to_owned()]).collect()
}

fn bucket(term: &str) -> u64 {
    xxh3_64(&term.as_bytes()[..term.len().min(BEGINNING_BYTES)]) % BUCKETS
}

fn column(bucket: u64) -> String {
    format!("d{bucket}")
}

fn unpack<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, StoreError> {
    postcard::from_bytes(bytes).map_err(damaged)
}
