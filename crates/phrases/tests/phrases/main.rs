//! Counts, keyphrases and cloud terms, from real HTML and text.

mod counts;
mod keyphrases;
mod languages;
mod terms;

use trawline_extract::{Extractor, Format};
use trawline_model::Page;
use trawline_phrases::{Corpus, Options, Phrase};

fn page(html: &str) -> Page {
    Extractor::default().extract(html.as_bytes(), Format::Html, None).unwrap().page
}

fn corpus(options: Options, pages: &[impl AsRef<str>]) -> Corpus {
    let mut corpus = Corpus::new(options);
    corpus.add_pages(&pages.iter().map(|html| page(html.as_ref())).collect::<Vec<_>>());
    corpus
}

fn texts(phrases: &[Phrase]) -> Vec<&str> {
    phrases.iter().map(|phrase| phrase.text.as_str()).collect()
}

fn find<'a>(phrases: &'a [Phrase], text: &str) -> &'a Phrase {
    let found = phrases.iter().find(|phrase| phrase.text == text);
    found.unwrap_or_else(|| panic!("no {text:?} in {:?}", texts(phrases)))
}
