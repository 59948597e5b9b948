//! `trawline pages`, `links`, `sites` and `remove`.

use std::io::{self, Write};

use serde::Serialize;
use trawline_engine::{Engine, LinkRow, PageRow, SiteRow};

use super::output::Report;
use super::{Failure, Output};
use crate::terminal::{Plain, QUIET, STRONG, counted, note};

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
    let sites = engine.sites()?;
    if sites.is_empty() {
        note("No site is stored; `trawline crawl SOURCE` adds one.");
    }
    sites.iter().try_for_each(|site| output.emit(site))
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

impl Report for SiteRow {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let Self { name, source, pages, crawled_at, .. } = self;
        let pages = counted(*pages, "page");
        writeln!(
            out,
            "{STRONG}{:<24}{STRONG:#} {pages:>14}  {crawled_at}  {}",
            Plain(name),
            Plain(source)
        )
    }
}

impl Report for Removal {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Removed {} and its {}.", Plain(&self.site), counted(self.removed, "page"))
    }
}
