//! From a phrase to lines, and from a line to runs of one direction, script and font.

use std::ops::Range;

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_script::{Script, UnicodeScript};

use super::fonts::Fonts;

/// A stretch of a line that can be shaped in one go.
pub(super) struct TextRun {
    pub bytes: Range<usize>,
    pub font: usize,
    pub script: Script,
    pub right_to_left: bool,
}

/// Breaks a long phrase at spaces into lines of about equal length. On one line, it would hold
/// the whole cloud down to the scale at which it fits.
pub(super) fn lines(text: &str) -> Vec<&str> {
    let count = match text.chars().count() {
        0..=22 => 1,
        23..=48 => 2,
        49..=90 => 3,
        _ => 5,
    };
    let mut lines = Vec::new();
    let mut rest = text;
    for left in (2..=count).rev() {
        let spaces = rest.match_indices(' ').map(|(at, _)| at);
        if let Some(at) = spaces.min_by_key(|at| at.abs_diff(rest.len() / left)) {
            lines.push(&rest[..at]);
            rest = &rest[at + 1..];
        }
    }
    lines.push(rest);
    // The bidi algorithm cannot take an empty line.
    lines.retain(|line| !line.is_empty());
    lines
}

/// The runs of `line` from left to right, or the first character that no font has.
pub(super) fn runs(line: &str, base: Level, fonts: &mut Fonts) -> Result<Vec<TextRun>, char> {
    let (levels, stretches) = ParagraphBidiInfo::new(line, Some(base)).visual_runs(0..line.len());
    let mut runs = Vec::new();
    for stretch in stretches {
        let right_to_left = levels[stretch.start].is_rtl();
        let mut pieces = split(line, stretch, right_to_left, fonts)?;
        if right_to_left {
            pieces.reverse();
        }
        runs.append(&mut pieces);
    }
    Ok(runs)
}

/// Splits a stretch of one direction wherever script or font changes.
fn split(
    line: &str,
    stretch: Range<usize>,
    right_to_left: bool,
    fonts: &mut Fonts,
) -> Result<Vec<TextRun>, char> {
    let mut runs: Vec<TextRun> = Vec::new();
    for (offset, character) in line[stretch.clone()].char_indices() {
        let start = stretch.start + offset;
        let end = start + character.len_utf8();
        let script = character.script();
        let is_neutral = matches!(script, Script::Common | Script::Inherited);
        match runs.last_mut() {
            Some(run)
                if is_invisible(character)
                    || ((is_neutral || script == run.script) && fonts.has(run.font, character)) =>
            {
                run.bytes.end = end;
            }
            None if is_invisible(character) => {}
            _ => {
                // One font for all the letters of a script keeps them alike, and joined.
                let mut letters = vec![character];
                letters.extend(line.chars().filter(|c| !is_neutral && c.script() == script));
                let font =
                    fonts.find(&letters).or_else(|| fonts.find(&[character])).ok_or(character)?;
                match runs.last_mut() {
                    // Leading digits and punctuation belong with the letters that follow.
                    Some(run) if run.font == font && run.script == Script::Common => {
                        (run.script, run.bytes.end) = (script, end);
                    }
                    _ => runs.push(TextRun { bytes: start..end, font, script, right_to_left }),
                }
            }
        }
    }
    Ok(runs)
}

/// Joiners, direction marks and variation selectors, which steer shaping and need no glyph.
fn is_invisible(character: char) -> bool {
    bidi_class(character) == BidiClass::BN
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
        || matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}')
}
