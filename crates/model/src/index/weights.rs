//! The terms of BM25F, shared by the index's recall and the ranking that follows it.

use std::hash::{Hash, Hasher};

use super::{Field, PerField};

/// How matches score.
#[derive(Clone, Debug, PartialEq)]
pub struct Weights {
    /// What one occurrence counts for in each field.
    pub field: PerField<f32>,
    /// BM25's `b` for each field: how far a long field dilutes its occurrences, from 0 to 1.
    pub dilution: PerField<f32>,
    /// BM25's `k1`: the weighted count that earns half of a word's greatest score.
    pub saturation: f32,
    /// The weight of the whole page's BM25, beside the section's.
    pub page: f32,
    /// BM25's `b` for the whole page.
    pub page_dilution: f32,
    /// The weight of PageRank in the prior.
    pub authority: f32,
    /// The weight of links to the section in the prior.
    pub popularity: f32,
}

impl Hash for Weights {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let Self { field, dilution, saturation, page, page_dilution, authority, popularity } = self;
        let single = [saturation, page, page_dilution, authority, popularity];
        for weight in field.0.iter().chain(&dilution.0).chain(single) {
            weight.to_bits().hash(hasher);
        }
    }
}

impl Weights {
    /// What one occurrence counts for in a field of this length.
    #[must_use]
    #[inline]
    pub fn occurrence(&self, field: Field, length: f32, mean_length: f32) -> f32 {
        self.field[field] / dilute(self.dilution[field], length, mean_length)
    }

    /// The share of a word's greatest score that a weighted count earns.
    #[must_use]
    #[inline]
    pub fn saturate(&self, count: f32) -> f32 {
        count / (count + self.saturation)
    }

    /// What a word's occurrences in a whole page earn, for each unit of its rarity among pages.
    #[must_use]
    #[inline]
    pub fn page_share(&self, count: f32, length: f32, mean_length: f32) -> f32 {
        self.page * self.saturate(count / dilute(self.page_dilution, length, mean_length))
    }

    /// The factor by which PageRank and links to a section raise its score.
    #[must_use]
    #[inline]
    pub fn prior(&self, authority: f32, popularity: u8) -> f32 {
        1.0 + self.authority * authority + self.popularity * f32::from(popularity)
    }
}

#[inline]
fn dilute(dilution: f32, length: f32, mean_length: f32) -> f32 {
    1.0 - dilution + dilution * length / mean_length.max(1.0)
}
