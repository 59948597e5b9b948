//! Learning to rank with a listwise softmax loss, and calibrating confidence by logistic regression.
//!
//! Both are fitted by Newton's method. No weight of a signal may be negative, so that more of a
//! signal never lowers a score and every score can be multiplied by a boost.
#![expect(clippy::cast_possible_truncation, reason = "the model is single precision")]

use trawline_search::{
    ConfidenceInputs, KNOTS, Model, SIGNALS, Signals, TrainingSample, interpolation,
};

use super::first_hit;
use super::sets::Set;

const COUNT: usize = SIGNALS.len();
/// A set of this many queries counts for half as much as a very large one.
const HALF_WEIGHT_QUERIES: f64 = 100.0;
/// The penalty on a lexical weight's size, and on a semantic weight's distance from the lexical one.
const RIDGE: (f64, f64) = (3e-5, 5e-4);
/// The penalty on the difference between a signal's weights at neighbouring knots.
const SMOOTHING: f64 = 1e-3;
/// Judgments are incomplete, so many queries can't be won. A query counts for less once the chance
/// of its relevant pages is below this, which keeps such queries from flattening the weights.
const NOISE: f64 = 0.2;
const MAX_STEPS: usize = 60;
/// A fit ends when no weight moves by more than this, which is the precision of the model's text.
const TOLERANCE: f64 = 0.01;
/// No weight moves further in one step, as Newton's method can overshoot when far from the answer.
const MAX_MOVE: f64 = 2.0;

type Table = [Signals; KNOTS.len()];

/// The model that `sets` give. It keeps the semantic weights of `start` if no set has vectors.
pub fn model(sets: &[&Set], start: &Model) -> Model {
    let samples = |is_semantic: bool| -> Vec<(&TrainingSample, f64)> {
        let own = sets.iter().filter(|set| set.is_semantic == is_semantic && set.trains_ranking());
        let weighted = own.flat_map(|set| set.samples.iter().map(|it| (it, weight(set))));
        let is_usable = |it: &TrainingSample| {
            it.semantic == is_semantic && it.candidates.iter().any(|it| it.grade > 0.0)
        };
        weighted.filter(|it| is_usable(it.0)).collect()
    };
    let mut model = start.clone();
    model.lexical = ranking(&samples(false), &start.lexical, &Table::default());
    let semantic = samples(true);
    if !semantic.is_empty() {
        model.semantic = ranking(&semantic, &start.semantic, &model.lexical);
    }
    let posts = sets.iter().filter(|set| set.kind.is_post() && set.sample.is_none());
    let outcomes =
        posts.flat_map(|set| set.samples.iter().map(|it| (first_hit(it, &model), weight(set))));
    model.confidence = confidence(&outcomes.collect::<Vec<_>>());
    model
}

fn weight(set: &Set) -> f64 {
    1.0 / (set.samples.len() as f64 + HALF_WEIGHT_QUERIES)
}

/// The weights under which relevant candidates are likeliest, drawn towards those of `prior`.
fn ranking(samples: &[(&TrainingSample, f64)], start: &Table, prior: &Table) -> Table {
    let flat = |table: &Table| table.iter().flatten().map(|&it| f64::from(it)).collect::<Vec<_>>();
    let (prior, total) = (flat(prior), samples.iter().map(|it| it.1).sum::<f64>());
    let fitted = minimise(flat(start), 0.0, |weights, local| {
        for &(sample, weight) in samples {
            add_softmax_loss(local, sample, weights, weight / total);
        }
        for (at, (weight, prior)) in weights.iter().zip(&prior).enumerate() {
            local.add_square(
                &[(at, 1.0)],
                weight - prior,
                if *prior > 0.0 { RIDGE.1 } else { RIDGE.0 },
            );
            if let Some(next) = weights.get(at + COUNT) {
                local.add_square(&[(at, 1.0), (at + COUNT, -1.0)], weight - next, SMOOTHING);
            }
        }
    });
    std::array::from_fn(|knot| std::array::from_fn(|at| fitted[knot * COUNT + at] as f32))
}

/// Adds `-ln(p + NOISE)`, for the chance `p` that a softmax over the scores picks a relevant candidate.
fn add_softmax_loss(local: &mut Quadratic, sample: &TrainingSample, all: &[f64], weight: f64) {
    let shares = interpolation(sample.length).map(f64::from);
    let weights: [f64; COUNT] = std::array::from_fn(|at| {
        shares.iter().enumerate().map(|(knot, it)| it * all[knot * COUNT + at]).sum()
    });
    let values: Vec<[f64; COUNT]> = sample
        .candidates
        .iter()
        .map(|it| it.signals.map(|value| f64::from(value * it.boost)))
        .collect();
    let scores: Vec<f64> =
        values.iter().map(|it| it.iter().zip(weights).map(|(a, b)| a * b).sum()).collect();
    let best = scores.iter().copied().fold(f64::MIN, f64::max);
    let odds: Vec<f64> = scores.iter().map(|score| (score - best).exp()).collect();
    let is_relevant = |at: usize| f64::from(sample.candidates[at].grade > 0.0);
    let (sum, relevant) = odds
        .iter()
        .enumerate()
        .fold((0.0, 0.0), |(sum, relevant), (at, it)| (sum + it, relevant + it * is_relevant(at)));

    let (mut mean, mut relevant_mean, mut moments) =
        ([0.0; COUNT], [0.0; COUNT], [[0.0; COUNT]; COUNT]);
    for (at, values) in values.iter().enumerate() {
        for (a, value) in values.iter().enumerate() {
            mean[a] += odds[at] / sum * value;
            relevant_mean[a] += odds[at] * is_relevant(at) / relevant * value;
            moments[a]
                .iter_mut()
                .zip(values)
                .for_each(|(it, other)| *it += odds[at] / sum * value * other);
        }
    }
    let chance = relevant / sum;
    let weight = weight * chance / (chance + NOISE) * (1.0 + NOISE);
    let used = || shares.iter().enumerate().filter(|it| *it.1 > 0.0);
    for ((knot, share), a) in used().flat_map(|it| (0..COUNT).map(move |a| (it, a))) {
        local.gradient[knot * COUNT + a] += weight * share * (mean[a] - relevant_mean[a]);
        for ((other, its_share), b) in used().flat_map(|it| (0..COUNT).map(move |b| (it, b))) {
            local.hessian[knot * COUNT + a][other * COUNT + b] +=
                weight * share * its_share * (moments[a][b] - mean[a] * mean[b]);
        }
    }
}

fn confidence(outcomes: &[((ConfidenceInputs, bool), f64)]) -> ConfidenceInputs {
    let fitted = minimise(vec![0.0; 3], f64::MIN, |coefficients, local| {
        for &((inputs, is_right), weight) in outcomes {
            let inputs: [_; 3] = std::array::from_fn(|at| (at, f64::from(inputs.0[at])));
            let log_odds: f64 = inputs.iter().map(|&(at, input)| coefficients[at] * input).sum();
            let chance = 1.0 / (1.0 + (-log_odds).exp());
            let variance = (chance * (1.0 - chance)).max(1e-9);
            local.add_square(&inputs, (chance - f64::from(is_right)) / variance, weight * variance);
        }
    });
    ConfidenceInputs(std::array::from_fn(|at| fitted[at] as f32))
}

/// The second-order approximation of a loss at one point.
struct Quadratic {
    gradient: Vec<f64>,
    hessian: Vec<Vec<f64>>,
}

impl Quadratic {
    /// Adds `weight / 2` times the square of a linear function, given its slopes and its value here.
    fn add_square(&mut self, slopes: &[(usize, f64)], value: f64, weight: f64) {
        for &(a, slope) in slopes {
            self.gradient[a] += weight * slope * value;
            for &(b, other) in slopes {
                self.hessian[a][b] += weight * slope * other;
            }
        }
    }
}

/// Projected Newton: each step minimises the approximation by coordinate descent, within bounds.
fn minimise(
    mut point: Vec<f64>,
    least: f64,
    approximate: impl Fn(&[f64], &mut Quadratic),
) -> Vec<f64> {
    const SWEEPS: usize = 400;
    let size = point.len();
    for _ in 0..MAX_STEPS {
        let mut local =
            Quadratic { gradient: vec![0.0; size], hessian: vec![vec![0.0; size]; size] };
        approximate(&point, &mut local);
        let mut step = vec![0.0; size];
        for at in (0..SWEEPS).flat_map(|_| 0..size) {
            let row = &local.hessian[at];
            let slope = local.gradient[at] + row.iter().zip(&step).map(|(a, b)| a * b).sum::<f64>();
            step[at] = (step[at] - slope / row[at].max(1e-12)).max(least - point[at]);
        }
        let longest = step.iter().fold(0.0, |longest: f64, it| longest.max(it.abs()));
        let scale = (MAX_MOVE / longest).min(1.0);
        point.iter_mut().zip(step).for_each(|(it, by)| *it = (*it + scale * by).max(least));
        if longest < TOLERANCE {
            break;
        }
    }
    point
}

#[cfg(test)]
mod tests {
    use trawline_search::TrainingCandidate;

    use super::*;

    #[test]
    fn a_signal_that_tells_gets_weight_and_one_that_misleads_gets_none() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut candidate = |grade: f32| {
            let mut signals = Signals::default();
            signals[..2].copy_from_slice(&[rng.f32() + grade / 2.0, rng.f32() - grade / 2.0]);
            TrainingCandidate {
                id: String::new(),
                address: None,
                signals,
                boost: 1.0,
                grade: grade.into(),
            }
        };
        let sample = |_| {
            let candidates = [0.0, 1.0, 0.0, 0.0].map(&mut candidate).into();
            TrainingSample { length: 6, semantic: false, coverage: 1.0, candidates }
        };
        let samples: Vec<_> = (0..200).map(sample).collect();
        let weighted: Vec<_> = samples.iter().map(|it| (it, 1.0)).collect();
        let [_, weights, _] = ranking(&weighted, &Table::default(), &Table::default());
        assert!(weights[0] > 3.0 && weights[1] == 0.0, "{weights:?}");
    }

    #[test]
    fn confidence_is_the_share_of_like_hits_that_were_right() {
        let inputs = |odds| ConfidenceInputs([1.0, odds, 1.0]);
        let outcomes = (0..10).flat_map(|n| [(inputs(0.0), n < 3), (inputs(2.0), n < 9)]);
        let fitted = confidence(&outcomes.map(|it| (it, 1.0)).collect::<Vec<_>>());
        assert!((inputs(0.0).chance(&fitted) - 0.3).abs() < 0.01);
        assert!((inputs(2.0).chance(&fitted) - 0.9).abs() < 0.01);
    }
}
