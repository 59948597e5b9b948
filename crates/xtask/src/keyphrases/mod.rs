//! The judged sets of keyphrases, and the measure that they are scored by.

pub mod fit;
mod logistic;

use std::collections::HashSet;
use std::fs::File;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use frostem::{Algorithm, Stemmer};
use serde::Deserialize;

/// A set of documents with their keyphrases.
pub struct Set {
    /// Its file in `keyphrases/` of the data folder.
    pub file: &'static str,
    /// The language of its documents.
    pub language: &'static str,
    /// Whether the model is fitted to it. Otherwise it is only reported.
    pub is_fitted: bool,
    /// The F1@10 that it should reach.
    pub target: Option<f64>,
}

/// Abstracts, papers, and news in two languages.
pub const SETS: [Set; 5] = [
    Set { file: "inspec-test.jsonl.gz", language: "en", is_fitted: false, target: Some(40.0) },
    Set { file: "inspec-dev.jsonl.gz", language: "en", is_fitted: true, target: None },
    Set { file: "semeval2010-dev.jsonl.gz", language: "en", is_fitted: true, target: None },
    Set { file: "duc-dev.jsonl", language: "en", is_fitted: true, target: Some(30.0) },
    Set { file: "wikinews-fr.jsonl", language: "fr", is_fitted: true, target: Some(34.0) },
];

/// A document of a set.
#[derive(Deserialize)]
pub struct Document {
    pub title: String,
    pub text: String,
    pub keyphrases: Vec<String>,
}

impl Set {
    /// Its name in tables.
    pub fn name(&self) -> &'static str {
        self.file.split('.').next().unwrap_or(self.file)
    }

    /// Its JSON Lines, and the documents in them.
    pub fn read(&self, data: &Path) -> Result<(String, Vec<Document>)> {
        let path = data.join("keyphrases").join(self.file);
        let file = File::open(&path).with_context(|| format!("can't read {}", path.display()))?;
        let text = if path.extension().is_some_and(|ending| ending == "gz") {
            io::read_to_string(GzDecoder::new(file))?
        } else {
            io::read_to_string(file)?
        };
        let documents = text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        Ok((text, documents))
    }

    /// A phrase as it is compared: the stems of its words in lower case.
    pub fn stems(&self, phrase: &str) -> String {
        let algorithm = if self.language == "fr" { Algorithm::French } else { Algorithm::Porter };
        let (stemmer, phrase) = (Stemmer::new(algorithm), phrase.to_lowercase());
        phrase.split_whitespace().map(|word| stemmer.stem(word)).collect::<Vec<_>>().join(" ")
    }

    /// Micro F1 in percent. Gold phrases that the text lacks count too.
    pub fn f1(&self, found: &[Vec<String>], documents: &[Document]) -> f64 {
        let (mut right, mut all) = (0, 0);
        for (found, document) in found.iter().zip(documents) {
            let [found, gold]: [HashSet<_>; 2] = [found, &document.keyphrases]
                .map(|phrases| phrases.iter().map(|phrase| self.stems(phrase)).collect());
            right += found.intersection(&gold).count();
            all += found.len() + gold.len();
        }
        200.0 * right as f64 / all as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inflections_match_once_and_absent_gold_counts() {
        let found = ["Heat pumps", "heat pump", "stove"].map(str::to_owned).to_vec();
        let keyphrases = ["heat pump", "boiler", "flue"].map(str::to_owned).to_vec();
        let document = Document { title: String::new(), text: String::new(), keyphrases };
        assert!((SETS[0].f1(&[found], &[document]) - 40.0).abs() < 1e-9);
    }
}
