//! Logistic regression with an L2 penalty, by Newton's method.

const STEPS: usize = 9;

/// The features of one case, whether it is a positive one, and how much it counts.
pub struct Example<const N: usize> {
    pub features: [f32; N],
    pub is_positive: bool,
    pub weight: f64,
}

/// The weights under which the examples are likeliest.
#[expect(clippy::cast_possible_truncation, reason = "a few digits are enough")]
pub fn fit<const N: usize>(examples: &[&Example<N>], penalty: f64) -> [f32; N] {
    let mut weights = [0.0; N];
    for _ in 0..STEPS {
        let (mut gradient, mut hessian) = (weights.map(|it| penalty * it), vec![[0.0; N]; N]);
        hessian.iter_mut().enumerate().for_each(|(at, row)| row[at] = penalty);
        for example in examples {
            let features = example.features.map(f64::from);
            let odds: f64 = weights.iter().zip(features).map(|(weight, it)| weight * it).sum();
            let chance = (1.0 + (-odds).exp()).recip();
            let error = example.weight * (chance - f64::from(example.is_positive));
            let curvature = example.weight * chance * (1.0 - chance);
            for (at, value) in features.into_iter().enumerate().filter(|(_, it)| *it != 0.0) {
                gradient[at] += error * value;
                add_scaled(&mut hessian[at], &features, curvature * value);
            }
        }
        add_scaled(&mut weights, &solve(hessian, gradient), -1.0);
    }
    weights.map(|weight| weight as f32)
}

/// Gauss-Jordan elimination. The matrix is positive definite, so it needs no pivoting.
fn solve<const N: usize>(mut matrix: Vec<[f64; N]>, mut right: [f64; N]) -> [f64; N] {
    for pivot in 0..N {
        let pivot_row = matrix[pivot];
        for row in (0..N).filter(|&row| row != pivot) {
            let factor = matrix[row][pivot] / pivot_row[pivot];
            add_scaled(&mut matrix[row], &pivot_row, -factor);
            right[row] -= factor * right[pivot];
        }
    }
    std::array::from_fn(|at| right[at] / matrix[at][at])
}

fn add_scaled<const N: usize>(sums: &mut [f64; N], values: &[f64; N], factor: f64) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_weights_are_the_log_odds_of_the_examples() {
        let examples = [(0.0, true, 1.0), (0.0, false, 3.0), (1.0, true, 3.0), (1.0, false, 1.0)]
            .map(|(value, is_positive, weight)| Example {
                features: [1.0, value],
                is_positive,
                weight,
            });
        let [bias, weight] = fit(&examples.each_ref(), 1e-9);
        assert!((bias + 3f32.ln()).abs() < 1e-4 && (weight - 9f32.ln()).abs() < 1e-4);
    }
}
