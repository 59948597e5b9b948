//! A phrase and its figures.

use serde::{Deserialize, Serialize};

/// A phrase and its figures in a [`Corpus`](crate::Corpus).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Phrase {
    /// Its commonest spelling.
    pub text: String,
    /// How many words it has.
    pub words: usize,
    /// How often it occurs.
    pub count: u64,
    /// Its count times its words, over all words of the text.
    pub density: f64,
    /// What it is ranked by: its count, or the sum of its scores on each page, each below 1.
    pub score: f64,
    /// How many pages hold it.
    pub pages: u32,
    /// Whether it stands in a title.
    pub in_title: bool,
    /// Whether it stands in a heading.
    pub in_heading: bool,
    /// In a comparison, how often the other side has it.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub other_count: Option<u64>,
    /// In a comparison, its density on the other side.
    #[serde(skip_serializing_if = "Option::is_none", skip_deserializing)]
    pub other_density: Option<f64>,
    /// The same for all of its spellings, in any corpus of one language with the same options.
    #[serde(skip)]
    pub key: u64,
}
