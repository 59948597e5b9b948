//! `cargo xtask cluster` and `cargo xtask services`: real servers on loopback, for as long as a
//! trial or a command lasts.

use std::ffi::OsString;
use std::process::Command;
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rustix::process::Signal;
use tokio::signal::unix::{SignalKind, signal};
use trawline_services::{Meilisearch, OpenSearch, Postgres, unique_name};

use crate::process::{Background, output};
use crate::trawline::{Binary, Trawline};

/// The heap of each OpenSearch node.
const MEGABYTES: u32 = 1024;
const PATIENCE: Duration = Duration::from_mins(1);
const POLL: Duration = Duration::from_millis(200);

/// The arguments of `cluster`.
#[derive(clap::Args)]
pub struct Options {
    /// The number of workers
    #[arg(long, default_value_t = 2, value_name = "N")]
    workers: usize,
    /// The number of OpenSearch nodes, and of shards
    #[arg(long, default_value_t = 1, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=8))]
    nodes: u8,
    #[command(flatten)]
    binary: Binary,
}

/// The arguments of `services`.
#[derive(clap::Args)]
pub struct ServicesOptions {
    /// What to run. It finds the servers in `TRAWLINE_TEST_POSTGRES`, `_OPENSEARCH` and `_MEILISEARCH`
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
}

/// PostgreSQL and OpenSearch.
pub struct Cluster {
    /// The store's server.
    pub postgres: Postgres,
    /// The index's.
    pub opensearch: OpenSearch,
}

impl Cluster {
    /// Starts both, with so many nodes of OpenSearch.
    pub fn start(nodes: usize) -> Result<Self> {
        Self::with_heap(nodes, MEGABYTES)
    }

    /// The same, for an index that needs each node to have a heap of `megabytes`.
    pub fn with_heap(nodes: usize, megabytes: u32) -> Result<Self> {
        eprintln!("starting PostgreSQL and OpenSearch");
        Ok(Self {
            postgres: Postgres::start(&[])?,
            opensearch: OpenSearch::start(nodes, megabytes)?,
        })
    }

    /// The variables that name a new store, and a new index of so many shards.
    pub fn fresh(&self, shards: u8) -> [(&'static str, String); 2] {
        let name = unique_name();
        [
            ("TRAWLINE_STORE", format!("{}?schema={name}", self.postgres.url())),
            ("TRAWLINE_INDEX", format!("{}/{name}?shards={shards}", self.opensearch.url())),
        ]
    }

    /// The same, as options.
    pub fn fresh_options(&self, shards: u8) -> [String; 4] {
        let [(_, store), (_, index)] = self.fresh(shards);
        ["--store".to_owned(), store, "--index".to_owned(), index]
    }
}

/// Runs a cluster until it is interrupted.
pub fn run(Options { workers, nodes, binary }: &Options) -> Result<()> {
    let trawline = binary.resolve()?;
    let interrupted = interruption()?;
    let cluster = Cluster::start((*nodes).into())?;
    let variables = cluster.fresh(*nodes);
    let command = |subcommand| {
        let mut command = Command::new(trawline.binary());
        command.arg(subcommand).envs(variables.clone());
        command
    };
    output(&mut command("sites"))?;
    let workers = (0..*workers).map(|_| Background::spawn(&mut command("worker")));
    let mut workers = workers.collect::<Result<Vec<_>>>()?;
    print_usage(&trawline, &variables, workers.len());

    while !interrupted.is_finished() {
        for worker in &mut workers {
            // A worker that the terminal interrupts ends well.
            if let Some(status) = worker.watch(PATIENCE, || true)?.filter(|it| !it.success()) {
                ensure!(
                    interrupted.is_finished(),
                    "a worker ended ({status}): {}",
                    worker.stderr()?
                );
            }
        }
        thread::sleep(POLL);
    }
    eprintln!("stopping, and deleting the cluster's data");
    for worker in &mut workers {
        worker.signal(Signal::TERM)?;
    }
    workers.iter_mut().try_for_each(|worker| worker.watch(PATIENCE, || false).map(drop))
}

fn print_usage(trawline: &Trawline, variables: &[(&str, String)], workers: usize) {
    println!("PostgreSQL, OpenSearch and {workers} workers are running. In another terminal:\n");
    for (name, value) in variables {
        println!("  export {name}='{value}'");
    }
    for command in ["crawl SOURCE", "search QUERY", "serve"] {
        println!("  {} {command}", trawline.binary().display());
    }
    println!("\nCtrl-C stops them and deletes their data. `trawline copy` can save it first.");
}

/// Runs a command beside every server that the tests need.
pub fn run_beside_services(ServicesOptions { command }: &ServicesOptions) -> Result<()> {
    // The terminal interrupts the command too, after which the servers are cleared away.
    let _interrupted = interruption()?;
    let postgres = Postgres::start(&["fsync=off", "max_connections=400"])?;
    let (opensearch, meilisearch) = (OpenSearch::start(1, MEGABYTES)?, Meilisearch::start()?);
    let [program, arguments @ ..] = command.as_slice() else { bail!("name a command") };
    let status = Command::new(program)
        .args(arguments)
        .env("TRAWLINE_TEST_POSTGRES", postgres.url())
        .env("TRAWLINE_TEST_OPENSEARCH", opensearch.url())
        .env("TRAWLINE_TEST_MEILISEARCH", meilisearch.url())
        .status()
        .with_context(|| format!("can't run {}", program.display()))?;
    ensure!(status.success(), "{} failed ({status})", program.display());
    Ok(())
}

/// A thread that ends at the first signal to stop, which then no longer ends this process.
fn interruption() -> Result<thread::JoinHandle<()>> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
    let [interrupt, terminate, hangup] = runtime.block_on(async { kinds.map(signal) });
    let (mut interrupt, mut terminate, mut hangup) = (interrupt?, terminate?, hangup?);
    Ok(thread::spawn(move || {
        runtime.block_on(async {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
                _ = hangup.recv() => {}
            }
        });
    }))
}
