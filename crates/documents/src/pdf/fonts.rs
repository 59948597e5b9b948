//! What each code of a font means and how wide it is, worked out once.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;
use hayro_cmap::BfString;
use hayro_font::{
    CMapResolverFn, CharCode, FontCache, FontGlyph, FontQuery, FontResolverFn, StandardFont,
};
use hayro_syntax::object::{Array, Dict, Name};
use unicode_normalization::UnicodeNormalization;

use super::lines::is_right_to_left;
use crate::html::is_monospace;

/// The flag of a font descriptor for glyphs of one width.
const FIXED_PITCH: u32 = 1;

/// The fonts of one document, for one thread.
pub(super) struct Fonts<'a> {
    /// By the bytes of each font's dictionary, which need not be an object with a number.
    loaded: HashMap<&'a [u8], Option<Rc<Font<'a>>>>,
    cache: FontCache<'a>,
    substitutes: FontResolverFn,
    cmaps: CMapResolverFn,
}

impl<'a> Fonts<'a> {
    pub fn new() -> Self {
        Self {
            loaded: HashMap::default(),
            cache: FontCache::new(),
            substitutes: Arc::new(|query| {
                Some(match query {
                    FontQuery::Standard(font) => font.get_font_data(),
                    FontQuery::Fallback(wanted) => wanted.pick_standard_font().get_font_data(),
                })
            }),
            cmaps: Arc::new(hayro_cmap::load_embedded),
        }
    }

    /// The font that a dictionary describes. As in viewers, Helvetica stands in for a broken one.
    pub fn get(&mut self, dict: &Dict<'a>) -> Option<Rc<Font<'a>>> {
        let load = || {
            let font = self.cache.font(dict, &self.substitutes, &self.cmaps);
            let is_composite = dict.contains_key("DescendantFonts");
            let substitute =
                || self.cache.standard_font(StandardFont::Helvetica, &self.substitutes);
            Some(Rc::new(Font::new(font.or_else(|| substitute().filter(|_| !is_composite))?, dict)))
        };
        self.loaded.entry(dict.data()).or_insert_with(load).clone()
    }
}

pub(super) struct Font<'a> {
    codes: hayro_font::Font<'a>,
    glyphs: RefCell<HashMap<CharCode, Glyph>>,
    pub is_code: bool,
    pub is_vertical: bool,
    /// Its em, in units of the font size. Only a Type 3 font has a scale of its own.
    pub em: f64,
}

pub(super) struct Glyph {
    /// Its letters as they stand from left to right; empty if the font does not say.
    pub text: String,
    /// How far it moves the pen, in units of the font size.
    pub advance: f64,
    /// Whether word spacing applies to it.
    pub ends_word: bool,
}

impl<'a> Font<'a> {
    fn new(codes: hayro_font::Font<'a>, dict: &Dict<'a>) -> Self {
        let name = dict.get::<Name<'_>>("BaseFont").map(|name| name.as_str().to_owned());
        let flags = dict.get::<Dict<'_>>("FontDescriptor").and_then(|it| it.get::<u32>("Flags"));
        let widths = dict.get::<Array<'_>>("Widths").unwrap_or_default();
        let mut widths: Vec<f64> = widths.iter::<f64>().filter(|&width| width > 0.0).collect();
        widths.sort_unstable_by(f64::total_cmp);
        // Digits are of one width in most fonts, so a few equal widths prove nothing.
        let is_even = widths.len() > 12 && widths[widths.len() - 1] < widths[0] * 1.01;
        // A typical glyph is about half an em wide.
        let em = (dict.get::<[f64; 6]>("FontMatrix").zip(widths.get(widths.len() / 2)))
            .map(|(matrix, width)| 2.0 * width * matrix[0].abs())
            .filter(|em| em.is_normal() && !(0.5..2.0).contains(em));
        Self {
            is_code: is_even
                || flags.is_some_and(|flags| flags & FIXED_PITCH != 0)
                || name
                    .is_some_and(|name| is_monospace(name.rsplit('+').next().unwrap_or_default())),
            is_vertical: !codes.is_horizontal(),
            em: em.unwrap_or(1.0),
            glyphs: RefCell::default(),
            codes,
        }
    }

    /// Passes on each glyph of a string.
    pub fn each_glyph(&self, string: &[u8], mut each: impl FnMut(&Glyph)) {
        let mut glyphs = self.glyphs.borrow_mut();
        let mut at = 0;
        while at < string.len() {
            let code = self.codes.read_code(string, at);
            at += usize::from(code.len.max(1));
            each(glyphs.entry(code).or_insert_with(|| self.look_up(code)));
        }
    }

    fn look_up(&self, code: CharCode) -> Glyph {
        let (meaning, is_drawn) = match self.codes.glyph(self.codes.map_code(code), code) {
            FontGlyph::Outline(glyph) => (glyph.as_unicode(), false),
            FontGlyph::Type3(glyph) => (glyph.as_unicode(), true),
        };
        let text = match meaning {
            Some(BfString::Char(letter)) => plain(&letter.to_string()),
            Some(BfString::String(letters)) => plain(&letters),
            None => by_code(code, is_drawn),
        };
        let advance = self.codes.code_advance(code) / f64::from(hayro_font::UNITS_PER_EM);
        Glyph {
            text,
            advance: if self.is_vertical { -advance.y } else { advance.x },
            ends_word: code == CharCode { value: 32, len: 1 },
        }
    }
}

/// Spells out ligatures, and replaces the forms that only typesetting has with the usual letters.
pub(super) fn plain(letters: &str) -> String {
    let mut text = Vec::new();
    for letter in letters.chars() {
        match letter {
            // Radicals that fonts draw as they do the ideograph, presentation forms, and the
            // alphabets of mathematics.
            '\u{2F00}'..='\u{2FDF}'
            | '\u{F900}'..='\u{FDFF}'
            | '\u{FE70}'..='\u{FEFC}'
            | '\u{1D400}'..='\u{1D7FF}' => text.extend(letter.nfkc()),
            '\u{AD}' | '\u{2010}' | '\u{2011}' => text.push('-'),
            // The bullets of Symbol and Wingdings, as Word writes them.
            '\u{F0B7}' | '\u{F0A7}' => text.push('•'),
            '␣' => text.push(' '),
            _ if letter.is_whitespace() => text.push(' '),
            '\u{E000}'..='\u{F8FF}' | '\u{FFFD}'..='\u{FFFF}' => {}
            _ if letter.is_control() => {}
            _ => text.push(letter),
        }
    }
    if text.iter().copied().any(is_right_to_left) {
        text.reverse();
    }
    text.into_iter().collect()
}

/// A font that names no letters nearly always keeps to ASCII. The bitmap fonts of TeX have their
/// ligatures below it, in one of two places.
fn by_code(code: CharCode, is_drawn: bool) -> String {
    const LIGATURES: [&str; 5] = ["ff", "fi", "fl", "ffi", "ffl"];
    match u8::try_from(code.value) {
        Ok(byte @ (11..=15 | 27..=31)) if is_drawn => LIGATURES[usize::from(byte % 16 - 11)].into(),
        Ok(byte @ b' '..=b'~') if code.len == 1 => char::from(byte).into(),
        _ => String::new(),
    }
}
