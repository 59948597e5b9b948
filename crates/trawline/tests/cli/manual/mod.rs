//! The commands that the README, the docs and `--help` show all run.

mod props;

use std::fs::{self, File};
use std::path::Path;

use trawline_mock::Mock;

use crate::harness::{Project, Ran};

/// What needs more than loopback and Rust. Such a command is only parsed; other tests run its like.
const NEEDS_MORE: [&str; 12] = [
    "--external",
    "--semantic",
    "--render",
    "--proxy",
    "--ca-cert",
    "--listen",
    "--store",
    "trawline worker",
    "trawline copy",
    "opensearch:",
    "mediawiki:",
    "$",
];

#[test]
fn the_commands_in_the_docs_run() {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let pages = fs::read_dir(checkout.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let (mut shown, mut failures) = (0, Vec::new());
    for page in pages.filter(|path| path.is_file()).chain([checkout.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap().replace("\\\n", "");
        let blocks = text.split("```").filter_map(|block| block.strip_prefix("sh\n"));
        let examples: Vec<_> = blocks.flat_map(examples).collect();
        shown += examples.len();
        failures.extend(run_all(&examples));
    }
    assert!(shown > 60 && failures.is_empty(), "of {shown}:\n{}", failures.join("\n"));
}

#[test]
fn every_command_has_examples_in_its_help_and_they_run() {
    let project = Project::new();
    let overview = project.ok(&["--help"]);
    let listed = overview.split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let helps: Vec<_> = (names.filter(|name| !["", "help"].contains(name)))
        .map(|name| project.ok(&[name, "--help"]))
        .collect();

    let mut all = Vec::new();
    for help in helps.iter().chain([&overview]) {
        let own: Vec<_> = examples(help.split("Examples:").nth(1).unwrap()).collect();
        assert!(!own.is_empty(), "{help}");
        all.extend(own);
    }
    let failures = run_all(&all);
    assert!(helps.len() > 20 && failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_help_of_audit_lists_its_kinds_before_its_examples() {
    let help = Project::new().ok(&["audit", "--help"]);
    assert!(help.split_once("Examples:").unwrap().0.contains("broken_anchor"), "{help}");
}

#[test]
fn each_command_has_a_manual_page() {
    let project = Project::new();
    project.ok(&["manual", "man"]);
    assert!(project.read("man/trawline.1").contains("trawline\\-search(1)"));
    assert!(project.read("man/trawline-search.1").contains("rotate log files"));
}

fn examples(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| line.starts_with("trawline "))
}

/// Runs examples in order in one folder, and describes those that fail.
fn run_all(examples: &[&str]) -> Vec<String> {
    if examples.is_empty() {
        return Vec::new();
    }
    let web = props::web();
    let project = props::project(&web);
    let describe = |example: &&str| {
        let ran = run(&project, &web, example)?;
        (ran.code != Some(0)).then(|| format!("{example}\n    {}", ran.err.trim()))
    };
    examples.iter().filter_map(describe).collect()
}

/// Gives nothing for a server, which passes by becoming ready.
fn run(project: &Project, web: &Mock, example: &str) -> Option<Ran> {
    let on_loopback = |word: String| match word.strip_prefix("https://") {
        Some(address) => web.url(&address[address.find('/').unwrap()..]),
        None => word,
    };
    let words: Vec<_> = shlex::split(example).unwrap().into_iter().map(on_loopback).collect();
    let args: Vec<_> = words[1..].iter().map(String::as_str).collect();
    Some(match &args[..] {
        _ if NEEDS_MORE.iter().any(|need| example.contains(need)) => {
            project.run(&[&args[..], &["--help"]].concat())
        }
        ["serve", args @ ..] => {
            assert_eq!(project.serve(args).get("/api/health").status, 200, "{example}");
            return None;
        }
        [args @ .., ">", file] => {
            Ran::of(project.command(args).stdout(File::create(project.path(file)).unwrap()))
        }
        args => project.run(args),
    })
}
