//! The default embedding model, as a folder that needs no network.

use std::path::PathBuf;

use anyhow::Result;

use crate::cache::Cache;
use crate::process::{Tool, output};

const CURL: Tool = Tool { name: "curl", source: "Debian's curl" };

const FILES: [&str; 6] = [
    "config.json",
    "tokenizer.json",
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
    "model.safetensors",
];

/// The folder of all-MiniLM-L6-v2, with its ONNX export as `model.onnx`, fetched if need be.
pub fn fetch(cache: &Cache) -> Result<PathBuf> {
    let hub = std::env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
    cache.entry("all-MiniLM-L6-v2", |folder| {
        let own = FILES.map(|file| ("sentence-transformers", file, file));
        for (owner, path, file) in
            own.into_iter().chain([("Xenova", "onnx/model.onnx", "model.onnx")])
        {
            let mut curl = CURL.command()?;
            curl.args(["--fail", "--location", "--create-dirs", "--output"]).arg(folder.join(file));
            output(curl.arg(format!("{hub}/{owner}/all-MiniLM-L6-v2/resolve/main/{path}")))?;
        }
        Ok(())
    })
}
