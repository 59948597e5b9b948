//! The transformer that turns tokens into vectors.
//!
//! Texts are laid end to end as the rows of one matrix. Only attention needs to know where one
//! ends, so nothing is padded and nothing masked.

mod attention;
mod linear;
mod norm;

use rten_gemm::GemmExecutor;
use rten_simd::SimdUnaryOp;
use rten_vecmath::Gelu;

use crate::EmbedError;
use crate::config::{Config, Family};
use crate::tokenizer::Token;
use crate::weights::{self, Weights};
use attention::Attention;
use linear::{Linear, Workspace};
use norm::LayerNorm;

/// Why a multiplication can't fail.
const SHAPES_FIT: &str = "shapes are checked when the model is loaded";

pub(crate) struct Encoder {
    width: usize,
    words: Vec<f32>,
    /// What is added to a word at each position of a text.
    positions: Vec<f32>,
    norm: LayerNorm,
    attention: Attention,
    layers: Vec<Layer>,
}

struct Layer {
    /// Queries, keys and values, side by side.
    project: Linear,
    mix: Linear,
    mixed_norm: LayerNorm,
    expand: Linear,
    contract: Linear,
    norm: LayerNorm,
}

impl Encoder {
    /// Loads an encoder of texts whose tokens go up to `greatest`.
    pub fn load(
        weights: &mut Weights<'_>,
        config: &Config,
        greatest: Token,
    ) -> Result<Self, EmbedError> {
        let (family, architecture) = (config.family, &config.architecture);
        let width = architecture.width;
        let words = weights.table(weights::WORDS, greatest as usize + 1, width)?;
        let mut positions = weights
            .table("embeddings.position_embeddings.weight", architecture.positions, width)?
            .split_off(family.first_position() * width);
        if family != Family::Mpnet {
            // Every token is of the first type, so that is folded into the positions.
            let types = weights.table("embeddings.token_type_embeddings.weight", 1, width)?;
            for (position, kind) in positions.iter_mut().zip(types[..width].iter().cycle()) {
                *position += kind;
            }
        }
        Ok(Self {
            width,
            words,
            positions,
            norm: LayerNorm::load(weights, "embeddings.LayerNorm", architecture)?,
            attention: Attention::load(weights, config)?,
            layers: (0..architecture.layers)
                .map(|number| Layer::load(weights, config, number))
                .collect::<Result<_, _>>()?,
        })
    }

    /// One row for each token of each text.
    pub fn run(&self, texts: &[Vec<Token>]) -> Vec<f32> {
        let (gemm, width) = (GemmExecutor::new(), self.width);
        let mut state = Vec::with_capacity(texts.iter().map(Vec::len).sum::<usize>() * width);
        for text in texts {
            for (&token, position) in text.iter().zip(self.positions.chunks_exact(width)) {
                let word = &self.words[token as usize * width..][..width];
                state.extend(word.iter().zip(position).map(|(word, position)| word + position));
            }
        }
        self.norm.apply(&mut state);

        let (mut projected, mut expanded) = (Vec::new(), Vec::new());
        let mut workspace = Workspace::default();
        let mut attended = vec![0.0; state.len()];
        for layer in &self.layers {
            layer.project.apply(&mut workspace, &state, &mut projected);
            self.attention.apply(&gemm, texts.iter().map(Vec::len), &projected, &mut attended);
            layer.mix.add_to(&mut workspace, &attended, &mut state);
            layer.mixed_norm.apply(&mut state);

            layer.expand.apply(&mut workspace, &state, &mut expanded);
            Gelu {}.map_mut(&mut expanded);
            layer.contract.add_to(&mut workspace, &expanded, &mut state);
            layer.norm.apply(&mut state);
        }
        state
    }
}

impl Layer {
    fn load(weights: &mut Weights<'_>, config: &Config, number: usize) -> Result<Self, EmbedError> {
        let [query, key, value, mix, mixed_norm] = match config.family {
            Family::Bert | Family::Roberta => {
                ["self.query", "self.key", "self.value", "output.dense", "output.LayerNorm"]
            }
            Family::Mpnet => ["attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm"],
        }
        .map(|part| format!("encoder.layer.{number}.attention.{part}"));
        let [expand, contract, norm] = ["intermediate.dense", "output.dense", "output.LayerNorm"]
            .map(|part| format!("encoder.layer.{number}.{part}"));
        let architecture = &config.architecture;
        let (width, inner) = (architecture.width, architecture.inner_width);
        Ok(Self {
            project: Linear::load(weights, &[query, key, value], width, width)?,
            mix: Linear::load(weights, &[mix], width, width)?,
            mixed_norm: LayerNorm::load(weights, &mixed_norm, architecture)?,
            expand: Linear::load(weights, &[expand], width, inner)?,
            contract: Linear::load(weights, &[contract], inner, width)?,
            norm: LayerNorm::load(weights, &norm, architecture)?,
        })
    }
}
