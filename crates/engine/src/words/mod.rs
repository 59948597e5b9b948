//! What pages are about: their phrases, and clouds of their words.

mod cloud;
mod focus;
mod phrases;
mod selection;

pub use cloud::CloudRequest;
pub use focus::Focus;
pub use phrases::{PhraseList, PhrasesRequest};
pub use selection::{Selection, Stored};
