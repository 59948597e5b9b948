//! onnxruntime, on the ONNX export of the default embedding model.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

use super::pip;
use crate::cache::Cache;
use crate::model;
use crate::process::output;

/// A Python that has onnxruntime, fetched with the model if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    model::fetch(cache)?;
    let requirements = ["onnxruntime==1.32.*", "tokenizers==0.22.*", "numpy"];
    pip::python_with(cache, "onnxruntime-1.32", &requirements)
}

/// The seconds that embedding takes once the model is loaded, at the best of three batch sizes.
pub fn embed(cache: &Cache, texts: &[String]) -> Result<f64> {
    run(cache, "seconds", texts)
}

/// The vector of each text.
pub fn vectors(cache: &Cache, texts: &[String]) -> Result<Vec<Vec<f32>>> {
    run(cache, "vectors", texts)
}

fn run<T: DeserializeOwned>(cache: &Cache, wanted: &str, texts: &[String]) -> Result<T> {
    let scratch = cache.scratch()?;
    let input = scratch.path().join("texts.json");
    fs::write(&input, serde_json::to_vec(texts)?)?;
    let mut python = Command::new(fetch(cache)?);
    python.args(["-c", include_str!("../../assets/onnxruntime_embed.py")]);
    let json = output(python.args([model::fetch(cache)?, input]).arg(wanted))?;
    serde_json::from_str(&json).with_context(|| format!("onnxruntime printed no {wanted}"))
}
