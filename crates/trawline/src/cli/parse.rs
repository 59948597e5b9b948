//! Parsing the arguments, and refusing them without repeating a secret.

use clap::error::{ContextKind, ContextValue};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Command, CommandFactory, FromArgMatches};

use super::{Cli, Failure, examples, settings};
use crate::terminal::print_fatal;

/// An unknown flag is wrong usage, unless it is all the query of a search: `trawline search --force`
/// looks for that flag.
pub(super) fn arguments() -> Result<Cli, Failure> {
    let command = || settings::apply(examples::add(Cli::command()));
    let matches = match command()?.try_get_matches() {
        Ok(matches) => matches,
        Err(error) => as_search_for_flag(command()?).unwrap_or_else(|| refuse(error)),
    };
    refuse_scope_without_source(&matches)?;
    Ok(Cli::from_arg_matches(&matches).unwrap_or_else(|error| error.exit()))
}

/// These commands apply such flags only to what they read themselves. Clap's `requires` would also
/// refuse a variable, which may be meant for `crawl`.
fn refuse_scope_without_source(matches: &ArgMatches) -> Result<(), Failure> {
    let Some(("audit" | "phrases" | "cloud", given)) = matches.subcommand() else { return Ok(()) };
    let typed = |ids: &[&str]| {
        let is_typed = |id: &str| given.value_source(id) == Some(ValueSource::CommandLine);
        given.ids().map(clap::Id::as_str).find(|id| ids.contains(id) && is_typed(id))
    };
    let scope = ["include", "root_selector", "ignore_selector", "base_url", "exclude"];
    // `audit --external` leaves out the links that `--exclude` names.
    match typed(&scope[..scope.len() - usize::from(typed(&["external"]).is_some())]) {
        Some(id) if typed(&["source", "sources", "compare"]).is_none() => {
            Err(Failure::Usage(format!(
                "--{} does nothing to stored pages; name a SOURCE to read now, or give it to `crawl`",
                id.replace('_', "-")
            )))
        }
        _ => Ok(()),
    }
}

fn as_search_for_flag(command: Command) -> Option<ArgMatches> {
    let lenient =
        |arg: Arg| if arg.get_id() == "query" { arg.allow_hyphen_values(true) } else { arg };
    // With no other query, `-v` is searched for like any other flag.
    let command = command.mut_arg("verbose", |verbose| verbose.short(None));
    let command = command.mut_subcommand("search", |search| search.mut_args(lenient));
    let matches = command.try_get_matches().ok()?;
    (!matches.subcommand_matches("search")?.contains_id("more")).then_some(matches)
}

/// Ends the process over its arguments. A file that an option names and that can't be used is a
/// failure, as it is anywhere else, and not wrong usage.
fn refuse(mut error: clap::Error) -> ! {
    // Clap repeats what it can't place, and a server's address may have a password in it.
    for kind in [ContextKind::InvalidArg, ContextKind::InvalidValue, ContextKind::InvalidSubcommand]
    {
        if let Some(ContextValue::String(typed)) = error.get(kind)
            && let Some((scheme, rest)) = typed.split_once("://")
            && let Some((_, place)) = rest.rsplit_once('@')
        {
            let shown = format!("{scheme}://…@{place}");
            error.insert(kind, ContextValue::String(shown));
            error.remove(ContextKind::Suggested);
        }
    }
    let cause = std::error::Error::source(&error)
        .and_then(|cause| cause.downcast_ref::<trawline_engine::Error>());
    let Some(cause) = cause else { error.exit() };
    print_fatal(cause);
    std::process::exit(1)
}
