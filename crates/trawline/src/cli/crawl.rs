//! `trawline crawl`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use serde::Serialize;
use trawline_engine::{
    CrawlEvent, CrawlRequest, CrawlSummary, EmbedRequest, Engine, Error, Outcomes, Reason,
    WarcWriter,
};

use super::embedding::embed;
use super::options::{CrawlArgs, SemanticArgs, WorkloadArgs, one_origin_for_secrets};
use super::output::{Report, describe_rules};
use super::progress::CrawlBar;
use super::signal::stop_on_signal;
use super::{Failure, Output};
use crate::terminal::{Plain, QUIET, STRONG, counted, log_error, warn};

#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct Args {
    /// http(s) URLs, folders, files, - for standard input, or with --topic a search endpoint: searxng:URL, mediawiki:URL
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<String>,
    #[command(flatten)]
    pub options: CrawlArgs,
    #[command(flatten)]
    pub semantic: SemanticArgs,
    #[command(flatten)]
    pub workload: WorkloadArgs,
}

/// The arguments of `crawl` itself, beyond those that it shares with `serve`.
#[derive(Clone, clap::Args)]
#[group(skip)]
pub struct Once {
    #[command(flatten)]
    args: Args,
    /// Also write all that is fetched to a new web archive, FILE.warc or FILE.warc.gz
    #[arg(long, value_name = "FILE", help_heading = None)]
    warc: Option<PathBuf>,
}

/// What one run did, over all its sites.
#[derive(Serialize)]
pub struct Totals {
    pages: u64,
    added: u64,
    changed: u64,
    removed: u64,
    failed: u64,
    skipped: u64,
    pub sites: Vec<CrawlSummary>,
}

impl Once {
    pub fn run(self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        let Self { args, warc } = self;
        let engine = &args.workload.apply(engine);
        let warc = warc.map(|path| WarcWriter::create(&path).map(Arc::new));
        let warc = warc.transpose().map_err(Error::from)?;
        let stop = stop_on_signal()?;
        let (totals, outcome) = crawl_all(args.requests(engine), |requests, observe| {
            let complete = |it: &CrawlRequest| CrawlRequest {
                stop: Arc::clone(&stop),
                warc: warc.clone(),
                ..it.clone()
            };
            engine.crawl_together(&requests.iter().map(complete).collect::<Vec<_>>(), observe)
        });
        if outcome.is_ok() || !totals.sites.is_empty() {
            output.emit(&totals)?;
            output.finish()?;
        }
        if totals.sites.is_empty() {
            return outcome;
        }
        outcome.and(embed(engine, &EmbedRequest { stop, ..args.embedding(Some(&totals)) }))
    }
}

impl Args {
    /// The embedding that follows a crawl of some sites or, with no crawl, that of every site.
    pub fn embedding(&self, crawled: Option<&Totals>) -> EmbedRequest {
        let names = |totals: &Totals| totals.sites.iter().map(|it| it.site.clone()).collect();
        EmbedRequest {
            sites: crawled.map_or_else(|| self.options.site.iter().cloned().collect(), names),
            semantic: self.semantic.choice(crawled.is_some() && self.options.reset_options),
            ..EmbedRequest::default()
        }
    }

    /// A request for each source, or else for each stored site.
    pub fn requests(&self, engine: &Engine) -> Result<Vec<CrawlRequest>, Failure> {
        if self.sources.len() > 1 && self.options.site.is_some() {
            return Err(Failure::Usage(
                "--site names one site, and each source is its own; crawl them one at a time"
                    .into(),
            ));
        }
        if !self.sources.is_empty() {
            return one_origin_for_secrets(
                self.sources.iter().map(|source| self.options.request(source)).collect(),
            );
        }
        Ok(engine.recrawls(&self.options.request(""))?)
    }
}

/// Has `crawl` carry out the requests, and shows their progress. One that fails does not stop the
/// rest.
pub fn crawl_all(
    requests: Result<Vec<CrawlRequest>, Failure>,
    crawl: impl Fn(&[CrawlRequest], &mut dyn FnMut(usize, CrawlEvent<'_>)) -> Outcomes,
) -> (Totals, Result<(), Failure>) {
    let requests = match requests {
        Ok(requests) => requests,
        Err(failure) => return (Totals::of(Vec::new()), Err(failure)),
    };
    let (mut sites, mut failed, mut fatal) = (Vec::new(), 0, None);
    let mut bar = CrawlBar::new();
    let outcomes = crawl(&requests, &mut |at, event| bar.show_one_of(requests.len(), at, event));
    drop(bar);
    for outcome in outcomes {
        match outcome.map_err(Error::from) {
            Ok(summary) => {
                for warning in &summary.warnings {
                    warn(warning);
                }
                match summary.failure() {
                    Some(message) if requests.len() == 1 => {
                        fatal = Some(Failure::MostlyFailed(message));
                    }
                    Some(message) => {
                        log_error(message);
                        failed += 1;
                    }
                    None => {}
                }
                sites.push(summary);
            }
            Err(error)
                if requests.len() == 1 || matches!(error, Error::Stopped | Error::Store(_)) =>
            {
                fatal = fatal.or(Some(error.into()));
            }
            Err(error) => {
                log_error(error);
                failed += 1;
            }
        }
    }
    if let Some(failure) = fatal {
        return (Totals::of(sites), Err(failure));
    }
    (Totals::of(sites), if failed == 0 { Ok(()) } else { Err(Failure::Sources(failed)) })
}

impl Totals {
    fn of(sites: Vec<CrawlSummary>) -> Self {
        let sum = |count: fn(&CrawlSummary) -> u64| sites.iter().map(count).sum();
        Self {
            pages: sum(|site| site.pages),
            added: sum(|site| site.added),
            changed: sum(|site| site.changed),
            removed: sum(|site| site.removed),
            failed: sum(|site| site.failed),
            skipped: sum(|site| site.skipped),
            sites,
        }
    }
}

impl Report for Totals {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        self.sites.iter().try_for_each(|site| describe_site(site, out))
    }

    fn rows(&self) -> serde_json::Result<Vec<serde_json::Value>> {
        self.sites.iter().map(serde_json::to_value).collect()
    }
}

fn describe_site(summary: &CrawlSummary, out: &mut dyn Write) -> io::Result<()> {
    let CrawlSummary { site, pages, added, changed, removed, failed, skipped, seconds, .. } =
        summary;
    writeln!(
        out,
        "{STRONG}{}{STRONG:#}: {} in {seconds:.1} s ({added} added, {changed} changed, \
         {removed} removed, {failed} failed, {skipped} skipped)",
        Plain(site),
        counted(*pages, "page"),
    )?;
    describe_reasons(summary, out)?;
    if summary.kept > 0 {
        writeln!(out, "{:>7} kept from the last good crawl", summary.kept)?;
    }
    if let Some(why) = &summary.incomplete {
        writeln!(out, "  The crawl may have missed pages: {}", Plain(why))?;
    }
    for page in &summary.relevant {
        writeln!(out, "  {:.3} {STRONG}{}{STRONG:#}", page.relevance, Plain(&page.url))?;
        describe_rules(page, out)?;
    }
    if summary.failed + summary.skipped > 0 {
        writeln!(
            out,
            "  {QUIET}`trawline explain URL` gives the reason for any one URL.{QUIET:#}"
        )?;
    }
    Ok(())
}

/// Why pages failed or were skipped.
pub fn describe_reasons(summary: &CrawlSummary, out: &mut dyn Write) -> io::Result<()> {
    for Reason { count, meaning, remedy, examples, .. } in &summary.reasons {
        writeln!(out, "{count:>7} {meaning}{}{remedy}", if remedy.is_empty() { "" } else { ": " })?;
        for example in examples.iter().take(1) {
            writeln!(out, "        {QUIET}{}{QUIET:#}", Plain(example))?;
        }
    }
    Ok(())
}
