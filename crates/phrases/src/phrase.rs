//! A phrase and its figures.

use serde::Serialize;

/// A phrase and its figures in a [`Corpus`](crate::Corpus).
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Phrase {
    /// Its commonest spelling.
    pub text: String,
    /// How many words it has.
    pub words: usize,
    /// How often it occurs.
    pub count: u64,
    /// Its count times its words, over all words of the text.
    pub density: f64,
    /// What it is ranked by: its count, or roughly how many pages it is a keyphrase of.
    pub score: f64,
    /// How many pages hold it.
    pub pages: u32,
    /// Whether it stands in a title.
    pub in_title: bool,
    /// Whether it stands in a heading.
    pub in_heading: bool,
    /// The same for all of its spellings, in any corpus with the same options.
    #[serde(skip)]
    pub key: u64,
}

/// How often a phrase stands in each part of a page.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Places {
    /// In the title.
    pub title: u32,
    /// In headings.
    pub heading: u32,
    /// In the rest of the text.
    pub body: u32,
}
