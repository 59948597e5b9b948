//! Markdown tables whose rows are judged against targets.

use std::fmt;

/// A bound that a figure should keep.
#[derive(Clone, Copy)]
pub enum Target {
    /// The figure should reach this.
    AtLeast(f64),
    /// The figure should not pass this.
    AtMost(f64),
}

impl Target {
    fn is_met_by(self, figure: f64) -> bool {
        match self {
            Self::AtLeast(bound) => figure >= bound,
            Self::AtMost(bound) => figure <= bound,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::AtLeast(bound) => write!(f, "≥ {bound}"),
            Self::AtMost(bound) => write!(f, "≤ {bound}"),
        }
    }
}

/// A table of `N` columns, the last of them the figure that is judged, then "Target" and "Met".
pub struct Table<const N: usize> {
    title: String,
    rows: Vec<Vec<String>>,
}

impl<const N: usize> Table<N> {
    /// A table with only its header.
    pub fn new(title: impl Into<String>, columns: [&str; N]) -> Self {
        let header = columns.into_iter().chain(["Target", "Met"]).map(str::to_owned).collect();
        Self { title: title.into(), rows: vec![header] }
    }

    /// Adds a row, and judges `figure`, unrounded, if the row has a target.
    pub fn row(&mut self, cells: [String; N], figure: f64, target: impl Into<Option<Target>>) {
        let verdict = target.into().map_or_else(Default::default, |target| {
            [target.to_string(), if target.is_met_by(figure) { "yes" } else { "NO" }.to_owned()]
        });
        self.rows.push(cells.into_iter().chain(verdict).collect());
    }
}

impl<const N: usize> fmt::Display for Table<N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |column: usize| self.rows.iter().map(|row| row[column].chars().count()).max();
        let widths: Vec<_> = (0..N + 2).filter_map(widest).collect();
        let rule = widths.iter().map(|&width| "-".repeat(width)).collect();

        writeln!(f, "### {}\n", self.title)?;
        for row in [&self.rows[0], &rule].into_iter().chain(&self.rows[1..]) {
            for (cell, width) in row.iter().zip(&widths) {
                write!(f, "| {cell:width$} ")?;
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }
}

/// An array of cells, each from a format string.
macro_rules! cells {
    ($($format:literal),* $(,)?) => { [$(format!($format)),*] };
}
pub(crate) use cells;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_are_aligned_and_judged_before_rounding() {
        let mut table = Table::new("Speed", ["Site", "Ratio"]);
        table.row(cells!["Python", "5.0"], 4.99, Target::AtLeast(5.0));
        table.row(cells!["JDK", "0.2"], 0.2, Target::AtMost(0.2));
        table.row(cells!["Other", "1.0"], 1.0, None);
        let expected = "### Speed\n\n\
            | Site   | Ratio | Target | Met |\n\
            | ------ | ----- | ------ | --- |\n\
            | Python | 5.0   | ≥ 5    | NO  |\n\
            | JDK    | 0.2   | ≤ 0.2  | yes |\n\
            | Other  | 1.0   |        |     |\n";
        assert_eq!(table.to_string(), expected);
    }
}
