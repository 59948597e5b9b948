//! Trawline's benchmarks and evaluations, for Linux: `cargo xtask --help`.
//!
//! Each task drives the `trawline` binary as a user would. Results go to standard output as
//! Markdown, and progress to standard error.

#![expect(clippy::cast_precision_loss, reason = "counts are far below 2^52")]

mod bench;
mod cache;
mod cluster;
mod dist;
mod fit;
mod folder;
mod generated;
mod generators;
mod http;
mod keyphrases;
mod kills;
mod measure;
mod model;
mod namespace;
mod peers;
mod process;
mod relevance;
mod sites;
mod table;
mod trawline;
mod wasm;

use clap::Parser;

/// Trawline's benchmarks and evaluations
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Measure speed and memory side by side with peers
    Bench(bench::Options),
    /// Score search against relevance judgments
    Relevance(relevance::Options),
    /// Compare the sites of real generators, as they are indexed, with what Chromium shows
    Generators(generators::Options),
    /// Learn the ranking's weights, and score them on sites that are left out
    Fit(fit::Options),
    /// Fit the keyphrase model, and score it on what it was not fitted to
    FitKeyphrases(keyphrases::fit::Options),
    /// Kill crawls at random moments, and check that nothing is lost
    Kills(kills::Options),
    /// Start PostgreSQL, OpenSearch and workers on loopback, for a trial
    Cluster(cluster::Options),
    /// Run a command beside the servers that the ignored tests need
    Services(cluster::ServicesOptions),
    /// Rebuild the checked-in WebAssembly of the static bundle
    Wasm(wasm::Options),
    /// Build the release archive, the Python wheel and the npm packages
    Dist(dist::Options),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Bench(options) => bench::run(&options),
        Task::Relevance(options) => relevance::run(&options),
        Task::Generators(options) => generators::run(&options),
        Task::Fit(options) => fit::run(&options),
        Task::FitKeyphrases(options) => keyphrases::fit::run(&options),
        Task::Kills(options) => kills::run(&options),
        Task::Cluster(options) => cluster::run(&options),
        Task::Services(options) => cluster::run_beside_services(&options),
        Task::Wasm(options) => wasm::run(&options),
        Task::Dist(options) => dist::run(&options),
    }
}
