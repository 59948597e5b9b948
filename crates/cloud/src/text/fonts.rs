//! Which font draws a character: the user's, the built-in one, then an installed one.

use std::cell::LazyCell;
use std::fmt;

use fontdb::{Database, FaceInfo, Stretch, Style};
use read_fonts::model::{Blob, Font as Face};
use read_fonts::types::Tag;
use read_fonts::{FontRef, TableProvider};
use unicode_script::{Script, UnicodeScript};

use crate::{Error, Options};

/// The copyright and licence of the built-in font, Inter, which must ship with any binary.
pub const FONT_NOTICE: &str = include_str!("../../fonts/LICENSE-Inter.txt");

static BUILT_IN: &[u8] = include_bytes!("../../fonts/InterVariable.ttf");

/// A variable font is set extra bold, in its cut for headlines.
const VARIATIONS: [(&str, f32); 2] = [("wght", 850.0), ("opsz", 32.0)];

/// A TrueType or OpenType font.
#[derive(Clone)]
pub struct Font(pub(super) Face);

impl Font {
    /// Reads a font file; of a collection, the first font. A variable font is set bold.
    ///
    /// # Errors
    /// If the bytes are not a font with outlines.
    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self, Error> {
        Self::load(bytes.into(), 0).ok_or(Error::Font)
    }

    fn load(bytes: Blob, index: u32) -> Option<Self> {
        let face = Face::new(bytes, index)?.instance_builder().variations(VARIATIONS).build();
        (face.units_per_em() > 0 && !face.outline_glyphs().is_empty()).then_some(Self(face))
    }

    fn has(&self, character: char) -> bool {
        self.0.charmap().map_unicode(character).is_some_and(|glyph| glyph.to_u32() != 0)
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Font").finish_non_exhaustive()
    }
}

/// The fonts in use, best first.
pub(super) struct Fonts {
    loaded: Vec<Font>,
    /// Scanned only when a character calls for it: that can take longer than the whole cloud.
    installed: Option<LazyCell<Database>>,
}

impl Fonts {
    pub fn new(options: &Options) -> Self {
        let built_in = Font::load(BUILT_IN.into(), 0);
        let scan: fn() -> Database = || {
            let mut database = Database::new();
            database.load_system_fonts();
            database
        };
        Self {
            loaded: options.font.iter().cloned().chain(built_in).collect(),
            installed: options.system_fonts.then(|| LazyCell::new(scan)),
        }
    }

    pub fn face(&self, font: usize) -> &Face {
        &self.loaded[font].0
    }

    pub fn has(&self, font: usize, character: char) -> bool {
        self.loaded[font].has(character)
    }

    /// The best font that has all of `characters`.
    pub fn find(&mut self, characters: &[char]) -> Option<usize> {
        if let Some(font) =
            self.loaded.iter().position(|font| characters.iter().all(|&c| font.has(c)))
        {
            return Some(font);
        }
        let database: &Database = self.installed.as_ref()?;
        // Apple's hidden fonts include one that draws every character as a box.
        let is_hidden = |face: &&FaceInfo| {
            face.post_script_name.starts_with('.') || face.post_script_name == "LastResort"
        };
        let mut faces: Vec<_> = database.faces().filter(|face| !is_hidden(face)).collect();
        faces.sort_by_key(|face| unlikeness(face));
        let font = faces.into_iter().find_map(|face| {
            database.with_face_data(face.id, |bytes, index| {
                draws(&FontRef::from_index(bytes, index).ok()?, characters)
                    .then(|| Font::load(bytes.to_vec().into(), index))?
            })?
        })?;
        self.loaded.push(font);
        Some(self.loaded.len() - 1)
    }
}

/// Orders installed fonts by how much they differ from the built-in one, an upright bold sans.
fn unlikeness(face: &FaceInfo) -> impl Ord {
    let name = &face.post_script_name;
    let odd = (
        face.style != Style::Normal,
        face.monospaced || name.contains("Mono"),
        name.contains("Serif"),
    );
    (odd, face.weight.0.abs_diff(750), face.stretch != Stretch::Normal, face.index, name)
}

/// Whether `font` has plain outlines for `characters`. Colour fonts keep their pictures elsewhere.
fn draws(font: &FontRef<'_>, characters: &[char]) -> bool {
    let has_any =
        |tags: [&[u8; 4]; 3]| tags.iter().any(|tag| font.table_data(Tag::new(tag)).is_some());
    has_any([b"glyf", b"CFF ", b"CFF2"])
        && !has_any([b"COLR", b"CBDT", b"sbix"])
        && font.cmap().is_ok_and(|map| {
            characters.iter().all(|&c| map.map_codepoint(c).is_some_and(|g| g.to_u32() != 0))
        })
}

/// What to install to get `character`.
pub(super) fn remedy(character: char) -> String {
    let script = character.script();
    let name = script.full_name().replace('_', " ");
    match script {
        Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul | Script::Bopomofo => {
            format!("a font for the {name} script, such as Noto Sans CJK")
        }
        Script::Common | Script::Inherited | Script::Unknown => {
            "a font of symbols in outline, such as Noto Sans Symbols 2 or Noto Emoji".to_owned()
        }
        _ => format!("a font for the {name} script, such as Noto Sans {name}"),
    }
}
