//! The options of any process that works for a cluster.

use std::time::Duration;

use trawline_engine::{Engine, Workload};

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

impl WorkloadArgs {
    pub fn apply(&self, engine: Engine) -> Engine {
        let usual = Workload::default();
        engine.with_workload(Workload {
            connections: self.connections.unwrap_or(usual.connections),
            lease: self.lease.unwrap_or(usual.lease),
        })
    }
}

fn lease(text: &str) -> Result<Duration, &'static str> {
    let allowed = Workload::SHORTEST_LEASE..=Workload::LONGEST_LEASE;
    let time = humantime::parse_duration(text).ok().filter(|time| allowed.contains(time));
    time.ok_or("write a time from 2s to 1h with its unit, such as 30s")
}
