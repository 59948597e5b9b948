//! Flags, variables and `trawline.toml`.

use crate::harness::{Project, Ran};

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let project = Project::new();
    project.write("a.md", "text");
    project.write(
        "trawline.toml",
        "data = 'from-file'\n[crawl]\nmax_pages = 5\nexclude = ['x', 'y']\n",
    );
    project.ok(&["crawl", "a.md"]);
    Ran::of(project.command(&["crawl", "a.md"]).env("TRAWLINE_DATA", "from-variable"));
    Ran::of(
        project.command(&["crawl", "a.md", "--data", "from-flag"]).env("TRAWLINE_DATA", "unused"),
    );
    let made = ["from-file", "from-variable", "from-flag", "unused"]
        .map(|name| project.path(name).exists());
    assert_eq!(made, [true, true, true, false]);
    let options = &project.json(&["sites"])["options"];
    assert_eq!(
        (options["max_pages"].as_u64(), options["exclude"][1].as_str()),
        (Some(5), Some("y"))
    );
}

#[test]
fn the_file_can_set_neither_a_misspelt_option_nor_accept_loss() {
    let project = Project::new();
    for key in ["max-page = 5", "accept-loss = true"] {
        project.write("trawline.toml", key);
        assert!(project.fails(2, &["sites"]).contains("is no option"));
    }
}

#[test]
fn a_global_option_below_a_section_is_told_where_it_belongs() {
    let project = Project::new();
    project.write("trawline.toml", "[crawl]\nmax_pages = 5\ndata = 'here'\n");
    assert!(project.fails(2, &["sites"]).contains("move it above the first [section]"));
}

#[test]
fn a_site_remembers_its_options_until_they_are_reset() {
    let project = Project::new();
    for name in ["a", "b"] {
        project.write(&format!("site/{name}.md"), name);
    }
    project.ok(&["crawl", "site", "--exclude", "b.md"]);
    assert_eq!(project.json(&["crawl"])["pages"], 1);
    assert!(project.ok(&["explain", "b.md"]).contains("excluded by a glob"));
    assert_eq!(project.json(&["crawl", "--reset-options"])["pages"], 2);
}
