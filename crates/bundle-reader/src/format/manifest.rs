//! What every search of a bundle needs, and the other values that are stored with postcard.

use serde::{Deserialize, Serialize};
use trawline_model::index::{StoredPage, StoredSection};
use trawline_retrieval::FieldLengths;

use super::Codec;

/// The binary digits that are kept of a page's length, after the first.
pub const LENGTH_DIGITS: u32 = 4;
/// A page's citations are kept as a multiple of one in this many.
pub const CITATION_STEPS: f32 = 64.0;

/// The start of the hash of a file's content.
pub type FileName = [u8; 5];

/// The name of a file in the bundle's folder.
#[must_use]
pub fn file_name(hash: FileName) -> String {
    let digits = hash.iter().flat_map(|byte| [byte >> 4, byte & 15]);
    let digits: String = digits.filter_map(|digit| char::from_digit(digit.into(), 16)).collect();
    ["tl-", &digits, ".bin"].concat()
}

/// The index of the blocks, and the catalog of the pages.
///
/// Pages are numbered in the order of their ids, so that related pages have near numbers. Values
/// are in a column for each kind, which compresses best.
#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    /// Each file, with the number of its blocks.
    pub files: Vec<(FileName, u32)>,
    /// The compressed bytes of each block.
    pub block_lengths: Vec<u32>,
    /// As records without values, the least key that each block could hold.
    pub block_keys: Vec<u8>,
    /// For each page, the number of its sections.
    pub section_counts: Vec<u32>,
    /// For each page, its length, [quantised](super::quantise) to [`LENGTH_DIGITS`].
    pub lengths: Vec<u32>,
    /// For each page, its citations in [`CITATION_STEPS`].
    pub citations: Vec<u32>,
    /// For each page, the index of its entry in `kinds`.
    pub kind_of: Vec<u32>,
    /// What many pages have in common: a site, top folder, language and version; a boost; and
    /// whether the page is secondary.
    pub kinds: Vec<(Vec<String>, f32, bool)>,
    /// For each document, the popularity of its section.
    pub popularity: Vec<u8>,
    /// The versions and translations of pages.
    pub variants: Vec<VariantEntry>,
    /// The sums of the lengths of all fields.
    pub field_lengths: FieldLengths,
    /// The codes of the languages of the lexicon.
    pub languages: Vec<String>,
    /// The tables of those languages, and of English, in which visitors ask on any site.
    pub language_tables: Vec<LanguageTables>,
    /// The frequency of the commonest term.
    pub max_frequency: u32,
    /// As records of [`Table::Terms`](super::Table::Terms), the headers of function words and of
    /// terms with spilled postings. The first are mostly just looked up, and so need no block. The
    /// others' postings can be loaded in the first round.
    pub common_terms: Vec<u8>,
    /// As [`Synonyms::entries`](trawline_search::Synonyms::entries) gives them.
    pub synonyms: Vec<(String, Vec<Vec<String>>)>,
}

impl Manifest {
    /// How its terms are encoded.
    #[must_use]
    pub fn codec(&self) -> Codec {
        Codec::new(self.popularity.len(), self.languages.len())
    }
}

/// A [`IndexedVariant`](trawline_model::index::IndexedVariant): the number of the page that has its text, its
/// stored fields, its group, its preference, and whether it is current.
pub type VariantEntry = (u32, StoredPage, u32, u32, bool);

/// What the analyser needs of a language.
#[derive(Serialize, Deserialize)]
pub struct LanguageTables {
    /// Its [canonical code](trawline_text::Language::canonical_code).
    pub code: String,
    /// The name of its stemmer, if it has one.
    pub stemmer: Option<String>,
    /// Its stop words.
    pub stop_words: Vec<String>,
}

/// What only a filter on paths, or the order of PageRank, needs.
#[derive(Serialize, Deserialize)]
pub struct PageDetails {
    /// The id of each page.
    pub ids: Vec<String>,
    /// The numbers of the pages, highest PageRank first.
    pub by_rank: Vec<u32>,
}

/// Consecutive sections, under their pages.
pub type TextBlock<P = StoredPage, S = Vec<StoredSection>> = Vec<(P, S)>;
