//! A topic, and the relevance of a page to it.

use trawline_fuzzy::{Explanation, Occurrences, Relevance, RelevanceError};
use trawline_model::Page;
use trawline_text::{TokenKind, tokenize};

use crate::mentions::TopicMatcher;

/// The most words that a topic may have.
pub const MAX_WORDS: usize = 64;

/// Why a topic can't score pages.
#[derive(Debug, thiserror::Error)]
pub enum TopicError {
    /// The topic has no letter or digit.
    #[error("the topic has no words; write it like --topic \"logical replication\"")]
    Empty,
    /// The topic is a text, not a name for one.
    #[error("the topic has {0} words, and the limit is {MAX_WORDS}; name it in a few")]
    TooLong(usize),
    /// The rule file is broken, or is not one for relevance.
    #[error("can't use the rules: {0}")]
    Rules(#[from] RelevanceError),
}

/// What is looked for, and the rules that weigh its occurrences.
#[derive(Clone, Debug)]
pub struct Topic {
    /// The words of each of its names.
    names: Vec<Vec<String>>,
    rules: Relevance,
}

impl Topic {
    /// Reads a topic, in which commas separate other names for it: `backup, point in time recovery`.
    /// `rules` is the text of an FCL file to use in place of the built-in one.
    ///
    /// # Errors
    /// If the topic has no words or too many, or the rules are not fit to score relevance.
    pub fn new(text: &str, rules: Option<&str>) -> Result<Self, TopicError> {
        let names: Vec<_> =
            text.split([',', '，', '、', '،']).map(words).filter(|name| !name.is_empty()).collect();
        match names.iter().map(Vec::len).sum() {
            0 => return Err(TopicError::Empty),
            count if count > MAX_WORDS => return Err(TopicError::TooLong(count)),
            _ => {}
        }
        Ok(Self { names, rules: rules.map(Relevance::parse).transpose()?.unwrap_or_default() })
    }

    /// Checks the text of an FCL file ahead of its use.
    ///
    /// # Errors
    /// If the rules are not fit to score relevance.
    pub fn check_rules(rules: &str) -> Result<(), TopicError> {
        Ok(Relevance::parse(rules).map(drop)?)
    }

    /// The rules that weigh its occurrences.
    #[must_use]
    pub fn rules(&self) -> &Relevance {
        &self.rules
    }

    /// How often a page names the topic. Words that stand together count in full, scattered ones
    /// by half, and only some of the words for less still.
    #[must_use]
    pub fn occurrences(&self, page: &Page) -> Occurrences {
        self.matcher(&page.metadata.language).scan_page(page).0
    }

    /// A page's relevance, from 0 to 1. It is 0 if the page never names the topic, whatever the
    /// rules make of that.
    #[must_use]
    pub fn relevance(&self, page: &Page) -> f64 {
        self.score(self.occurrences(page))
    }

    /// The relevance of a page with these occurrences.
    #[must_use]
    pub fn score(&self, found: Occurrences) -> f64 {
        if found == Occurrences::default() { 0.0 } else { self.rules.score(found) }
    }

    /// The counts and the rules behind a page's relevance.
    #[must_use]
    pub fn explain(&self, page: &Page) -> Explanation {
        self.rules.explain(self.occurrences(page))
    }

    pub(crate) fn matcher(&self, language: &str) -> TopicMatcher {
        TopicMatcher::new(&self.names, language)
    }
}

fn words(name: &str) -> Vec<String> {
    let mut words = Vec::new();
    tokenize(name, |token| {
        if token.kind == TokenKind::Word {
            words.push(token.term.to_owned());
        }
    });
    words
}
