//! One search from the command line, process start included.

use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::{Bench, Part};
use crate::measure::{interleave, median, timed};
use crate::process::{Tool, output};
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(super) const PART: Part = Part {
    name: "lookup",
    about: "One search process, against grep -rl",
    by_default: true,
    sites: &[Site::Jdk],
    prepare: |_| GREP.command().map(drop),
    run,
};

const GREP: Tool = Tool { name: "grep", source: "Debian's grep" };

/// Words of all three sites, from common to rare. A common word is grep's best case, since it
/// leaves a file at the first match, and an index's worst.
const WORDS: [&str; 5] = ["class", "string", "thread", "timeout", "checksum"];

/// Runs this short are noisy and cheap, so each one that is asked for counts as several.
const REPEATS: u32 = 5;

fn run(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        "One search, process start included",
        ["Site", "Word", "Trawline", "grep -rl", "Times faster"],
    );
    for &site in sites {
        let folder = site.warm(cache)?;
        let data = cache.scratch()?;
        trawline.crawl(data.path(), &folder, &[])?;

        for word in WORDS {
            let search = || trawline.command(data.path(), "search");
            let found: Vec<Value> = json_lines(search().args([word, "--json"]))?;
            ensure!(found.iter().any(|reply| reply["hits"][0].is_object()), "no hit for `{word}`");

            let times = interleave(runs * REPEATS, || {
                let ours = milliseconds(search().arg(word))?;
                Ok([ours, milliseconds(GREP.command()?.args(["-rl", word]).arg(&folder))?])
            })?;
            let [ours, grep] = times.map(median);
            let ratio = grep / ours;
            let cells = cells!["{site}", "{word}", "{ours:.1} ms", "{grep:.1} ms", "{ratio:.1}"];
            table.row(cells, ratio, (site == Site::Jdk).then_some(Target::AtLeast(5.0)));
        }
    }
    println!("{table}");
    Ok(())
}

fn milliseconds(command: &mut Command) -> Result<f64> {
    let (seconds, result) = timed(|| output(command));
    result.map(|_| seconds * 1e3)
}
