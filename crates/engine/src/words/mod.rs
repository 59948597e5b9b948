//! What pages are about: their phrases, and clouds of their words.

mod cloud;
mod phrases;
mod selection;

pub use cloud::CloudRequest;
pub use phrases::{PhraseList, PhrasesRequest};
pub use selection::{Selection, Stored};
