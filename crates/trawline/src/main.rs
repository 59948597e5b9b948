//! The `trawline` binary: the command line, the HTTP API, the web app and MCP, over one engine.

mod allocator;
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

fn main() -> ExitCode {
    if let Some(code) = converter::serve_or_install() {
        return code;
    }
    allocator::configure();
    cli::run().unwrap_or_else(|failure| failure.report())
}
