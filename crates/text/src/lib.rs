//! The analyzer (tokenizer and token filters). Pages and queries pass through the same code.
//!
//! Tokens are words as they are spelled, in lower case, whatever the language. Stems and accents
//! are resolved when a query is planned, by the [`Lexicon`]. So indexing stems each distinct word
//! once, an exact spelling can outrank an inflection, and no query's language is ever guessed.

mod clitics;
pub mod english;
mod fold;
mod language;
mod lexicon;
mod name;
mod platform;
mod token;

pub use english::EnglishWord;
pub use fold::fold;
pub use language::{Language, LanguageSet};
pub use lexicon::{Lexicon, LexiconBuilder, LexiconChanges, Lookup, Spelling, compound_endings};
pub use name::name_key;
#[cfg(target_family = "wasm")]
pub use platform::{Category, Host, set_host};
pub use token::{Token, TokenKind, is_unspaced, tokenize, without_invisibles};

/// Changes whenever the same text would give other tokens, stems or names. An index made with
/// another version is rebuilt from the store.
pub const ANALYSER_VERSION: u32 = 5;
