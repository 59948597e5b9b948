//! Numbers as people and spreadsheets write them: with either decimal mark, and thousands grouped.

use crate::Cell;

/// What stands between groups of three digits.
const GROUPERS: [char; 7] = [',', '.', ' ', '\'', '’', '\u{a0}', '\u{202f}'];

/// Why a value can't be read as a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NumberFault {
    /// It is none, or not a finite one.
    #[error("which is not a plain number; write it like 1234 or 1.5")]
    NotANumber,
    /// Its mark may be a decimal one or stand between thousands, and no other value tells.
    #[error("which can be read in two ways; write it like 1234 or 1.2340")]
    Ambiguous,
    /// Other values have the other decimal mark.
    #[error("but the table mixes points and commas in its numbers; write them like 1234 or 1.5")]
    Mixed,
}

/// Reads numbers that share a decimal mark, which is learned from those that can have only one:
/// `1,5` and `1.234,5` prove the comma, and `1,234,567` the point, while `1,234` proves nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Numerals {
    mark: Option<char>,
    /// Whether `1.234` needs proof too. Spreadsheets separate by semicolons where the comma is
    /// the decimal mark.
    doubts_points: bool,
    /// Whether `1.234` has been read without proof, as having a decimal point.
    has_assumed_point: bool,
}

impl Numerals {
    /// For a table of which `cells` are the first numbers.
    pub(crate) fn of<'a>(mut cells: impl Iterator<Item = &'a Cell>, separator: Option<u8>) -> Self {
        let proof = |cell: &Cell| match (cell, readings(cell.as_str().trim_end_matches('%'))) {
            (Cell::Text(_), (Some(_), None)) => Some('.'),
            (Cell::Text(_), (None, Some(_))) => Some(','),
            _ => None,
        };
        let (mark, doubts_points) = (cells.find_map(proof), separator == Some(b';'));
        Self { mark, doubts_points, has_assumed_point: false }
    }

    /// The finite number that `text` spells.
    ///
    /// # Errors
    /// If it spells none, or might spell either of two.
    pub fn read(&mut self, text: &str) -> Result<f64, NumberFault> {
        let (mark, number) = match (readings(text), self.mark) {
            ((None, None), _) => return Err(NumberFault::NotANumber),
            ((Some(one), Some(other)), _) if one.total_cmp(&other).is_eq() => return Ok(one),
            ((Some(number), _), Some('.')) | ((Some(number), None), None) => ('.', number),
            ((None, _), None) if self.has_assumed_point => return Err(NumberFault::Mixed),
            ((_, Some(number)), Some(',')) | ((None, Some(number)), None) => (',', number),
            ((Some(number), Some(grouped)), None)
                if number.abs() < grouped.abs() && !self.doubts_points =>
            {
                self.has_assumed_point = true;
                return Ok(number);
            }
            (_, None) => return Err(NumberFault::Ambiguous),
            (_, Some(_)) => return Err(NumberFault::Mixed),
        };
        self.mark = Some(mark);
        Ok(number)
    }

    pub(crate) fn read_cell(&mut self, cell: &Cell) -> Result<f64, NumberFault> {
        match cell {
            Cell::Number(exact) | Cell::Formatted(exact, _) => {
                parse(exact, '.').ok_or(NumberFault::NotANumber)
            }
            typed => self.read(typed.as_str()),
        }
    }
}

/// Whether `text` is a number or a percentage, under either decimal mark.
pub(crate) fn is_number(text: &str) -> bool {
    readings(text.trim_end_matches('%')) != (None, None)
}

/// What `text` is with a decimal point, and with a decimal comma.
fn readings(text: &str) -> (Option<f64>, Option<f64>) {
    let plain = |sign: char| match sign {
        '−' => Some('-'),
        // Full-width forms, as East Asian keyboards type them.
        '＋'..='９' => char::from_u32(u32::from(sign) + u32::from('0') - u32::from('０')),
        _ => Some(sign),
    };
    let text: String = text.trim().chars().filter_map(plain).collect();
    (parse(&text, '.'), parse(&text, ','))
}

fn parse(text: &str, mark: char) -> Option<f64> {
    let (whole, fraction) = text.split_at(text.find(mark).unwrap_or(text.len()));
    let mut groups = whole.trim_start_matches(['-', '+']).split(GROUPERS);
    let first = groups.next()?;
    let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
    let is_group = |group: &str| group.len() == 3 && group.bytes().all(|it| it.is_ascii_digit());
    if !groups.all(|group| leads && is_group(group)) {
        return None;
    }
    let plain = whole.replace(GROUPERS, "") + &fraction.replacen(mark, ".", 1);
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}
