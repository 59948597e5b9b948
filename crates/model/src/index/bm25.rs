//! The parameters of BM25F, shared by candidate retrieval and the ranking that follows it.

use std::hash::{Hash, Hasher};

use super::{Field, PerField};

/// How matches score.
#[derive(Clone, Debug, PartialEq)]
pub struct Bm25Params {
    /// The weight of one occurrence in each field.
    pub field: PerField<f32>,
    /// The length normalisation of each field, from 0 for none to 1 for full.
    pub b: PerField<f32>,
    /// Term frequency saturation: the weighted count that earns half of a term's greatest score.
    pub k1: f32,
    /// The weight of the whole page's BM25, beside the section's BM25F.
    pub page: f32,
    /// The length normalisation of the whole page.
    pub page_b: f32,
}

impl Hash for Bm25Params {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { field, b, k1, page, page_b } = self;
        for weight in field.0.iter().chain(&b.0).chain([k1, page, page_b]) {
            weight.to_bits().hash(hasher);
        }
    }
}

impl Bm25Params {
    /// The weight of one occurrence in a field of this length.
    #[must_use]
    #[inline]
    pub fn occurrence(&self, field: Field, length: f32, mean_length: f32) -> f32 {
        self.field[field] / length_norm(self.b[field], length, mean_length)
    }

    /// The share of a term's greatest score that a weighted count earns.
    #[must_use]
    #[inline]
    pub fn saturate(&self, count: f32) -> f32 {
        count / (count + self.k1)
    }

    /// A term's BM25 in a whole page, before it is multiplied by its IDF among pages.
    #[must_use]
    #[inline]
    pub fn page_share(&self, count: f32, length: f32, mean_length: f32) -> f32 {
        self.page * self.saturate(count / length_norm(self.page_b, length, mean_length))
    }
}

/// What BM25 divides a term frequency by, in a text of this length.
#[must_use]
#[inline]
pub fn length_norm(b: f32, length: f32, mean_length: f32) -> f32 {
    1.0 - b + b * length / mean_length.max(1.0)
}
