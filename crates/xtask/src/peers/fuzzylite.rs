//! fuzzylite, which has a rule language of its own.

use std::fmt::Write;
use std::path::Path;

use anyhow::{Context, Result};

use crate::process::{Tool, output};

/// Its command.
pub const FUZZYLITE: Tool = Tool { name: "fuzzylite", source: "Debian's fuzzylite" };

/// Rewrites FCL of a statement a line, with point terms, MIN, MAX and COG, as FLL. The centroid is
/// sampled at fuzzylite's default of 100 points, over the `range` of the output.
pub fn to_fll(fcl: &str, range: (f64, f64)) -> Result<String> {
    let mut fll = "Engine: rules\n".to_owned();
    for line in fcl.to_lowercase().replace(['(', ')', ',', ';'], " ").lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["fuzzify", name] => writeln!(fll, "InputVariable: {name}"),
            ["defuzzify", name] => writeln!(
                fll,
                "OutputVariable: {name}\nrange: {} {}\naggregation: Maximum\n\
                 defuzzifier: Centroid 100\ndefault: 0",
                range.0, range.1
            ),
            ["term", name, ":=", ref points @ ..] => {
                writeln!(fll, "term: {name} Discrete {}", points.join(" "))
            }
            ["ruleblock", name] => writeln!(
                fll,
                "RuleBlock: {name}\nconjunction: Minimum\ndisjunction: Maximum\n\
                 implication: Minimum\nactivation: General"
            ),
            ["rule", _, ":", ref rule @ ..] => writeln!(fll, "rule: {}", rule.join(" ")),
            _ => Ok(()),
        }?;
    }
    Ok(fll)
}

/// The mean seconds of five passes over the rows of `inputs`, once they are read.
pub fn seconds(rules: &Path, inputs: &Path) -> Result<f64> {
    let report = output(FUZZYLITE.command()?.arg("benchmark").args([rules, inputs]).arg("5"))?;
    // Its row lacks some of the header's columns, but ends with the mean, the deviation and each pass.
    let mean = report.split_whitespace().nth_back(6).context("fuzzylite printed no times")?;
    Ok(mean.parse::<f64>()? / 1e9)
}
