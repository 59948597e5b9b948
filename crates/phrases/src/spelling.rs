//! Writing a phrase out, with the capitals that are its own.

use std::ops::Range;

use foldhash::HashMap;

use crate::read::english::RAREST;
use crate::read::{PageTokens, Zone};
use crate::{By, Corpus};

/// Writes phrases of one corpus.
pub(crate) struct Speller<'a> {
    pub corpus: &'a Corpus,
    /// For each page that was needed, and each of its words: how much more often it has a capital
    /// inside a sentence than none.
    capitals: HashMap<u32, HashMap<u64, i32>>,
}

impl<'a> Speller<'a> {
    pub fn new(corpus: &'a Corpus) -> Self {
        Self { corpus, capitals: HashMap::default() }
    }

    /// An occurrence as text, without the capitals that it owes to a heading or a sentence's start.
    pub fn write(&mut self, page: PageTokens<'_>, at: Range<usize>) -> String {
        let by_score = self.corpus.options.by == By::Score;
        let opens_name = at.len() > 1
            && page.tokens[at.start].zone == Zone::Prose
            && page.word(at.end - 1).capitals == 1;
        let mut written = String::new();
        for one in at.clone() {
            let (token, word) = (page.tokens[one], page.word(one));
            if one > at.start {
                written.push_str(token.gap.text());
            }
            let keeps_case = by_score
                && (word.capitals == 0
                    || token.is_mid_sentence()
                    || opens_name
                    || word.has_own_case()
                    || self.is_name(page, one));
            if keeps_case {
                written.push_str(&word.spelling);
            } else {
                written.push_str(&word.spelling.to_lowercase());
            }
        }
        if by_score && written.ends_with("'s") {
            written.truncate(written.len() - 2);
        }
        written
    }

    /// Whether the rest of the page treats a word as a name. Failing that, a word is one if it is
    /// missing from the table of English.
    fn is_name(&mut self, page: PageTokens<'_>, at: usize) -> bool {
        let balances = self.capitals.entry(page.page).or_insert_with(|| {
            let mut balances = HashMap::default();
            for (at, token) in page.tokens.iter().enumerate() {
                let word = page.word(at);
                if word.capitals == 0 && token.zone != Zone::NonProse || token.is_mid_sentence() {
                    *balances.entry(word.form).or_default() +=
                        if word.capitals == 0 { -1 } else { 1 };
                }
            }
            balances
        });
        let word = page.word(at);
        balances.get(&word.form).map_or(word.rarity == RAREST, |&balance| balance > 0)
    }
}
