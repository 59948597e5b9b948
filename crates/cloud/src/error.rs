//! Why a cloud cannot be made.

use crate::{MAX_PIXELS, MAX_SIDE, MAX_TOTAL_CHARS, MAX_WORD_CHARS, MAX_WORDS, MIN_SIDE, Palette};

/// Why a cloud cannot be made. Text from the input is shortened and escaped in every message.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// No word has both something to draw and a weight above zero.
    #[error("there is nothing to draw: a cloud needs at least one word with a weight above 0")]
    NoWords,
    /// There are this many words, which is more than [`MAX_WORDS`].
    #[error("a cloud holds at most {MAX_WORDS} words, not {0}; keep the heaviest")]
    TooManyWords(usize),
    /// The words have more than [`MAX_TOTAL_CHARS`] characters in all.
    #[error("a cloud holds at most {MAX_TOTAL_CHARS} characters in all; keep the heaviest phrases")]
    TooMuchText,
    /// The word that starts so is longer than [`MAX_WORD_CHARS`].
    #[error("the phrase that starts {0:?} is longer than {MAX_WORD_CHARS} characters; shorten it")]
    WordTooLong(String),
    /// This word's weight is negative or not finite.
    #[error("the weight of {0:?} must be a finite number, 0 or more")]
    Weight(String),
    /// This word's link could run code when followed.
    #[error("the link of {0:?} must be relative, or start with http: or https:")]
    Link(String),
    /// This is no size, or one outside the limits.
    #[error(
        "{0:?} is not a usable size; give WIDTHxHEIGHT such as 1600x900, with sides from \
         {MIN_SIDE} to {MAX_SIDE} and at most {MAX_PIXELS} pixels in all"
    )]
    Size(String),
    /// The share of rotated words is outside 0 to 1.
    #[error("the share of rotated words must be from 0 to 1, not {0}")]
    Rotation(f32),
    /// The emphasis is outside its range.
    #[error("the emphasis must be from 0.1 to 4, not {0}")]
    Emphasis(f32),
    /// This is not a CSS colour.
    #[error("{0:?} is not a colour; give a CSS colour such as white, #102030 or transparent")]
    Colour(String),
    /// This is neither a palette's name nor a list of colours.
    #[error(
        "{0:?} is not a palette; give one of {names}, or up to 8 CSS colours between commas",
        names = Palette::names().collect::<Vec<_>>().join(", ")
    )]
    Palette(String),
    /// The font file has no outlines that can be read.
    #[error(
        "the font cannot be read; give a TrueType or OpenType file (.ttf, .otf, .ttc) with outlines"
    )]
    Font,
    /// No font has a character of a word.
    #[error(
        "no font has {character:?} of {word:?}; install {font}, give a font file, or leave the word out"
    )]
    MissingFont {
        /// The word.
        word: String,
        /// Its first character that no font has.
        character: char,
        /// The kind of font that would have it, with an example.
        font: String,
    },
    /// The mask cannot be used, for this reason.
    #[error(
        "the mask cannot be used ({0}); give a PNG of a dark shape on white or on transparency"
    )]
    Mask(String),
    /// Not even this word, the heaviest, fits at a legible size.
    #[error("there is no room for {0:?} at a legible size; use a larger canvas or a fuller mask")]
    NoRoom(String),
}

/// As much of `text` as a message should repeat.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(40).collect()
}
