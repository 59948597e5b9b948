//! What can be chosen about a cloud.

use std::fmt;
use std::str::FromStr;

use crate::error::excerpt;
use crate::{Colour, Error, Font, Mask, Palette};

/// The shortest side of a canvas, in pixels.
pub const MIN_SIDE: u32 = 32;
/// The longest side of a canvas, in pixels.
pub const MAX_SIDE: u32 = 16_384;
/// The most pixels in a canvas or a mask.
pub const MAX_PIXELS: u32 = 64_000_000;

/// The size of a canvas, within the limits. Parses from and prints as `1600x900`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Size {
    /// A size in pixels.
    ///
    /// # Errors
    /// If it is outside [`MIN_SIDE`], [`MAX_SIDE`] or [`MAX_PIXELS`].
    pub fn new(width: u32, height: u32) -> Result<Self, Error> {
        let (size, sides) = (Self { width, height }, MIN_SIDE..=MAX_SIDE);
        if sides.contains(&width) && sides.contains(&height) && width * height <= MAX_PIXELS {
            Ok(size)
        } else {
            Err(Error::Size(size.to_string()))
        }
    }

    /// The width in pixels.
    #[must_use]
    pub fn width(self) -> u32 {
        self.width
    }

    /// The height in pixels.
    #[must_use]
    pub fn height(self) -> u32 {
        self.height
    }
}

impl Default for Size {
    fn default() -> Self {
        Self { width: 1600, height: 900 }
    }
}

impl FromStr for Size {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let sides = text.split_once(['x', 'X', '×']);
        match sides.map(|(width, height)| (width.trim().parse(), height.trim().parse())) {
            Some((Ok(width), Ok(height))) => Self::new(width, height),
            _ => Err(Error::Size(excerpt(text))),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// How a cloud looks. The same words, options and fonts always give the same picture.
#[derive(Debug, Clone)]
pub struct Options {
    /// The canvas; 1600x900 by default.
    pub size: Size,
    /// The colour behind the words; white by default.
    pub background: Colour,
    /// The colours of the words.
    pub palette: Palette,
    /// About what share of the words reads upward, from 0 (none) to 1 (all).
    pub rotated: f32,
    /// Font size follows weight to this power, from 0.1 to 4. At 0.5 the area of a letter is
    /// proportional to weight, and at 1 its height; the default lies midway.
    pub emphasis: f32,
    /// Chooses among the possible arrangements.
    pub seed: u64,
    /// A shape to fill instead of the whole canvas.
    pub mask: Option<Mask>,
    /// A font to use before the built-in one.
    pub font: Option<Font>,
    /// Whether characters that those fonts lack may come from installed fonts; on by default.
    pub system_fonts: bool,
    /// Whether words that no font can draw are left out, as long as they are at most half of all.
    pub skip_undrawable: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: Size::default(),
            background: Colour::WHITE,
            palette: Palette::default(),
            rotated: 0.15,
            emphasis: 0.75,
            seed: 0,
            mask: None,
            font: None,
            system_fonts: true,
            skip_undrawable: false,
        }
    }
}

impl Options {
    /// Checks the options ahead of their use.
    ///
    /// # Errors
    /// If the share of rotated words or the emphasis is outside its range.
    pub fn check(&self) -> Result<(), Error> {
        if !(0.0..=1.0).contains(&self.rotated) {
            return Err(Error::Rotation(self.rotated));
        }
        if !(0.1..=4.0).contains(&self.emphasis) {
            return Err(Error::Emphasis(self.emphasis));
        }
        Ok(())
    }
}
