//! Scores main-content extraction: `score FOLDER` prints the mean word F1 for each type of page.
//!
//! The folder holds `gold.jsonl.gz`, with lines of `{id, type, text}`, and `html/ID.html.gz`.
//! Rules are tuned on the pages of even lines, so those of odd lines show how well they carry over.

use std::collections::{BTreeMap, HashMap};
use std::error::Error;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use flate2::read::GzDecoder;
use serde::Deserialize;
use trawline_extract::{Extractor, Format};

#[derive(Deserialize)]
struct Gold {
    id: String,
    r#type: String,
    text: String,
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: score FOLDER")?);
    let mut scores: BTreeMap<String, [Vec<f64>; 2]> = BTreeMap::new();
    let lines = unzip(&folder.join("gold.jsonl.gz"))?;
    for (line, gold) in serde_json::Deserializer::from_slice(&lines).into_iter().enumerate() {
        let gold: Gold = gold?;
        let html = unzip(&folder.join(format!("html/{}.html.gz", gold.id)))?;
        // The pages were saved as UTF-8, whatever they declare.
        let page = Extractor::default().extract(&html, Format::Html, Some("utf-8"))?.page;
        let score = f1(&page.body.text, &gold.text);
        for group in [gold.r#type, "all".to_owned()] {
            scores.entry(group).or_default()[line % 2].push(score);
        }
    }
    println!("{:14} {:>5} {:>7} {:>8} {:>6}", "type", "pages", "tuning", "held out", "both");
    for (group, halves) in &scores {
        let both = halves.concat();
        let [tuning, held_out, all] = [&halves[0], &halves[1], &both].map(|scores| mean(scores));
        println!("{group:14} {:5} {tuning:7.3} {held_out:8.3} {all:6.3}", both.len());
    }
    Ok(())
}

fn unzip(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    GzDecoder::new(File::open(path)?).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The F1 of two bags of lower-cased words.
fn f1(found: &str, gold: &str) -> f64 {
    let mut counts: HashMap<String, [u32; 2]> = HashMap::new();
    for (side, text) in [found, gold].into_iter().enumerate() {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        for word in words.filter(|word| !word.is_empty()) {
            counts.entry(word.to_lowercase()).or_default()[side] += 1;
        }
    }
    let shared: u32 = counts.values().map(|[found, gold]| found.min(gold)).sum();
    let total: u32 = counts.values().flatten().sum();
    if total == 0 { 1.0 } else { f64::from(2 * shared) / f64::from(total) }
}

fn mean(scores: &[f64]) -> f64 {
    let (sum, count) = scores.iter().fold((0.0, 0.0), |(sum, n), score| (sum + score, n + 1.0));
    sum / count
}
