//! Drawing a cloud of the words of some pages, or of a table of weights.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use trawline_cloud::{Cloud, Options, Word};
use trawline_fuzzy::{Explanation, Occurrences, Relevance};
use trawline_phrases::{Places, Term};

use crate::{WordWeights, WordsError};

/// What is drawn, wherever the words come from.
#[derive(Clone, Debug, Default)]
pub struct Picture {
    /// The most words: by default 150 of pages, and all of a table.
    pub top: Option<usize>,
    /// Words to leave out, parted by white space or punctuation.
    pub ignore: String,
    /// In an SVG, each word links to this address with the word appended.
    pub link: Option<String>,
    /// In place of the emphasis of `look`, which for pages is otherwise fitted to the weights.
    pub emphasis: Option<f32>,
    /// How it looks.
    pub look: Options,
}

/// A finished cloud.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct WordCloud {
    /// How many words there were to draw.
    pub requested: usize,
    /// How many were drawn.
    pub placed: usize,
    /// Those words, heaviest first.
    pub words: Vec<CloudTerm>,
    /// The layout, which draws itself as PNG or SVG.
    #[serde(skip)]
    pub layout: Cloud,
}

/// A word of a cloud.
#[derive(Clone, Debug, Serialize, utoipa::ToSchema)]
pub struct CloudTerm {
    /// The word or phrase.
    pub text: String,
    /// Its weight: for pages, its relevance from 0 to 1.
    pub weight: f64,
    /// The counts and rules behind the weight, if those were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Explanation>,
}

/// Where a term occurs, as the rules take it.
#[must_use]
pub fn occurrences(term: &Term) -> Occurrences {
    let Places { title, heading, body } = term.places;
    Occurrences { title, heading, body }
}

/// The terms that the rules find relevant at all, each weighing as much as they do, heaviest first.
#[must_use]
pub fn weighted_words(terms: &[Term], relevance: &Relevance) -> Vec<Word> {
    let words = terms.iter().map(|term| Word::new(&term.text, relevance.score(occurrences(term))));
    let mut words: Vec<_> = words.filter(|word| word.weight > 0.0).collect();
    words.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    words
}

/// Draws the words of a table of weights.
pub fn draw_table(table: WordWeights, picture: &Picture) -> Result<WordCloud, WordsError> {
    let WordWeights(mut words) = table;
    let ignored = trawline_phrases::words(&picture.ignore);
    if !ignored.is_empty() {
        words.retain(|word| trawline_phrases::words(&word.text).is_disjoint(&ignored));
    }
    words.truncate(picture.top.unwrap_or(usize::MAX));
    picture.draw(words, picture.look.clone())
}

impl Picture {
    /// Draws words of pages, whose weights are relevances.
    pub fn draw_fitted(&self, words: Vec<Word>) -> Result<WordCloud, WordsError> {
        let emphasis = fitted_emphasis(&words).ok_or(WordsError::NothingRelevant)?;
        self.draw(words, Options { emphasis, skip_undrawable: true, ..self.look.clone() })
    }

    fn draw(&self, mut words: Vec<Word>, mut look: Options) -> Result<WordCloud, WordsError> {
        look.emphasis = self.emphasis.unwrap_or(look.emphasis);
        for word in &mut words {
            let query = utf8_percent_encode(&word.text, NON_ALPHANUMERIC);
            word.link = self.link.as_ref().map(|link| format!("{link}{query}"));
        }
        let layout = Cloud::new(&words, &look)?;
        let words = layout.words().iter().map(|placed| CloudTerm {
            text: placed.word.text.clone(),
            weight: placed.word.weight,
            explanation: None,
        });
        let words: Vec<_> = words.collect();
        Ok(WordCloud { requested: layout.requested(), placed: words.len(), words, layout })
    }
}

/// The power of weight that font size follows. Relevance levels off, so that on a large site it
/// would make all words much of a size; this spreads them more the more of them there are.
#[expect(clippy::cast_possible_truncation, clippy::cast_precision_loss, reason = "both are small")]
fn fitted_emphasis(words: &[Word]) -> Option<f32> {
    let mut weights: Vec<f64> = words.iter().map(|word| word.weight).collect();
    weights.sort_by(f64::total_cmp);
    let (median, heaviest) = (weights.get(weights.len() / 2)?, weights.last()?);
    // Of 150 words, the middle one is then about a quarter the size of the largest.
    let wanted = 0.3 * (words.len() as f64).ln();
    let emphasis = (wanted / (heaviest / median).ln().max(1e-6)) as f32;
    Some(emphasis.clamp(Options::default().emphasis, 4.0))
}
