//! One crawl of the generated site, run unbroken and then killed.

use std::fs;
use std::path::{Path, PathBuf};
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use fastrand::Rng;
use rustix::process::Signal;
use tempfile::TempDir;

use super::moment::{Phase, Timeline};
use super::view::View;
use crate::folder::copy_folder;
use crate::generated::{Edition, Server, Site};
use crate::process::Background;
use crate::trawline::Trawline;

/// A crawl that takes longer than this has hung.
const PATIENCE: Duration = Duration::from_mins(5);

/// Where a crawl reads the site.
#[derive(Clone, Copy)]
pub enum Source {
    /// From the server.
    Web,
    /// From files.
    Folder,
}

/// A crawl, as it goes when nothing breaks it.
pub struct Scenario<'a> {
    source: Source,
    site: Site,
    /// The crawl that came before, if this is a recrawl.
    previous: Option<&'a Scenario<'a>>,
    timeline: Timeline,
    /// The data folder that it leaves, and what readers see there.
    result: TempDir,
    view: View,
}

/// What readers saw between a kill and the next run.
pub enum Outcome {
    /// What was there before the crawl, which for a first crawl is nothing.
    OldGeneration,
    /// What the crawl was to publish.
    NewGeneration,
}

/// The binary, the server, and a data folder that every crawl uses in turn.
pub struct Rig {
    trawline: Trawline,
    server: Server,
    pages: u32,
    scratch: TempDir,
}

impl Rig {
    /// Starts serving a site of `pages` pages.
    pub fn new(trawline: Trawline, pages: u32) -> Result<Self> {
        let server = Server::start(Site::new(pages, Edition::First))?;
        Ok(Self { trawline, server, pages, scratch: TempDir::new()? })
    }

    /// Crawls an edition unbroken, on top of what `previous` left. It does so twice, because kills
    /// can be blamed for a difference only if unbroken runs agree.
    pub fn rehearse<'a>(
        &self,
        source: Source,
        edition: Edition,
        previous: Option<&'a Scenario>,
    ) -> Result<Scenario<'a>> {
        let site = Site::new(self.pages, edition);
        self.reset(source, site, previous)?;
        let view = self.finish(source)?;
        let found = view.pages.len();
        ensure!(found == site.pages(), "an unbroken run stored {found} of {} pages", site.pages());
        ensure!(!view.hits.is_empty(), "searches find nothing after an unbroken run");
        ensure!(previous.is_none_or(|it| it.view != view), "readers can't tell the editions apart");

        self.reset(source, site, previous)?;
        let start = Instant::now();
        self.crawl(source)?;
        let end = start.elapsed();
        let requests = self.server.arrivals().iter().map(|&arrival| arrival - start).collect();
        if let Some(difference) = self.view()?.difference(&view) {
            bail!("two unbroken runs differ: {difference}");
        }
        let result = TempDir::new()?;
        copy_folder(&self.data(), result.path())?;
        Ok(Scenario { source, site, previous, timeline: Timeline { requests, end }, result, view })
    }

    /// Sends `signal` at a random moment of `phase`, and checks what follows. Returns `None` if the
    /// crawl ended first.
    pub fn kill(
        &self,
        scenario: &Scenario,
        phase: Phase,
        signal: Signal,
        rng: &mut Rng,
    ) -> Result<Option<Outcome>> {
        let moment = scenario.timeline.draw(phase, rng);
        self.reset(scenario.source, scenario.site, scenario.previous)?;
        let mut crawl = self.spawn(scenario.source)?;
        crawl.watch(PATIENCE, || self.server.requests() >= moment.requests)?;
        sleep(moment.delay);
        if !crawl.signal(signal)? {
            return Ok(None);
        }
        crawl.watch(PATIENCE, || false).context("the signal did not end the crawl")?;
        self.check(scenario).map(Some).with_context(|| format!("at {moment:?}"))
    }

    fn check(&self, scenario: &Scenario) -> Result<Outcome> {
        let outcome = match (self.view(), scenario.previous) {
            (Ok(view), _) if view == scenario.view => Outcome::NewGeneration,
            (Ok(view), previous) => {
                let old = previous.map(|previous| previous.view.clone()).unwrap_or_default();
                if let Some(difference) = view.difference(&old) {
                    bail!("readers see neither generation; against the old one, {difference}");
                }
                Outcome::OldGeneration
            }
            (Err(error), None) if self.is_how_an_empty_folder_fails(&error)? => {
                Outcome::OldGeneration
            }
            (Err(error), _) => return Err(error.context("the data folder does not open")),
        };
        if let Some(difference) = self.finish(scenario.source)?.difference(&scenario.view) {
            bail!("the next run ends unlike an unbroken one: {difference}");
        }
        Ok(outcome)
    }

    /// Readers may refuse a folder where nothing is published yet, but only in the words that they
    /// have for one that was never crawled into. Any other error is damage.
    fn is_how_an_empty_folder_fails(&self, error: &anyhow::Error) -> Result<bool> {
        let empty = TempDir::new()?;
        let without = |folder: &Path, error: &anyhow::Error| {
            error.to_string().replace(&*folder.to_string_lossy(), "")
        };
        let data = empty.path().join("data");
        let refusal = View::of(&self.trawline, &data).err();
        Ok(refusal.is_some_and(|refusal| without(&data, &refusal) == without(&self.data(), error)))
    }

    /// Puts the site and the data folder in the state from which a crawl starts.
    fn reset(&self, source: Source, site: Site, previous: Option<&Scenario>) -> Result<()> {
        let data = self.data();
        if data.exists() {
            fs::remove_dir_all(&data)?;
        }
        self.server.reset(site);
        if let Source::Folder = source {
            site.write_to(&self.folder())?;
        }
        previous.map_or(Ok(()), |previous| copy_folder(previous.result.path(), &data))
    }

    fn spawn(&self, source: Source) -> Result<Background> {
        let mut command = self.trawline.command(&self.data(), "crawl");
        Background::spawn(match source {
            Source::Web => command.arg(self.server.url()).env("NO_PROXY", "127.0.0.1"),
            Source::Folder => command.arg(self.folder()),
        })
    }

    fn crawl(&self, source: Source) -> Result<()> {
        let mut crawl = self.spawn(source)?;
        let status = crawl.watch(PATIENCE, || false)?;
        ensure!(
            status.is_some_and(|status| status.success()),
            "a crawl failed: {}",
            crawl.stderr()?
        );
        Ok(())
    }

    fn finish(&self, source: Source) -> Result<View> {
        self.crawl(source)?;
        self.view()
    }

    fn view(&self) -> Result<View> {
        View::of(&self.trawline, &self.data())
    }

    fn folder(&self) -> PathBuf {
        self.scratch.path().join("site")
    }

    fn data(&self) -> PathBuf {
        self.scratch.path().join("data")
    }
}
