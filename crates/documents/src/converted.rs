//! The result of a conversion.

use serde::{Deserialize, Serialize};

/// What a document holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Converted {
    /// Its title; empty if nothing in it serves as one.
    pub title: String,
    /// Its own summary; empty if it has none.
    pub description: String,
    /// Its text, headings, lists, tables, code and links. All text is escaped.
    pub html: String,
}
