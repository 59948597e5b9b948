//! Real PDF manuals: the share of pdftotext's words that are found, and the time to index them.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use flate2::read::MultiGzDecoder;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::{Bench, Part};
use crate::cache::Cache;
use crate::measure::{Cost, interleave};
use crate::peers::omindex;
use crate::process::{Tool, output};
use crate::sites::unpack;
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(super) const PART: Part = Part {
    name: "pdf",
    about: "PDF manuals: words against pdftotext, and time to an index against omindex",
    by_default: true,
    sites: &[],
    prepare: |cache| {
        omindex::OMINDEX.command().and(PDFTOTEXT.command()).and_then(|_| fetch(cache)).map(drop)
    },
    run,
};

const PDFTOTEXT: Tool =
    Tool { name: "pdftotext", source: "Debian's poppler-utils and poppler-data" };

/// Debian's packages, set with TeX, Texinfo, DocBook, Sphinx, FOP and groff in ten languages.
const DEVELOPED_ON: [&str; 10] = [
    "bash-doc",
    "cvs",
    "debian-history",
    "debian-policy",
    "debian-reference-ja",
    "gnuplot-doc",
    "groff",
    "libtasn1-doc",
    "sdcc-doc",
    "shared-mime-info",
];
/// Packages whose results no rule of the reader was fitted to.
const HELD_OUT: [&str; 10] = [
    "asymptote-doc",
    "bzip2-doc",
    "camlidl-doc",
    "debian-reference-zh-cn",
    "developers-reference",
    "gri-pdf-doc",
    "maint-guide-ru",
    "nettle-dev",
    "valgrind",
    "zsh-doc",
];

/// A folder with each package's PDFs in a folder of its name, unpacked, as omindex needs them.
fn fetch(cache: &Cache) -> Result<PathBuf> {
    cache.entry("pdf-manuals", |entry| {
        for package in DEVELOPED_ON.into_iter().chain(HELD_OUT) {
            let (unpacked, folder) = (cache.scratch()?, entry.join(package));
            unpack(package, unpacked.path())?;
            fs::create_dir_all(&folder)?;
            for file in files(unpacked.path())? {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                if let Some(stem) = name.strip_suffix(".pdf.gz") {
                    let mut plain = File::create(folder.join(format!("{stem}.pdf")))?;
                    io::copy(&mut MultiGzDecoder::new(File::open(&file)?), &mut plain)?;
                } else if name.ends_with(".pdf") {
                    fs::copy(&file, folder.join(&*name))?;
                }
            }
        }
        Ok(())
    })
}

fn files(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(entries
        .into_iter()
        .filter(|it| it.file_type().is_file())
        .map(walkdir::DirEntry::into_path)
        .collect())
}

fn run(bench: &Bench) -> Result<()> {
    let &Bench { trawline, cache, runs, .. } = bench;
    let folder = fetch(cache)?;
    let mut recall = Table::new(
        "Words of pdftotext that are found, each as often as it occurs",
        ["Package", "Words", "Found, %", "Of distinct words, %"],
    );
    for (set, packages) in [("All developed on", DEVELOPED_ON), ("All held out", HELD_OUT)] {
        let mut total = Tally::default();
        for package in packages {
            let mut tally = Tally::default();
            for file in files(&folder.join(package))? {
                let (theirs, ours) = texts(bench, &file)?;
                tally.add(&theirs, &ours);
                total.add(&theirs, &ours);
            }
            tally.report(&mut recall, package, None);
        }
        total.report(&mut recall, set, Some(Target::AtLeast(97.0)));
    }

    let costs = interleave(runs, || {
        let ours = trawline.crawl(cache.scratch()?.path(), &folder, &[])?.0;
        Ok([ours, omindex::index_only(cache, &folder, "*.pdf:application/pdf")?])
    })?;
    let [ours, omindex] = costs.map(|costs| Cost::median(&costs));
    let ratio = omindex.seconds / ours.seconds;
    let mut speed = Table::new(
        "PDF manuals to searchable index: time (peak memory)",
        ["Trawline", "omindex", "Times"],
    );
    speed.row(cells!["{ours}", "{omindex}", "{ratio:.1}"], ratio, Target::AtLeast(2.0));
    println!("{recall}\n{speed}");
    Ok(())
}

/// How often each word occurs.
type Words = HashMap<String, u32>;

/// The words of a file by pdftotext, and by Trawline, which has none if it refuses the file.
fn texts(bench: &Bench, file: &Path) -> Result<(Words, Words)> {
    #[derive(Deserialize)]
    struct Extraction {
        text: String,
    }
    let theirs = output(PDFTOTEXT.command()?.arg("-q").arg(file).arg("-"))?;
    let ours = json_lines(bench.trawline.command(file, "extract").arg(file).arg("--json"));
    let ours: Option<Extraction> = ours.unwrap_or_default().pop();
    Ok((words(&theirs), words(&ours.map(|ours| ours.text).unwrap_or_default())))
}

/// Runs of letters and digits, in lower case. In Chinese and Japanese, each character is a word.
fn words(text: &str) -> Words {
    let mut spaced = String::new();
    for c in text.nfkc().flat_map(char::to_lowercase) {
        let gap = matches!(c, '\u{3040}'..='\u{9FFF}').then_some(' ');
        spaced.extend(gap.into_iter().chain([c]).chain(gap));
    }
    let mut words = Words::new();
    for word in spaced.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        *words.entry(word.to_owned()).or_default() += 1;
    }
    words
}

#[derive(Default)]
struct Tally {
    words: u32,
    found: u32,
    distinct: u32,
    distinct_found: u32,
}

impl Tally {
    fn add(&mut self, theirs: &Words, ours: &Words) {
        for (word, &count) in theirs {
            let found = ours.get(word).map_or(0, |&own| own.min(count));
            self.words += count;
            self.found += found;
            self.distinct += 1;
            self.distinct_found += u32::from(found > 0);
        }
    }

    fn report(&self, table: &mut Table<4>, name: &str, target: Option<Target>) {
        let percent = |part, whole| 100.0 * f64::from(part) / f64::from(whole);
        let (words, found) = (self.words, percent(self.found, self.words));
        let distinct = percent(self.distinct_found, self.distinct);
        table.row(cells!["{name}", "{words}", "{found:.1}", "{distinct:.1}"], found, target);
    }
}
