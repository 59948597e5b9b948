//! What can be wrong with a rule file or with the values given to it.

use thiserror::Error;

/// A fault in a rule file, and where it stands.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
#[error("line {line}, column {column}: expected {expected}, found {found}")]
pub struct ParseError {
    /// The line, from 1.
    pub line: usize,
    /// The column in characters, from 1.
    pub column: usize,
    /// What would have been right here.
    pub expected: String,
    /// What stands here instead, safe to print.
    pub found: String,
}

impl ParseError {
    /// An error at a byte offset of `source`.
    pub(crate) fn at(source: &str, offset: usize, expected: &str, found: &str) -> Self {
        let before = source[..offset].replace("\r\n", "\n");
        let (line, text) = (1..).zip(before.split(['\n', '\r'])).last().unwrap_or((1, ""));
        let column = text.chars().count() + 1;
        Self { line, column, expected: expected.to_owned(), found: found.to_owned() }
    }
}

/// Values that a controller cannot evaluate.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
pub enum InputError {
    /// There is not one value for each input.
    #[error("the rules take {} inputs ({}), but {given} were given", names.len(), names.join(", "))]
    Count {
        /// The inputs that the rules declare.
        names: Vec<String>,
        /// How many values were given.
        given: usize,
    },
    /// The named input is infinite or not a number.
    #[error("the input `{0}` must be a finite number")]
    NotFinite(String),
}

/// Why a rule file cannot score relevance.
#[derive(Debug, Clone, PartialEq, Eq, Error)]
pub enum RelevanceError {
    /// The file is not valid FCL.
    #[error(transparent)]
    Parse(#[from] ParseError),
    /// The named input is none of the three counts.
    #[error("relevance rules get the inputs `title`, `heading` and `body`; rename `{0}` to one")]
    UnknownInput(String),
    /// There is no output, or there are several and none has the expected name.
    #[error("relevance rules need a single output, or one named `relevance`")]
    NoOutput,
    /// The named output has no bounds to scale it by.
    #[error("the output `{0}` has no bounds to scale it by; give it `RANGE := (low .. high);`")]
    NoRange(String),
}
