//! The examples that end `--help`. The tests run each of them.

use clap::Command;

const OVERVIEW: &str = "\
Examples:
  trawline serve https://example.com/docs/   # crawl a site, and serve its search page
  trawline crawl ./docs                      # index a folder
  trawline search \"rotate keys\"              # search what is stored

An option can also be a variable (TRAWLINE_MAX_PAGES) or a key of trawline.toml (max-pages).";

/// One a line, whose second word is the command that it is shown for.
const EXAMPLES: &str = include_str!("examples.txt");

pub fn add(command: Command) -> Command {
    command.after_help(OVERVIEW).mut_subcommands(|subcommand| {
        let is_own = |line: &&str| line.split(' ').nth(1) == Some(subcommand.get_name());
        let own = EXAMPLES.lines().filter(is_own).flat_map(|line| ["\n  ", line]);
        let before = subcommand.get_after_help().map(|help| format!("{help}\n\n"));
        let help = before.unwrap_or_default() + "Examples:" + &own.collect::<String>();
        subcommand.after_help(help)
    })
}
