//! Linear layers, with dynamic quantisation to eight bits.
//!
//! Each output's weights have a scale, and so has each token's input. A token is thus rounded in
//! the same way whatever shares its batch.

use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmOptions, PackedBMatrix};
use rten_simd::{Isa, SimdOp};
use rten_tensor::Matrix;

use super::SHAPES_FIT;
use crate::EmbedError;
use crate::weights::Weights;

/// The kernels take unsigned inputs, in which this stands for zero.
const ZERO_POINT: u8 = 128;

/// The kernel and the buffers of one thread's multiplications.
#[derive(Default)]
pub(super) struct Workspace {
    gemm: GemmExecutor<u8, i8, i32>,
    inputs: Vec<u8>,
    input_scales: Vec<f32>,
    products: Vec<i32>,
}

/// A linear layer.
pub(super) struct Linear {
    /// Laid out once as the processor's kernel wants it.
    matrix: PackedBMatrix<i8>,
    scales: Vec<f32>,
    /// What the zero point adds to each product.
    offsets: Vec<i32>,
    bias: Vec<f32>,
    inputs: usize,
}

impl Linear {
    /// Loads the named layers as one, with their outputs side by side.
    #[expect(clippy::cast_possible_truncation, reason = "the weights are scaled to fit")]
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
        let gemm = GemmExecutor::<u8, i8, i32>::new();
        // Without VNNI, x86 adds two products in 16 bits, which leaves the weights seven.
        let greatest = if gemm.may_saturate() { 63.0 } else { 127.0 };
        let (mut quantised, mut scales, mut offsets) = (Vec::new(), Vec::new(), Vec::new());
        for row in rows.chunks_exact(inputs) {
            let scale = magnitude(row) / greatest;
            quantised.extend(row.iter().map(|&weight| round(weight / scale) as i8));
            let sum: i32 = quantised[scales.len() * inputs..].iter().copied().map(i32::from).sum();
            offsets.push(sum * i32::from(ZERO_POINT));
            scales.push(scale);
        }
        let matrix = Matrix::from_data([bias.len(), inputs], quantised.as_slice());
        Ok(Self { matrix: gemm.prepack_b(matrix.transposed()), scales, offsets, bias, inputs })
    }

    /// Replaces `output` with the layer's answer to each row of `input`.
    pub fn apply(&self, workspace: &mut Workspace, input: &[f32], output: &mut Vec<f32>) {
        output.clear();
        output.resize(input.len() / self.inputs * self.bias.len(), 0.0);
        self.add_to(workspace, input, output);
    }

    /// Adds the layer's answer to `output`, as a residual connection does.
    pub fn add_to(&self, workspace: &mut Workspace, input: &[f32], output: &mut [f32]) {
        Multiplication { layer: self, workspace, input, output }.dispatch();
    }
}

/// [`Linear::add_to`], compiled for each instruction set so that its loops are vectorised.
struct Multiplication<'a> {
    layer: &'a Linear,
    workspace: &'a mut Workspace,
    input: &'a [f32],
    output: &'a mut [f32],
}

impl SimdOp for Multiplication<'_> {
    type Output = ();

    #[inline(always)]
    #[expect(clippy::inline_always, reason = "only inlined code gets the caller's instructions")]
    #[expect(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "inputs fit")]
    #[expect(clippy::cast_precision_loss, reason = "the inputs had fewer digits")]
    fn eval<I: Isa>(self, _: I) {
        let Self { layer, workspace, input, output } = self;
        let Workspace { gemm, inputs, input_scales, products } = workspace;
        inputs.resize(input.len(), 0);
        input_scales.clear();
        let rows = input.chunks_exact(layer.inputs).zip(inputs.chunks_exact_mut(layer.inputs));
        for (row, quantised) in rows {
            let scale = magnitude(row) / 127.0;
            let inverse = scale.recip();
            for (byte, value) in quantised.iter_mut().zip(row) {
                *byte = (round(value * inverse) as u8).wrapping_add(ZERO_POINT);
            }
            input_scales.push(scale);
        }

        let rows = Matrix::from_data([input_scales.len(), layer.inputs], inputs.as_slice());
        let (rows, weights) = (GemmInputA::Unpacked(rows), GemmInputB::Packed(&layer.matrix));
        products.resize(output.len(), 0);
        gemm.gemm(products, rows, weights, GemmOptions::default()).expect(SHAPES_FIT);

        let width = layer.bias.len();
        let (scales, offsets) = (&layer.scales[..width], &layer.offsets[..width]);
        let bias = layer.bias.as_slice();
        let rows = output.chunks_exact_mut(width).zip(products.chunks_exact(width));
        for ((row, products), &scale) in rows.zip(input_scales.iter()) {
            for at in 0..width {
                let product = products[at].wrapping_sub(offsets[at]) as f32;
                row[at] += product * scale * scales[at] + bias[at];
            }
        }
    }
}

/// The greatest absolute value, which is never zero. Comparing bits vectorises, unlike `f32::max`.
#[inline]
fn magnitude(values: &[f32]) -> f32 {
    let bits = values.iter().fold(0, |greatest, value| value.abs().to_bits().max(greatest));
    f32::from_bits(bits).max(1e-12)
}

/// The nearest integer to a small value. Adding 1.5 × 2^23 leaves it in the low bits, and unlike a
/// saturating cast that vectorises.
#[inline]
fn round(value: f32) -> i32 {
    const SHIFT: f32 = 12_582_912.0;
    (value + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()).cast_signed()
}
