//! Options from the environment and from `trawline.toml`.
//!
//! Every long option gets a variable, and takes its default from the file. So a flag beats a
//! variable, which beats the file, and clap checks all three alike.

use std::path::Path;

use clap::{Arg, Command};
use toml::{Table, Value};

use super::Failure;

const FILE: &str = "trawline.toml";

/// Options that are meant for one run and would do harm as a habit, and those whose variables
/// install scripts use for other things.
const FLAG_ONLY: [&str; 11] = [
    "accept-loss",
    "restart",
    "resume",
    "overwrite",
    "reset-options",
    "no-semantic",
    "output",
    "all",
    "path",
    "version",
    "warc",
];
/// Options that a file must not set: it gets committed, and would apply to every site.
const SECRETS: [&str; 4] = ["header", "cookie", "basic-auth", "token"];

/// Gives the options of `command` their variables and their defaults from the file, if there is one.
pub fn apply(command: Command) -> Result<Command, Failure> {
    let table = if Path::new(FILE).exists() {
        let text = trawline_engine::read_text(Path::new(FILE))?;
        // The error's own text quotes the line, which may hold a secret.
        text.parse().map_err(|error: toml::de::Error| {
            let line = error.span().map_or(0, |span| text[..span.start].matches('\n').count()) + 1;
            Failure::Usage(format!("{FILE}: line {line} is not TOML: {}", error.message()))
        })?
    } else {
        Table::new()
    };
    check(&command, &command, &table, "")?;
    let command = command.mut_args(|arg| configure(arg, &[&table]));
    Ok(command.mut_subcommands(|subcommand| {
        let own = table.get(subcommand.get_name()).and_then(Value::as_table);
        let tables: Vec<&Table> = own.into_iter().chain([&table]).collect();
        subcommand.mut_args(|arg| configure(arg, &tables))
    }))
}

/// Refuses a key that sets nothing, since a misspelt one would otherwise be ignored.
fn check(root: &Command, command: &Command, table: &Table, section: &str) -> Result<(), Failure> {
    for (key, value) in table {
        let has_option = |command: &Command| command.get_arguments().any(|arg| is_named(arg, key));
        match (value, command.find_subcommand(key)) {
            (Value::Table(inner), Some(subcommand)) => {
                check(root, subcommand, inner, &format!("{key}."))?;
            }
            (Value::Table(_), None) => {
                return Err(Failure::Usage(format!(
                    "{FILE}: [{section}{key}] is no command; see `trawline --help`"
                )));
            }
            _ if SECRETS.contains(&&*key.replace('_', "-").to_lowercase()) => {
                return Err(Failure::Usage(format!(
                    "{FILE}: {key} is a secret; pass it as a flag or a variable"
                )));
            }
            // The file may have come with a repository, and must not choose what is run.
            _ if key.eq_ignore_ascii_case("browser") => {
                return Err(Failure::Usage(format!(
                    "{FILE}: {key} names a program; pass it as a flag or a variable"
                )));
            }
            _ if has_option(command) || command.get_subcommands().any(has_option) => {}
            _ if has_option(root) => {
                return Err(Failure::Usage(format!(
                    "{FILE}: {key} is set for all commands or none; move it above the first [section]"
                )));
            }
            _ => {
                return Err(Failure::Usage(format!(
                    "{FILE}: {section}{key} is no option that a file can set; see `trawline COMMAND --help`"
                )));
            }
        }
    }
    Ok(())
}

fn setting_name(arg: &Arg) -> Option<&str> {
    arg.get_long().filter(|long| !FLAG_ONLY.contains(long))
}

fn is_named(arg: &Arg, key: &str) -> bool {
    setting_name(arg).is_some_and(|name| key.replace('_', "-").eq_ignore_ascii_case(name))
}

/// `tables` come most specific first.
fn configure(arg: Arg, tables: &[&Table]) -> Arg {
    let Some(name) = setting_name(&arg) else { return arg };
    let variable = format!("TRAWLINE_{}", name.to_uppercase().replace('-', "_"));
    let mut settings = tables.iter().copied().flatten();
    let setting = settings.find(|(key, value)| is_named(&arg, key) && !value.is_table());
    let text = |value: &Value| match value {
        Value::String(text) => text.clone(),
        Value::Integer(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Boolean(flag) => flag.to_string(),
        other => other.type_str().to_owned(),
    };
    let arg = match arg.get_action() {
        clap::ArgAction::SetTrue => arg.value_parser(clap::builder::BoolishValueParser::new()),
        _ => arg,
    };
    // An empty variable is an unset one, and help must not show a secret from either place.
    let is_empty = std::env::var_os(&variable).is_some_and(|value| value.is_empty());
    let arg = if is_empty { arg } else { arg.env(variable).hide_env(true) };
    match setting {
        Some((_, Value::Array(values))) => {
            arg.default_values(values.iter().map(text)).hide_default_value(true)
        }
        Some((_, value)) => arg.default_value(text(value)).hide_default_value(true),
        None => arg,
    }
}
