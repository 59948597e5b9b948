//! Colours, palettes, and keeping words legible on any background.

use std::fmt;
use std::str::FromStr;

use csscolorparser::Color;

use crate::Error;
use crate::error::excerpt;

/// The most colours in a palette. With their shades they fill the colour table of a PNG.
pub(crate) const MAX_COLOURS: usize = 8;

/// The least contrast of a word with its background: WCAG's ratio for large text.
const MIN_CONTRAST: f32 = 3.0;

/// Red, green, blue and opacity in sRGB. Parses from any CSS colour and prints as hex.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub [u8; 4]);

impl Colour {
    /// Opaque white.
    pub const WHITE: Self = Self::hex(0xff_ff_ff);
    /// Opaque black.
    pub const BLACK: Self = Self::hex(0);
    /// No colour at all.
    pub const TRANSPARENT: Self = Self([0; 4]);

    const fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes();
        Self([red, green, blue, u8::MAX])
    }

    fn css(self) -> Color {
        let [red, green, blue, alpha] = self.0;
        Color::from_rgba8(red, green, blue, alpha)
    }

    pub(crate) fn opacity(self) -> f32 {
        f32::from(self.0[3]) / 255.0
    }

    pub(crate) fn opaque(mut self) -> Self {
        self.0[3] = u8::MAX;
        self
    }

    /// This colour, covering the share `cover` of a pixel of the colour `below`.
    pub(crate) fn over(self, below: Self, cover: f32) -> Self {
        let alpha = cover + below.opacity() * (1.0 - cover);
        let mixed =
            below.css().interpolate_rgb(&self.css(), if cover > 0.0 { cover / alpha } else { 0.0 });
        Self(Color { a: alpha, ..mixed }.to_rgba8())
    }

    /// The WCAG contrast ratio of two opaque colours, from 1 to 21.
    #[must_use]
    pub fn contrast(self, other: Self) -> f32 {
        let [a, b] = [self, other].map(|colour| {
            let [red, green, blue, _] = colour.css().to_linear_rgba();
            0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        });
        a.max(b) / a.min(b)
    }

    /// The nearest lighter or darker colour that stands out from both `grounds`.
    fn legible_on(self, grounds: [Self; 2]) -> Self {
        let contrast = |colour: &Self| colour.contrast(grounds[0]).min(colour.contrast(grounds[1]));
        let [lightness, a, b, _] = self.css().to_oklaba();
        let shades = (0..=100_u8).flat_map(|step| {
            let t = f32::from(step) / 100.0;
            // Chroma fades more slowly than lightness moves, so that the hue stays recognisable.
            let chroma = 1.0 - t * t;
            [0.0, 1.0].map(|end| {
                Color::from_oklaba(lightness + (end - lightness) * t, a * chroma, b * chroma, 1.0)
            })
        });
        let mut shades = shades.map(|shade| Self(shade.clamp().to_rgba8()));
        shades.find(|shade| contrast(shade) >= MIN_CONTRAST).unwrap_or(self)
    }
}

impl FromStr for Colour {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let colour = csscolorparser::parse(text).map_err(|_| Error::Colour(excerpt(text)))?;
        Ok(Self(colour.clamp().to_rgba8()))
    }
}

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.css().to_css_hex().fmt(f)
    }
}

/// Each palette's name, its colours for light backgrounds, and those for dark ones.
#[expect(clippy::unreadable_literal, reason = "colours are written as in CSS")]
const NAMED: [(&str, [u32; 5], [u32; 5]); 7] = [
    (
        "harbour",
        [0x12355b, 0xe4572e, 0x0f8b8d, 0x2a6fb0, 0xc98400],
        [0xf2f5f7, 0xff8562, 0x3fd0c0, 0x6cb2f5, 0xffc857],
    ),
    (
        "ocean",
        [0x0a2f5c, 0x0b7fc2, 0x0a9396, 0x2450a4, 0x4b8aa8],
        [0xe0f4ff, 0x4cc2ff, 0x4fe0cf, 0x8aa9ff, 0x93c5d8],
    ),
    (
        "sunset",
        [0x4a1467, 0xe23e57, 0xe06c00, 0xa81d6f, 0x7640b0],
        [0xffe3a3, 0xff6b81, 0xffa24c, 0xf78fd0, 0xbb9af7],
    ),
    (
        "forest",
        [0x17402e, 0x3f8f3a, 0xb5651d, 0x1d7268, 0x7c8a1e],
        [0xeef5d6, 0x7fd672, 0xe8b06a, 0x5cc9b0, 0xc5d65a],
    ),
    (
        "ember",
        [0x2b2624, 0xc62828, 0xe2680f, 0x8c2f1b, 0x857066],
        [0xfff1e0, 0xff6154, 0xffa033, 0xffd166, 0xc7ada0],
    ),
    (
        "vivid",
        [0x3a36e0, 0xe6196e, 0x009e73, 0xeb6a00, 0x8e2de2],
        [0x5ad1ff, 0xff5fa2, 0x4ce6a0, 0xffd23f, 0xb793ff],
    ),
    (
        "ink",
        [0x111418, 0x4a525c, 0x79828d, 0x2c333b, 0x616a75],
        [0xffffff, 0xc3c9d1, 0x8f98a3, 0xe1e5ea, 0xa9b1bb],
    ),
];

/// The colours of the words.
///
/// Parses from one of [`Palette::names`] or from up to eight CSS colours between commas. A named
/// palette adapts to the background; a list is used as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Palette(Choice);

#[derive(Debug, Clone, PartialEq, Eq)]
enum Choice {
    Named(usize),
    Listed(Vec<Colour>),
}

impl Default for Palette {
    fn default() -> Self {
        Self(Choice::Named(0))
    }
}

impl Palette {
    /// The names of the built-in palettes, the default first.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED.iter().map(|palette| palette.0)
    }

    /// The opaque colours to use on `background`, the one for the heaviest word first.
    pub(crate) fn on(&self, background: Colour) -> Vec<Colour> {
        match &self.0 {
            Choice::Listed(colours) => colours.clone(),
            Choice::Named(index) => {
                // What shows through a translucent background may be anything from white to black.
                let grounds = [Colour::WHITE, Colour::BLACK]
                    .map(|page| background.opaque().over(page, background.opacity()));
                let is_dark =
                    grounds[0].contrast(Colour::WHITE) > grounds[0].contrast(Colour::BLACK);
                let (_, for_light, for_dark) = NAMED[*index];
                let colours = if is_dark { for_dark } else { for_light };
                colours.map(|rgb| Colour::hex(rgb).legible_on(grounds)).to_vec()
            }
        }
    }
}

impl FromStr for Palette {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        if let Some(index) = Self::names().position(|name| name.eq_ignore_ascii_case(text.trim())) {
            return Ok(Self(Choice::Named(index)));
        }
        let colours = csscolorparser::parse_colors(text)
            .map(|c| c.ok().map(|c| Colour(c.clamp().to_rgba8()).opaque()));
        match colours.take(MAX_COLOURS + 1).collect::<Option<Vec<_>>>() {
            Some(colours) if (1..=MAX_COLOURS).contains(&colours.len()) => {
                Ok(Self(Choice::Listed(colours)))
            }
            _ => Err(Error::Palette(excerpt(text))),
        }
    }
}
