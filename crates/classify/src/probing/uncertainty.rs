//! Spending queries where a decision is close.
//!
//! Each threshold is a linear condition on the sizes that [`Adjustment`] estimates. The covariance
//! of those sizes says how many standard errors each decision is from going the other way, and by
//! how much each unasked probe would narrow that error.

use std::collections::{BTreeMap, BTreeSet};

use super::adjust::{Adjustment, dot};
use super::{Node, Thresholds};
use crate::{Answer, Probe};

/// A decision that is this many standard errors from its threshold is settled.
const SURE: f64 = 3.0;
/// How many probes are asked between two estimates.
const BATCH: usize = 8;
/// How many probes have their worth computed exactly, for each that is chosen.
const SHORTLIST: usize = 8;
/// Before any answer, a column's standard deviation as a share of all documents.
const PRIOR_SPREAD: f64 = 0.3;

/// The condition `weights · sizes >= bound`.
struct Condition {
    weights: Vec<f64>,
    bound: f64,
}

/// The next probes to ask about `nodes`; none if every decision is settled or no probe is left.
pub(super) fn most_telling<'t>(
    adjustment: &Adjustment<'t>,
    answers: &BTreeMap<&Probe, Answer>,
    nodes: &[Node],
    thresholds: Thresholds,
) -> Vec<&'t Probe> {
    let mut covariance = Covariance::prior(&adjustment.sizes);
    for rates in answers.keys().filter_map(|probe| adjustment.rates.get(probe)) {
        covariance.observe(rates, adjustment.variance(rates));
    }
    let doubts = nodes.iter().filter_map(|node| doubt(node, adjustment, &covariance, thresholds));
    let closest =
        doubts.min_by(|(a, _), (b, _)| a.total_cmp(b)).filter(|(errors, _)| *errors < SURE);
    let Some((_, condition)) = closest else { return Vec::new() };

    let probes = nodes.iter().flat_map(|node| &adjustment.tree[node.id].probes);
    let unasked: BTreeSet<&Probe> = probes.filter(|probe| !answers.contains_key(probe)).collect();
    let mut candidates: Vec<(&Probe, &[f64], f64)> = unasked
        .into_iter()
        .filter_map(|probe| Some((probe, adjustment.rates.get(probe)?.as_slice())))
        .map(|(probe, rates)| (probe, rates, adjustment.variance(rates)))
        .collect();

    let mut chosen = Vec::new();
    while chosen.len() < BATCH {
        let Some(best) = narrowest(&candidates, &covariance, &condition) else { break };
        let (probe, rates, variance) = candidates.remove(best);
        covariance.observe(rates, variance);
        chosen.push(probe);
    }
    chosen
}

/// The condition that decides a node, and how many standard errors it is from turning.
fn doubt(
    node: &Node,
    adjustment: &Adjustment<'_>,
    covariance: &Covariance,
    thresholds: Thresholds,
) -> Option<(f64, Condition)> {
    let columns = Some(&adjustment.columns[node.id.0]).filter(|columns| !columns.is_empty())?;
    let margin = |share: f64, bound: f64| {
        let mut weights = vec![-share; adjustment.sizes.len()];
        for &at in columns {
            weights[at] += 1.0;
        }
        let condition = Condition { weights, bound };
        let excess = dot(&condition.weights, &adjustment.sizes) - condition.bound;
        (excess / covariance.along(&condition.weights).sqrt(), condition)
    };
    // Both must hold, so the weaker one decides. A threshold of zero always holds.
    let limits = [(thresholds.specificity, 0.0), (0.0, thresholds.coverage)];
    let margins = limits.into_iter().filter(|(share, bound)| share + bound > 0.0);
    let margins = margins.map(|(share, bound)| margin(share, bound));
    let weaker =
        margins.filter(|(errors, _)| errors.is_finite()).min_by(|a, b| a.0.total_cmp(&b.0));
    weaker.map(|(errors, condition)| (errors.abs(), condition))
}

/// The candidate whose answer would take the most from the variance of `condition`.
fn narrowest(
    candidates: &[(&Probe, &[f64], f64)],
    covariance: &Covariance,
    condition: &Condition,
) -> Option<usize> {
    let leverage = covariance.times(&condition.weights);
    let mut shortlist: Vec<(usize, f64)> = (candidates.iter().enumerate())
        .map(|(at, (_, rates, variance))| (at, dot(rates, &leverage).powi(2) / variance))
        .collect();
    shortlist.sort_by(|a, b| b.1.total_cmp(&a.1));
    let exact = shortlist.into_iter().take(SHORTLIST).map(|(at, most)| {
        let (_, rates, variance) = candidates[at];
        (at, most * variance / (variance + covariance.along(rates)))
    });
    exact.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
}

/// The covariance of the sizes, by rows.
struct Covariance(Vec<Vec<f64>>);

impl Covariance {
    fn prior(sizes: &[f64]) -> Self {
        let variance = (PRIOR_SPREAD * sizes.iter().sum::<f64>() + 1.0).powi(2);
        let mut rows = vec![vec![0.0; sizes.len()]; sizes.len()];
        rows.iter_mut().enumerate().for_each(|(at, row)| row[at] = variance);
        Self(rows)
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        self.0.iter().map(|row| dot(row, vector)).collect()
    }

    /// The variance of `weights · sizes`.
    fn along(&self, weights: &[f64]) -> f64 {
        dot(&self.times(weights), weights).max(0.0)
    }

    /// Kalman's update for a count with these rates and this variance. It needs no value, so it
    /// also tells what an answer would be worth before the question is asked.
    fn observe(&mut self, rates: &[f64], variance: f64) {
        let gain = self.times(rates);
        let scale = variance + dot(&gain, rates);
        for (row, factor) in self.0.iter_mut().zip(gain.iter().map(|gain| gain / scale)) {
            row.iter_mut().zip(&gain).for_each(|(cell, gain)| *cell -= factor * gain);
        }
    }
}
