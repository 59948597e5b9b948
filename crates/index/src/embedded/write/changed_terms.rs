//! The terms whose frequencies a small publish changes, so that only those are counted anew.

use std::sync::Mutex;

use foldhash::HashSet;
use trawline_model::index::{FieldSet, IndexedPage, PageKey};
use trawline_retrieval::PageRow;
use trawline_text::LexiconChanges;

use super::lock;
use crate::TermTable;
use crate::analysis::each_term;

/// Past this many replaced pages, or terms since a lexicon was built, a new one is built.
pub(super) const MAX_PAGES: usize = 200;
const MAX_TERMS: usize = 20_000;

/// The words of the pages that are added to a generation or taken from it, while they are few.
pub(super) struct ChangedTerms(Mutex<Option<State>>);

struct State {
    terms: TermTable,
    room: usize,
    retired: HashSet<PageKey>,
}

impl ChangedTerms {
    /// Begins with the changes of the base generation, if there is one.
    pub(super) fn after(earlier: Option<&LexiconChanges>) -> Self {
        let state = earlier.map(|earlier| State {
            terms: TermTable::default(),
            room: MAX_TERMS.saturating_sub(earlier.terms()),
            retired: HashSet::default(),
        });
        Self(Mutex::new(state))
    }

    /// Notes the words of a page.
    pub(super) fn add(&self, page: &IndexedPage<'_>) {
        let mut slot = lock(&self.0);
        let Some(state) = &mut *slot else { return };
        let texts = page.texts.iter().chain(page.sections.iter().flat_map(|it| &it.texts));
        for (field, text) in texts.filter(|(field, _)| FieldSet::WORDS.contains(*field)) {
            each_term(*field, text, |term, _| _ = state.terms.id(term));
        }
        slot.take_if(|state| state.terms.len() > state.room);
    }

    /// Notes the words of an inherited page.
    pub(super) fn retire(&self, page: &IndexedPage<'_>) {
        self.add(page);
        if let Some(state) = &mut *lock(&self.0) {
            state.retired.insert(page.key);
        }
    }

    /// The terms in order, unless they are too many or a page that is `gone` was not retired.
    pub(super) fn take(&self, gone: &[PageRow]) -> Option<Vec<String>> {
        let State { terms, retired, .. } = lock(&self.0).take()?;
        let sorted =
            || terms.sorted_ids().into_iter().map(|id| terms.term(id).to_owned()).collect();
        gone.iter().all(|page| retired.contains(&page.key)).then(sorted)
    }
}
