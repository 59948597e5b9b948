//! A page as lines of text. Lengths are in points, with the page turned so that the line is level.

use unicode_bidi::{Level, ParagraphBidiInfo};

use super::links::Link;

/// The narrowest gap between two cells of a table, in ems.
pub(super) const CELL_GAP: f64 = 0.2;

/// What one page shows.
pub(super) struct PageText {
    pub lines: Vec<Line>,
    pub links: Vec<Link>,
    pub height: f64,
    /// How many glyphs had no known meaning.
    pub unmapped: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Style {
    pub is_code: bool,
    /// A position in [`PageText::links`].
    pub link: Option<usize>,
}

/// Words that follow each other on a baseline.
pub(super) struct Line {
    pub text: String,
    /// Each style, after the offset in `text` at which it starts.
    styles: Vec<(usize, Style)>,
    pub left: f64,
    pub right: f64,
    /// From the top of the page.
    pub baseline: f64,
    pub size: f64,
    /// Its angle, clockwise in degrees.
    pub rotation: i16,
    /// Whether it has gaps that are too wide for prose, as a table's row does.
    pub is_row: bool,
    /// The pieces that it was joined from, if there were several. They may be cells of a table.
    pub pieces: Vec<Piece>,
}

/// A stretch of a line that a gap parts from the rest.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// The offset in the line's text at which it starts.
    pub start: usize,
    pub left: f64,
    pub right: f64,
}

impl Line {
    pub fn at(left: f64, right: f64, baseline: f64, size: f64, rotation: i16) -> Self {
        Self {
            text: String::with_capacity(64),
            styles: Vec::new(),
            left,
            right,
            baseline,
            size,
            rotation,
            is_row: false,
            pieces: Vec::new(),
        }
    }

    pub fn push(&mut self, text: &str, style: Style) {
        if self.styles.last().is_none_or(|&(_, last)| last != style) {
            self.styles.push((self.text.len(), style));
        }
        self.text.push_str(text);
    }

    pub fn push_spaces(&mut self, count: usize) {
        self.text.extend(std::iter::repeat_n(' ', count));
    }

    /// Drops the first bytes of the text.
    pub fn cut_start(&mut self, bytes: usize) {
        self.text.drain(..bytes);
        self.pieces.clear();
        for (start, _) in &mut self.styles {
            *start = start.saturating_sub(bytes);
        }
    }

    /// The text, in stretches of one style.
    pub fn spans(&self) -> impl Iterator<Item = (&str, Style)> {
        let ends = self.styles.iter().skip(1).map(|&(start, _)| start).chain([usize::MAX]);
        let spans = self.styles.iter().zip(ends).filter_map(|(&(start, style), end)| {
            Some((self.text.get(start..end.min(self.text.len()))?, style))
        });
        spans.filter(|(text, _)| !text.is_empty())
    }

    pub fn is_code(&self) -> bool {
        self.spans().all(|(_, style)| style.is_code)
    }

    pub fn ends_in_code(&self) -> bool {
        self.styles.last().is_some_and(|(_, style)| style.is_code)
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    /// The mean width of its characters.
    pub fn pitch(&self) -> f64 {
        self.width() / count(self.text.chars().count().max(1))
    }

    pub fn is_level_with(&self, other: &Self) -> bool {
        self.rotation == other.rotation
            && (self.baseline - other.baseline).abs() < 0.5 * self.size.max(other.size)
    }

    /// Puts Arabic and Hebrew, which stand as they are seen, in the order that they are read.
    pub fn undo_bidi(&mut self) {
        if self.text.is_ascii() || !self.text.contains(is_right_to_left) {
            return;
        }
        let (own, all) =
            (self.text.matches(is_right_to_left), self.text.matches(char::is_alphabetic));
        let level = if own.count() * 2 >= all.count() { Level::rtl() } else { Level::ltr() };
        // Reordering is its own inverse for all but deeply nested runs.
        let text = ParagraphBidiInfo::new(&self.text, Some(level)).reorder_line(0..self.text.len());
        self.text = text.into_owned();
        self.pieces.clear();
        self.styles = vec![(0, Style::default())];
    }
}

pub(super) fn is_right_to_left(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8FF}') && letter.is_alphabetic()
}

/// Whether two texts meet in a script that has no spaces between words.
pub(super) fn is_unspaced(before: &str, after: &str) -> bool {
    let is_unspaced = |letter| matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{2E80}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF9F}');
    before.ends_with(is_unspaced) && after.starts_with(is_unspaced)
}

/// What stands for the end of a line between two texts.
pub(super) fn line_separator(before: &str, after: &str) -> &'static str {
    // A path or a URL is broken after a slash.
    let is_in_path = before.ends_with('/')
        && before.rsplit(' ').next().is_some_and(|word| word.matches('/').count() > 2);
    if before.is_empty() || is_in_path || is_unspaced(before, after) { "" } else { " " }
}

/// The size of type that the middle character has.
pub(super) fn usual_size<'a>(lines: impl Iterator<Item = &'a Line>) -> f64 {
    let mut sizes: Vec<_> = lines.map(|line| (line.size, line.text.len())).collect();
    sizes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = sizes.iter().map(|size| size.1).sum::<usize>() / 2;
    let middle =
        sizes.iter().find(|(_, bytes)| left.checked_sub(*bytes).map(|rest| left = rest).is_none());
    middle.map_or(0.0, |size| size.0)
}

/// A number of things, for arithmetic with lengths.
pub(super) fn count(things: usize) -> f64 {
    u32::try_from(things).unwrap_or(u32::MAX).into()
}

/// The whole number of steps nearest to a length, between 0 and `most`.
#[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "the cast saturates")]
pub(super) fn steps(length: f64, step: f64, most: usize) -> usize {
    ((length / step).round() as usize).min(most)
}
