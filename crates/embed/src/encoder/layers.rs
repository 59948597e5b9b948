//! The steps that treat every token alike.

use rten_gemm::{BiasVector, GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::SimdOp;
use rten_tensor::Matrix;
use rten_vecmath::{Normalize, NormalizeOptions, Sum, SumSquareSub};

use crate::EmbedError;
use crate::config::Architecture;
use crate::weights::Weights;

/// Why a multiplication can't fail.
pub(super) const SHAPES_FIT: &str = "shapes are checked when the model is loaded";

/// A linear layer.
pub(super) struct Linear {
    /// Laid out once as the processor's kernel wants it.
    matrix: PackedBMatrix<f32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    /// Loads the named layers as one, with their outputs side by side.
    pub fn load(
        weights: &mut Weights<'_>,
        names: &[String],
        inputs: usize,
        outputs: usize,
    ) -> Result<Self, EmbedError> {
        let (mut rows, mut bias) = (Vec::new(), Vec::new());
        for name in names {
            rows.append(&mut weights.tensor(&format!("{name}.weight"), &[outputs, inputs])?);
            bias.append(&mut weights.tensor(&format!("{name}.bias"), &[outputs])?);
        }
        let matrix = Matrix::from_data([bias.len(), inputs], rows.as_slice());
        Ok(Self { matrix: GemmExecutor::<f32>::new().prepack_b(matrix.transposed()), bias, inputs })
    }

    /// Replaces `output` with the layer's answer to each row of `input`.
    pub fn apply(&self, gemm: &GemmExecutor, input: &[f32], output: &mut Vec<f32>) {
        output.resize(input.len() / self.inputs * self.bias.len(), 0.0);
        self.multiply(gemm, input, output, 0.0);
    }

    /// Adds the layer's answer to `output`, as a residual connection does.
    pub fn add_to(&self, gemm: &GemmExecutor, input: &[f32], output: &mut [f32]) {
        self.multiply(gemm, input, output, 1.0);
    }

    fn multiply(&self, gemm: &GemmExecutor, input: &[f32], output: &mut [f32], kept: f32) {
        let input = Matrix::from_data([input.len() / self.inputs, self.inputs], input);
        let bias = Some(BiasVector::Row(&self.bias));
        let options = GemmOptions { beta: kept, bias, ..GemmOptions::default() };
        gemm.gemm(output, GemmInputA::Unpacked(input), GemmInputB::Packed(&self.matrix), options)
            .expect(SHAPES_FIT);
    }
}

/// Layer normalisation.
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
