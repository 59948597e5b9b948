//! Self-attention: each token takes a weighted mean of the tokens of its own text.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::Softmax;

use super::SHAPES_FIT;
use crate::EmbedError;
use crate::config::{Config, Family};
use crate::weights::Weights;

/// The classes of distance that MPNet has a bias for, half of them in each direction.
const BUCKETS: usize = 32;

pub(super) struct Attention {
    width: usize,
    heads: usize,
    /// The most tokens in a text.
    length: usize,
    /// For each head, a bias for each offset from `-length` to `length`. Only MPNet has any.
    offset_biases: Vec<Vec<f32>>,
}

impl Attention {
    pub fn load(weights: &mut Weights<'_>, config: &Config) -> Result<Self, EmbedError> {
        let (heads, length) = (config.architecture.heads, config.length);
        let mut offset_biases = Vec::new();
        if config.family == Family::Mpnet {
            let table =
                weights.tensor("encoder.relative_attention_bias.weight", &[BUCKETS, heads])?;
            let behind = (0..=length).rev().map(bucket);
            let buckets = behind.chain((1..=length).map(|ahead| BUCKETS / 2 + bucket(ahead)));
            offset_biases.extend((0..heads).map(|head| {
                buckets.clone().map(|bucket| table[bucket * heads + head]).collect::<Vec<_>>()
            }));
        }
        Ok(Self { width: config.architecture.width, heads, length, offset_biases })
    }

    /// Fills `output` from `projected`, whose rows hold a query, a key and a value each.
    #[expect(clippy::cast_precision_loss, reason = "a head has a few dozen numbers")]
    pub fn apply(
        &self,
        gemm: &GemmExecutor,
        lengths: impl Iterator<Item = usize>,
        projected: &[f32],
        output: &mut [f32],
    ) {
        let (width, size) = (self.width, self.width / self.heads);
        let scale = (size as f32).sqrt().recip();
        let (mut shares, mut means) = (Vec::new(), Vec::new());
        let mut first = 0;
        for tokens in lengths {
            shares.resize(tokens * tokens, 0.0);
            means.resize(tokens * size, 0.0);
            for head in 0..self.heads {
                let [queries, keys, values] = [0, 1, 2].map(|part| {
                    let data = &projected[(3 * first + part) * width + head * size..];
                    Matrix::from_slice_with_strides([tokens, size], data, [3 * width, 1])
                        .expect(SHAPES_FIT)
                });
                multiply(gemm, &mut shares, queries, keys.transposed(), scale);
                for (token, row) in shares.chunks_exact_mut(tokens).enumerate() {
                    if let Some(biases) = self.offset_biases.get(head) {
                        for (share, bias) in row.iter_mut().zip(&biases[self.length - token..]) {
                            *share += bias;
                        }
                    }
                    Softmax::new_mut(row).dispatch();
                }
                let shares = Matrix::from_data([tokens, tokens], shares.as_slice());
                multiply(gemm, &mut means, shares, values, 1.0);
                let rows = output[first * width..].chunks_exact_mut(width);
                for (row, mean) in rows.zip(means.chunks_exact(size)) {
                    row[head * size..][..size].copy_from_slice(mean);
                }
            }
            first += tokens;
        }
    }
}

fn multiply(gemm: &GemmExecutor, output: &mut [f32], a: Matrix<'_>, b: Matrix<'_>, alpha: f32) {
    let options = GemmOptions { alpha, ..GemmOptions::default() };
    gemm.gemm(output, GemmInputA::Unpacked(a), GemmInputB::Unpacked(b), options).expect(SHAPES_FIT);
}

/// Distances below 8 have a bucket each. From there on, two buckets span each doubling.
fn bucket(distance: usize) -> usize {
    match distance {
        ..8 => distance,
        _ => (2 + distance.pow(2).ilog2() as usize).min(BUCKETS / 2 - 1),
    }
}
