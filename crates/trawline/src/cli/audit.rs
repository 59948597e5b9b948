//! `trawline audit`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value;
use trawline_engine::{
    Audit, CrawlEvent, CrawlRequest, Engine, Fault, FaultKind, LinkChecks, SearchScope,
    audit_source, parse_baseline, read_text, sarif,
};

use super::options::{ReadOptions, refuse_site_name};
use super::output::Report;
use super::progress::CrawlBar;
use super::searches;
use super::signal::stop_on_signal;
use super::{Failure, Output};
use crate::search_lists::SearchList;
use crate::terminal::{LINK, Plain, QUIET, STRONG, counted, note, warn};

/// The faults of each kind that people are shown, unless they ask for the kind.
const EXAMPLES: usize = 5;
/// The pages of each link that people are shown.
const PLACES: usize = 3;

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
    /// Check links to other sites too, and what a stored site's crawl did not fetch
    #[arg(long)]
    external: bool,
    /// Leave out the faults that are in this earlier output of --json
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Report on the searches that `serve --log-searches` has counted, or give all of one list
    #[arg(long, value_name = "LIST", conflicts_with_all = ["source", "kind", "fail_on", "external", "baseline"])]
    #[expect(clippy::option_option, reason = "this is how clap takes an optional value")]
    searches: Option<Option<SearchList>>,
    /// Only the searches of so many days, today included
    #[arg(long, value_name = "N", requires = "searches", value_parser = clap::value_parser!(u16).range(1..))]
    days: Option<u16>,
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
        if !is_sarif(output) {
            output.check()?;
        }
        if self.clear_searches {
            engine.clear_searches()?;
            note("The search log is empty.");
            return Ok(());
        }
        if let Some(list) = self.searches {
            let scope = SearchScope { site: self.site, days: self.days };
            return searches::run(engine, list, &scope, output);
        }
        let is_overview = self.kind.is_empty();
        let mut kinds = FaultKind::ALL.to_vec();
        kinds.retain(|kind| is_overview || self.kind.contains(kind) || self.fail_on.contains(kind));
        let baseline = self.baseline.as_ref().map(|path| {
            output.spare(path)?;
            Ok::<_, Failure>(parse_baseline(&read_text(path)?, path)?)
        });
        let baseline = baseline.transpose()?.unwrap_or_default();
        let mut audits = self.audit(engine, &kinds)?;
        baseline.subtract_from(&mut audits);

        let printed = self.print(&audits, &kinds, engine, output);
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

    /// The audits, with their files named from the working folder.
    fn audit(&self, engine: &Engine, kinds: &[FaultKind]) -> Result<Vec<Audit>, Failure> {
        let (mut audits, sources): (_, Vec<_>) = if let Some(source) = &self.source {
            refuse_site_name(engine, source)?;
            let audits = self.with_checks(source, |checks| audit_source(kinds, checks))?;
            (audits, vec![source.clone()])
        } else {
            let site = self.site.as_deref();
            let audits = if self.external {
                self.with_checks("", |checks| engine.audit_with_checks(site, kinds, checks))?
            } else {
                engine.audit(site, kinds)?
            };
            let sites = engine.sites()?;
            let source = |audit: &Audit| {
                let site = sites.iter().find(|site| site.name == audit.site);
                site.map(|site| site.source.clone()).unwrap_or_default()
            };
            let sources = audits.iter().map(source).collect();
            (audits, sources)
        };
        for (audit, source) in audits.iter_mut().zip(sources) {
            audit.place_files_in(&folder_of(Path::new(&source)));
        }
        Ok(audits)
    }

    fn with_checks(
        &self,
        source: &str,
        audit: impl FnOnce(LinkChecks<'_>) -> Result<Vec<Audit>, trawline_engine::Error>,
    ) -> Result<Vec<Audit>, Failure> {
        let (read, base_url) = (self.read.request(source), self.base_url.clone());
        let tune = Arc::clone(&read.tuning);
        let request = &CrawlRequest {
            site: self.site.clone(),
            stop: stop_on_signal()?,
            tuning: Arc::new(move |options| {
                tune(options);
                options.base_url = base_url.clone().or(options.base_url.take());
            }),
            ..read
        };
        let mut bar = CrawlBar::new();
        let observe = &mut |event: CrawlEvent<'_>| bar.show(event);
        Ok(audit(LinkChecks { external: self.external, request, observe })?)
    }

    fn print(
        &self,
        audits: &[Audit],
        kinds: &[FaultKind],
        engine: &Engine,
        output: &mut Output,
    ) -> Result<(), Failure> {
        if !output.is_for_people() {
            for audit in audits {
                audit.notes.iter().for_each(|it| note(Plain(format!("{}: {it}", audit.site))));
            }
            if is_sarif(output) {
                return Ok(writeln!(output, "{:#}", sarif(audits, kinds))?);
            }
            output.columns(&Fault::COLUMNS);
            return audits.iter().flat_map(|it| &it.faults).try_for_each(|it| output.emit(it));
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
            match engine.searches(&SearchScope::default()) {
                Ok(log) => searches::overview(
                    &log,
                    &[SearchList::Commonest, SearchList::Fruitless],
                    EXAMPLES,
                    output,
                )?,
                Err(error) => warn(error),
            }
        }
        Ok(())
    }
}

fn is_sarif(output: &Output) -> bool {
    let name = output.path().unwrap_or(Path::new("")).to_string_lossy().to_lowercase();
    [".sarif", ".sarif.json"].iter().any(|ending| name.ends_with(ending))
}

/// The folder of a source's files, from the working folder if it lies below that.
fn folder_of(source: &Path) -> PathBuf {
    let source = source.canonicalize().unwrap_or_default();
    let folder = source.parent().filter(|_| source.is_file()).unwrap_or(&source);
    let here = Path::new(".").canonicalize().unwrap_or_default();
    folder.strip_prefix(here).unwrap_or(folder).to_owned()
}

fn describe(audit: &Audit, most: impl Fn(FaultKind) -> usize, out: &mut Output) -> io::Result<()> {
    let Audit { site, pages, checked, unchecked, known, notes, faults, .. } = audit;
    let noun = if *known > 0 { "new fault" } else { "fault" };
    let faults =
        if faults.is_empty() { format!("no {noun}s") } else { counted(faults.len(), noun) };
    writeln!(out, "{STRONG}{}{STRONG:#}: {faults} in {}", Plain(site), counted(*pages, "page"))?;
    let (checked, unchecked) =
        (counted(*checked, "link target"), indicatif::HumanCount(*unchecked));
    writeln!(out, "{QUIET}{checked} checked; {unchecked} outside the crawl not checked.{QUIET:#}")?;
    if *known > 0 {
        writeln!(out, "{QUIET}Left out: {} of the baseline.{QUIET:#}", counted(*known, "fault"))?;
    }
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
        writeln!(out, "  {LINK}{}{LINK:#}", Plain(&self.url))?;
        if self.occurrences.is_empty() {
            return writeln!(out, "    {}", Plain(&self.detail));
        }
        writeln!(out, "    {}", Plain(&self.cause))?;
        for link in self.occurrences.iter().take(PLACES) {
            let text = link.text.as_ref().map(|text| format!("  “{text}”")).unwrap_or_default();
            writeln!(out, "    {}{QUIET}{}{QUIET:#}", Plain(link.place()), Plain(text))?;
        }
        match self.occurrences.len().saturating_sub(PLACES) {
            0 => Ok(()),
            more => writeln!(out, "    {QUIET}and {}{QUIET:#}", counted(more, "other page")),
        }
    }

    fn rows(&self) -> serde_json::Result<Vec<Value>> {
        let row = |(texts, line): ([&str; 7], Option<u32>)| {
            let cells = texts.into_iter().map(Value::from).chain([line.into()]);
            Self::COLUMNS.into_iter().zip(cells).collect()
        };
        Ok(self.table_rows().map(row).collect())
    }
}
