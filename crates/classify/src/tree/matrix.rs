//! The confusion matrix: how many labelled documents of each category each probe hits.
//!
//! It has a row for each probe rather than for each category. So any subset of the probes can be
//! asked, and deleting one from its file leaves the matrix right.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use super::{CategoryId, Tree};
use crate::{ClassifyError, Probe, files};

pub(super) const FILE: &str = "matrix.tsv";
/// The first cell of the row that says how many documents each column was measured on.
const DOCUMENTS: &str = "(documents)";
const REMEDY: &str = "mend it, learn the probes again, or delete the file to go without adjustment";

#[derive(Clone, Debug)]
pub(crate) struct Matrix {
    pub columns: Vec<Column>,
    /// For each probe, its hits among the documents of each column.
    pub rows: BTreeMap<Probe, Vec<f64>>,
}

/// The documents that had one label.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub path: String,
    /// The deepest category of the tree that holds them: their own, unless it has been deleted.
    pub category: CategoryId,
    pub documents: f64,
}

impl Matrix {
    /// Adjustment takes time in the cube of this.
    pub const MAX_COLUMNS: usize = 500;

    pub(super) fn parse(text: &str, tree: &Tree, path: &Path) -> Result<Self, ClassifyError> {
        let bad =
            |line, problem: &str| ClassifyError::line(path, line, format!("{problem}; {REMEDY}"));
        let mut lines = files::lines(text).map(|(number, line)| {
            let mut cells = line.split('\t').map(|cell| cell.trim().trim_matches('"'));
            (number, cells.next().unwrap_or_default(), cells.collect::<Vec<_>>())
        });
        let (first, _, paths) = lines.next().unwrap_or((1, "", Vec::new()));
        if !(1..=Self::MAX_COLUMNS).contains(&paths.len()) {
            let most = Self::MAX_COLUMNS;
            return Err(bad(first, &format!("expected 1 to {most} categories, after tabs")));
        }
        let (second, label, cells) = lines.next().unwrap_or((first + 1, "", Vec::new()));
        let documents = numbers(&cells, &vec![f64::from(u32::MAX); paths.len()])
            .filter(|counts| {
                label.eq_ignore_ascii_case(DOCUMENTS) && counts.iter().all(|&n| n >= 1.0)
            })
            .ok_or_else(|| {
                bad(second, &format!("expected {DOCUMENTS} and each category's size"))
            })?;

        let mut rows = BTreeMap::new();
        for (number, words, cells) in lines {
            let probe = Probe::parse(words).map_err(|problem| bad(number, &problem))?;
            let hits = numbers(&cells, &documents).ok_or_else(|| {
                bad(number, "expected a number for each category, from 0 to its documents")
            })?;
            rows.insert(probe, hits);
        }
        let column = |(path, documents): (&str, f64)| {
            let names = path.split('/').skip(1);
            let way = names.scan(CategoryId::ROOT, |id, name| {
                *id = tree.child(*id, name)?;
                Some(*id)
            });
            Column {
                path: path.to_owned(),
                category: way.last().unwrap_or(CategoryId::ROOT),
                documents,
            }
        };
        Ok(Self { columns: paths.into_iter().zip(documents).map(column).collect(), rows })
    }

    /// For each category, the columns at or below it.
    pub fn columns_below(&self, tree: &Tree) -> Vec<Vec<usize>> {
        let mut below = vec![Vec::new(); tree.ids().len()];
        for (at, column) in self.columns.iter().enumerate() {
            tree.lineage(column.category).for_each(|id| below[id.0].push(at));
        }
        below
    }

    /// Says which probes were added, or moved to a new category, after the matrix was measured.
    pub(super) fn warning(&self, tree: &Tree) -> Option<String> {
        let below = self.columns_below(tree);
        let mut unmeasured = tree.ids().flat_map(|id| {
            let is_new = below[id.0].is_empty();
            tree[id].probes.iter().filter(move |&probe| is_new || !self.rows.contains_key(probe))
        });
        let first = unmeasured.next()?.as_str();
        Some(format!(
            "{FILE} does not cover {} of the probes, such as {first:?}, so their hits are added \
             without adjustment",
            unmeasured.count() + 1
        ))
    }
}

/// The cells as numbers, if there is one for each limit and none passes it.
fn numbers(cells: &[&str], limits: &[f64]) -> Option<Vec<f64>> {
    let number = |(cell, &limit): (&&str, &f64)| {
        cell.parse().ok().filter(|number| (0.0..=limit).contains(number))
    };
    (cells.len() == limits.len()).then(|| cells.iter().zip(limits).map(number).collect())?
}

impl fmt::Display for Matrix {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "probe")?;
        self.columns.iter().try_for_each(|column| write!(formatter, "\t{}", column.path))?;
        write!(formatter, "\n{DOCUMENTS}")?;
        self.columns.iter().try_for_each(|column| write!(formatter, "\t{}", column.documents))?;
        for (probe, hits) in &self.rows {
            write!(formatter, "\n{probe}")?;
            hits.iter().try_for_each(|hits| write!(formatter, "\t{hits}"))?;
        }
        writeln!(formatter)
    }
}
