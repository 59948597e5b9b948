//! Tables of words and weights, as people type them or save them from a spreadsheet.

mod weight;

use csv::{ReaderBuilder, StringRecord, Trim};

use crate::error::excerpt;
use crate::word::{self, Word};

/// The largest weight table, in bytes.
pub const MAX_TABLE_BYTES: usize = 16 << 20;

/// Separators, the one that is least likely inside a cell first.
const SEPARATORS: [u8; 4] = *b"\t;|,";
/// How many rows are looked at to choose the separator and to find the header.
const SAMPLE: usize = 50;
const WORD_HEADERS: [&str; 6] = ["word", "text", "phrase", "term", "keyword", "tag"];
const WEIGHT_HEADERS: [&str; 8] =
    ["weight", "score", "count", "occurrence", "frequency", "freq", "value", "size"];
/// What sheets call the row that adds up the others.
const TOTALS: [&str; 12] = [
    "total",
    "totals",
    "grand total",
    "sum",
    "summe",
    "gesamt",
    "gesamtergebnis",
    "total général",
    "totale",
    "totaal",
    "итого",
    "合計",
];

/// What is wrong with a weight table. Lines count from 1.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TableError {
    /// No row has a word and a weight.
    #[error("the table has no rows; write a word, a tab and a weight on each line")]
    Empty,
    /// The table is larger than [`MAX_TABLE_BYTES`].
    #[error("the table is larger than {MAX_TABLE_BYTES} bytes; keep its heaviest rows")]
    TooLarge,
    /// The file is a workbook, or otherwise not text.
    #[error("the file is not text; save the sheet as CSV")]
    Binary,
    /// This line lacks its word or its weight.
    #[error("line {0}: expected a word, a tab and a weight")]
    Incomplete(usize),
    /// This line's weight, which is given, is not a finite number of 0 or more.
    #[error("line {0}: the weight {1:?} is not a number of 0 or more")]
    Weight(usize, String),
    /// The comma in this line's weight, which is given, can be read in two ways.
    #[error("line {0}: the comma in {1:?} can be read in two ways; write weights like 1234 or 1.5")]
    Ambiguous(usize, String),
}

/// Reads rows of a word and its weight, and returns each word once, heaviest first.
///
/// Cells are separated by tabs, semicolons, bars or commas. A title, a header, a total and empty
/// rows are skipped. A header can name the two columns among others; without one they are the
/// first two.
///
/// # Errors
/// The first row that cannot be read, by its line, or that there are no rows.
pub fn parse_table(text: &str) -> Result<Vec<Word>, TableError> {
    if text.len() > MAX_TABLE_BYTES {
        return Err(TableError::TooLarge);
    }
    if text.contains('\0') {
        return Err(TableError::Binary);
    }
    let text = text.trim_start_matches('\u{feff}');
    let table = Table::detect(text);
    let rows = || rows(text, table.separator).skip(table.skip);
    let mark = rows().find_map(|row| weight::proven_mark(cell(&row, table.weight)));
    let mut words: Vec<Word> =
        rows().map(|row| table.read(&row, mark)).collect::<Result<_, _>>()?;
    if ends_in_total(&words) {
        words.pop();
    }
    if words.is_empty() { Err(TableError::Empty) } else { Ok(word::merge(words)) }
}

/// Whether the last row adds up the others. "total" is a word too, so its name alone is no proof.
fn ends_in_total(words: &[Word]) -> bool {
    /// Weights that are shown rounded may miss their total by this share.
    const ROUNDING: f64 = 0.02;
    let [others @ .., last] = words else { return false };
    let sum: f64 = others.iter().map(|word| word.weight).sum();
    others.len() > 1
        && TOTALS.contains(&last.text.to_lowercase().trim_end_matches([':', ' ']))
        && (last.weight - sum).abs() <= ROUNDING * last.weight
}

/// The column of a header that has one of `names`. A plural is the last resort, since `words`
/// beside `text` is a count.
fn named(header: &StringRecord, names: &[&str]) -> Option<usize> {
    let plurals = names.iter().map(|name| format!("{name}s"));
    let mut names = names.iter().map(|&name| name.to_owned()).chain(plurals);
    names.find_map(|name| header.iter().position(|cell| cell.eq_ignore_ascii_case(&name)))
}

/// The rows that are not blank.
fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let reader = ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .trim(Trim::All)
        .from_reader(text.as_bytes());
    // Reading valid text from memory, with rows of any length, cannot fail.
    reader.into_records().flatten().filter(|row| row.iter().any(|cell| !cell.is_empty()))
}

fn cell(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default()
}

/// How a table is laid out.
struct Table<'a> {
    text: &'a str,
    separator: u8,
    /// Rows of title and header.
    skip: usize,
    word: usize,
    weight: usize,
    /// The columns that the header accounts for.
    columns: usize,
}

impl<'a> Table<'a> {
    /// The reading under which most of the first rows have a weight.
    fn detect(text: &'a str) -> Self {
        let readings = SEPARATORS.map(|separator| {
            let sample: Vec<_> = rows(text, separator).take(SAMPLE).collect();
            let table = Self::with_header(text, separator, &sample);
            // Split at commas, `disk;1,5` also has a number in its second cell.
            let is_whole = |row: &&StringRecord| {
                separator != b',' || !cell(row, table.word).contains(['\t', ';'])
            };
            let weights = sample
                .iter()
                .filter(is_whole)
                .filter(|row| weight::is_number(cell(row, table.weight)));
            ((weights.count(), sample.iter().any(|row| row.len() > 1)), table)
        });
        let [first, rest @ ..] = readings;
        rest.into_iter().fold(first, |best, next| if next.0 > best.0 { next } else { best }).1
    }

    fn with_header(text: &'a str, separator: u8, sample: &[StringRecord]) -> Self {
        // A sheet may leave its first columns empty.
        let word = sample
            .iter()
            .filter_map(|row| row.iter().position(|cell| !cell.is_empty()))
            .min()
            .unwrap_or(0);
        let weight = word + 1;
        let plain = Self { text, separator, skip: 0, word, weight, columns: weight + 1 };
        let has_number = |row: &StringRecord| row.iter().any(weight::is_number);
        for (index, row) in sample.iter().enumerate().filter(|(_, row)| !has_number(row)) {
            if let Some((word, weight)) = named(row, &WORD_HEADERS).zip(named(row, &WEIGHT_HEADERS))
                && sample[..index].iter().filter(|row| has_number(row)).count()
                    <= usize::from(separator == b',')
            {
                return Self { skip: index + 1, word, weight, columns: row.len(), ..plain };
            }
        }
        // A header in other words: lone cells are a title, and one row of labels may follow.
        let is_label = |text: &str| {
            let is_bad_weight =
                text.contains(|c: char| c.is_ascii_digit()) || text.eq_ignore_ascii_case("n/a");
            text.starts_with(char::is_alphabetic) && !weight::is_number(text) && !is_bad_weight
        };
        let title = sample.iter().take(3).take_while(|row| cell(row, weight).is_empty()).count();
        match sample.get(title) {
            Some(row) if is_label(cell(row, weight)) && sample.len() > title + 1 => {
                Self { skip: title + 1, columns: row.len(), ..plain }
            }
            Some(row) if !cell(row, weight).is_empty() => Self { skip: title, ..plain },
            _ => plain,
        }
    }

    /// One row, given the decimal mark that some weight of the table proves.
    fn read(&self, row: &StringRecord, mark: Option<char>) -> Result<Word, TableError> {
        let (text, number) = (cell(row, self.word), cell(row, self.weight));
        if text.is_empty() || number.is_empty() {
            return Err(TableError::Incomplete(self.line(row)));
        }
        let next = cell(row, self.weight + 1);
        if self.separator == b',' && row.len() > self.columns && next.parse::<u64>().is_ok() {
            return Err(TableError::Ambiguous(
                self.line(row),
                excerpt(&format!("{number},{next}")),
            ));
        }
        match weight::parse(number, mark.unwrap_or('.')) {
            Some(_) if mark.is_none() && number.contains(',') => {
                Err(TableError::Ambiguous(self.line(row), excerpt(number)))
            }
            Some(weight) if (0.0..=f64::MAX).contains(&weight) => Ok(Word::new(text, weight)),
            _ => Err(TableError::Weight(self.line(row), excerpt(number))),
        }
    }

    /// The line on which `row` starts. The reader's own count leaves out empty lines before it.
    fn line(&self, row: &StringRecord) -> usize {
        let after_previous = row.position().map_or(0, |position| position.byte() as usize);
        let rest =
            self.text.get(after_previous..).unwrap_or_default().trim_start_matches(['\r', '\n']);
        let before = &self.text[..self.text.len() - rest.len()];
        before.replace("\r\n", "\n").matches(['\r', '\n']).count() + 1
    }
}
