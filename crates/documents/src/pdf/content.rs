//! Follows a page's drawing instructions, for the text alone (ISO 32000-1, section 9.4).
//!
//! A full interpreter would also build every path, colour space and glyph outline.

use std::rc::Rc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use hayro_font::kurbo::{Affine, Point, Vec2};
use hayro_syntax::content::{Instruction, UntypedIter};
use hayro_syntax::object::{self, Dict, Name, Object, ObjectIdentifier, Stream};
use hayro_syntax::page::{Page, Resources};

use super::coordinates::upright;
use super::fonts::{self, Font, Fonts};
use super::line_builder::{LineBuilder, PlacedGlyph};
use super::lines::PageText;
use super::links::Link;
use super::{streams, strings};
use crate::{DocumentError, limits};

/// How deep forms may draw each other.
const FORM_NESTING: usize = 24;
/// What finding and unpacking a stream costs, in bytes of instructions.
const STREAM_COST: usize = 4096;

/// The part of the graphics state that bears on text.
#[derive(Clone)]
struct State<'a> {
    transform: Affine,
    font: Option<Rc<Font<'a>>>,
    size: f64,
    letter_spacing: f64,
    word_spacing: f64,
    stretch: f64,
    leading: f64,
}

/// One stream of instructions as it is followed: a page's own, or a form's.
struct StreamState<'a, 'r> {
    resources: &'r Resources<'a>,
    fonts: HashMap<Vec<u8>, Option<Rc<Font<'a>>>>,
    state: State<'a>,
    saved: Vec<State<'a>>,
    text_matrix: Affine,
    line_matrix: Affine,
    /// For each open stretch of marked content, whether it replaces its glyphs with other text.
    marked: Vec<bool>,
}

/// Reads the pages of one document, on one thread.
pub(super) struct Interpreter<'a> {
    fonts: Fonts<'a>,
    /// The bytes of instructions that all threads have followed.
    spent: &'a AtomicUsize,
    /// The forms that are being drawn, outermost first.
    forms: Vec<ObjectIdentifier>,
    /// The number of the page that is being read, from 0.
    page: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(spent: &'a AtomicUsize) -> Self {
        Self { fonts: Fonts::new(), spent, forms: Vec::new(), page: 0 }
    }

    pub fn read(
        &mut self,
        number: usize,
        page: &Page<'a>,
        links: Vec<Link>,
    ) -> Result<PageText, DocumentError> {
        self.page = number;
        // The page's own method would keep every page's instructions until the end.
        let mut instructions = Vec::new();
        for part in streams::of(page).ok_or_else(|| self.damage())? {
            self.unpack(&part, &mut instructions)?;
        }
        let state = State {
            transform: upright(page),
            font: None,
            size: 1.0,
            letter_spacing: 0.0,
            word_spacing: 0.0,
            stretch: 1.0,
            leading: 0.0,
        };
        let mut line_builder = LineBuilder::new(page.render_dimensions().1.into(), links);
        self.follow(&instructions, page.resources(), state, &mut line_builder)?;
        Ok(line_builder.finish())
    }

    fn damage(&self) -> DocumentError {
        DocumentError::damaged(format_args!("page {} can't be read", self.page + 1))
    }

    fn unpack(&self, stream: &Stream<'_>, instructions: &mut Vec<u8>) -> Result<(), DocumentError> {
        let bytes = streams::data(stream).ok_or_else(|| self.damage())?;
        let cost = bytes.len() + STREAM_COST;
        if instructions.len() + bytes.len() > limits::UNPACKED_BYTES {
            return Err(DocumentError::TooLarge);
        }
        if self.spent.fetch_add(cost, Ordering::Relaxed) + cost > limits::INSTRUCTION_BYTES {
            return Err(DocumentError::TooComplex);
        }
        instructions.extend_from_slice(&bytes);
        instructions.push(b'\n');
        Ok(())
    }

    fn follow(
        &mut self,
        instructions: &[u8],
        resources: &Resources<'a>,
        state: State<'a>,
        out: &mut LineBuilder,
    ) -> Result<(), DocumentError> {
        let mut run = StreamState {
            resources,
            fonts: HashMap::default(),
            state,
            saved: Vec::new(),
            text_matrix: Affine::IDENTITY,
            line_matrix: Affine::IDENTITY,
            marked: Vec::new(),
        };
        let mut instructions = UntypedIter::new(instructions);
        while let Some(instruction) = instructions.next() {
            match (&**instruction.operator, instruction.operands().next()) {
                (b"Do", Some(Object::Name(name))) => self.draw_form(name, &run, out)?,
                (b"Tf", Some(Object::Name(name))) => {
                    if !run.fonts.contains_key(&**name) {
                        let font = self.fonts.get(&resources.get_font(name).unwrap_or_default());
                        run.fonts.insert(name.to_vec(), font);
                    }
                    run.state.font.clone_from(&run.fonts[&**name]);
                    [run.state.size] = numbers(&instruction).unwrap_or([1.0]);
                }
                // A malformed instruction is passed over, as viewers do.
                _ => run.execute(&instruction, out).unwrap_or_default(),
            }
        }
        Ok(())
    }

    fn draw_form(
        &mut self,
        name: &Name<'_>,
        run: &StreamState<'a, '_>,
        out: &mut LineBuilder,
    ) -> Result<(), DocumentError> {
        let Some(form) = run.resources.get_x_object(name) else { return Ok(()) };
        let own = form.dict().get("Resources").map(Resources::new);
        let resources = own.as_ref().unwrap_or(run.resources);
        if form.dict().get::<Name<'_>>("Subtype").as_deref() != Some(b"Form")
            || resources.fonts.is_empty() && resources.x_objects.is_empty()
            || self.forms.len() >= FORM_NESTING
            || self.forms.contains(&form.obj_id())
        {
            return Ok(());
        }
        let mut instructions = Vec::new();
        self.unpack(&form, &mut instructions)?;
        let mut state = run.state.clone();
        state.transform *= form.dict().get("Matrix").map_or(Affine::IDENTITY, Affine::new);
        self.forms.push(form.obj_id());
        let drawn = self.follow(&instructions, resources, state, out);
        self.forms.pop();
        drawn
    }
}

impl StreamState<'_, '_> {
    fn execute(&mut self, instruction: &Instruction<'_, '_>, out: &mut LineBuilder) -> Option<()> {
        let state = &mut self.state;
        match &**instruction.operator {
            b"q" => self.saved.push(state.clone()),
            b"Q" => *state = self.saved.pop()?,
            b"cm" => state.transform *= Affine::new(numbers(instruction)?),
            b"Tc" => [state.letter_spacing] = numbers(instruction)?,
            b"Tw" => [state.word_spacing] = numbers(instruction)?,
            b"TL" => [state.leading] = numbers(instruction)?,
            b"Tz" => state.stretch = numbers::<1>(instruction)?[0] / 100.0,
            b"BT" => self.start_line(Affine::IDENTITY),
            b"Tm" => self.start_line(Affine::new(numbers(instruction)?)),
            operator @ (b"Td" | b"TD") => {
                let [x, y] = numbers(instruction)?;
                if operator == b"TD" {
                    state.leading = -y;
                }
                self.start_line(self.line_matrix.pre_translate(Vec2::new(x, y)));
            }
            operator @ (b"T*" | b"'" | b"\"") => {
                if operator == b"\"" {
                    [state.word_spacing, state.letter_spacing] = numbers(instruction)?;
                }
                self.start_line(
                    self.line_matrix.pre_translate(Vec2::new(0.0, -self.state.leading)),
                );
                self.show(instruction.operands().last().cloned().into_iter(), out)?;
            }
            b"Tj" => self.show(instruction.operands().cloned(), out)?,
            b"TJ" => self.show(instruction.operands().next()?.clone().into_array()?.iter(), out)?,
            b"BMC" | b"BDC" => {
                let actual = actual_text(instruction).filter(|_| !self.marked.contains(&true));
                self.marked.push(actual.is_some());
                if actual.is_none() {
                    out.start_element();
                }
                out.start_replacing(actual?);
            }
            b"EMC" if self.marked.pop()? => out.stop_replacing(),
            _ => {}
        }
        Some(())
    }

    fn start_line(&mut self, at: Affine) {
        (self.text_matrix, self.line_matrix) = (at, at);
    }

    /// Shows strings, and moves the pen by the numbers between them.
    fn show<'o>(
        &mut self,
        parts: impl Iterator<Item = Object<'o>>,
        out: &mut LineBuilder,
    ) -> Option<()> {
        let State { size, letter_spacing, word_spacing, stretch, .. } = self.state;
        let font = self.state.font.as_ref()?;
        // The way that the pen moves in text space, the way across, and the sign of spacing.
        let (forward, across, sign) = if font.is_vertical {
            (Vec2::new(0.0, -1.0), Vec2::new(1.0, 0.0), -1.0)
        } else {
            (Vec2::new(stretch, 0.0), Vec2::new(0.0, 1.0), 1.0)
        };
        let to_page = self.state.transform * self.text_matrix;
        let origin = to_page * Point::ZERO;
        let on_page = |vector: Vec2| to_page * vector.to_point() - origin;
        let step = on_page(forward) * size.signum();
        let scale = step.length() * size.signum();
        let em = on_page(across).length() * size.abs() * font.em;
        let start = out.start_run(origin, step, em, font.is_code);

        let mut moved = 0.0;
        for part in parts {
            match part {
                Object::Number(number) => moved -= sign * number.as_f64() / 1000.0 * size,
                Object::String(string) => {
                    // Some programs make the gap between two words as letter spacing in a pair.
                    let tracking =
                        if string.len() > 3 { letter_spacing.min(0.3 * size) } else { 0.0 };
                    font.each_glyph(&string, |glyph| {
                        let width = glyph.advance * size;
                        if let Some(start) = start {
                            let (left, width) = (start + moved * scale, (width + tracking) * scale);
                            out.push(PlacedGlyph { text: &glyph.text, left, right: left + width });
                        }
                        let spacing =
                            letter_spacing + if glyph.ends_word { word_spacing } else { 0.0 };
                        moved += width + sign * spacing;
                    });
                }
                _ => {}
            }
        }
        self.text_matrix = self.text_matrix.pre_translate(forward * moved);
        Some(())
    }
}

/// The first numbers among an instruction's operands.
fn numbers<const N: usize>(instruction: &Instruction<'_, '_>) -> Option<[f64; N]> {
    let mut operands = instruction.operands().filter_map(|operand| match operand {
        Object::Number(number) => Some(number.as_f64()),
        _ => None,
    });
    let mut numbers = [0.0; N];
    for number in &mut numbers {
        *number = operands.next()?;
    }
    Some(numbers)
}

/// The text that marked content says its glyphs stand for, as with ligatures and Indic syllables.
fn actual_text(instruction: &Instruction<'_, '_>) -> Option<String> {
    let Object::Dict(properties) = instruction.operands().nth(1)? else { return None };
    let text = Dict::get::<object::String<'_>>(properties, "ActualText")?;
    Some(fonts::plain(&strings::decode(&text)))
}
