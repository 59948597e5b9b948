//! A real BERT model that is small enough for a test to write.

use std::fs;
use std::path::Path;

use serde_json::{Map, json};

const WIDTH: usize = 32;
const POSITIONS: usize = 64;

/// Writes a model that knows the words of `meanings`, each a list of synonyms with spaces between.
///
/// Every meaning has its own direction, and other words have none. With a `noise` of zero the
/// layers pass that on, so that a text's vector is the mean of its meanings.
pub fn write(folder: &Path, meanings: &[&str], noise: f32) {
    let mut vocabulary = Map::new();
    let mut words = Vec::new();
    let special = ["[UNK]", "[CLS]", "[SEP]"].map(|word| (word, None));
    let known = (meanings.iter().enumerate())
        .flat_map(|(meaning, words)| words.split(' ').map(move |word| (word, Some(meaning))));
    for (word, meaning) in special.into_iter().chain(known) {
        vocabulary.insert(word.to_owned(), vocabulary.len().into());
        let mut row = [0.0; WIDTH];
        if let Some(meaning) = meaning {
            row[2 * meaning..][..2].copy_from_slice(&[1.0, -1.0]);
        }
        words.extend(row);
    }
    let tokenizer = json!({
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {
            "type": "BertNormalizer", "clean_text": true, "handle_chinese_chars": true,
            "strip_accents": null, "lowercase": true,
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece", "vocab": vocabulary, "unk_token": "[UNK]",
            "continuing_subword_prefix": "##", "max_input_chars_per_word": 100,
        },
    });
    let config = json!({
        "model_type": "bert", "hidden_size": WIDTH, "intermediate_size": WIDTH,
        "num_attention_heads": 2, "num_hidden_layers": 1,
        "max_position_embeddings": POSITIONS, "layer_norm_eps": 1e-12,
    });
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("tokenizer.json"), tokenizer.to_string()).unwrap();
    fs::write(folder.join("config.json"), config.to_string()).unwrap();
    fs::write(folder.join("model.safetensors"), weights(words, noise)).unwrap();
}

fn weights(words: Vec<f32>, noise: f32) -> Vec<u8> {
    let mut random = (0..u16::MAX).map(|step| noise * f32::from(step).powi(2).sin());
    let (mut header, mut data) = (Map::new(), Vec::new());
    let mut add = |name: String, shape: &[usize], values: Option<Vec<f32>>| {
        let start = data.len();
        let values =
            values.unwrap_or_else(|| random.by_ref().take(shape.iter().product()).collect());
        data.extend(values.into_iter().flat_map(f32::to_le_bytes));
        header.insert(
            name,
            json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]}),
        );
    };
    add("embeddings.word_embeddings.weight".into(), &[words.len() / WIDTH, WIDTH], Some(words));
    add("embeddings.position_embeddings.weight".into(), &[POSITIONS, WIDTH], None);
    add("embeddings.token_type_embeddings.weight".into(), &[2, WIDTH], None);
    for norm in ["embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output"] {
        add(format!("{norm}.LayerNorm.weight"), &[WIDTH], Some(vec![1.0; WIDTH]));
        add(format!("{norm}.LayerNorm.bias"), &[WIDTH], None);
    }
    let attention = ["self.query", "self.key", "self.value", "output.dense"];
    let attention = attention.map(|part| format!("attention.{part}"));
    for dense in attention.iter().map(String::as_str).chain(["intermediate.dense", "output.dense"])
    {
        add(format!("encoder.layer.0.{dense}.weight"), &[WIDTH, WIDTH], None);
        add(format!("encoder.layer.0.{dense}.bias"), &[WIDTH], None);
    }
    let header = serde_json::to_vec(&header).unwrap();
    [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat()
}
