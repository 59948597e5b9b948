//! `trawline eval`.

use std::io::{self, Write};
use std::path::PathBuf;

use trawline_engine::{Engine, Evaluation, Judgments, TrainingSample};

use super::options::{SemanticArgs, SynonymsArg};
use super::output::Report;
use super::{Failure, Output};
use crate::filter::FilterArgs;
use crate::terminal::{Plain, QUIET, STRONG};

#[derive(clap::Args)]
pub struct Args {
    /// JSON Lines of {id, query, relevant} or {id, title, text, code, relevant}, or a folder in BEIR's layout
    judgments: PathBuf,
    /// The number of worst queries to list
    #[arg(long, value_name = "N", default_value_t = 10)]
    worst: usize,
    /// Fail if MRR@10 is below this
    #[arg(long, value_name = "SCORE", value_parser = share)]
    min_mrr: Option<f64>,
    /// Fail if nDCG@10 is below this
    #[arg(long, value_name = "SCORE", value_parser = share)]
    min_ndcg: Option<f64>,
    /// In place of scores, list the ranking signals of each query's candidates, as JSON Lines
    #[arg(long, conflicts_with_all = ["min_mrr", "min_ndcg"])]
    signals: bool,
    #[command(flatten)]
    synonyms: SynonymsArg,
    #[command(flatten)]
    semantic: SemanticArgs,
    #[command(flatten)]
    filter: FilterArgs,
}

impl Args {
    pub fn run(self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        output.spare(&self.judgments)?;
        self.synonyms.spare(output)?;
        let judgments = Judgments::read(&self.judgments)?;
        let engine = self.synonyms.apply(self.semantic.apply(engine, &self.filter.site)?)?;
        if self.signals {
            let samples = engine.training_samples(&judgments, &self.filter.into())?;
            return samples.iter().try_for_each(|sample| output.emit(sample));
        }
        let evaluation = engine.evaluate(&judgments, &self.filter.into(), self.worst)?;
        output.emit(&evaluation)?;
        output.finish()?;
        for (measure, value, least) in
            [("MRR@10", evaluation.mrr, self.min_mrr), ("nDCG@10", evaluation.ndcg, self.min_ndcg)]
        {
            if let Some(least) = least.filter(|&least| value < least) {
                return Err(Failure::BelowTarget { measure, value, least });
            }
        }
        Ok(())
    }
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .ok_or("write a number from 0 to 1")
}

impl Report for TrainingSample {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer(&mut *out, self)?;
        writeln!(out)
    }
}

impl Report for Evaluation {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{:<14}{}", "Queries", self.queries)?;
        let measures = [
            ("MRR@10", Some(self.mrr)),
            ("nDCG@10", Some(self.ndcg)),
            ("Success@1", Some(self.success_1)),
            ("Success@10", Some(self.success_10)),
            ("Right section", self.anchor_accuracy),
            ("  or beneath", self.anchor_within),
        ];
        for (name, value) in measures.into_iter().filter_map(|(name, value)| Some((name, value?))) {
            writeln!(out, "{name:<14}{value:.3}")?;
        }
        if !self.worst.is_empty() {
            writeln!(out, "\n{STRONG}rank  worst queries{STRONG:#}")?;
        }
        for outcome in &self.worst {
            let rank = outcome.rank.map_or("-".to_owned(), |rank| rank.to_string());
            writeln!(out, "{rank:>4}  {}", Plain(&outcome.query))?;
            let found = outcome.found.as_deref().unwrap_or("nothing");
            writeln!(
                out,
                "      {QUIET}wanted {}; found {}{QUIET:#}",
                Plain(outcome.relevant.join(", ")),
                Plain(found)
            )?;
        }
        Ok(())
    }
}
