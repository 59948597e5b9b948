//! What a model says about itself: the shape of its network, and how to use it on sentences.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::EmbedError;
use crate::files::{self, Files};

/// Attention grows with the square of a text's length, and a section seldom needs more.
const MAX_TOKENS: usize = 512;

pub(crate) struct Config {
    pub family: Family,
    pub architecture: Architecture,
    pub pooling: Pooling,
    /// Whether the tokens of a prompt are pooled with those of its text.
    pub pools_prompt: bool,
    /// The most tokens of a text that are read, with the two that open and close it.
    pub length: usize,
    pub lowercase: bool,
    /// False only for a model whose vectors are meant to be compared by their raw dot product.
    pub normalise: bool,
    pub query_prompt: String,
    pub passage_prompt: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Family {
    Bert,
    Roberta,
    Mpnet,
}

impl Family {
    /// The row of the position table for a text's first token. Two families skip their padding.
    pub fn first_position(self) -> usize {
        match self {
            Self::Bert => 0,
            Self::Roberta | Self::Mpnet => 2,
        }
    }
}

/// Which vector stands for a whole text.
#[derive(Clone, Copy)]
pub(crate) enum Pooling {
    Mean,
    FirstToken,
    Max,
}

#[derive(Deserialize)]
pub(crate) struct Architecture {
    #[serde(rename = "hidden_size")]
    pub width: usize,
    #[serde(rename = "intermediate_size")]
    pub inner_width: usize,
    #[serde(rename = "num_attention_heads")]
    pub heads: usize,
    #[serde(rename = "num_hidden_layers")]
    pub layers: usize,
    #[serde(rename = "max_position_embeddings")]
    pub positions: usize,
    #[serde(rename = "layer_norm_eps")]
    pub epsilon: f32,
}

#[derive(Deserialize)]
struct Module {
    r#type: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input {
    max_seq_length: Option<usize>,
    do_lower_case: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Usage {
    prompts: BTreeMap<String, String>,
    similarity_fn_name: Option<String>,
}

impl Config {
    pub fn read(files: &mut Files<'_>) -> Result<Self, EmbedError> {
        let (family, architecture) = read_architecture(files)?;
        let mut normalise = false;
        for module in files.json_or_default::<Vec<Module>>(files::MODULES)? {
            match module.r#type.rsplit('.').next().unwrap_or_default() {
                "Transformer" | "Pooling" => {}
                "Normalize" => normalise = true,
                other => return Err(EmbedError::Unsupported(format!("a {other:?} module"))),
            }
        }
        let input: Input = files.json_or_default(files::INPUT)?;
        let usage: Usage = files.json_or_default(files::USAGE)?;
        let prompt = |names: &[&str]| {
            names.iter().find_map(|&name| usage.prompts.get(name)).cloned().unwrap_or_default()
        };
        let room = (architecture.positions - family.first_position()).min(MAX_TOKENS);
        let pooling: BTreeMap<String, Value> = files.json_or_default(files::POOLING)?;
        let length = match input.max_seq_length {
            Some(length) => Some(length),
            None => tokenizer_length(files)?,
        };
        Ok(Self {
            family,
            pooling: pooling_mode(&pooling)?,
            pools_prompt: pooling.get("include_prompt") != Some(&Value::Bool(false)),
            length: length.unwrap_or(room).clamp(2, room),
            lowercase: input.do_lower_case,
            normalise: normalise || usage.similarity_fn_name.as_deref() != Some("dot"),
            query_prompt: prompt(&["query"]),
            passage_prompt: prompt(&["document", "passage", "corpus"]),
            architecture,
        })
    }
}

fn read_architecture(files: &mut Files<'_>) -> Result<(Family, Architecture), EmbedError> {
    let json: Value = files.json(files::CONFIG)?;
    let family = match json["model_type"].as_str().unwrap_or("bert") {
        "bert" => Family::Bert,
        "roberta" | "xlm-roberta" | "camembert" => Family::Roberta,
        "mpnet" => Family::Mpnet,
        other => return Err(EmbedError::Unsupported(format!("the architecture {other:?}"))),
    };
    for (key, supported) in [("hidden_act", "gelu"), ("position_embedding_type", "absolute")] {
        if let Some(other) = json[key].as_str().filter(|&value| value != supported) {
            return Err(EmbedError::Unsupported(format!("{other:?} as its {key}")));
        }
    }
    let path = files.path(files::CONFIG);
    let architecture =
        Architecture::deserialize(json).map_err(|cause| EmbedError::unreadable(&path, cause))?;
    let Architecture { width, inner_width, heads, positions, .. } = architecture;
    if width == 0 || inner_width == 0 || !width.is_multiple_of(heads) || positions < 4 {
        return Err(EmbedError::unreadable(&path, "its sizes do not fit together"));
    }
    Ok((family, architecture))
}

/// Newer versions of sentence-transformers save the length here alone. A tokenizer without a limit
/// has a number that no integer holds.
fn tokenizer_length(files: &mut Files<'_>) -> Result<Option<usize>, EmbedError> {
    let settings: Value = files.json(files::TOKENIZER_SETTINGS)?;
    Ok(settings["model_max_length"].as_u64().and_then(|length| length.try_into().ok()))
}

/// Older models set one `pooling_mode_*` flag, and newer ones name the mode.
fn pooling_mode(settings: &BTreeMap<String, Value>) -> Result<Pooling, EmbedError> {
    let modes = settings.iter().filter_map(|(key, value)| match value {
        Value::Bool(true) => key.strip_prefix("pooling_mode_"),
        Value::String(mode) if key == "pooling_mode" => Some(mode.as_str()),
        _ => None,
    });
    match modes.collect::<Vec<_>>()[..] {
        [] | ["mean" | "mean_tokens"] => Ok(Pooling::Mean),
        ["cls" | "cls_token"] => Ok(Pooling::FirstToken),
        ["max" | "max_tokens"] => Ok(Pooling::Max),
        ref others => Err(EmbedError::Unsupported(format!("pooling by {others:?}"))),
    }
}
