//! `trawline serve`: the server and the queue of jobs run on their own threads, while this one
//! crawls what the command line names.

mod access;
mod request_log;
mod schedule;
mod token_file;
mod withdrawals;

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use trawline_engine::{
    AllowedHosts, EmbedRequest, Engine, Error, Jobs, SearchLog, SearchStatus, StopOnDrop,
};

use super::embedding::embed_in_background;
use super::options::SynonymsArg;
use super::signal::{exit_after, stop_on_signal};
use super::{Failure, Output, crawl};
use crate::http::{App, Server, priority};
use crate::terminal::{Plain, log_error, note, warn};
use crate::{mcp, web};
use access::AccessArgs;
use request_log::LogArgs;
use schedule::Listening;

/// How often a waiting thread looks for a signal to stop.
const STOP_CHECK: Duration = Duration::from_millis(50);
/// How long work in the background may keep the store open, once the server has stopped.
const CLOSING: Duration = Duration::from_secs(4);
/// How long the process may live once it is told to stop. Kubernetes, for one, waits 30 s.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(25);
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
    /// Stored pages that list terms: each entry is a keyword in sheets of posts. Repeatable
    #[arg(long, value_name = "GLOB")]
    keywords_from: Vec<String>,
    #[command(flatten)]
    synonyms: SynonymsArg,
    #[command(flatten)]
    crawl: crawl::Args,
    #[command(flatten)]
    access: AccessArgs,
    #[command(flatten)]
    log: LogArgs,
}

impl Args {
    pub fn run(mut self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        self.access.check().map_err(Failure::Usage)?;
        let (stop, address) = (stop_on_signal()?, self.access.listen);
        exit_after(Arc::clone(&stop), SHUTDOWN_TIMEOUT);
        for source in &self.crawl.sources {
            self.access.refuse_credentials_in(&self.crawl.options.request(source))?;
        }
        // Threads inherit their priority, and the runtime's must keep the normal one.
        let _ = trawline_runtime::handle();
        let unusable = |cause| Failure::Listen { address, cause };
        priority::lower_pool_priority().map_err(unusable)?;
        let engine =
            if self.crawl.semantic.no_semantic { engine.without_vectors() } else { engine };
        let engine = self.access.apply(engine);
        let engine = engine.with_sheet_keywords_from(self.keywords_from.clone());
        let engine = Arc::new(self.synonyms.apply(self.crawl.workload.apply(engine))?);
        if self.crawl.sources.is_empty() {
            self.access.refuse_private_sites(&engine)?;
        }
        super::logging::spare_other_threads().map_err(unusable)?;
        let listener = TcpListener::bind(address).map_err(unusable)?;
        let bound = listener.local_addr().map_err(unusable)?;
        // A store that is read-only or out of reach is served all the same.
        engine.sheets().clear_unfinished_uploads().ok();
        self.posts.iter().try_for_each(|path| add_posts(&engine, path, bound))?;
        engine.monitor_index(&stop, log_search_status);
        let jobs = self.jobs(&engine, &stop)?;
        let (policy, token_file) = self.access.policy(&engine, bound).map_err(unusable)?;
        let listening = Listening {
            url: format!("http://{bound}/"),
            token_file: token_file.as_ref().map(|it| it.path.to_string_lossy().into_owned()),
        };
        let app = Arc::new(App::new(
            Arc::clone(&engine),
            jobs,
            policy,
            self.log_searches.then(SearchLog::default),
        ));
        let (log, log_writer) = self.log.start()?.unzip();
        let routes = web::routes().merge(mcp::routes());
        let server =
            Server::start(listener, &app, routes, web::with_failure_page, log).map_err(unusable)?;

        priority::lower_thread_priority();
        withdrawals::report_withdrawals(&app, self.access.clone(), &stop);
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| app.jobs.work());
            scope.spawn(|| {
                save_searches_until(&stop, &app);
                app.jobs.close();
                server.stop();
                save_searches(&app, true);
            });
            let _stop = StopOnDrop(&stop);
            self.run_schedule(&app, &listening, &stop, output)
        });
        drop(log_writer.map(std::thread::JoinHandle::join));
        drop(app);
        close(engine);
        outcome
    }

    /// The queue of jobs. Each crawl's sections are embedded after it, in the background.
    fn jobs(&self, engine: &Arc<Engine>, stop: &Arc<AtomicBool>) -> Result<Jobs, Failure> {
        let allowed_hosts =
            AllowedHosts::new(self.crawl.options.allowed_hosts(), &self.crawl.sources)?;
        let embedding = embed_in_background(Arc::clone(engine), Arc::clone(stop));
        if self.crawl.sources.is_empty() {
            embedding.send(self.crawl.embedding(None)).ok();
        }
        let semantic = self.crawl.semantic.clone();
        Ok(Jobs::new(Arc::clone(engine), allowed_hosts, move |request, summary| {
            crate::allocator::release_unused();
            let (sites, semantic) =
                (vec![summary.site.clone()], semantic.choice(request.reset_options));
            embedding.send(EmbedRequest { sites, semantic, ..EmbedRequest::default() }).ok();
        }))
    }
}

fn log_search_status(status: &SearchStatus) {
    match status {
        SearchStatus::Rebuilding => warn(
            "the index is missing, damaged or another release's; search is down while it is rebuilt",
        ),
        SearchStatus::Failed(cause) => log_error(format_args!("search is down: {cause}")),
        SearchStatus::Ready => tracing::info!("Search works again."),
        SearchStatus::Opening | SearchStatus::Empty => {}
    }
}

fn save_searches_until(stop: &AtomicBool, app: &App) {
    let mut saved = Instant::now();
    while !stop.load(Ordering::Relaxed) {
        std::thread::sleep(STOP_CHECK);
        if saved.elapsed() >= SAVE_SEARCHES {
            save_searches(app, false);
            saved = Instant::now();
        }
    }
}

/// Drops the engine on this thread, once the others have let go of it. SQLite then moves its logs
/// into the databases, so that a copy of those alone is whole.
fn close(mut engine: Arc<Engine>) {
    let began = Instant::now();
    while let Err(shared) = Arc::try_unwrap(engine)
        && began.elapsed() < CLOSING
    {
        engine = shared;
        std::thread::sleep(STOP_CHECK);
    }
}

fn save_searches(app: &App, last: bool) {
    if let Some(Err(error)) = app.search_log.as_ref().map(|log| log.save(&app.engine, last)) {
        log_error(error);
    }
}

fn add_posts(engine: &Engine, path: &Path, server: SocketAddr) -> Result<(), Error> {
    let sheet = engine.sheets().add_file(path)?;
    let what = if sheet.question.is_some() { "Choose the columns of" } else { "Read" };
    note(format_args!("{what} {} at http://{server}/posts/{}", Plain(&sheet.name), sheet.id));
    Ok(())
}

fn interval(text: &str) -> Result<Duration, &'static str> {
    let interval =
        humantime::parse_duration(text).ok().filter(|interval| *interval >= Duration::from_secs(1));
    interval.ok_or("write a time of a second or more with its unit, such as 30m or 6h")
}
