//! A lexicon that holds only some terms of its index, and records what it is asked.
//!
//! A static bundle can't send its whole lexicon to a browser. It runs a search on a part, adds the
//! terms that the recorded lookups could have found, and runs it again until none is new.

use std::sync::{Mutex, PoisonError};

use super::Lexicon;

/// The terms that a lookup in a [`Lexicon`] can find. Each text is [folded](crate::fold).
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// Those with this spelling.
    Spelling(String),
    /// Those with this stem, in any language.
    Stem(String),
    /// The most frequent of those that begin like this.
    Prefix(String),
    /// Those within so many edits of this.
    Neighbours(String, u32),
    /// The compounds that hold this, and the words that they begin and end with.
    Part(String),
}

impl Lexicon {
    /// The same terms, as a part of a lexicon with this [`Lexicon::max_frequency`].
    #[must_use]
    pub fn into_partial(self, max_frequency: u32) -> Self {
        Self { max_frequency: max_frequency.into(), lookups: Some(Mutex::default()), ..self }
    }

    /// The lookups in a partial lexicon since the last call.
    pub fn take_lookups(&self) -> Vec<Lookup> {
        let lookups = self.lookups.as_ref().and_then(|all| all.lock().ok());
        lookups.map(|mut all| std::mem::take(&mut *all)).unwrap_or_default()
    }

    #[inline]
    pub(super) fn record(&self, lookup: impl FnOnce() -> Lookup) {
        if let Some(lookups) = &self.lookups {
            let lookup = lookup();
            lookups.lock().unwrap_or_else(PoisonError::into_inner).push(lookup);
        }
    }
}
