//! The binary as its own helper: each PDF or office file is read by a process that can be capped.

use std::process::{Command, ExitCode};
use std::{env, io};

use trawline_documents::Sandbox;

/// The one argument that makes the process a converter. No command is spelled like it.
const ARGUMENT: &str = "__convert-document";

/// If this process is a converter, does its work. If not, has documents read by converters.
pub fn serve_or_install() -> Option<ExitCode> {
    if env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT) {
        return Some(trawline_documents::serve());
    }
    Sandbox::new(command).install();
    None
}

fn command() -> io::Result<Command> {
    // This path leads to the running binary even after an upgrade has replaced its file.
    let own = std::path::Path::new("/proc/self/exe");
    let mut command = Command::new(if own.exists() { own.into() } else { env::current_exe()? });
    // The allocator would reserve all the memory that a converter may have before it needs any.
    command.arg(ARGUMENT).env("MIMALLOC_ARENA_RESERVE", "32MiB");
    Ok(command)
}
