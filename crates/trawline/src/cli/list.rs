//! `trawline pages`, `links`, `sites` and `remove`.

use std::io::{self, Write};

use serde::Serialize;
use trawline_engine::{Engine, LinkRow, PageRow, SiteRow, UnfinishedCrawl, UnfinishedState};

use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Plain, QUIET, STRONG, counted, note, time_ago};

#[derive(clap::Args)]
pub struct PagesArgs {
    /// Only this site
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
    /// The number of pages [default: all]
    #[arg(short = 'n', long, value_name = "N")]
    top: Option<usize>,
}

#[derive(clap::Args)]
pub struct LinksArgs {
    /// Only the links of this site
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

#[derive(clap::Args)]
pub struct RemoveArgs {
    /// The site's name, as `trawline sites` lists it
    site: String,
}

#[derive(Serialize)]
struct Site<'a> {
    #[serde(flatten)]
    row: &'a SiteRow,
    unfinished_crawl: Option<&'a UnfinishedCrawl>,
}

#[derive(Serialize)]
struct Removal {
    site: String,
    removed: u64,
}

impl PagesArgs {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        let mut needs_heading = output.is_for_people();
        engine.pages(self.site.as_deref(), self.top.unwrap_or(usize::MAX), |page| {
            if std::mem::take(&mut needs_heading) {
                writeln!(output, "{STRONG}    rank  inlinks  depth  page{STRONG:#}")?;
            }
            output.emit(&page)
        })
    }
}

impl LinksArgs {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        engine.links(self.site.as_deref(), |link| output.emit(&link))
    }
}

impl RemoveArgs {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        output.emit(&Removal { removed: engine.remove(&self.site)?, site: self.site })
    }
}

pub fn sites(engine: &Engine, output: &mut Output) -> Result<(), Failure> {
    let (sites, unfinished) = (engine.sites()?, engine.unfinished_crawls()?);
    if sites.is_empty() {
        note("No site is stored; `trawline crawl SOURCE` adds one.");
    }
    for crawl in unfinished.iter().filter(|crawl| sites.iter().all(|it| it.name != crawl.site)) {
        note(format_args!(
            "{} has no pages yet. {}",
            Plain(&crawl.site),
            Plain(describe_end(crawl))
        ));
    }
    sites.iter().try_for_each(|row| {
        let unfinished_crawl = unfinished.iter().find(|crawl| crawl.site == row.name);
        output.emit(&Site { row, unfinished_crawl })
    })
}

/// How a crawl ended, and what to do about it.
fn describe_end(crawl: &UnfinishedCrawl) -> String {
    let how = match crawl.state {
        UnfinishedState::Stopped => "was stopped",
        UnfinishedState::Interrupted => "was interrupted, or is still running",
        UnfinishedState::Failed => "failed",
        UnfinishedState::HeldBack => "was held back",
    };
    let when = crawl.ended_at.map(|end| format!(" {}", time_ago(end.as_second())));
    let why = crawl.error.as_ref().map(|error| format!(": {error}"));
    let next = if crawl.resumable { " `trawline crawl --resume` carries on." } else { "" };
    format!("Its last crawl {how}{}{}.{next}", when.unwrap_or_default(), why.unwrap_or_default())
}

impl Report for PageRow {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { url, title, rank, inlinks, depth, site, id } = self;
        let title = if url == id { &format!("({site}) {title}") } else { title };
        writeln!(
            out,
            "{rank:.6} {inlinks:>8} {depth:>6}  {}  {QUIET}{}{QUIET:#}",
            Plain(url),
            Plain(title)
        )
    }
}

impl Report for LinkRow {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(
            out,
            "{} -> {}  {QUIET}{}{QUIET:#}",
            Plain(&self.from),
            Plain(&self.to),
            Plain(&self.text)
        )
    }
}

impl Report for Site<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let SiteRow { name, source, pages, crawled_at, kept_pages, partial, .. } = self.row;
        let (name, pages, source) = (Plain(name), counted(*pages, "page"), Plain(source));
        writeln!(out, "{STRONG}{name:<24}{STRONG:#} {pages:>14}  {crawled_at}  {source}")?;
        if *partial {
            writeln!(out, "  Only part of it has been read.")?;
        }
        if let Some(crawl) = self.unfinished_crawl {
            writeln!(out, "  {}", Plain(describe_end(crawl)))?;
        }
        let oldest = self.row.oldest_content_at;
        // A crawl that ran long, or was resumed, has pages much older than its publish.
        let is_old = crawled_at.duration_since(oldest).as_hours() > 0;
        if *kept_pages > 0 {
            writeln!(out, "  {} kept from an earlier crawl.", counted(*kept_pages, "page"))?;
        }
        if *kept_pages > 0 || is_old || self.unfinished_crawl.is_some() {
            writeln!(
                out,
                "  Its oldest content was read {}, at {oldest}.",
                time_ago(oldest.as_second())
            )?;
        }
        Ok(())
    }
}

impl Report for Removal {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Removed {} and its {}.", Plain(&self.site), counted(self.removed, "page"))
    }
}
