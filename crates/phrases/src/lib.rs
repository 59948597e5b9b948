//! What a page or a site is about: exact counts of its phrases, and its keyphrases.
//!
//! A phrase is a run of words between stop words, punctuation and the edges of blocks. A [`Corpus`]
//! reads pages once, into eight bytes a word, and every question is then a pass over those words.
//!
//! ```
//! let text = "Streaming replication keeps a standby server current. If the primary fails, \
//!             promote one of the standby servers, and restart the standby server's clients.";
//! let found = trawline_phrases::keyphrases(text, "en", 2);
//! assert!(found.iter().any(|phrase| phrase.text == "standby server" && phrase.count == 3));
//! ```

mod contrast;
mod corpus;
mod count;
mod key;
mod mentions;
mod ngrams;
mod occurrences;
mod options;
mod phrase;
mod read;
mod spelling;
mod terms;

pub use contrast::Contrast;
pub use corpus::Corpus;
pub use key::{FEATURES, Features, Model};
pub use mentions::{Mention, mentions};
pub use options::{By, Limits, MAX_WORDS, Options};
pub use phrase::Phrase;
pub use terms::{Places, Term};
pub use trawline_model::{BadLanguage, language_code};
pub use trawline_text::EnglishWord;

use std::collections::HashSet;

/// The distinct words of a text, in lower case.
#[must_use]
pub fn words(text: &str) -> HashSet<String> {
    let mut words = HashSet::new();
    read::spelled_words(text, &mut String::new(), |word, _| {
        words.insert(word.to_lowercase());
    });
    words
}

/// The `top` keyphrases of plain text, best first. No phrase crosses a line break.
///
/// `language` is a primary subtag such as `de`; an empty one stands for English.
#[must_use]
pub fn keyphrases(text: &str, language: &str, top: usize) -> Vec<Phrase> {
    let mut corpus = Corpus::new(Options::default());
    corpus.add_text(text, language);
    corpus.top(top)
}
