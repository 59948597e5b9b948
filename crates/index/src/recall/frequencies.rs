//! How many sections and pages each common word matches, remembered once it has been counted.
//!
//! Counting takes every match of the word. Once that is known, a search need only look at its
//! matches on the pages that hold the query's rarer words.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use trawline_model::index::{Clause, Pattern};

const MAX_REMEMBERED: usize = 1 << 16;

/// What a clause matches in the whole index.
#[derive(Clone, Copy)]
pub(crate) struct Frequency {
    pub(crate) sections: u32,
    pub(crate) pages: u32,
}

#[derive(Default)]
pub(crate) struct Frequencies {
    hasher: RandomState,
    known: RwLock<HashMap<u64, Frequency>>,
}

impl Frequencies {
    pub(crate) fn get(&self, clause: &Clause<'_>) -> Option<Frequency> {
        self.known.read().unwrap_or_else(PoisonError::into_inner).get(&self.key(clause)).copied()
    }

    pub(crate) fn remember(&self, clause: &Clause<'_>, frequency: Frequency) {
        if self.get(clause).is_some() {
            return;
        }
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() == MAX_REMEMBERED {
            known.clear();
        }
        known.insert(self.key(clause), frequency);
    }

    /// A hash of all that decides which documents a clause matches.
    fn key(&self, clause: &Clause<'_>) -> u64 {
        let mut hasher = self.hasher.build_hasher();
        for form in clause.pattern.forms() {
            (&form.term, form.fields.without(clause.unsearched).0).hash(&mut hasher);
        }
        if let Pattern::Phrase(words) = &clause.pattern {
            for (offset, forms) in words {
                (offset, forms.len()).hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}
