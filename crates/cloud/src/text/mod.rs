//! From text in any script to an outline.

mod fonts;
mod outline;
mod runs;

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use harfrust::{Buffer, Direction, GlyphId, ShapeOptions, ShapePlan, ShaperFont, Tag};
use read_fonts::model::glyph::outline::{DrawMemory, DrawOptions};
use unicode_bidi::Level;
use unicode_script::Script;
use zeno::{Point, Transform};

use fonts::Fonts;
pub use fonts::{FONT_NOTICE, Font};
pub(crate) use outline::{EM, Outline};
use runs::TextRun;

use crate::error::excerpt;
use crate::{Error, Options};

/// From one baseline to the next: close, so that the lines of a phrase read as one.
const LEADING: f32 = 0.98 * EM;

/// A word as it will be drawn, with the top left corner of its ink at the origin.
#[derive(Debug, Clone)]
pub(crate) struct ShapedText {
    pub outline: Outline,
    /// Width and height, in the outline's units.
    pub extent: Point,
}

/// Shapes words, remembering what they have in common.
pub(crate) struct TextShaper {
    fonts: Fonts,
    plans: HashMap<(usize, Script, bool), ShapePlan>,
    glyphs: HashMap<(usize, u32), Outline>,
    buffer: Buffer,
}

impl TextShaper {
    pub fn new(options: &Options) -> Self {
        Self {
            fonts: Fonts::new(options),
            plans: HashMap::new(),
            glyphs: HashMap::new(),
            buffer: Buffer::new(),
        }
    }

    /// Sets `text` in centred lines. `None` if it leaves no ink.
    pub fn set(&mut self, text: &str) -> Result<Option<ShapedText>, Error> {
        let is_rtl = unicode_bidi::get_base_direction(text) == unicode_bidi::Direction::Rtl;
        let base = if is_rtl { Level::rtl() } else { Level::ltr() };
        let mut block = Outline::default();
        for (number, line) in runs::lines(text).into_iter().enumerate() {
            let runs = runs::runs(line, base, &mut self.fonts).map_err(|character| {
                Error::MissingFont {
                    word: excerpt(text),
                    character,
                    font: fonts::remedy(character),
                }
            })?;
            let (mut outline, mut pen) = (Outline::default(), 0.0);
            for run in runs {
                self.shape(line, &run)?;
                pen = self.draw(run.font, pen, &mut outline)?;
            }
            block.append(&outline, &Transform::translation(-pen / 2.0, number as f32 * LEADING));
        }
        Ok(block.bounds().map(|(min, max)| {
            let mut outline = Outline::default();
            outline.append(&block, &Transform::translation(-min.x, -min.y));
            ShapedText { outline, extent: max - min }
        }))
    }

    /// Fills the buffer with the glyphs of `run`, from left to right.
    fn shape(&mut self, line: &str, run: &TextRun) -> Result<(), Error> {
        let face = self.fonts.face(run.font);
        let direction =
            if run.right_to_left { Direction::RightToLeft } else { Direction::LeftToRight };
        let script =
            harfrust::Script::from_iso15924_tag(Tag::from_u32(run.script.as_iso15924_tag()));
        let plan = (self.plans.entry((run.font, run.script, run.right_to_left)))
            .or_insert_with(|| ShapePlan::new(face, direction, script, None, &[]));
        self.buffer.clear();
        self.buffer.push_str(&line[run.bytes.clone()]);
        self.buffer.set_direction(direction);
        self.buffer.set_script(script);
        harfrust::shape(
            &ShaperFont::new(face),
            &mut self.buffer,
            ShapeOptions::new().plan(Some(plan)),
        )
        .map_err(|_| Error::Font)
    }

    /// Appends the buffer's glyphs to `line` from `pen` onward, and returns where they end.
    fn draw(&mut self, font: usize, mut pen: f32, line: &mut Outline) -> Result<f32, Error> {
        let face = self.fonts.face(font);
        let unit = EM / f32::from(face.units_per_em());
        for (info, position) in self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions())
        {
            let glyph = match self.glyphs.entry((font, info.glyph_id)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let mut outline = Outline::default();
                    let source = face
                        .outline_glyphs()
                        .get(GlyphId::new(info.glyph_id))
                        .ok_or(Error::Font)?;
                    source
                        .draw(&DrawOptions::new(), DrawMemory::default(), &mut outline)
                        .map_err(|_| Error::Font)?;
                    new.insert(outline)
                }
            };
            let (x, y) =
                (pen + position.x_offset as f32 * unit, -(position.y_offset as f32) * unit);
            line.append(glyph, &Transform::new(unit, 0.0, 0.0, -unit, x, y));
            pen += position.x_advance as f32 * unit;
        }
        Ok(pen)
    }
}
