//! `trawline bundle`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use trawline_engine::{BundleRequest, BundleSummary, CrawlRequest, Engine};

use super::crawl::describe_reasons;
use super::options::{CrawlArgs, SynonymsArg, one_origin_for_secrets, refuse_site_name};
use super::output::Report;
use super::progress::CrawlBar;
use super::signal::stop_on_signal;
use super::{Failure, Output};
use crate::terminal::{Plain, STRONG, counted, warn};

#[derive(clap::Args)]
#[command(mut_arg("site", |site| site.help("Only this stored site; with a SOURCE, its name in hits")))]
pub struct Args {
    /// Folders or URLs to crawl for this bundle alone [default: the stored sites]
    #[arg(value_name = "SOURCE")]
    sources: Vec<String>,
    /// Add the search dialog's script tag to the pages of the folder SOURCE
    #[arg(long)]
    inject: bool,
    /// Write at most this many files. Larger ones suit a host that answers range requests
    #[arg(long, value_name = "N")]
    max_files: Option<usize>,
    /// Let anyone search what is crawled with credentials
    #[arg(long)]
    public_with_credentials: bool,
    #[command(flatten)]
    synonyms: SynonymsArg,
    #[command(flatten)]
    crawl: CrawlArgs,
}

impl Args {
    /// Here `-o` names a `folder`, and the report goes to standard output.
    pub fn run(
        self,
        engine: Engine,
        folder: Option<PathBuf>,
        output: &mut Output,
    ) -> Result<(), Failure> {
        let usage = |problem: &str| Failure::Usage(problem.to_owned());
        let folder = folder.filter(|folder| folder.as_os_str() != "-");
        let folder =
            folder.ok_or_else(|| usage("name the bundle's folder, as in -o public/trawline"))?;
        if self.sources.len() > 1 && self.crawl.site.is_some() {
            return Err(usage("--site names one site, and each source is its own; leave it out"));
        }
        self.sources.iter().try_for_each(|source| refuse_site_name(&engine, source))?;
        let (engine, stop) = (self.synonyms.apply(engine)?, stop_on_signal()?);
        let source = |source: &String| CrawlRequest {
            stop: Arc::clone(&stop),
            ..self.crawl.request(source)
        };
        let request = BundleRequest {
            folder,
            sources: one_origin_for_secrets(self.sources.iter().map(source).collect())?,
            site: self.crawl.site.clone(),
            stored_options: Some(self.crawl.request("").tuning),
            public_with_credentials: self.public_with_credentials,
            inject: self.inject,
            max_files: self.max_files,
        };
        let mut bar = CrawlBar::new();
        let count = request.sources.len();
        let summary = engine.bundle(&request, &mut |at, event| bar.show_one_of(count, at, event));
        drop(bar);
        let summary = summary?;
        summary.crawls.iter().flat_map(|crawl| &crawl.warnings).for_each(warn);
        for site in &summary.private_sites {
            warn(format_args!("left out \"{site}\", which is crawled with credentials"));
        }
        if summary.injected == Some(0) {
            warn("--inject found no HTML page; build the site first, and name the built folder");
        }
        output.emit(&summary)
    }
}

impl Report for BundleSummary {
    #[expect(clippy::cast_precision_loss, reason = "a size needs few digits")]
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        let (pages, files) = (counted(self.pages, "page"), counted(self.files, "file"));
        writeln!(
            out,
            "{STRONG}{}{STRONG:#}: {pages} in {files} of {:.1} MB ({} changed), in {:.1} s",
            Plain(self.sites.join(", ")),
            self.bytes as f64 / 1e6,
            self.changed_files,
            self.seconds,
        )?;
        self.crawls.iter().try_for_each(|crawl| describe_reasons(crawl, out))?;
        match self.injected {
            Some(pages) => writeln!(out, "The search dialog is on {}.", counted(pages, "page")),
            None => writeln!(out, "For the search dialog, load its widget.js with a script tag."),
        }
    }
}
