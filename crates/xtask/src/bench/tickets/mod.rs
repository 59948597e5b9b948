//! Tickets as a desk gets them: wrapped as mail, and on subjects that the site lacks.

pub(super) mod gaps;
pub(super) mod mail;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::Bench;
use crate::fit::corpus;
use crate::sites::Site;

/// A judged post, or a question as the text of one.
#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default)]
struct Ticket {
    title: String,
    #[serde(alias = "query")]
    text: String,
    code: String,
    #[serde(skip_serializing)]
    relevant: Vec<String>,
}

/// The pages of the site `python`, or of one in the data's folder `questions`.
fn pages(bench: &Bench, site: &str) -> Result<PathBuf> {
    if site == "python" {
        return Site::Python.fetch(bench.cache);
    }
    corpus(bench.cache, site, &bench.data()?.join("questions").join(site))
}

/// The tickets of a file of the data.
fn read(bench: &Bench, file: &str) -> Result<Vec<Ticket>> {
    let path = bench.data()?.join(file);
    let text =
        fs::read_to_string(&path).with_context(|| format!("can't read {}", path.display()))?;
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}

fn write(folder: &Path, tickets: &[Ticket]) -> Result<PathBuf> {
    let lines: Result<Vec<_>, _> = tickets.iter().map(serde_json::to_string).collect();
    let path = folder.join("tickets.jsonl");
    fs::write(&path, lines?.join("\n"))?;
    Ok(path)
}
