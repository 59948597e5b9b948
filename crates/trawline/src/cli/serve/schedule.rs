//! Crawling what the command line names: at the start, and at each interval or change.

use std::io::{self, Write};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::Serialize;
use trawline_engine::{Engine, Error, IngestError, SourceChange, Watch};

use super::{Args, STOP_CHECK};
use crate::cli::crawl::crawl_all;
use crate::cli::output::Report;
use crate::cli::{Failure, Output};
use crate::http::App;
use crate::terminal::{LINK, log_error, note, warn};

#[derive(Serialize)]
pub(super) struct Listening {
    pub url: String,
    /// The file that holds the token, if the server made one.
    pub token_file: Option<String>,
}

impl Args {
    /// Crawls the sources, and again at each interval or change, until told to stop.
    pub(super) fn run_schedule(
        &mut self,
        app: &App,
        listening: &Listening,
        stop: &AtomicBool,
        output: &mut Output,
    ) -> Result<(), Failure> {
        // It starts first, so that it sees what changes during the first crawl.
        let watch = self.watch.then(|| self.start_watch(&app.engine)).transpose()?;
        if !self.crawl.sources.is_empty() {
            let url = &listening.url;
            note(format_args!("Crawling; results appear at {url} as they are published."));
            let outcome = self.crawl_once(app, &Due::First, output);
            watch.iter().filter(|_| outcome.is_err()).for_each(Watch::note_failure);
            match outcome {
                Err(_) if stop.load(Ordering::Relaxed) => return Ok(()),
                // Someone has stopped it in the app, and may want to start another there.
                Err(Failure::Engine(Error::Stopped)) => {}
                // Another server of the cluster was started with the same source.
                Err(failure @ Failure::Engine(Error::Ingest(IngestError::BeingCrawled(_)))) => {
                    log_error(failure);
                }
                // A restart on a bad night must not take search down: the last good copy serves.
                Err(failure)
                    if self.crawl.sources.iter().all(|source| app.engine.has_source(source)) =>
                {
                    log_error(failure);
                }
                outcome => outcome?,
            }
        }
        self.access.refuse_private_sites(&app.engine)?;
        match app.engine.ensure_index().and_then(|()| app.engine.warm_up()) {
            Ok(()) | Err(Error::NothingStored(_)) => app.set_ready(),
            Err(error) => return Err(error.into()),
        }
        warn_of_missing_sites(app)?;
        output.emit(listening)?;
        output.finish()?;

        // These hold for one run, and standard input can be read only once.
        (self.crawl.options.accept_loss, self.crawl.options.reset_options) = (false, false);
        (self.crawl.options.resume, self.crawl.options.restart) = (false, false);
        let had_sources = !self.crawl.sources.is_empty();
        self.crawl.sources.retain(|source| source != "-");
        let every = self.every.filter(|_| had_sources != self.crawl.sources.is_empty());
        self.recrawl(app, every, watch, stop, output);
        Ok(())
    }

    fn recrawl(
        &self,
        app: &App,
        every: Option<Duration>,
        mut watch: Option<Watch>,
        stop: &AtomicBool,
        output: &mut Output,
    ) {
        let (mut last_full, mut last_error) = (Instant::now(), None);
        while let Some(due) =
            next_due(every.and_then(|every| last_full.checked_add(every)), watch.as_mut(), stop)
        {
            let outcome = self.crawl_once(app, &due, output);
            watch.iter().filter(|_| outcome.is_err()).for_each(Watch::note_failure);
            match (&due, &outcome) {
                (Due::All, _) => last_full = Instant::now(),
                (Due::Changed(change), Err(Failure::Engine(error))) if error.is_transient() => {
                    watch.as_ref().inspect(|watch| watch.retry(&change.source));
                }
                _ => {}
            }
            let failure = outcome.err().filter(|failure| {
                !matches!(
                    failure,
                    Failure::Engine(
                        Error::Stopped | Error::NothingStored(_) | Error::UnknownSite(_)
                    )
                )
            });
            let earlier =
                std::mem::replace(&mut last_error, failure.as_ref().map(Failure::to_string));
            let news = failure.filter(|_| !due.is_silent() || last_error != earlier);
            news.iter().for_each(log_error);
            if news.is_some() || !due.is_silent() {
                watch.iter().for_each(Watch::note_output);
            }
        }
    }

    fn start_watch(&self, engine: &Engine) -> Result<Watch, Failure> {
        // Each crawl prints a summary, and that may be going to a text file in the folder.
        let outputs = ["/dev/stdout", "/dev/stderr"].map(Path::new);
        Ok(engine.watch(&self.crawl.requests(engine)?, &outputs)?)
    }

    fn crawl_once(&self, app: &App, due: &Due, output: &mut Output) -> Result<(), Failure> {
        let App { engine, jobs, .. } = app;
        let mut requests = jobs.between_jobs(|| self.crawl.requests(engine))?;
        if let Due::Changed(change) = due {
            requests.retain(|request| request.source == change.source);
            for request in &mut requests {
                request.changed_files.clone_from(&change.files);
            }
        }
        if !matches!(due, Due::First) {
            requests = engine.for_existing_sites(requests)?;
        }
        if requests.is_empty() {
            return Ok(());
        }
        if due.is_silent() {
            let mut outcomes = jobs.run(&requests, &mut |_, _| {}).into_iter();
            return Ok(outcomes.try_for_each(|outcome| outcome.map(drop))?);
        }
        let (totals, outcome) = crawl_all(Ok(requests), |batch, observe| jobs.run(batch, observe));
        output.emit(&totals)?;
        output.flush()?;
        outcome
    }
}

fn warn_of_missing_sites(app: &App) -> Result<(), Error> {
    let stored = app.engine.sites()?;
    for name in &app.policy.public_sites {
        if stored.iter().all(|site| site.name != *name) {
            warn(format_args!(
                "--public {name} opens nothing yet, since no site has that name; `trawline sites` lists them"
            ));
        }
    }
    Ok(())
}

/// The sources that are to be crawled.
enum Due {
    /// All, at the server's start. Only this crawl adds sites.
    First,
    All,
    Changed(SourceChange),
}

impl Due {
    /// Whether its summary must not be printed, as that could be the next change.
    fn is_silent(&self) -> bool {
        matches!(self, Self::Changed(change) if change.may_be_echo)
    }
}

/// Waits until a moment or a change, or without either for ever. `None` if told to stop meanwhile.
fn next_due(
    moment: Option<Instant>,
    mut watch: Option<&mut Watch>,
    stop: &AtomicBool,
) -> Option<Due> {
    while !stop.load(Ordering::Relaxed) {
        if moment.is_some_and(|moment| Instant::now() >= moment) {
            return Some(Due::All);
        }
        match watch.as_mut().map(|watch| watch.settled()) {
            Some(Ok(Some(change))) => return Some(Due::Changed(change)),
            Some(Err(error)) => log_error(error),
            _ => {}
        }
        std::thread::sleep(STOP_CHECK);
    }
    None
}

impl Report for Listening {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Search is ready at {LINK}{}{LINK:#}", self.url)
    }
}
