//! What probing asks of a database.

use serde::{Deserialize, Serialize};

use crate::{ClassifyError, Probe};

/// A collection of documents that can be searched.
pub trait Database {
    /// Why it could not answer.
    type Error: From<ClassifyError>;

    /// Counts the documents that hold every word of `probe`, and lists the best `top` of them.
    ///
    /// # Errors
    /// If there is no count. A failure is never answered with zero.
    fn ask(&mut self, probe: &Probe, top: usize) -> Result<Answer, Self::Error>;

    /// The text of a hit that came without any, or else why that one document can't be had.
    ///
    /// # Errors
    /// If the database as a whole fails.
    fn text(&mut self, id: &str) -> Result<Result<String, String>, Self::Error>;
}

/// What a database says to a probe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    /// How many documents match.
    pub count: Count,
    /// The best of them, best first.
    pub hits: Vec<Hit>,
}

/// A document that matches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hit {
    /// What tells it from the other documents of its database.
    pub id: String,
    /// Its text, if that came with the results.
    pub text: Option<String>,
}

/// A number of documents, and how far it can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    /// The number.
    pub value: u64,
    /// How far it can be trusted.
    pub accuracy: Accuracy,
}

/// How far a count can be trusted, from most to least.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Accuracy {
    /// Every match was counted.
    Exact,
    /// The truth may be more or less.
    Estimate,
    /// Counting stopped here; the truth may be any amount more.
    LowerBound,
}

impl Accuracy {
    /// What stands before a count to say so: nothing, `~` or `≥`.
    #[must_use]
    pub fn sign(self) -> &'static str {
        match self {
            Self::Exact => "",
            Self::Estimate => "~",
            Self::LowerBound => "≥",
        }
    }
}

impl Count {
    /// A count of every match.
    #[must_use]
    pub fn exact(value: u64) -> Self {
        Self { value, accuracy: Accuracy::Exact }
    }

    /// A count that is exact unless counting stopped there.
    #[must_use]
    pub fn bounded_if(value: u64, is_capped: bool) -> Self {
        Self { value, accuracy: if is_capped { Accuracy::LowerBound } else { Accuracy::Exact } }
    }
}

/// A sum is as accurate as its least accurate term.
impl std::iter::Sum for Count {
    fn sum<I: Iterator<Item = Self>>(counts: I) -> Self {
        counts.fold(Self::exact(0), |sum, count| Self {
            value: sum.value.saturating_add(count.value),
            accuracy: sum.accuracy.max(count.accuracy),
        })
    }
}
