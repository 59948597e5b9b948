//! How many sections and pages each common word matches, remembered once it has been counted.
//!
//! Counting takes every match of the word. Once that is known, a search need only look at its
//! matches on the pages that hold the query's rarer words.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{PoisonError, RwLock};

use foldhash::HashMap;
use foldhash::quality::RandomState;
use trawline_model::index::{Clause, Pattern};

/// A clause that matches fewer sections is as quick to count again.
const COMMON: u32 = 300;
const MAX_REMEMBERED: usize = 1 << 16;

/// What a clause matches in the whole index.
#[derive(Clone, Copy)]
pub(super) struct Frequency {
    pub(super) sections: u32,
    pub(super) pages: u32,
}

#[derive(Default)]
pub(super) struct Frequencies {
    hasher: RandomState,
    known: RwLock<HashMap<u64, Frequency>>,
}

impl Frequencies {
    pub(super) fn get(&self, clause: &Clause<'_>) -> Option<Frequency> {
        let key = self.key(clause)?;
        self.known.read().unwrap_or_else(PoisonError::into_inner).get(&key).copied()
    }

    pub(super) fn remember(&self, clause: &Clause<'_>, frequency: Frequency) {
        if frequency.sections < COMMON || self.get(clause).is_some() {
            return;
        }
        let mut known = self.known.write().unwrap_or_else(PoisonError::into_inner);
        if known.len() < MAX_REMEMBERED {
            known.extend(self.key(clause).map(|key| (key, frequency)));
        }
    }

    /// A hash of all that decides which documents a word matches.
    fn key(&self, clause: &Clause<'_>) -> Option<u64> {
        let Pattern::Word(forms) = &clause.pattern else { return None };
        let mut hasher = self.hasher.build_hasher();
        for form in forms {
            (&form.term, form.fields.without(clause.unsearched).0).hash(&mut hasher);
        }
        Some(hasher.finish())
    }
}
