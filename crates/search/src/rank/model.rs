//! The learned part of ranking: the weights of the signals, and the calibration of confidence.

use std::fmt;
use std::sync::LazyLock;

use super::SIGNALS;
use crate::recommend::coverage;

/// A value or a weight for each of [`SIGNALS`].
pub type Signals = [f32; SIGNALS.len()];

/// The query lengths, in words, at which weights are fitted. Between them a weight is interpolated.
pub const KNOTS: [f32; 3] = [1.0, 6.0, 36.0];

/// The log-odds of the first hit count up to this. Past it, a hit is no likelier to be right.
const MAX_LOG_ODDS: f32 = 8.0;

/// The weights that `cargo xtask fit` learns. As text, each line has a table, a name and numbers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// For each of [`KNOTS`], the weights where there are no sentence vectors.
    pub lexical: [Signals; KNOTS.len()],
    /// The same where there are.
    pub semantic: [Signals; KNOTS.len()],
    /// The coefficients of a logistic regression on [`ConfidenceInputs`].
    pub confidence: ConfidenceInputs,
}

/// What the chance that a first hit is right is worked out from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ConfidenceInputs(pub [f32; 3]);

/// A line of a model's text that can't be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {0} of the model is not a table, a name and three numbers")]
pub struct ModelError(usize);

/// The scoring function.
#[must_use]
pub fn score(boost: f32, signals: &Signals, weights: &Signals) -> f32 {
    boost * signals.iter().zip(weights).map(|(value, weight)| value * weight).sum::<f32>()
}

/// The share of each of [`KNOTS`] in the weights for a query of this length.
#[must_use]
#[expect(clippy::cast_precision_loss, reason = "a logarithm needs few digits")]
pub fn interpolation(length: usize) -> [f32; KNOTS.len()] {
    let length = (length as f32).clamp(KNOTS[0], KNOTS[KNOTS.len() - 1]);
    let upper = KNOTS.partition_point(|&knot| knot < length).max(1);
    let share = (length / KNOTS[upper - 1]).ln() / (KNOTS[upper] / KNOTS[upper - 1]).ln();
    let mut shares = [0.0; KNOTS.len()];
    (shares[upper - 1], shares[upper]) = (1.0 - share, share);
    shares
}

impl ConfidenceInputs {
    /// The inputs for a post with these `scores`, best first, and this coverage by the sites.
    ///
    /// Scores are fitted as the logits of a softmax over the candidates. So they give the odds of
    /// the first against all others, among which stands "no page", with a score of 0.
    #[must_use]
    pub fn new(mut scores: impl Iterator<Item = f32>, coverage: f32) -> Self {
        let best = scores.next().unwrap_or(0.0);
        let others: f32 = scores.chain([0.0]).map(|score| (score - best).exp()).sum();
        Self([1.0, (-others.ln()).min(MAX_LOG_ODDS), coverage])
    }

    /// The chance that the first hit is right, by these coefficients.
    #[must_use]
    pub fn chance(&self, coefficients: &Self) -> f32 {
        let log_odds: f32 = self.0.iter().zip(coefficients.0).map(|(input, it)| input * it).sum();
        let (chance, [.., coverage]) = (1.0 / (1.0 + (-log_odds).exp()), self.0);
        // On a small site a chance match has no rival, so its odds are high.
        if coverage > coverage::ENOUGH { chance } else { chance.min(coverage) }
    }
}

impl Model {
    /// The model that searches use.
    ///
    /// # Panics
    /// If `model.txt` can't be read, which a test rules out.
    #[must_use]
    pub fn built_in() -> &'static Self {
        static MODEL: LazyLock<Model> =
            LazyLock::new(|| Model::parse(include_str!("model.txt")).expect("the model is valid"));
        &MODEL
    }

    /// The weights for a query of so many words.
    #[must_use]
    pub fn weights(&self, length: usize, has_vectors: bool) -> Signals {
        let (table, shares) =
            (if has_vectors { &self.semantic } else { &self.lexical }, interpolation(length));
        std::array::from_fn(|at| {
            table.iter().zip(shares).map(|(knot, share)| knot[at] * share).sum()
        })
    }

    /// Reads what [`Model::fmt`](fmt::Display::fmt) writes. A signal that has no line has no weight,
    /// and a line that has no signal is passed over, so signals can come and go between fits.
    ///
    /// # Errors
    /// At the first line that is malformed.
    pub fn parse(text: &str) -> Result<Self, ModelError> {
        let mut model = Self::default();
        for (number, line) in (1..).zip(text.lines()).filter(|it| !it.1.starts_with('#')) {
            let mut words = line.split_whitespace();
            let (table, name) = (words.next(), words.next());
            let numbers: Option<Vec<f32>> = words.map(decimal).collect();
            let numbers: [f32; 3] =
                numbers.and_then(|it| it.try_into().ok()).ok_or(ModelError(number))?;
            let table = match table {
                Some("lexical") => &mut model.lexical,
                Some("semantic") => &mut model.semantic,
                Some("confidence") => {
                    model.confidence = ConfidenceInputs(numbers);
                    continue;
                }
                _ => return Err(ModelError(number)),
            };
            if let Some(at) = SIGNALS.iter().position(|signal| Some(signal.name) == name) {
                table.iter_mut().zip(numbers).for_each(|(knot, weight)| knot[at] = weight);
            }
        }
        Ok(model)
    }
}

/// A number such as `-1.61`. The standard parser would add 12 kB of tables to a static bundle.
#[expect(clippy::cast_precision_loss, reason = "a weight has few digits")]
fn decimal(text: &str) -> Option<f32> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let digits: i32 = [whole, fraction].concat().parse().ok()?;
    Some(digits as f32 / fraction.bytes().fold(1.0, |scale, _| scale * 10.0))
}

impl fmt::Display for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [short, medium, long] = KNOTS;
        writeln!(f, "# Written by `cargo xtask fit --write`.")?;
        writeln!(f, "# Each signal's weight for a query of {short}, {medium} and {long} words.")?;
        let line = |table: &str, name: &str, [a, b, c]: [f32; 3]| {
            format!("{table:<11}{name:<16}{a:>7.2}{b:>7.2}{c:>7.2}")
        };
        for (name, table, has_vectors) in
            [("lexical", &self.lexical, false), ("semantic", &self.semantic, true)]
        {
            for (at, signal) in
                SIGNALS.iter().enumerate().filter(|it| has_vectors || !it.1.is_semantic)
            {
                writeln!(f, "{}", line(name, signal.name, table.map(|knot| knot[at])))?;
            }
        }
        writeln!(
            f,
            "# The intercept, and the coefficients of the first hit's log-odds and of coverage."
        )?;
        writeln!(f, "{}", line("confidence", "logistic", self.confidence.0))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_model_is_as_the_fit_wrote_it_and_has_no_negative_weight() {
        let model = Model::built_in();
        assert_eq!(model.to_string(), include_str!("model.txt"));
        assert!(model.lexical.iter().chain(&model.semantic).flatten().all(|&weight| weight >= 0.0));
    }

    #[test]
    fn weights_change_smoothly_with_the_length_of_the_query() {
        for length in 0..100 {
            let (here, next) = (interpolation(length), interpolation(length + 1));
            assert!((here.iter().sum::<f32>() - 1.0).abs() < 1e-5);
            assert!(here.iter().zip(next).all(|(a, b)| (a - b).abs() < 0.4));
        }
    }
}
