//! Fuzzy inference from rule files in the Fuzzy Control Language (FCL, IEC 61131-7).
//!
//! A [`Controller`] is any parsed rule file. [`Relevance`] is a controller that turns a term's
//! occurrences in a page into a score from 0 to 1.
//!
//! ```
//! use trawline_fuzzy::{Occurrences, Relevance};
//!
//! let relevance = Relevance::default();
//! let in_title = relevance.score(Occurrences { title: 1, heading: 0, body: 0 });
//! let in_body = relevance.score(Occurrences { title: 0, heading: 0, body: 1 });
//! assert!(in_title > in_body);
//! ```

mod controller;
mod curve;
mod error;
mod explain;
mod formula;
mod operators;
mod output;
mod parse;
mod relevance;
mod rule;
mod shape;

pub use controller::{Controller, Scratch};
pub use error::{InputError, ParseError, RelevanceError};
pub use explain::{Explanation, FiredRule, InputReading, OutputReading};
pub use parse::{
    MAX_CONCLUDED_POINTS, MAX_NESTING, MAX_RULES, MAX_SOURCE_BYTES, MAX_TERMS, MAX_VARIABLES,
};
pub use relevance::{DEFAULT_RULES, Occurrences, Relevance};
