//! The command line. Each command parses, calls the engine and prints.
//!
//! A command has a file of its name. What several share is in `options` and `output`.

mod audit;
mod bundle;
#[cfg(unix)]
mod bus_error;
mod classify;
mod cloud;
mod copy;
mod crawl;
mod embedding;
mod eval;
mod examples;
mod explain;
mod export;
mod extract;
mod failure;
mod fuzzy;
mod learn;
mod list;
mod logging;
mod manual;
mod mcp;
mod options;
mod output;
mod parse;
mod phrases;
mod progress;
mod recommend;
mod search;
mod searches;
mod select;
mod serve;
mod settings;
mod show;
mod signal;
mod worker;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use trawline_engine::Engine;

use failure::Failure;
use output::Output;

/// Ranked section search for any website or folder.
#[derive(Parser)]
#[command(name = "trawline", version, max_term_width = 100)]
struct Cli {
    /// The data folder
    #[arg(
        long,
        global = true,
        value_name = "DIR",
        default_value = ".trawline",
        help_heading = "Global options"
    )]
    data: PathBuf,
    /// Keep pages in PostgreSQL, such as postgres://user@host/database. Needs --index
    #[arg(long, global = true, value_name = "URL", help_heading = "Global options")]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    store: Option<String>,
    /// Keep the index in OpenSearch, such as http://host:9200. Needs --store
    #[arg(long, global = true, value_name = "URL", help_heading = "Global options")]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    index: Option<String>,
    /// Print JSON Lines
    #[arg(long, global = true, help_heading = "Global options")]
    json: bool,
    /// Write to a file, in the format that its ending names
    #[arg(short, long, global = true, value_name = "FILE", help_heading = "Global options")]
    output: Option<PathBuf>,
    /// Log more on standard error; twice for most. RUST_LOG overrides it
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Global options")]
    #[expect(clippy::doc_markdown, reason = "this is help text")]
    verbose: u8,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Crawl what is named, and serve the search page and the API
    Serve(Box<serve::Args>),
    /// Crawl or recrawl, rank and index. With no source, refresh every stored site
    Crawl(crawl::Once),
    /// Write search as static files, into the folder -o DIR
    Bundle(Box<bundle::Args>),
    /// Find the sections that answer a query
    Search(search::Args),
    /// Finish the last word of a query
    Complete(search::CompleteArgs),
    /// Find the sections that answer each post or ticket, and what the docs lack
    Recommend(recommend::Args),
    /// Find the sections that are like a stored page or section
    Related(recommend::RelatedArgs),
    /// List the stored pages, highest PageRank first
    Pages(list::PagesArgs),
    /// List the links that PageRank is computed on
    Links(list::LinksArgs),
    /// Print a stored page or section as Markdown
    Show(show::Args),
    /// Print the main content and sections of a source, storing nothing
    Extract(extract::Args),
    /// Say why a URL is, or is not, in the index
    Explain(explain::Args),
    /// List the keyphrases, or count the phrases, of sources or stored pages
    Phrases(phrases::Args),
    /// Draw a word cloud of sources, stored pages or a table of weights
    Cloud(cloud::Args),
    /// Check a file of fuzzy rules, or evaluate it
    Fuzzy(fuzzy::Args),
    /// Score search against judged queries, or recommendation against judged posts
    Eval(eval::Args),
    /// Place a stored site, or a database that can only be searched, in a topic tree
    Classify(classify::Args),
    /// Learn the probes of a topic tree from labelled documents, into the folder -o DIR
    Learn(learn::Args),
    /// Rank summarised databases by how worth searching they are for a query
    Select(select::Args),
    /// Find broken links and anchors, orphans, duplicates, and thin or competing pages
    Audit(audit::Args),
    /// Write the stored pages as Markdown, JSON Lines or llms.txt
    Export(export::Args),
    /// Offer search and the stored pages to an assistant, over MCP on standard input
    Mcp(mcp::Args),
    /// List the stored sites
    Sites,
    /// Remove a site and its pages
    Remove(list::RemoveArgs),
    /// Crawl and index for the cluster that --store and --index name, until stopped
    Worker(options::WorkloadArgs),
    /// Copy the data folder into a cluster, or back, without crawling again
    Copy(copy::Args),
    /// Print completions for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Write manual pages into a folder
    Manual(manual::Args),
}

/// The engine of the cluster that the options name, or else of the data folder.
fn engine(cli: &Cli) -> Result<Engine, Failure> {
    let engine = Engine::new(&cli.data);
    let needs = |problem: &str| Err(Failure::Usage(problem.to_owned()));
    match (&cli.store, &cli.index) {
        (None, None) => Ok(engine),
        (Some(store), Some(index)) => {
            Ok(engine.in_cluster(store, index).on_outage(|error| progress::note_wait(error)))
        }
        (Some(_), None) => needs("--store needs --index; add one like http://host:9200"),
        (None, Some(_)) => {
            needs("--index needs --store; add one like postgres://user@host/database")
        }
    }
}

pub fn run() -> Result<ExitCode, Failure> {
    #[cfg(unix)]
    bus_error::exit_with_message();
    trawline_engine::own_output::mark_redirections();
    let mut cli = parse::arguments()?;
    logging::init(cli.verbose);
    let engine = engine(&cli)?.on_unusable_vectors(embedding::warn_of_unusable_vectors);
    let folder =
        cli.output.take_if(|_| matches!(cli.command, Command::Learn(_) | Command::Bundle(_)));
    let mut output = Output::new(cli.json, cli.output)?;
    match cli.command {
        Command::Serve(args) => args.run(engine, &mut output),
        Command::Crawl(args) => args.run(engine, &mut output),
        Command::Bundle(args) => args.run(engine, folder, &mut output),
        Command::Search(args) => args.run(engine, &mut output),
        Command::Complete(args) => args.run(&engine, &mut output),
        Command::Recommend(args) => args.run(engine, &mut output),
        Command::Related(args) => args.run(&engine, &mut output),
        Command::Pages(args) => args.run(&engine, &mut output),
        Command::Links(args) => args.run(&engine, &mut output),
        Command::Show(args) => args.run(&engine, &mut output),
        Command::Extract(args) => args.run(&mut output),
        Command::Explain(args) => args.run(&engine, &mut output),
        Command::Phrases(args) => args.run(&engine, &mut output),
        Command::Cloud(args) => args.run(&engine, &mut output, cli.json),
        Command::Fuzzy(args) => args.run(&mut output),
        Command::Eval(args) => args.run(engine, &mut output),
        Command::Classify(args) => args.run(&engine, &mut output),
        Command::Learn(args) => args.run(folder, &mut output),
        Command::Select(args) => args.run(&mut output),
        Command::Audit(args) => args.run(&engine, &mut output),
        Command::Export(args) => args.run(&engine, &mut output),
        Command::Mcp(args) => args.run(engine, &output),
        Command::Sites => list::sites(&engine, &mut output),
        Command::Remove(args) => args.run(&engine, &mut output),
        Command::Worker(workload) => worker::run(&workload, engine, &mut output),
        Command::Copy(args) => args.run(&engine, &cli.data, &mut output),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "trawline", &mut script);
            Ok(output.write_all(&script)?)
        }
        Command::Manual(args) => args.run(examples::add(Cli::command())),
    }?;
    output.finish()?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_command_is_well_defined() {
        <super::Cli as clap::CommandFactory>::command().debug_assert();
    }
}
