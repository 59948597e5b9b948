//! What there is to show of a site or a page: its [`PhraseSummary`], its [`WordCloud`] and its
//! [`LinkMap`].
#![expect(clippy::missing_errors_doc, reason = "the error types document every failure")]

mod error;
mod links;
mod picture;
mod summary;
mod weights;

pub use error::WordsError;
pub use links::{HUBS, HubLink, LinkMap, Neighbourhood};
pub use picture::{CloudTerm, Picture, WordCloud, draw_table, occurrences, weighted_words};
pub use summary::{CLOUD_PHRASE_WORDS, CLOUD_WORDS, PhraseSummary};
pub use weights::WordWeights;
