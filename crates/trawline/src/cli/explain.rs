//! `trawline explain`.

use std::io::{self, Write};

use trawline_engine::{Engine, UrlExplanation};

use super::output::{Report, describe_rules};
use super::{Failure, Output};
use crate::terminal::{Plain, QUIET, STRONG, time_ago};

#[derive(clap::Args)]
pub struct Args {
    /// URLs, or paths below a site
    #[arg(value_name = "URL", required = true)]
    urls: Vec<String>,
    /// Ask only this site
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

impl Args {
    pub fn run(self, engine: &Engine, output: &mut Output) -> Result<(), Failure> {
        let site = self.site.as_deref();
        let explain = |url| engine.explain(&engine.page_name(url, site), site);
        self.urls.iter().try_for_each(|url| output.emit(&explain(url)?))
    }
}

impl Report for UrlExplanation {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{STRONG}{}{STRONG:#}: {}", Plain(&self.url), Plain(&self.reason))?;
        writeln!(out, "  {QUIET}site{QUIET:#}          {}", Plain(&self.site))?;
        if let Some(time) = self.read_at {
            writeln!(
                out,
                "  {QUIET}copy read{QUIET:#}     {time} ({})",
                time_ago(time.as_second())
            )?;
        }
        if let Some(page) = &self.linked_from {
            writeln!(out, "  {QUIET}linked from{QUIET:#}   {}", Plain(page))?;
        }
        if let Some(page) = &self.topic {
            writeln!(out, "  {QUIET}relevance{QUIET:#}     {:.3}", page.relevance)?;
            describe_rules(page, out)?;
        }
        if !self.remedy.is_empty() {
            writeln!(out, "  {QUIET}to change it{QUIET:#}  {}", self.remedy)?;
        }
        Ok(())
    }
}
