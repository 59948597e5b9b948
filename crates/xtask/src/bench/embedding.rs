//! Embedding sections of the Python manual. onnxruntime runs the model as it is published, in floats.
//!
//! Trawline is timed as a whole command, which also loads the model and stores the vectors.
//! onnxruntime is timed from a loaded model to vectors in memory.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::{Bench, Part};
use crate::measure::{interleave, median, timed};
use crate::model;
use crate::peers::onnxruntime;
use crate::process::output;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(super) const PART: Part = Part {
    name: "embedding",
    about: "Embedding sections with all-MiniLM-L6-v2, against onnxruntime",
    by_default: true,
    sites: &[],
    prepare: |cache| Site::Python.fetch(cache).and(onnxruntime::fetch(cache)).map(drop),
    run,
};

const PAGES: [&str; 4] =
    ["library/os.html", "library/re.html", "faq/design.html", "tutorial/classes.html"];
/// Trawline embeds a longer text in parts, which would be other work than the peer's.
const MOST_BYTES: usize = 1200;

#[derive(Deserialize)]
struct Extraction {
    sections: Vec<Section>,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
struct Section {
    heading: String,
    text: String,
}

fn run(&Bench { trawline, cache, runs, .. }: &Bench) -> Result<()> {
    let (scratch, site) = (cache.scratch()?, Site::Python.fetch(cache)?);
    let mut extract = trawline.command(scratch.path(), "extract");
    let pages: Vec<Extraction> =
        json_lines(extract.args(PAGES.map(|it| site.join(it))).arg("--json"))?;
    let sections: BTreeSet<_> = pages.into_iter().flat_map(|page| page.sections).collect();

    let (mut documents, mut texts) = (Vec::new(), Vec::new());
    for (id, Section { heading, text }) in sections.iter().enumerate() {
        let text = &text[..text.floor_char_boundary(MOST_BYTES)];
        documents.push(json!({ "id": id.to_string(), "title": heading, "text": text }).to_string());
        texts.push(format!("{heading}\n{text}"));
    }
    let source = scratch.path().join("sections.jsonl");
    fs::write(&source, documents.join("\n"))?;

    let times = interleave(runs, || {
        let data = cache.scratch()?;
        trawline.crawl(data.path(), &source, &[])?;
        let mut embed = trawline.command(data.path(), "search");
        embed.args(["file", "--semantic", "--model"]).arg(model::fetch(cache)?);
        let (ours, outcome) = timed(|| output(&mut embed));
        outcome?;
        Ok([ours, onnxruntime::embed(cache, &texts)?])
    })?;
    let count = f64::from(u32::try_from(texts.len())?);
    let [ours, theirs] = times.map(|seconds| count / median(seconds));

    let mut table =
        Table::new("Sections embedded a second", ["Sections", "Trawline", "onnxruntime", "Ratio"]);
    let ratio = ours / theirs;
    table.row(
        cells!["{count}", "{ours:.0}", "{theirs:.0}", "{ratio:.2}"],
        ratio,
        Target::AtLeast(2.0),
    );
    println!("{table}");
    Ok(())
}
