//! `trawline audit`.

use std::io::{self, Write};
use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;
use trawline_engine::{
    Audit, CrawlRequest, Engine, Fault, FaultKind, SearchCount, Searches, audit_source,
};

use super::options::{ReadOptions, refuse_site_name};
use super::output::Report;
use super::progress::CrawlBar;
use super::signal::stop_on_signal;
use super::{Failure, Output};
use crate::terminal::{LINK, Plain, QUIET, STRONG, counted, note, warn};

/// The faults of each kind that people are shown, unless they ask for the kind.
const EXAMPLES: usize = 5;
/// The searches of each sort that are listed.
const SEARCHES: u32 = 100;

#[derive(clap::Args)]
#[command(after_help = kinds_help())]
pub struct Args {
    /// A URL or folder to crawl for this audit alone [default: the stored sites]
    #[arg(value_name = "SOURCE")]
    source: Option<String>,
    /// Only this stored site; with a SOURCE, its name in the report
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// The web address at which the folder SOURCE is published
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// List all faults of this kind, and no others (repeatable)
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    kind: Vec<FaultKind>,
    /// Exit with status 1 if there is a fault of this kind (repeatable)
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    fail_on: Vec<FaultKind>,
    /// List the searches that `serve --log-searches` has counted, in place of faults
    #[arg(long, conflicts_with_all = ["source", "site", "kind", "fail_on"])]
    searches: bool,
    /// Forget those searches
    #[arg(long, conflicts_with_all = ["source", "site", "kind", "fail_on", "searches"])]
    clear_searches: bool,
    #[command(flatten)]
    read: ReadOptions,
}

fn kinds_help() -> String {
    let kinds = FaultKind::ALL.iter().map(|kind| format!("\n  {kind:<16} {}", kind.meaning()));
    kinds.fold("Kinds:".to_owned(), |help, kind| help + &kind)
}

impl Args {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        if self.clear_searches {
            engine.clear_searches()?;
            note("The search log is empty.");
            return Ok(());
        }
        if self.searches {
            return list_searches(engine, output);
        }
        let is_overview = self.kind.is_empty();
        let mut kinds = FaultKind::ALL.to_vec();
        kinds.retain(|kind| is_overview || self.kind.contains(kind) || self.fail_on.contains(kind));
        let audits = match &self.source {
            Some(source) => {
                refuse_site_name(engine, source)?;
                self.crawl_and_audit(source, &kinds)?
            }
            None => engine.audit(self.site.as_deref(), &kinds)?,
        };

        let printed = self.print(&audits, engine, output);
        let count = |kind| audits.iter().map(|audit| audit.of_kind(kind).len() as u64).sum::<u64>();
        let fatal = kinds.iter().filter(|&kind| self.fail_on.contains(kind) && count(*kind) > 0);
        let fatal: Vec<String> = fatal.map(|&kind| format!("{} {kind}", count(kind))).collect();
        // A closed pipe is quiet, but must not turn a failed audit into a pass.
        if fatal.is_empty() {
            return printed;
        }
        match printed.and_then(|()| output.finish()) {
            Err(failure) if !failure.is_closed_pipe() => Err(failure),
            _ => Err(Failure::Audit(fatal.join(", "))),
        }
    }

    fn crawl_and_audit(&self, source: &str, kinds: &[FaultKind]) -> Result<Vec<Audit>, Failure> {
        let (read, base_url) = (self.read.request(source), self.base_url.clone());
        let tune = Arc::clone(&read.tuning);
        let request = CrawlRequest {
            site: self.site.clone(),
            stop: stop_on_signal()?,
            tuning: Arc::new(move |options| {
                tune(options);
                options.base_url.clone_from(&base_url);
            }),
            ..read
        };
        let mut bar = CrawlBar::new();
        Ok(audit_source(&request, kinds, &mut |event| bar.show(event))?)
    }

    fn print(&self, audits: &[Audit], engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        if !output.is_for_people() {
            output.columns(&Fault::COLUMNS);
            for audit in audits {
                audit.notes.iter().for_each(|it| note(Plain(format!("{}: {it}", audit.site))));
                audit.faults.iter().try_for_each(|fault| output.emit(fault))?;
            }
            return Ok(());
        }
        let is_brief = self.kind.is_empty() && output.path().is_none();
        for audit in audits {
            let most = |kind| {
                if is_brief && !self.fail_on.contains(&kind) { EXAMPLES } else { usize::MAX }
            };
            describe(audit, most, output)?;
        }
        if self.kind.is_empty() && self.site.is_none() && self.source.is_none() {
            // The audit is whole without the search log, which has a file of its own.
            match engine.searches(5) {
                Ok(log) => drop(describe_searches(&log, output)?),
                Err(error) => warn(error),
            }
        }
        Ok(())
    }
}

fn describe(audit: &Audit, most: impl Fn(FaultKind) -> usize, out: &mut Output) -> io::Result<()> {
    let Audit { site, pages, checked, unchecked, notes, faults, .. } = audit;
    let faults =
        if faults.is_empty() { "no faults".into() } else { counted(faults.len(), "fault") };
    writeln!(out, "{STRONG}{}{STRONG:#}: {faults} in {}", Plain(site), counted(*pages, "page"))?;
    let (checked, unchecked) =
        (counted(*checked, "link target"), indicatif::HumanCount(*unchecked));
    writeln!(out, "{QUIET}{checked} checked; {unchecked} outside the crawl not checked.{QUIET:#}")?;
    notes.iter().try_for_each(|note| writeln!(out, "{QUIET}{}{QUIET:#}", Plain(note)))?;
    for &kind in FaultKind::ALL.iter().filter(|&&kind| !audit.of_kind(kind).is_empty()) {
        let (faults, title, remedy) = (audit.of_kind(kind), kind.title(), kind.remedy());
        let count = indicatif::HumanCount(faults.len() as u64);
        writeln!(out, "\n{STRONG}{title} ({count}){STRONG:#}  {QUIET}{remedy}{QUIET:#}")?;
        faults.iter().take(most(kind)).try_for_each(|fault| fault.describe(out))?;
        if faults.len() > most(kind) {
            writeln!(out, "  {QUIET}… --kind {kind} lists all {count}{QUIET:#}")?;
        }
    }
    writeln!(out)
}

impl Report for Fault {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "  {LINK}{}{LINK:#}\n    {}", Plain(&self.url), Plain(&self.detail))
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let cells = |row: [&str; 6]| Self::COLUMNS.into_iter().zip(row).collect();
        Ok(self.table_rows().map(cells).collect())
    }
}

/// A line of the search log.
#[derive(Serialize)]
struct Searched<'a> {
    kind: &'static str,
    #[serde(flatten)]
    search: &'a SearchCount,
}

impl Report for Searched<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{:>8}  {}", self.search.count, Plain(&self.search.query))
    }
}

fn list_searches(engine: &Engine, output: &mut Output) -> Result<(), Failure> {
    if !describe_searches(&engine.searches(SEARCHES)?, output)? {
        note("No search is logged; `trawline serve --log-searches` counts them.");
    }
    Ok(())
}

/// Returns whether there were any.
fn describe_searches(log: &Searches, output: &mut Output) -> Result<bool, Failure> {
    let lists = [
        ("search", "Commonest searches", &log.commonest),
        ("fruitless_search", "Searches that found nothing", &log.fruitless),
    ];
    for (kind, title, searches) in lists.into_iter().filter(|(.., list)| !list.is_empty()) {
        if output.is_for_people() {
            writeln!(output, "{STRONG}{title}{STRONG:#}")?;
        }
        searches.iter().try_for_each(|search| output.emit(&Searched { kind, search }))?;
    }
    Ok(!log.commonest.is_empty())
}
