//! The `trawline` binary: the command line, the HTTP API, the web app and MCP, over one engine.

mod cli;
mod converter;
mod filter;
mod http;
mod llms;
mod mcp;
mod search_lists;
mod terminal;
mod web;

use std::process::ExitCode;

/// Pages are allocated on one thread and freed on another, which the system allocator does slowly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if let Some(code) = converter::serve_or_install() {
        return code;
    }
    cli::run().unwrap_or_else(|failure| failure.report())
}
