//! Layer normalisation.

use rten_simd::SimdOp;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::EmbedError;
use crate::config::Architecture;
use crate::weights::Weights;

pub(super) struct LayerNorm {
    scale: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl LayerNorm {
    pub fn load(
        weights: &mut Weights<'_>,
        name: &str,
        architecture: &Architecture,
    ) -> Result<Self, EmbedError> {
        Ok(Self {
            scale: weights.tensor(&format!("{name}.weight"), &[architecture.width])?,
            bias: weights.tensor(&format!("{name}.bias"), &[architecture.width])?,
            epsilon: architecture.epsilon,
        })
    }

    #[expect(clippy::cast_precision_loss, reason = "a row has a few hundred numbers")]
    pub fn apply(&self, rows: &mut [f32]) {
        let width = self.scale.len();
        for row in rows.chunks_exact_mut(width) {
            let mean = Sum::new(row).dispatch() / width as f32;
            let variance = SumSquareSub::new(row, mean).dispatch() / width as f32;
            let options = NormalizeOptions {
                pre_scale_bias: mean,
                scale: (variance + self.epsilon).sqrt().recip(),
                element_scale: Some(&self.scale),
                bias: 0.0,
                element_bias: Some(&self.bias),
            };
            Normalize::new_mut(row, options).dispatch();
        }
    }
}
