//! Confusion-matrix adjustment: from hit counts to the number of documents in each category.
//!
//! A probe's count is about `rates · sizes`: the share of each column's documents that it hits,
//! times how many of those the database has. That is solved for `sizes >= 0` by least squares, each
//! count weighted by its precision. The precision depends on the sizes, so the two alternate.

use std::collections::BTreeMap;

use super::OPENING;
use crate::tree::Matrix;
use crate::{Accuracy, Answer, CategoryId, Count, Probe, Tree, real};

/// The most hits that a cell is credited with: a probe that hit no labelled document still may.
const UNSEEN_HITS: f64 = 0.5;
/// How much more often a probe strays in a database than among the documents that it was chosen on.
const DRIFT: f64 = 4.0;
/// A column of this many documents gets half that credit, so that it can't drown a few real hits.
const FEW_DOCUMENTS: f64 = 50.0;
/// Keeps a count of zero from being infinitely precise.
const LEAST_VARIANCE: f64 = 0.5;
const REWEIGHTINGS: usize = 4;
const MAX_SWEEPS: usize = 200;
/// A sweep that moves less than this share of the documents ends the descent.
const SETTLED: f64 = 1e-5;

pub(super) struct Adjustment<'t> {
    pub tree: &'t Tree,
    matrix: &'t Matrix,
    /// For each probe, the chance that it hits a document of each column.
    pub rates: BTreeMap<&'t Probe, Vec<f64>>,
    /// For each category, the columns at or below it.
    pub columns: Vec<Vec<usize>>,
    /// For each column, the estimated number of the database's documents.
    pub sizes: Vec<f64>,
    accuracy: Accuracy,
}

impl<'t> Adjustment<'t> {
    pub fn new(tree: &'t Tree, matrix: &'t Matrix) -> Self {
        let credits: Vec<f64> = (0..matrix.columns.len()).map(|at| credit(matrix, at)).collect();
        let rates = |hits: &[f64]| {
            let cells = hits.iter().zip(&credits).zip(&matrix.columns);
            cells
                .map(|((hits, credit), it)| (hits + credit) / (it.documents + 2.0 * credit))
                .collect()
        };
        Self {
            tree,
            matrix,
            rates: matrix.rows.iter().map(|(probe, hits)| (probe, rates(hits))).collect(),
            columns: matrix.columns_below(tree),
            sizes: vec![0.0; matrix.columns.len()],
            accuracy: Accuracy::Estimate,
        }
    }

    /// Whether the matrix has measured this probe, and documents of its category.
    pub fn covers(&self, id: CategoryId, probe: &Probe) -> bool {
        !self.columns[id.0].is_empty() && self.rates.contains_key(probe)
    }

    /// The probes of a category that are asked before any decision: the first few, those that the
    /// matrix does not cover, and the best one for each label below that the others would overlook.
    pub fn opening(&self, id: CategoryId) -> Vec<&'t Probe> {
        let (mut opening, mut covered): (Vec<_>, Vec<_>) = (Vec::new(), Vec::new());
        for (at, probe) in self.tree[id].probes.iter().enumerate() {
            let is_covered = self.covers(id, probe);
            opening.extend((at < OPENING || !is_covered).then_some(probe));
            covered.extend(is_covered.then(|| (probe, &self.rates[probe])));
        }
        for &column in &self.columns[id.0] {
            let seen: f64 =
                opening.iter().filter_map(|it| self.rates.get(it)).map(|rates| rates[column]).sum();
            let best = covered.iter().max_by(|a, b| a.1[column].total_cmp(&b.1[column]));
            opening.extend(best.filter(|(_, rates)| rates[column] > seen).map(|&(probe, _)| probe));
        }
        opening
    }

    /// The estimated number of documents in a category that the matrix has measured.
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "never negative")]
    pub fn coverage(&self, id: CategoryId) -> Option<Count> {
        let size = self.columns[id.0].iter().map(|&at| self.sizes[at]).reduce(|a, b| a + b)?;
        Some(Count { value: size.round() as u64, accuracy: self.accuracy })
    }

    /// The variance of a probe's count. Chance decides which of the database's documents it hits,
    /// and also decided which of the labelled ones it hit; in a large database the latter prevails.
    pub fn variance(&self, rates: &[f64]) -> f64 {
        let columns = rates.iter().zip(&self.sizes).zip(&self.matrix.columns);
        let terms = columns.map(|((rate, size), column)| {
            rate * (1.0 - rate) * size * (1.0 + size / column.documents)
        });
        LEAST_VARIANCE + terms.sum::<f64>()
    }

    /// Estimates the sizes from every answer that the matrix has a row for.
    pub fn fit(&mut self, answers: &BTreeMap<&Probe, Answer>) {
        let (rows, counts): (Vec<&[f64]>, Vec<Count>) = answers
            .iter()
            .filter_map(|(probe, answer)| Some((self.rates.get(probe)?.as_slice(), answer.count)))
            .unzip();
        if rows.is_empty() {
            return;
        }
        let total: Count = counts.iter().copied().sum();
        self.accuracy = total.accuracy.max(Accuracy::Estimate);
        self.sizes.fill(real(total.value) / rows.iter().copied().flatten().sum::<f64>());
        for _ in 0..REWEIGHTINGS {
            let weights: Vec<f64> =
                rows.iter().map(|row| self.variance(row).sqrt().recip()).collect();
            let weighted =
                |at: usize| rows.iter().zip(&weights).map(|(row, w)| row[at] * w).collect();
            let columns: Vec<Vec<f64>> = (0..self.sizes.len()).map(weighted).collect();
            let observed = rows.iter().zip(&counts).zip(&weights);
            let residuals =
                observed.map(|((row, count), w)| (real(count.value) - dot(row, &self.sizes)) * w);
            let residuals = residuals.collect();
            minimise(&columns, residuals, &mut self.sizes);
        }
    }
}

/// The hits that each cell of a column is credited with. As in Good-Turing estimation, the cells
/// with a single hit tell how much the empty ones hide.
fn credit(matrix: &Matrix, column: usize) -> f64 {
    let at_most = |hits: f64| real(matrix.rows.values().filter(|row| row[column] <= hits).count());
    let (empty, documents) = (at_most(0.0), matrix.columns[column].documents);
    let hidden = (at_most(1.0) - empty + 0.5) / (empty + 1.0);
    (DRIFT * hidden).min(UNSEEN_HITS) * documents / (documents + FEW_DOCUMENTS)
}

/// Non-negative least squares by coordinate descent, from `solution` and its `residuals`.
fn minimise(columns: &[Vec<f64>], mut residuals: Vec<f64>, solution: &mut [f64]) {
    let norms: Vec<f64> = columns.iter().map(|column| dot(column, column)).collect();
    for _ in 0..MAX_SWEEPS {
        let mut moved = 0.0;
        for ((value, column), norm) in solution.iter_mut().zip(columns).zip(&norms) {
            let step = (dot(column, &residuals) / norm).max(-*value);
            *value += step;
            moved += step.abs();
            residuals.iter_mut().zip(column).for_each(|(residual, cell)| *residual -= step * cell);
        }
        if moved <= SETTLED * solution.iter().sum::<f64>() {
            return;
        }
    }
}

pub(super) fn dot(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(left, right)| left * right).sum()
}
