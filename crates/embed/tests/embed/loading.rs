use std::fs;
use std::path::Path;

use serde_json::json;
use trawline_embed::{Embedder, ModelName};

use crate::{edit, model, tiny};

fn refusal(spoil: impl FnOnce(&Path)) -> String {
    let folder = model();
    spoil(folder.path());
    Embedder::load(folder.path()).err().expect("the model loads").to_string()
}

#[test]
fn damaged_files_are_named() {
    let weights = |change: fn(Vec<u8>) -> Vec<u8>| {
        refusal(|folder| {
            let path = folder.join("model.safetensors");
            fs::write(&path, change(fs::read(&path).unwrap())).unwrap();
        })
    };
    assert!(weights(|bytes| bytes[..bytes.len() - 1].to_vec()).contains("cut short"));
    assert!(weights(|_| b"version https://git-lfs".to_vec()).contains("git lfs pull"));
    assert!(weights(|_| Vec::new()).contains("model.safetensors"));
    let missing = refusal(|folder| fs::remove_file(folder.join("tokenizer.json")).unwrap());
    assert!(missing.contains("tokenizer.json: "), "{missing}");
}

#[test]
fn settings_that_do_not_fit_the_weights_are_refused() {
    for (key, value, expected) in [
        ("hidden_size", json!(16), "has the shape"),
        ("num_hidden_layers", json!(u64::MAX), "is missing"),
        ("num_attention_heads", json!(0), "do not fit"),
        ("max_position_embeddings", json!(4096), "has the shape"),
        ("model_type", json!("t5"), "\"t5\""),
        ("hidden_act", json!("relu"), "\"relu\""),
    ] {
        let message = refusal(|folder| edit(folder, "config.json", |it| it[key] = value));
        assert!(message.contains(expected), "{key}: {message}");
    }
    let beyond = refusal(|folder| {
        edit(folder, "tokenizer.json", |it| it["model"]["vocab"]["far"] = json!(999));
    });
    assert!(beyond.contains("word_embeddings"), "{beyond}");
}

#[test]
fn a_step_that_would_be_skipped_is_refused() {
    let dense = json!([{"type": "sentence_transformers.models.Dense"}]);
    assert!(refusal(|folder| edit(folder, "modules.json", |it| *it = dense)).contains("Dense"));
}

#[test]
fn the_fingerprint_follows_the_content_and_not_the_folder() {
    let (one, other) = (model(), model());
    let fingerprint = |folder: &Path| Embedder::load(folder).unwrap().fingerprint();
    assert_eq!(fingerprint(one.path()), fingerprint(other.path()));
    tiny::write(one.path(), &["key"], 0.1);
    tiny::write(other.path(), &["key"], 0.2);
    assert_ne!(fingerprint(one.path()), fingerprint(other.path()));
}

#[test]
fn a_model_is_named_by_folder_repository_or_address() {
    let default = ModelName::default();
    for text in ["all-MiniLM-L6-v2", &format!("https://huggingface.co/{default}/")] {
        assert_eq!(text.parse::<ModelName>().unwrap(), default);
    }
    let folder: ModelName = ".".parse().unwrap();
    assert_eq!(ModelName::remembered(&folder.to_string()).unwrap(), folder);
    for text in ["", "./missing", "/missing", "../missing", "a/b/c", "a/b?c"] {
        assert!(text.parse::<ModelName>().is_err(), "{text}");
    }
}
