//! The input of a cloud.

use std::collections::HashMap;

use crate::Error;
use crate::error::excerpt;

/// The most words in one cloud.
pub const MAX_WORDS: usize = 5_000;
/// The most characters in one word or phrase.
pub const MAX_WORD_CHARS: usize = 200;
/// The most characters in all the words of one cloud.
pub const MAX_TOTAL_CHARS: usize = 100_000;

/// A word or phrase to draw.
#[derive(Debug, Clone, PartialEq)]
pub struct Word {
    /// What is drawn. A long phrase is broken into lines.
    pub text: String,
    /// Its importance, in any unit. A word of weight 0 is left out.
    pub weight: f64,
    /// Where the word leads in an SVG: a relative, `http:` or `https:` address.
    pub link: Option<String>,
}

impl Word {
    /// A word without a link.
    pub fn new(text: impl Into<String>, weight: f64) -> Self {
        Self { text: text.into(), weight, link: None }
    }

    /// Adds up the weights of equal texts and sorts by weight. Ties keep their order.
    #[must_use]
    pub fn merge(words: Vec<Self>) -> Vec<Self> {
        let mut merged: Vec<Self> = Vec::new();
        let mut places = HashMap::new();
        for word in words {
            let place = *places.entry(word.text.clone()).or_insert(merged.len());
            match merged.get_mut(place) {
                Some(first) => first.weight = (first.weight + word.weight).min(f64::MAX),
                None => merged.push(word),
            }
        }
        merged.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        merged
    }

    fn check(&self) -> Result<(), Error> {
        let fault = if self.text.chars().nth(MAX_WORD_CHARS).is_some() {
            Error::WordTooLong
        } else if !(0.0..=f64::MAX).contains(&self.weight) {
            Error::Weight
        } else if !self.link.as_deref().is_none_or(is_web_link) {
            Error::Link
        } else {
            return Ok(());
        };
        Err(fault(excerpt(&self.text)))
    }
}

/// Whether following `link` can only open a page, never run a script.
fn is_web_link(link: &str) -> bool {
    let head = link.split(['/', '?', '#']).next().unwrap_or_default();
    head.split_once(':').is_none_or(|(scheme, _)| {
        scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https")
    })
}

/// Checks `words` and returns them heaviest first, each text once and on one line.
pub(crate) fn rank(words: &[Word]) -> Result<Vec<Word>, Error> {
    if words.len() > MAX_WORDS {
        return Err(Error::TooManyWords(words.len()));
    }
    let mut tidy = Vec::new();
    for word in words {
        word.check()?;
        let parts = word.text.split(|c: char| c.is_whitespace() || c.is_control());
        let text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ");
        if word.weight > 0.0 {
            tidy.push(Word { text, weight: word.weight, link: word.link.clone() });
        }
    }
    if tidy.iter().flat_map(|word| word.text.chars()).nth(MAX_TOTAL_CHARS).is_some() {
        return Err(Error::TooMuchText);
    }
    Ok(Word::merge(tidy))
}
