//! Pages to sequences of words.

pub(crate) mod english;
mod tagger;
mod vocabulary;
mod words;

use std::collections::hash_map::Entry;
use std::ops::Range;

use foldhash::HashMap;
use trawline_model::{BlockKind, Page, narrow};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub(crate) use english::Class;
pub(crate) use tagger::Role;
pub(crate) use vocabulary::{Vocabulary, Word};
pub(crate) use words::{Gap, spelled_words};

use crate::Options;

/// The part of a page that a word stands in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    Title,
    /// A heading that is the title too.
    TitleHeading,
    Heading,
    Prose,
    /// Listings, signatures, labels and column heads: counted, but they make nothing a keyphrase.
    NonProse,
}

impl Zone {
    pub fn is_title(self) -> bool {
        matches!(self, Self::Title | Self::TitleHeading)
    }

    pub fn is_heading(self) -> bool {
        matches!(self, Self::Heading | Self::TitleHeading)
    }
}

/// One occurrence of a word.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    /// Its position in the shard's vocabulary.
    word: u32,
    pub gap: Gap,
    pub zone: Zone,
    pub role: Role,
}

/// The pages that one thread has read.
#[derive(Debug, Default)]
pub(crate) struct Shard {
    vocabulary: Vocabulary,
    /// Each page's number in the corpus, and its tokens.
    pages: Vec<(u32, Vec<Token>)>,
    words: usize,
    /// Where each block was first read, by a hash of its text, zone and language: the place among
    /// `pages`, and the tokens. Generated pages repeat most of their blocks.
    blocks: HashMap<u64, (u32, Range<u32>)>,
}

/// The words of one page.
#[derive(Clone, Copy)]
pub(crate) struct PageTokens<'a> {
    /// The page's number in the corpus.
    pub page: u32,
    pub tokens: &'a [Token],
    vocabulary: &'a Vocabulary,
}

impl<'a> PageTokens<'a> {
    pub fn word(&self, at: usize) -> &'a Word {
        self.vocabulary.word(self.tokens[at].word)
    }
}

impl Shard {
    /// Reads the page that has this `number` in the corpus.
    pub fn read<'a>(
        &mut self,
        number: usize,
        language: &str,
        blocks: impl Iterator<Item = (Zone, &'a str)>,
        options: &Options,
    ) {
        let (place, of_language) = (narrow(self.pages.len()), xxh3_64(language.as_bytes()));
        let (mut tokens, mut buffer) = (Vec::new(), String::new());
        let analyser = self.vocabulary.analyser(language, options);
        for (zone, text) in blocks {
            // Seeds that are close would make short texts that are close collide.
            let (start, seed) = (tokens.len(), xxh3_64_with_seed(&[zone as u8], of_language));
            match self.blocks.entry(xxh3_64_with_seed(text.as_bytes(), seed)) {
                Entry::Occupied(known) => {
                    let (page, at) = known.get();
                    let at = at.start as usize..at.end as usize;
                    match self.pages.get(*page as usize) {
                        Some((_, earlier)) => tokens.extend_from_slice(&earlier[at]),
                        None => tokens.extend_from_within(at),
                    }
                }
                Entry::Vacant(new) => {
                    spelled_words(text, &mut buffer, |spelling, gap| {
                        let word = self.vocabulary.id(analyser, spelling);
                        tokens.push(Token { word, gap, zone, role: Role::Other });
                    });
                    tagger::assign(&mut tokens[start..], &self.vocabulary);
                    new.insert((place, narrow(start)..narrow(tokens.len())));
                }
            }
        }
        tokens.shrink_to_fit();
        self.words += tokens.len();
        self.pages.push((narrow(number), tokens));
    }

    pub fn clear(&mut self) {
        self.pages.clear();
        self.words = 0;
        self.blocks = HashMap::default();
    }

    pub fn texts(&self) -> impl Iterator<Item = PageTokens<'_>> {
        let vocabulary = &self.vocabulary;
        self.pages.iter().map(move |(page, tokens)| PageTokens { page: *page, tokens, vocabulary })
    }

    pub fn words(&self) -> usize {
        self.words
    }
}

/// All the text of a page, in reading order.
pub(crate) fn blocks(Page { metadata, body }: &Page) -> impl Iterator<Item = (Zone, &str)> {
    // A page without a title borrows its first heading, and those words were written only once.
    let echo = (body.blocks.iter())
        .find(|block| matches!(block.kind, BlockKind::Heading { .. }))
        .filter(|heading| heading.text.of(&body.text) == metadata.title);
    let title = if echo.is_some() { "" } else { metadata.title.as_str() };
    let content = body.blocks.iter().map(move |block| {
        let zone = match block.kind {
            BlockKind::Heading { .. } if echo == Some(block) => Zone::TitleHeading,
            BlockKind::Heading { .. } => Zone::Heading,
            BlockKind::Paragraph | BlockKind::Image | BlockKind::Cell { header: false, .. } => {
                Zone::Prose
            }
            _ => Zone::NonProse,
        };
        (zone, block.text.of(&body.text))
    });
    [(Zone::Title, title), (Zone::Prose, metadata.description.as_str())].into_iter().chain(content)
}
