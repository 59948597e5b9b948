//! Which queries are written in natural language, and so are searched by meaning too.

use trawline_model::index::Order;
use trawline_text::Language;

use crate::plan::term_variants;
use crate::query::Query;
use crate::{SearchRequest, Searcher};

/// This many words are prose even with no stop word among them.
const WORDS_OF_PROSE: usize = 5;
/// Fewer words than this are keywords even with a stop word among them, as in "with statement".
const LEAST_WORDS: usize = 3;

impl Searcher<'_> {
    /// The text to embed for a request in natural language. There is none for keywords,
    /// identifiers and quoted phrases, where the very words are what is asked for.
    #[must_use]
    pub fn prose(&self, request: &SearchRequest) -> Option<String> {
        let may_be_prose = request.semantic && !request.all && request.order == Order::Relevance;
        if !may_be_prose || plain_words(&request.query) < LEAST_WORDS {
            return None;
        }
        let lexicon = self.index.lexicon();
        let query = Query::parse(&request.query, |flag| lexicon.spellings(flag).next().is_some());
        // The lexicon knows only the stop words that the site uses.
        let english = Language::from_code("en").stop_words();
        let is_stop_word =
            |term| term_variants::is_stop_word(lexicon, term) || english.contains(&term);
        let is_sentence = || {
            query.positive_text.contains(['?', '？'])
                || query.words.iter().any(|word| is_stop_word(&word.term))
        };
        let words = plain_words(&query.positive_text);
        let is_prose = words >= WORDS_OF_PROSE || words >= LEAST_WORDS && is_sentence();
        (query.phrases.is_empty() && is_prose).then_some(query.positive_text)
    }
}

/// The number of words that are not identifiers, flags or numbers.
fn plain_words(text: &str) -> usize {
    // Thai, Lao and the scripts of East Asia but Hangul put no spaces between words.
    let is_unspaced = |c: &char| matches!(c, '\u{E00}'..='\u{EFF}' | '\u{3040}'..='\u{9FFF}');
    let is_plain = |word: &&str| {
        let word = word.trim_end_matches(['.', ',', ';', ':', '!', '?']);
        let is_code = |c: char| c.is_ascii() && !c.is_ascii_alphabetic() && !"'-".contains(c);
        let is_camel_case =
            word.contains(char::is_lowercase) && word.chars().skip(1).any(char::is_uppercase);
        word.starts_with(char::is_alphabetic) && !word.contains(is_code) && !is_camel_case
    };
    text.split_whitespace().filter(is_plain).count() + text.chars().filter(is_unspaced).count() / 3
}
