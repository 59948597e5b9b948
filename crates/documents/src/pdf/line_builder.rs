//! Gathers glyphs into words and lines, in the order that a page draws them.

use hayro_font::kurbo::{Point, Vec2};
use unicode_normalization::char::compose;

use super::lines::{CELL_GAP, Line, PageText, Style, is_unspaced};
use super::links::Link;

/// A gap of this many ems parts two words. Kerning stays below it, and the tightest space above.
const WORD_GAP: f64 = 0.12;
/// A gap of this many ems may part two columns or cells, and so ends a line.
const COLUMN_GAP: f64 = 0.9;
/// A baseline that moves by less than this many ems is that of a superscript or subscript.
const BASELINE_SHIFT: f64 = 0.5;

/// A glyph, and where it stands along its baseline.
#[derive(Clone, Copy)]
pub(super) struct PlacedGlyph<'a> {
    pub text: &'a str,
    pub left: f64,
    pub right: f64,
}

/// What the glyphs of one instruction share.
#[derive(Default)]
struct GlyphRun {
    rotation: i16,
    baseline: f64,
    size: f64,
    is_code: bool,
    /// The links that its baseline passes through, with the ends of each along it.
    links: Vec<(usize, f64, f64)>,
}

pub(super) struct LineBuilder {
    page_text: PageText,
    run: GlyphRun,
    /// The ends of the last glyph.
    last: (f64, f64),
    /// Whether a space has been drawn since.
    after_space: bool,
    /// Whether a new element of a tagged PDF has begun since.
    after_element: bool,
    /// The text that the next glyphs stand for, until the first of them has taken it.
    replacement: Option<String>,
}

impl LineBuilder {
    pub fn new(height: f64, links: Vec<Link>) -> Self {
        let page_text = PageText { lines: Vec::new(), links, height, unmapped: 0 };
        Self {
            page_text,
            run: GlyphRun::default(),
            last: (0.0, 0.0),
            after_space: false,
            after_element: false,
            replacement: None,
        }
    }

    /// Starts glyphs that run from `origin` in `direction`. Returns where that is along their
    /// baseline, unless they have no size.
    pub fn start_run(
        &mut self,
        origin: Point,
        direction: Vec2,
        size: f64,
        is_code: bool,
    ) -> Option<f64> {
        let along = direction.normalize();
        let (start, baseline) = (origin.to_vec2().dot(along), along.cross(origin.to_vec2()));
        if !(start + baseline).is_finite() || !size.is_normal() {
            return None;
        }
        #[expect(clippy::cast_possible_truncation, reason = "an angle is at most 180 degrees")]
        let rotation = match along.atan2().to_degrees().round() as i16 {
            // The text under a scan is seldom quite level.
            -3..=3 => 0,
            rotation => rotation,
        };
        let baseline = if rotation == 0 { origin.y } else { baseline };
        let start = if rotation == 0 { origin.x } else { start };
        let middle = baseline - size * 0.3;
        let links = (self.page_text.links.iter().enumerate())
            .filter(|(_, link)| rotation == 0 && (link.area.y0..link.area.y1).contains(&middle))
            .map(|(at, link)| (at, link.area.x0, link.area.x1));
        self.run = GlyphRun { rotation, baseline, size, is_code, links: links.collect() };
        Some(start)
    }

    /// Notes the start of marked content, with which a tagged PDF begins each cell of a table.
    pub fn start_element(&mut self) {
        self.after_element = true;
    }

    pub fn start_replacing(&mut self, text: String) {
        self.replacement = Some(text);
    }

    pub fn stop_replacing(&mut self) {
        self.replacement = None;
    }

    pub fn push(&mut self, glyph: PlacedGlyph<'_>) {
        if let Some(text) = self.replacement.as_mut().map(std::mem::take) {
            self.place(PlacedGlyph { text: &text, ..glyph });
        } else {
            self.page_text.unmapped += usize::from(glyph.text.is_empty());
            self.place(glyph);
        }
    }

    fn place(&mut self, glyph: PlacedGlyph<'_>) {
        if glyph.text == " " {
            self.after_space = true;
            return;
        }
        let (run, after_space) = (&self.run, std::mem::take(&mut self.after_space));
        let (last_left, last_right) = std::mem::replace(&mut self.last, (glyph.left, glyph.right));
        let middle = glyph.left.midpoint(glyph.right);
        let area = run.links.iter().find(|(_, left, right)| (left..right).contains(&&middle));
        let style = Style { is_code: run.is_code, link: area.map(|area| area.0) };

        // Between words a space is drawn, and between cells none is.
        let may_be_cell = std::mem::take(&mut self.after_element) && !after_space;
        let widest_gap = if may_be_cell { CELL_GAP } else { COLUMN_GAP };
        let continued = self.page_text.lines.last_mut().filter(|line| {
            let em = line.size.max(run.size);
            line.rotation == run.rotation
                && (line.baseline - run.baseline).abs() < BASELINE_SHIFT * em
                && (last_left - em / 2.0..line.right + widest_gap * em).contains(&glyph.left)
        });
        let Some(line) = continued else {
            if !glyph.text.is_empty() {
                let mut line =
                    Line::at(glyph.left, glyph.right, run.baseline, run.size, run.rotation);
                line.push(glyph.text, style);
                self.page_text.lines.push(line);
            }
            return;
        };
        let gap = (glyph.left - line.right) / line.size.max(run.size);
        let overlaps = glyph.left < last_left.midpoint(last_right) && middle > last_left - 0.01;
        // Bold can be faked by drawing a glyph twice, and TeX draws an accent as a glyph apart.
        let is_repeat =
            (glyph.left - last_left).abs() < 0.1 * run.size && line.text.ends_with(glyph.text);
        if !(overlaps && (is_repeat || add_accent(&mut line.text, glyph.text))) {
            // The mark of a footnote is no part of the word before it.
            let is_raised =
                run.size < 0.85 * line.size && line.baseline - run.baseline > 0.2 * line.size;
            let is_apart = if after_space {
                gap > 0.02
            } else {
                gap > WORD_GAP && (gap > 0.5 || !is_unspaced(&line.text, glyph.text))
                    || is_raised
                        && glyph.text.starts_with(char::is_numeric)
                        && ends_in_word(&line.text)
            };
            if is_apart {
                line.push_spaces(1);
            }
            line.push(glyph.text, style);
        }
        // A line may open with the raised mark of a footnote.
        if run.size > line.size && line.text.len() <= 4 {
            (line.size, line.baseline) = (run.size, run.baseline);
        }
        line.right = line.right.max(glyph.right);
    }

    pub fn finish(mut self) -> PageText {
        // A shadow, or faked bold, may also be a whole line that is drawn twice.
        self.page_text.lines.dedup_by(|line, other| {
            let distance = (line.left - other.left).hypot(line.baseline - other.baseline);
            distance < 0.2 * line.size && line.text == other.text
        });
        self.page_text
    }
}

/// Whether a text ends in three letters, as a word does and a symbol such as "km" does not.
fn ends_in_word(text: &str) -> bool {
    text.chars().rev().take(3).filter(|letter| letter.is_alphabetic()).count() == 3
}

/// Merges a glyph with the last of `text`, if one is an accent that the other can take.
fn add_accent(text: &mut String, glyph: &str) -> bool {
    let (Some(last), Some(next)) = (text.chars().next_back(), glyph.chars().next()) else {
        return false;
    };
    let accented =
        |letter, accent| compose(if letter == 'ı' { 'i' } else { letter }, combining(accent)?);
    let Some(merged) = accented(next, last).or_else(|| accented(last, next)) else { return false };
    text.pop();
    text.push(merged);
    text.push_str(&glyph[next.len_utf8()..]);
    true
}

fn combining(accent: char) -> Option<char> {
    Some(match accent {
        '`' => '\u{300}',
        '´' => '\u{301}',
        'ˆ' | '^' => '\u{302}',
        '˜' | '~' => '\u{303}',
        '¯' => '\u{304}',
        '˘' => '\u{306}',
        '˙' => '\u{307}',
        '¨' => '\u{308}',
        '˚' => '\u{30A}',
        '˝' => '\u{30B}',
        'ˇ' => '\u{30C}',
        '¸' => '\u{327}',
        '˛' => '\u{328}',
        '\u{300}'..='\u{36F}' => accent,
        _ => return None,
    })
}
