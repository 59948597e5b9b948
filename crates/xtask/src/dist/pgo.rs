//! Building the binary with profile-guided optimisation.
//!
//! The profile is of the main jobs on the Rust toolchain's own documentation, which no benchmark times.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};

use crate::cache::Cache;
use crate::peers::conda;
use crate::process::output;
use crate::sites::toolchain_docs;
use crate::trawline::{build_with, json_lines};

/// Its major version must be that of the LLVM in `rustc -vV`.
const LLVM_TOOLS: &str = "llvm-tools=22";
const SITES: [&str; 5] = ["book", "cargo", "reference", "alloc", "std/collections"];

/// Builds the binary twice for `platform`: to count what it does, and then by those counts.
pub fn build(cache: &Cache, platform: &str) -> Result<PathBuf> {
    let (tools, work) = (conda::programs(cache, &[LLVM_TOOLS])?, cache.scratch()?);
    let (counts, profile) = (work.path().join("counts"), work.path().join("trawline.profdata"));
    // With a target, the flags stay out of build scripts and macros.
    let compile = |flag: &str, path: &Path| {
        let flags = format!("build.rustflags={}", json!([format!("-C{flag}={}", path.display())]));
        build_with(&["--target", platform, "--config", &flags])
    };
    train(&compile("profile-generate", &counts)?, work.path())?;
    output(
        Command::new(tools.join("llvm-profdata")).args(["merge", "-o"]).args([&profile, &counts]),
    )?;
    compile("profile-use", &profile)
}

fn train(binary: &Path, work: &Path) -> Result<()> {
    let run = |subcommand: &str| {
        let mut command = Command::new(binary);
        command.current_dir(work).args([subcommand, "--json"]);
        command
    };
    let docs = toolchain_docs()?;
    output(run("crawl").args(SITES.map(|site| docs.join(site))))?;
    let pages: Vec<Value> = json_lines(&mut run("export"))?;
    let (mut queries, mut posts) = (Vec::new(), Vec::new());
    let lines = pages.iter().flat_map(|page| page["text"].as_str().unwrap_or_default().lines());
    for (at, line) in lines.filter(|line| line.len() > 80).step_by(5).take(3000).enumerate() {
        let words: Vec<_> =
            line.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).collect();
        queries
            .push(json!({ "query": words[..words.len().min(1 + at % 8)].join(" ") }).to_string());
        posts.extend((at % 5 == 0).then(|| json!({ "text": line }).to_string()));
    }
    fs::write(work.join("queries.jsonl"), queries.join("\n"))?;
    fs::write(work.join("posts.jsonl"), posts.join("\n"))?;
    output(run("search").args(["--queries", "queries.jsonl"]))?;
    output(run("recommend").arg("posts.jsonl"))?;
    output(run("audit").args(["--site", SITES[0]]))?;
    output(run("cloud").args(["--site", SITES[0], "-o", "cloud.png"]))?;
    output(&mut run("crawl")).map(drop)
}
