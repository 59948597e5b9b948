//! Tests of loading, running and downloading models.

mod download;
mod loading;
mod reference;
mod tiny;
mod vectors;

use std::fs;
use std::path::Path;

use serde_json::Value;
use tempfile::TempDir;
use trawline_embed::{Embedder, Role};

/// A folder with a tiny model whose layers mix its tokens thoroughly.
fn model() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    tiny::write(folder.path(), &["refund money", "key", "##s", "cafe", "図", "書", "!"], 0.3);
    folder
}

/// Changes one of a model's JSON files, which is made if it is missing.
fn edit(folder: &Path, file: &str, change: impl FnOnce(&mut Value)) {
    let path = folder.join(file);
    let mut json = fs::read(&path).map_or(Value::Null, |it| serde_json::from_slice(&it).unwrap());
    change(&mut json);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, json.to_string()).unwrap();
}

fn vector(embedder: &Embedder, text: &str) -> Vec<f32> {
    embedder.embed(Role::Passage, &[text]).remove(0)
}

/// Whether two vectors agree as far as `f32` arithmetic can.
fn agree(a: &[f32], b: &[f32]) -> bool {
    a.iter().zip(b).all(|(a, b)| (a - b).abs() < 2e-5)
}
