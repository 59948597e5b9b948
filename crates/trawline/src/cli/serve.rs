//! `trawline serve`: the server runs on its own threads while this one crawls.

use std::io::{self, Write};
use std::net::{SocketAddr, TcpListener, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use serde::Serialize;
use trawline_engine::{EmbedRequest, Engine, Error};

use super::crawl::{self, stop_on_signal};
use super::output::Report;
use super::output::style::{LINK, note};
use super::search::SynonymsArg;
use super::semantic::embed_in_background;
use super::{Failure, Output, log_error};
use crate::http::{App, Server};

/// How often a waiting thread looks for a signal to stop.
const STOP_CHECK: Duration = Duration::from_millis(50);

#[derive(clap::Args)]
pub struct Args {
    /// The loopback address and port to listen on; port 0 takes any free one
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = loopback)]
    listen: SocketAddr,
    /// Recrawl at this interval, such as 30m or 6h, while searches go on
    #[arg(long, value_name = "INTERVAL", value_parser = interval)]
    every: Option<Duration>,
    #[command(flatten)]
    synonyms: SynonymsArg,
    #[command(flatten)]
    crawl: crawl::Args,
}

#[derive(Serialize)]
struct Listening {
    url: String,
}

impl Args {
    pub fn run(mut self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        let stop = stop_on_signal()?;
        let engine =
            if self.crawl.semantic.no_semantic { engine.without_vectors() } else { engine };
        let app = Arc::new(App::new(self.synonyms.apply(engine)?));
        let unusable = |cause| Failure::Listen { address: self.listen, cause };
        let listener = TcpListener::bind(self.listen).map_err(unusable)?;
        let url = format!("http://{}/", listener.local_addr().map_err(unusable)?);
        let _server = Server::start(listener, Arc::clone(&app)).map_err(unusable)?;
        let embedding = embed_in_background(Arc::clone(&app), Arc::clone(&stop));

        if self.crawl.sources.is_empty() {
            embedding.send(self.crawl.embedding(None)).ok();
        } else {
            note(format_args!("Crawling; results appear at {url} as they are published."));
            match self.crawl_once(&app.engine, &stop, &embedding, output) {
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
        output.emit(&Listening { url })?;
        output.finish()?;

        // These hold for one run, and standard input can be read only once.
        (self.crawl.options.accept_loss, self.crawl.options.reset_options) = (false, false);
        let had_sources = !self.crawl.sources.is_empty();
        self.crawl.sources.retain(|source| source != "-");
        let every = self.every.filter(|_| had_sources != self.crawl.sources.is_empty());
        while wait(every, &stop) {
            if let Err(failure) = self.crawl_once(&app.engine, &stop, &embedding, output) {
                log_error(failure);
            }
        }
        Ok(())
    }

    fn crawl_once(
        &self,
        engine: &Engine,
        stop: &Arc<AtomicBool>,
        embedding: &Sender<EmbedRequest>,
        output: &mut Output,
    ) -> Result<(), Failure> {
        let (totals, outcome) = self.crawl.crawl_all(engine, stop);
        if !totals.sites.is_empty() {
            embedding.send(self.crawl.embedding(Some(&totals))).ok();
        }
        output.emit(&totals)?;
        output.flush()?;
        outcome
    }
}

/// Waits for the interval, or without one for ever. Returns false if told to stop meanwhile.
fn wait(interval: Option<Duration>, stop: &AtomicBool) -> bool {
    let began = Instant::now();
    while !stop.load(Ordering::Relaxed) {
        if interval.is_some_and(|interval| began.elapsed() >= interval) {
            return true;
        }
        std::thread::sleep(STOP_CHECK);
    }
    false
}

fn loopback(text: &str) -> Result<SocketAddr, &'static str> {
    let port = text
        .trim_start_matches(':')
        .parse::<u16>()
        .ok()
        .map(|port| SocketAddr::from(([127, 0, 0, 1], port)));
    let address = port
        .or_else(|| text.to_socket_addrs().ok()?.min())
        .ok_or("write it like 127.0.0.1:7878")?;
    address.ip().is_loopback().then_some(address).ok_or(
        "the server has no authentication, so it listens on loopback only; put a reverse proxy in front to share it",
    )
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
