//! 20 Newsgroups in a tree, and the databases that are made of its test posts.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::GzDecoder;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::bench::Bench;

pub(in crate::bench) struct Newsgroups {
    pub posts: Vec<Post>,
    pub databases: Vec<Database>,
}

#[derive(Deserialize, Serialize)]
pub(in crate::bench) struct Post {
    pub id: String,
    pub label: String,
    pub text: String,
    #[serde(skip_serializing)]
    pub split: String,
}

#[derive(Deserialize)]
pub(in crate::bench) struct Database {
    /// The right answer at a specificity of 0.4 and a coverage of 10.
    pub categories: Vec<String>,
    pub docs: BTreeSet<String>,
}

impl Newsgroups {
    pub fn read(bench: &Bench) -> Result<Self> {
        let data = bench.data()?;
        Ok(Self {
            posts: packed_lines(&data.join("classify/newsgroups.jsonl.gz"))?,
            databases: packed_lines(&data.join("classify/databases.jsonl.gz"))?,
        })
    }

    /// The posts of a split, by label.
    pub fn groups(&self, split: &str) -> BTreeMap<&str, Vec<&Post>> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for post in self.posts.iter().filter(|post| post.split == split) {
            groups.entry(post.label.as_str()).or_default().push(post);
        }
        groups
    }

    /// Writes the training posts into `folder`, and returns the file.
    pub fn write_training(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join("training.jsonl");
        write(&path, &self.groups("train").into_values().flatten().collect::<Vec<_>>())?;
        Ok(path)
    }
}

pub(super) fn write(path: &Path, posts: &[&Post]) -> Result<()> {
    let lines: Result<Vec<_>, _> = posts.iter().map(serde_json::to_string).collect();
    Ok(fs::write(path, lines?.join("\n"))?)
}

fn packed_lines<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let file = File::open(path).with_context(|| format!("can't read {}", path.display()))?;
    let lines = serde_json::Deserializer::from_reader(BufReader::new(GzDecoder::new(file)));
    Ok(lines.into_iter().collect::<Result<_, _>>()?)
}
