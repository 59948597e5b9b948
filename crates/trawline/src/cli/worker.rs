//! `trawline worker`, and the options of any process that works for a cluster.

use std::io::{self, Write};
use std::time::Duration;

use serde::Serialize;
use trawline_engine::{Engine, WorkerEvent, Workload};

use super::crawl::stop_on_signal;
use super::output::Report;
use super::output::style::{Plain, note};
use super::{Failure, Output};

#[derive(Clone, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "In a cluster")]
pub struct WorkloadArgs {
    /// The most requests that this process has open at a time, over all hosts [default: 64]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    connections: Option<u16>,
    /// How long its hosts stay its own if it dies or freezes [default: 30s]
    #[arg(long, value_name = "TIME", value_parser = lease)]
    lease: Option<Duration>,
}

#[derive(Serialize)]
struct Ready<'a> {
    store: &'a str,
}

impl WorkloadArgs {
    pub fn apply(&self, engine: Engine) -> Engine {
        let usual = Workload::default();
        engine.with_workload(Workload {
            connections: self.connections.unwrap_or(usual.connections),
            lease: self.lease.unwrap_or(usual.lease),
        })
    }

    pub fn run(&self, engine: Engine, output: &mut Output) -> Result<(), Failure> {
        output.check()?;
        let (stop, mut last_site, mut shown) = (stop_on_signal()?, String::new(), Ok(()));
        self.apply(engine).work(&stop, &mut |event| match event {
            WorkerEvent::Ready(store) => {
                shown = output.emit(&Ready { store }).and_then(|()| Ok(output.flush()?));
            }
            WorkerEvent::Joined(site) if site == last_site => {}
            WorkerEvent::Joined(site) => {
                note(format_args!("Crawling {}.", Plain(site)));
                site.clone_into(&mut last_site);
            }
            WorkerEvent::Indexing => {
                note(format_args!("Indexing."));
                last_site.clear();
            }
            WorkerEvent::Failed(unread) => note(format_args!("warning: {}", Plain(unread))),
            WorkerEvent::Waiting(error) => note(format_args!("waiting: {}", Plain(error))),
        })?;
        shown
    }
}

fn lease(text: &str) -> Result<Duration, &'static str> {
    let allowed = Workload::SHORTEST_LEASE..=Workload::LONGEST_LEASE;
    let time = humantime::parse_duration(text).ok().filter(|time| allowed.contains(time));
    time.ok_or("write a time from 2s to 1h with its unit, such as 30s")
}

impl Report for Ready<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Working for {}. Ctrl-C stops.", Plain(self.store))
    }
}
