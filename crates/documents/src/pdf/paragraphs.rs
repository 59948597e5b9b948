//! Groups lines into paragraphs, list items and listings, by their spacing and their edges.

use super::lines::{Line, PageText, count, is_right_to_left};

const BULLETS: [char; 11] = ['•', '◦', '▪', '▫', '‣', '●', '○', '■', '∙', '▶', '➢'];
/// The distance between baselines, in ems, of a document that is too short to show its own.
const USUAL_LEADING: f64 = 1.35;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Prose,
    Item,
    Code,
    /// A line of a table of contents or an index, with its row of dots.
    Contents,
}

/// How a document is set.
pub(super) struct Layout {
    /// The distance between the baselines of a paragraph, in ems.
    leading: f64,
    /// False if nearly all text is in a monospaced font, which then does not indicate code.
    pub marks_code: bool,
}

impl Layout {
    pub fn new(page_texts: &[PageText]) -> Self {
        let pairs = page_texts.iter().flat_map(|page_text| page_text.lines.windows(2));
        let mut leadings: Vec<f64> = pairs
            .filter(|two| two[1].text.starts_with(char::is_lowercase))
            .map(|two| (two[1].baseline - two[0].baseline) / two[0].size)
            .filter(|leading| (0.8..2.6).contains(leading))
            .collect();
        leadings.sort_unstable_by(f64::total_cmp);
        let lines = page_texts.iter().flat_map(|page_text| &page_text.lines);
        let code = lines.clone().filter(|line| line.is_code()).count();
        Self {
            leading: leadings.get(leadings.len() / 2).copied().unwrap_or(USUAL_LEADING),
            marks_code: code * 10 < lines.count() * 9,
        }
    }

    /// The kind of the block that `lines` start with, and how many of them it has.
    pub fn first_block(&self, lines: &[Line]) -> (Kind, usize) {
        let kind = match &lines[0] {
            line if leaders(&line.text).is_some() => return (Kind::Contents, 1),
            line if line.text.starts_with(BULLETS) => Kind::Item,
            line if self.marks_code && line.is_code() => Kind::Code,
            _ => Kind::Prose,
        };
        let mut right = lines[0].right;
        let goes_on = |two: &&[Line]| {
            let (line, next) = (&two[0], &two[1]);
            if kind == Kind::Code {
                return next.is_code()
                    && (0.0..3.0 * line.size).contains(&(next.baseline - line.baseline));
            }
            // A new column has a right edge of its own.
            right = if next.baseline < line.baseline { next.right } else { right.max(next.right) };
            self.continues(line, next, right)
        };
        (kind, 1 + lines.windows(2).take_while(goes_on).count())
    }

    /// Whether `next` goes on with the paragraph of `line`, whose lines reach up to `right`.
    fn continues(&self, line: &Line, next: &Line, right: f64) -> bool {
        if line.rotation != next.rotation
            || (line.size - next.size).abs() > 0.12 * line.size
            || next.text.starts_with(BULLETS)
            || next.is_row
            || is_numbered(&next.text) && is_numbered(&line.text)
            || leaders(&next.text).is_some()
        {
            return false;
        }
        let ends_sentence = line.text.ends_with(['.', ':', '!', '?', '。', '：']);
        let drop = (next.baseline - line.baseline) / line.size;
        if drop < 0.0 {
            return !ends_sentence && next.text.starts_with(char::is_lowercase);
        }
        let first_word = next.text.chars().take_while(|&c| c != ' ' && c < '\u{2E80}').count();
        let had_room = right - line.right > next.pitch() * count(first_word) + 2.0 * line.size
            && !line.text.contains(is_right_to_left);
        let is_mid_sentence =
            !ends_sentence && next.text.starts_with(char::is_lowercase) && !next.is_code();
        let is_set_off = is_numbered(&next.text)
            || next.left > line.left + 0.8 * line.size
            || self.marks_code && next.is_code();
        drop < self.leading.max(1.15) * 1.18
            && !(had_room && !is_mid_sentence && !line.text.ends_with('-')
                || ends_sentence && is_set_off)
    }
}

/// Whether a text starts as an item of a numbered list does.
pub(super) fn is_numbered(text: &str) -> bool {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (1..=3).contains(&(text.len() - rest.len()))
        && (rest.starts_with(". ") || rest.starts_with(") "))
}

/// The bytes of the bullet that a text starts with, and of the space after it.
pub(super) fn bullet_bytes(text: &str) -> usize {
    text.len() - text.trim_start_matches(BULLETS).trim_start().len()
}

/// Where a row of dots starts in a text.
pub(super) fn leaders(text: &str) -> Option<usize> {
    let mut dots = memchr::memchr_iter(b'.', text.as_bytes()).take(5);
    dots.nth(4).and_then(|_| text.find(". . . . .").or_else(|| text.find(".....")))
}
