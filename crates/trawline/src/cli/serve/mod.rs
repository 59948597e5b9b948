//! `trawline serve`: the server and the queue of jobs run on their own threads, while this one
//! crawls what the command line names.

mod exposure;
mod logging;
mod warming;

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde::Serialize;
use trawline_engine::{
    EmbedRequest, Engine, Error, Jobs, Reach, SearchLog, SourceChange, StopOnDrop, Watch,
};

use super::crawl::{self, crawl_all, stop_on_signal};
use super::output::Report;
use super::output::style::{LINK, Plain, note};
use super::search::SynonymsArg;
use super::semantic::embed_in_background;
use super::{Failure, Output, log_error};
use crate::http::{App, Server, priority};
use exposure::ExposureArgs;
use logging::LogArgs;

/// How often a waiting thread looks for a signal to stop.
const STOP_CHECK: Duration = Duration::from_millis(50);
/// How often the search log is written to the store.
const SAVE_SEARCHES: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// Recrawl at this interval, such as 30m or 6h, while searches go on
    #[arg(long, value_name = "INTERVAL", value_parser = interval)]
    every: Option<Duration>,
    /// Recrawl a folder or file whenever it changes
    #[arg(long)]
    watch: bool,
    /// Count what is searched for, for the audit. Nothing about visitors is kept
    #[arg(long)]
    log_searches: bool,
    /// A table of posts to show with their answers, as `recommend` reads it. Repeatable
    #[arg(long, value_name = "FILE")]
    posts: Vec<PathBuf>,
    #[command(flatten)]
    synonyms: SynonymsArg,
    #[command(flatten)]
    crawl: crawl::Args,
    #[command(flatten)]
    exposure: ExposureArgs,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(Serialize)]
struct Listening {
    url: String,
}

impl Args {
    pub fn run(mut self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        self.exposure.check().map_err(Failure::Usage)?;
        let (stop, address) = (stop_on_signal()?, self.exposure.listen);
        let unusable = |cause| Failure::Listen { address, cause };
        priority::make_pool_give_way().map_err(unusable)?;
        let engine =
            if self.crawl.semantic.no_semantic { engine.without_vectors() } else { engine };
        let engine = Arc::new(self.synonyms.apply(self.crawl.workload.apply(engine))?);
        let listener = TcpListener::bind(address).map_err(unusable)?;
        let bound = listener.local_addr().map_err(unusable)?;
        self.posts.iter().try_for_each(|path| add_posts(&engine, path, bound))?;
        let jobs = self.jobs(&engine, &stop)?;
        let policy = self.exposure.policy().map_err(unusable)?;
        let app =
            Arc::new(App::new(engine, jobs, policy, self.log_searches.then(SearchLog::default)));
        let (log, log_writer) = self.log.start()?.unzip();
        let server = Server::start(listener, Arc::clone(&app), log).map_err(unusable)?;

        // The server's threads have started, and keep the priority that this one had.
        priority::give_way();
        warming::keep_warm(&app);
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| app.jobs.work());
            scope.spawn(|| {
                let next_save = || app.search_log.as_ref().map(|_| Instant::now() + SAVE_SEARCHES);
                while next_due(next_save(), None, &stop).is_some() {
                    save_searches(&app, false);
                }
                app.jobs.close();
                server.stop();
                save_searches(&app, true);
            });
            let _stop = StopOnDrop(&stop);
            self.keep_fresh(&app, format!("http://{bound}/"), &stop, output)
        });
        drop(log_writer.map(std::thread::JoinHandle::join));
        outcome
    }

    /// The queue of jobs. Each crawl's sections are embedded after it, in the background.
    fn jobs(&self, engine: &Arc<Engine>, stop: &Arc<AtomicBool>) -> Result<Jobs, Failure> {
        let reach = Reach::new(self.crawl.options.allowed_hosts(), &self.crawl.sources)?;
        let embedding = embed_in_background(Arc::clone(engine), Arc::clone(stop));
        if self.crawl.sources.is_empty() {
            embedding.send(self.crawl.embedding(None)).ok();
        }
        let semantic = self.crawl.semantic.clone();
        Ok(Jobs::new(Arc::clone(engine), reach, move |request, summary| {
            let (sites, semantic) =
                (vec![summary.site.clone()], semantic.choice(request.reset_options));
            embedding.send(EmbedRequest { sites, semantic, ..EmbedRequest::default() }).ok();
        }))
    }

    /// Crawls the sources, and again at each interval or change, until told to stop.
    fn keep_fresh(
        &mut self,
        app: &App,
        url: String,
        stop: &AtomicBool,
        output: &mut Output,
    ) -> Result<(), Failure> {
        // It starts first, so that it sees what changes during the first crawl.
        let watch = self.watch.then(|| self.start_watch(&app.engine)).transpose()?;
        if !self.crawl.sources.is_empty() {
            note(format_args!("Crawling; results appear at {url} as they are published."));
            match self.crawl_once(&app.jobs, &Due::All, output) {
                Err(_) if stop.load(Ordering::Relaxed) => return Ok(()),
                // Someone has stopped it in the app, and may want to start another there.
                Err(Failure::Engine(Error::Stopped)) => {}
                // Another server of the cluster was started with the same source.
                Err(failure @ Failure::Engine(Error::BeingCrawled(_))) => log_error(failure),
                // A restart on a bad night must not take search down: the last good copy serves.
                Err(failure)
                    if self.crawl.sources.iter().all(|source| app.engine.has_source(source)) =>
                {
                    log_error(failure);
                }
                outcome => outcome?,
            }
        }
        match app.engine.warm_up() {
            Ok(()) | Err(Error::NothingStored(_)) => app.set_ready(),
            Err(error) => return Err(error.into()),
        }
        warn_of_missing_sites(app)?;
        output.emit(&Listening { url })?;
        output.finish()?;

        // These hold for one run, and standard input can be read only once.
        (self.crawl.options.accept_loss, self.crawl.options.reset_options) = (false, false);
        let had_sources = !self.crawl.sources.is_empty();
        self.crawl.sources.retain(|source| source != "-");
        let every = self.every.filter(|_| had_sources != self.crawl.sources.is_empty());
        self.recrawl(&app.jobs, every, watch, stop, output);
        Ok(())
    }

    fn recrawl(
        &self,
        jobs: &Jobs,
        every: Option<Duration>,
        mut watch: Option<Watch>,
        stop: &AtomicBool,
        output: &mut Output,
    ) {
        let (mut last_full, mut last_error) = (Instant::now(), None);
        while let Some(due) =
            next_due(every.and_then(|every| last_full.checked_add(every)), watch.as_mut(), stop)
        {
            let outcome = self.crawl_once(jobs, &due, output);
            match (&due, &outcome) {
                (Due::All, _) => last_full = Instant::now(),
                (Due::Changed(change), Err(Failure::Engine(error))) if error.may_pass() => {
                    watch.as_ref().inspect(|watch| watch.retry(&change.source));
                }
                _ => {}
            }
            let failure = outcome.err().filter(|failure| {
                !matches!(failure, Failure::Engine(Error::Stopped | Error::NothingStored(_)))
            });
            let earlier =
                std::mem::replace(&mut last_error, failure.as_ref().map(Failure::to_string));
            let news = failure.filter(|_| !due.is_silent() || last_error != earlier);
            if news.map(log_error).is_some() || !due.is_silent() {
                watch.as_ref().inspect(|watch| watch.note_output());
            }
        }
    }

    fn start_watch(&self, engine: &Engine) -> Result<Watch, Failure> {
        // Each crawl prints a summary, and that may be going to a text file in the folder.
        let outputs = ["/dev/stdout", "/dev/stderr"].map(Path::new);
        Ok(engine.watch(&self.crawl.requests(engine)?, &outputs)?)
    }

    fn crawl_once(&self, jobs: &Jobs, due: &Due, output: &mut Output) -> Result<(), Failure> {
        let mut requests = jobs.between_jobs(|engine| self.crawl.requests(engine));
        if let (Ok(requests), Due::Changed(change)) = (&mut requests, due) {
            requests.retain(|request| request.source == change.source);
        }
        if due.is_silent() {
            let mut outcomes = jobs.run(&requests?, &mut |_, _| {}).into_iter();
            return Ok(outcomes.try_for_each(|outcome| outcome.map(drop))?);
        }
        let (totals, outcome) =
            crawl_all(jobs.engine(), requests, |batch, observe| jobs.run(batch, observe));
        output.emit(&totals)?;
        output.flush()?;
        outcome
    }
}

fn save_searches(app: &App, last: bool) {
    if let Some(Err(error)) = app.search_log.as_ref().map(|log| log.save(&app.engine, last)) {
        log_error(error);
    }
}

fn add_posts(engine: &Engine, path: &Path, server: SocketAddr) -> Result<(), Error> {
    let sheet = engine.add_sheet_file(path)?;
    let what = if sheet.question.is_some() { "Choose the columns of" } else { "Read" };
    note(format_args!("{what} {} at http://{server}/posts/{}", Plain(&sheet.name), sheet.id));
    Ok(())
}

fn warn_of_missing_sites(app: &App) -> Result<(), Error> {
    let stored = app.engine.sites()?;
    for name in app.policy.public_sites() {
        if stored.iter().all(|site| site.name != *name) {
            note(format_args!(
                "warning: --public {} opens nothing yet, since no site has that name; `trawline sites` lists them",
                Plain(name)
            ));
        }
    }
    Ok(())
}

/// The sources that are to be crawled.
enum Due {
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

fn interval(text: &str) -> Result<Duration, &'static str> {
    let interval =
        humantime::parse_duration(text).ok().filter(|interval| *interval >= Duration::from_secs(1));
    interval.ok_or("write a time of a second or more with its unit, such as 30m or 6h")
}

impl Report for Listening {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Search is ready at {LINK}{}{LINK:#}", self.url)
    }
}
