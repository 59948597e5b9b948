//! The query terms of sites that disagree about which words are stop words.

use trawline_model::index::{Clause, Pattern, SiteGroup, SiteTerms};

use super::function_words::WordKind;
use super::{MAX_REQUIRED_TERMS, MAX_WORDS, Planner, Role, Source, Term, term_variants};

/// The weight of a clause that is there to decide matches, and not their order.
const MATCHING_WEIGHT: f32 = 0.001;

impl<'a> Planner<'a, '_> {
    /// Makes each word that is content on any site a query term, and lists those of each group.
    /// `kinds` are those that the words were planned by.
    pub(super) fn add_site_terms(
        &mut self,
        kinds: &[WordKind],
        by_group: &[(&'a SiteGroup, Vec<WordKind>)],
    ) {
        let words = &self.query.words;
        for (at, word) in words.iter().enumerate().take(MAX_WORDS) {
            let is_content = by_group.iter().any(|(_, own)| own[at] == WordKind::Content);
            if kinds[at] == WordKind::Content || !is_content {
                continue;
            }
            if let Some(earlier) = words[..at].iter().position(|other| other.term == word.term) {
                self.words[at].0 = self.words[earlier].0;
                continue;
            }
            let satisfies = self.next_query_term();
            self.words[at].0 = satisfies;
            let mut variants = term_variants::inflected(self.lexicon, &word.term);
            term_variants::add_compounds(&mut variants, self.lexicon, &word.term);
            let clause =
                Clause { weight: MATCHING_WEIGHT, satisfies, ..Pattern::Word(variants).into() };
            self.push(Source::Term(Term::new(&word.term, Vec::new(), Role::StopWord)), clause);
        }
        for (group, own) in by_group {
            let unneeded = self.words.iter().zip(own).filter(|it| *it.1 != WordKind::Content);
            let terms = unneeded.fold(self.plan.all_terms, |terms, (word, _)| terms & !word.0);
            let allows_partial = terms.count_ones() > MAX_REQUIRED_TERMS;
            self.plan.site_terms.push(SiteTerms { sites: &group.sites, terms, allows_partial });
        }
    }
}
