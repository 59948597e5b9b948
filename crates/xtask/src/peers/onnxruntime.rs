//! onnxruntime, on the ONNX export of the default embedding model.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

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
    let scratch = cache.scratch()?;
    let input = scratch.path().join("texts.json");
    fs::write(&input, serde_json::to_vec(texts)?)?;
    let mut python = Command::new(fetch(cache)?);
    python.args(["-c", include_str!("../../assets/onnxruntime_embed.py")]);
    let seconds = output(python.args([model::fetch(cache)?, input]))?;
    seconds.trim().parse().context("onnxruntime printed no time")
}
