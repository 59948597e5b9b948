//! `trawline classify`.

use std::io::{self, Write};
use std::path::PathBuf;

use indicatif::{HumanCount, ProgressBar};
use serde_json::{Value, json};
use trawline_engine::topics::{
    Classified, ClassifyEvent, ClassifyRequest, Node, RemoteOptions, Thresholds,
};
use trawline_engine::{CrawlOptions, Engine, Error};

use super::options::{AccessOptions, seconds};
use super::output::{Report, branches};
use super::{Failure, Output};
use crate::terminal::{Plain, QUIET, STRONG, counted, warn};

#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// A stored site's name; a URL or folder, which is crawled and not kept; opensearch:URL,
    /// elasticsearch:URL, solr:URL, mediawiki:URL, meilisearch:URL or trawline:URL; or a connector's FILE.toml
    target: String,
    /// A folder of probe files, such as `learn` writes [default: a general topic tree]
    #[arg(long, value_name = "DIR")]
    probes: Option<PathBuf>,
    /// The least share of the documents, from 0 to 1, that a category must hold
    #[arg(long, value_name = "SHARE", default_value_t = Thresholds::SPECIFICITY)]
    specificity: f64,
    /// The least number of documents that a category must hold [default: 100, or a quarter of a
    /// smaller site's pages]
    #[arg(long, value_name = "N")]
    coverage: Option<f64>,
    /// Write a content summary of each visited category into this folder
    #[arg(long, value_name = "DIR")]
    summary: Option<PathBuf>,
    /// The host for a connector's {site} slot, or one site of another Trawline
    #[arg(long, value_name = "NAME", help_heading = "Remote databases")]
    site: Option<String>,
    /// Search and sample only this field (repeatable)
    #[arg(long, value_name = "NAME", help_heading = "Remote databases")]
    field: Vec<String>,
    /// The least time between two requests to a host
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Remote databases")]
    delay: Option<f64>,
    /// Go on where a count is capped, and mark the figures as lower bounds
    #[arg(long, help_heading = "Remote databases")]
    accept_bounds: bool,
    /// Keep the answers for the next run, to try other thresholds without new queries
    #[arg(long, help_heading = "Remote databases")]
    keep_cache: bool,
    /// Ignore the answers of an earlier run
    #[arg(long, help_heading = "Remote databases")]
    fresh: bool,
    #[command(flatten)]
    access: AccessOptions,
}

impl Args {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        let mut fetching = CrawlOptions { delay: self.delay, ..CrawlOptions::default() };
        self.access.tune(&mut fetching);
        let request = ClassifyRequest {
            target: self.target,
            probes: self.probes,
            thresholds: Thresholds::new(self.specificity, self.coverage).map_err(Error::from)?,
            summary: self.summary,
            remote: RemoteOptions {
                site: self.site,
                fields: self.field,
                accept_bounds: self.accept_bounds,
                fresh: self.fresh,
                fetching,
                credentials: self.access.credentials(),
            },
            keep_cache: self.keep_cache,
        };
        let spinner = ProgressBar::new_spinner();
        let classified = engine.classify(&request, &mut |event| match event {
            ClassifyEvent::Asking(probe) => {
                spinner.set_message(format!("asking for {}", Plain(probe)));
            }
            ClassifyEvent::Reading => spinner.set_message("reading the sample"),
            ClassifyEvent::Warning(it) => {
                spinner.suspend(|| warn(it));
            }
        });
        spinner.finish_and_clear();
        output.emit(&classified?)
    }
}

impl Report for Classified {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let result = &self.classification;
        let categories = result.categories.join(", ");
        writeln!(out, "{}: {STRONG}{}{STRONG:#}\n", Plain(&self.database), Plain(categories))?;

        let labels = branches(result.nodes.iter().map(|node| node.path.as_str()));
        let width = labels.iter().map(|label| label.chars().count()).max().unwrap_or_default();
        writeln!(out, "{:width$}  {:>12}  specificity", "Root", "coverage")?;
        for (label, node) in labels.iter().zip(&result.nodes) {
            let (style, mark) = if node.qualifies { (STRONG, "  *") } else { (QUIET, "") };
            let coverage = format!("{}{}", node.accuracy.sign(), HumanCount(node.coverage));
            let (label, specificity) = (Plain(label), node.specificity);
            writeln!(
                out,
                "{style}{label:width$}  {coverage:>12}  {specificity:>11.3}{mark}{style:#}"
            )?;
        }

        let plural = if self.queries == 1 { "query" } else { "queries" };
        write!(out, "\n{} {plural} sent", self.queries)?;
        if self.cached > 0 {
            write!(out, ", and {} answered from the cache", self.cached)?;
        }
        writeln!(
            out,
            "{}.",
            if result.adjusted { "; adjusted by the confusion matrix" } else { "" }
        )?;
        if let Some(reason) = &result.reason {
            writeln!(out, "It stays at Root because {}.", Plain(reason))?;
        }
        self.summaries.iter().try_for_each(|summary| {
            let documents = counted(summary.documents, "document");
            let words = counted(summary.words, "word");
            writeln!(out, "Wrote {}: {words} of {documents}.", Plain(&summary.file))
        })
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let row = |node: &Node| {
            let mut row = serde_json::to_value(node)?;
            row["chosen"] = json!(self.classification.categories.contains(&node.path));
            Ok(row)
        };
        self.classification.nodes.iter().map(row).collect()
    }
}
