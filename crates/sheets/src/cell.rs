//! Cells and rows.

/// One value of a table. Every kind keeps its spelling, so that an id is never rounded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Cell {
    /// Nothing, or only spaces.
    #[default]
    Empty,
    /// Text. Every value of a CSV file is text.
    Text(String),
    /// A number, with a decimal point.
    Number(String),
    /// A number, and the code of the format that a workbook shows it in, such as `"T-"0000`.
    Formatted(String, Box<str>),
    /// `2024-01-31` or `2024-01-31 09:30:00`.
    Date(String),
    /// True or false.
    Bool(bool),
    /// An address, which a workbook shows as a link if it is one of the web.
    Link(String),
}

impl Cell {
    /// Text as a user typed it, without the spaces around it.
    pub(crate) fn typed(text: &str) -> Self {
        match text.trim() {
            "" => Self::Empty,
            text => Self::Text(text.to_owned()),
        }
    }

    /// A number in its usual spelling.
    pub fn number(number: impl std::fmt::Display) -> Self {
        Self::Number(number.to_string())
    }

    /// The value as text.
    #[must_use]
    pub fn as_str(&self) -> &str {
        match self {
            Self::Empty => "",
            Self::Text(text)
            | Self::Number(text)
            | Self::Formatted(text, _)
            | Self::Date(text)
            | Self::Link(text) => text,
            Self::Bool(true) => "true",
            Self::Bool(false) => "false",
        }
    }

    /// Makes a formatted number the text that a workbook shows for it, as an id must be. If that
    /// would drop a digit, so that two ids could become one, it stays a number.
    pub fn spell_as_shown(&mut self) {
        let Self::Formatted(number, format) = self else { return };
        let format: &str = format;
        let digits = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
        let shown = number.parse().ok().and_then(|value| {
            // The format comes from the user's file.
            std::panic::catch_unwind(|| ssfmt::format_default(value, format)).ok()?.ok()
        });
        let own = digits(number);
        if let Some(shown) = shown.filter(|it| digits(it).contains(own.trim_start_matches('0'))) {
            *self = Self::typed(&shown);
        }
    }

    /// Whether there is no value.
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.as_str().is_empty()
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// One row of a table.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row {
    /// Where a user finds it, from 1: a sheet's row, a CSV file's line or a JSON file's record.
    pub number: u64,
    /// A cell for each of the table's columns.
    pub cells: Vec<Cell>,
}

impl Row {
    /// The text in a column; empty if there is no such column.
    #[must_use]
    pub fn text(&self, column: impl Into<Option<usize>>) -> &str {
        column.into().and_then(|column| self.cells.get(column)).map_or("", Cell::as_str)
    }

    pub(crate) fn texts(&self) -> Vec<&str> {
        self.cells.iter().map(Cell::as_str).collect()
    }

    pub(crate) fn filled(&self) -> usize {
        self.cells.iter().filter(|cell| !cell.is_empty()).count()
    }
}

/// Whether a spreadsheet program would run this field of a CSV file as a formula.
pub(crate) fn is_formula(text: &str) -> bool {
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number()
}
