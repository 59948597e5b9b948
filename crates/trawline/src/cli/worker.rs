//! `trawline worker`.

use std::io::{self, Write};

use serde::Serialize;
use trawline_engine::{Engine, WorkerEvent};

use super::options::WorkloadArgs;
use super::output::Report;
use super::signal::stop_on_signal;
use super::{Failure, Output};
use crate::terminal::{Plain, warn};

#[derive(Serialize)]
struct Ready<'a> {
    store: &'a str,
}

pub fn run(workload: &WorkloadArgs, engine: Engine, output: &mut Output) -> Result<(), Failure> {
    output.check()?;
    let (stop, mut last_site, mut shown) = (stop_on_signal()?, String::new(), Ok(()));
    workload.apply(engine).work(&stop, &mut |event| match event {
        WorkerEvent::Ready(store) => {
            shown = output.emit(&Ready { store }).and_then(|()| Ok(output.flush()?));
        }
        WorkerEvent::Joined(site) if site == last_site => {}
        WorkerEvent::Joined(site) => {
            tracing::info!("Crawling {site}.");
            site.clone_into(&mut last_site);
        }
        WorkerEvent::Indexing => {
            tracing::info!("Indexing.");
            last_site.clear();
        }
        WorkerEvent::Failed(unread) => warn(unread),
        WorkerEvent::Waiting(error) => super::progress::note_wait(error),
    })?;
    shown
}

impl Report for Ready<'_> {
    fn describe(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "Working for {}. Ctrl-C stops.", Plain(self.store))
    }
}
