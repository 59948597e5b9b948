//! Pages to sequences of words.

pub(crate) mod english;
mod roles;
mod vocabulary;
mod words;

use std::ops::Range;

use trawline_model::{BlockKind, Page, narrow};

pub(crate) use english::Class;
pub(crate) use roles::Role;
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
    Apparatus,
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
pub(crate) struct Slot {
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
    slots: Vec<Slot>,
    /// Each page's number in the corpus, and its slots.
    pages: Vec<(u32, Range<usize>)>,
}

/// The words of one page.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a> {
    /// The page's number in the corpus.
    pub page: u32,
    pub slots: &'a [Slot],
    vocabulary: &'a Vocabulary,
}

impl<'a> Text<'a> {
    pub fn word(&self, at: usize) -> &'a Word {
        self.vocabulary.word(self.slots[at].word)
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
        let start = self.slots.len();
        let mut speller = self.vocabulary.speller(language, options);
        let mut buffer = String::new();
        for (zone, text) in blocks {
            spelled_words(text, &mut buffer, |spelling, gap| {
                self.slots.push(Slot { word: speller.id(spelling), gap, zone, role: Role::Other });
            });
        }
        roles::assign(&mut self.slots[start..], &self.vocabulary);
        self.pages.push((narrow(number), start..self.slots.len()));
    }

    pub fn clear(&mut self) {
        self.slots.clear();
        self.pages.clear();
    }

    pub fn texts(&self) -> impl Iterator<Item = Text<'_>> {
        self.pages.iter().map(|(page, slots)| Text {
            page: *page,
            slots: &self.slots[slots.clone()],
            vocabulary: &self.vocabulary,
        })
    }

    pub fn words(&self) -> usize {
        self.slots.len()
    }
}

/// All the text of a page, in reading order.
pub(crate) fn blocks(Page { outline, body }: &Page) -> impl Iterator<Item = (Zone, &str)> {
    // A page without a title borrows its first heading, and those words were written only once.
    let echo = (body.blocks.iter())
        .find(|block| matches!(block.kind, BlockKind::Heading { .. }))
        .filter(|heading| heading.text.of(&body.text) == outline.title);
    let title = if echo.is_some() { "" } else { outline.title.as_str() };
    let content = body.blocks.iter().map(move |block| {
        let zone = match block.kind {
            BlockKind::Heading { .. } if echo == Some(block) => Zone::TitleHeading,
            BlockKind::Heading { .. } => Zone::Heading,
            BlockKind::Paragraph | BlockKind::Image | BlockKind::Cell { header: false, .. } => {
                Zone::Prose
            }
            _ => Zone::Apparatus,
        };
        (zone, block.text.of(&body.text))
    });
    [(Zone::Title, title), (Zone::Prose, outline.description.as_str())].into_iter().chain(content)
}
