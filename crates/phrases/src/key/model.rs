//! How likely a candidate is to be a keyphrase of its page.

use std::sync::LazyLock;

use super::Candidate;
use super::features::{FEATURES, Features};

/// Lines of a feature's name and its weight, as `cargo xtask fit-keyphrases` writes them.
const WEIGHTS: &str = include_str!("../../data/weights.txt");

static FITTED: LazyLock<Model> = LazyLock::new(|| {
    let weight = |name: &str| {
        WEIGHTS.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(' ')?.parse().ok())
    };
    Model(std::array::from_fn(|at| weight(FEATURES[at]).unwrap_or(0.0)))
});

/// A logistic model: the weight of each of [`FEATURES`].
#[derive(Clone, Copy, Debug)]
pub struct Model(pub Features);

/// The model that was fitted to the keyphrases of abstracts, papers and news.
impl Default for Model {
    fn default() -> Self {
        *FITTED
    }
}

impl Model {
    /// The chance that a candidate is a keyphrase.
    pub(super) fn probability(&self, candidate: &Candidate, features: &Features) -> f32 {
        let odds: f32 = self.0.iter().zip(features).map(|(weight, value)| weight * value).sum();
        (1.0 + (-odds - markup(candidate)).exp()).recip()
    }
}

/// The log odds that the structure of a web page adds. The sets that the model is fitted to have no headings and
/// no one-word titles, so these weights are set by judgment.
fn markup(candidate: &Candidate) -> f32 {
    let is_subject = candidate.in_title && candidate.first.len() == 1 && candidate.whole >= 3.0;
    0.6 * f32::from(candidate.in_heading) + 0.8 * f32::from(is_subject && candidate.in_heading)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fitted_weights_are_those_of_the_features() {
        let names = WEIGHTS.lines().filter(|line| !line.starts_with('#'));
        assert_eq!(names.map(|line| line.split(' ').next().unwrap()).collect::<Vec<_>>(), FEATURES);
    }
}
