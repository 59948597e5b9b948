//! `trawline fuzzy`.

use std::io::{self, Write};
use std::path::PathBuf;

use serde_json::{Value, json};
use trawline_engine::{DEFAULT_RULES, Inference, RuleSummary, Rules, read_text};

use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Lines, Plain, STRONG, counted};

#[derive(clap::Args)]
pub struct Args {
    /// A rule file, or - for standard input [default: the built-in relevance rules]
    #[arg(value_name = "RULES.fcl", required_unless_present_any = ["inputs", "set", "print"])]
    file: Option<PathBuf>,
    /// Evaluate each row of this table, which has a column for each input
    #[arg(long, value_name = "FILE", conflicts_with = "set")]
    inputs: Option<PathBuf>,
    /// Evaluate with this value of an input (one for each)
    #[arg(long, value_name = "NAME=NUMBER", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// The function block to use, if the file has several
    #[arg(long, value_name = "NAME")]
    block: Option<String>,
    /// Show which rules fired
    #[arg(long)]
    explain: bool,
    /// Print the built-in rules, as a start for your own
    #[arg(long, conflicts_with_all = ["file", "inputs", "set"])]
    print: bool,
}

impl Args {
    pub fn run(self, output: &mut Output) -> Result<(), Failure> {
        if self.print && output.is_json() {
            return Ok(writeln!(output, "{}", json!({ "rules": DEFAULT_RULES }))?);
        }
        if self.print {
            return Ok(output.write_all(DEFAULT_RULES.as_bytes())?);
        }
        output.check()?;
        self.file.iter().chain(&self.inputs).try_for_each(|input| output.spare(input))?;
        let (text, name) = match &self.file {
            Some(file) => (read_text(file)?, file.display().to_string()),
            None => (DEFAULT_RULES.to_owned(), "the built-in rules".to_owned()),
        };
        let mut rules = Rules::parse(&text, &name, self.block.as_deref())?;
        if let Some(table) = &self.inputs {
            rules.evaluate_table(table, self.explain, |inference| output.emit(inference))
        } else if self.set.is_empty() {
            rules.summaries().iter().try_for_each(|summary| output.emit(summary))
        } else {
            rules.evaluate(&self.set, self.explain, |inference| output.emit(inference))?
        }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    let (name, value) = text.split_once('=').ok_or("write a name and a number, such as body=12")?;
    Ok((name.to_owned(), value.to_owned()))
}

impl Report for RuleSummary {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let name = if self.block.is_empty() { "The function block" } else { &self.block };
        writeln!(
            out,
            "{STRONG}{}{STRONG:#} is valid: {} from {} to {}.",
            Plain(name),
            counted(self.rules, "rule"),
            Plain(self.inputs.join(", ")),
            Plain(self.outputs.join(", "))
        )
    }
}

impl Report for Inference<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        if let Some(explanation) = &self.explanation {
            return writeln!(out, "{}", Lines(explanation));
        }
        self.inputs().try_for_each(|(name, value)| write!(out, "{name}={value} "))?;
        write!(out, "→")?;
        self.outputs().try_for_each(|(name, value)| write!(out, " {name}={value:.6}"))?;
        writeln!(out)
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        Ok(vec![self.inputs().chain(self.outputs()).collect()])
    }
}
