//! The words that probes can be made of, each with the documents that hold it.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};
use trawline_text::{Language, TokenKind, tokenize};

/// The number of a labelled document.
pub(super) type Document = u32;

#[derive(Default)]
pub(super) struct Vocabulary(HashMap<Box<str>, Postings>);

#[derive(Default)]
struct Postings {
    as_word: Vec<Document>,
    /// The documents that hold it inside an identifier.
    as_part: Vec<Document>,
}

/// The commonest spelling of one stem.
pub(super) struct Word {
    pub spelling: Box<str>,
    /// The documents that hold this spelling, in order.
    pub exact: Vec<Document>,
    /// The documents that a search with stemming finds for it, in order.
    pub inflected: Vec<Document>,
}

impl Vocabulary {
    /// Adds the words of a document, which comes after all that were added before.
    pub fn add(&mut self, document: Document, text: &str) {
        tokenize(text, |token| {
            let note = |postings: &mut Postings| {
                let is_word = token.kind == TokenKind::Word;
                let list = if is_word { &mut postings.as_word } else { &mut postings.as_part };
                if list.last() != Some(&document) {
                    list.push(document);
                }
            };
            match self.0.get_mut(token.term) {
                Some(postings) => note(postings),
                None if is_portable(token.term) => {
                    note(self.0.entry(token.term.into()).or_default());
                }
                None => {}
            }
        });
    }

    /// One word for each stem, in alphabetical order. Two spellings of one stem would be the same
    /// probe to a database that stems.
    pub fn into_words(self, language: Language) -> Vec<Word> {
        let stop_words: HashSet<&str> = language.stop_words().iter().copied().collect();
        let mut by_stem: HashMap<String, Vec<(Box<str>, Postings)>> = HashMap::default();
        for (spelling, postings) in self.0 {
            let stem = language.stem(&spelling).into_owned();
            by_stem.entry(stem).or_default().push((spelling, postings));
        }
        let word = |forms: Vec<(Box<str>, Postings)>| {
            let lists = forms.iter().flat_map(|(_, it)| it.as_word.iter().chain(&it.as_part));
            let mut inflected: Vec<Document> = lists.copied().collect();
            inflected.sort_unstable();
            inflected.dedup();
            let (spelling, postings) = forms.into_iter().min_by(|(a, of_a), (b, of_b)| {
                (Reverse(of_a.as_word.len()), a).cmp(&(Reverse(of_b.as_word.len()), b))
            })?;
            let is_usable = !postings.as_word.is_empty() && !stop_words.contains(&*spelling);
            is_usable.then_some(Word { spelling, exact: postings.as_word, inflected })
        };
        let mut words: Vec<Word> = by_stem.into_values().filter_map(word).collect();
        words.sort_unstable_by(|a, b| a.spelling.cmp(&b.spelling));
        words
    }
}

/// Whether search engines agree that this is one word. They differ on numbers, single letters and
/// ASCII punctuation, so the counts of those would not carry over.
fn is_portable(term: &str) -> bool {
    term.len() > 1
        && term.starts_with(char::is_alphabetic)
        && term.bytes().all(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())
}

/// The documents that are in the `list` of every word, in order.
pub(super) fn holders<'a>(
    words: &'a [&'a Word],
    list: fn(&Word) -> &[Document],
) -> impl Iterator<Item = Document> + 'a {
    let first = words.first().map_or(&[][..], |word| list(word));
    first.iter().copied().filter(move |document| {
        words[1..].iter().all(|word| list(word).binary_search(document).is_ok())
    })
}
