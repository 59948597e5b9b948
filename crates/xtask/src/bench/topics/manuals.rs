//! Where the general tree places real sites, with every option at its default.

use anyhow::{Context, Result};
use serde_json::Value;

use crate::bench::{Bench, Part};
use crate::sites::Manual;
use crate::table::{Table, Target, cells};
use crate::trawline::json_lines;

pub(in crate::bench) const PART: Part = Part {
    name: "general-tree",
    about: "The leaves of the general tree that Debian's manuals are placed in",
    by_default: false,
    sites: &[],
    prepare: |cache| {
        SETS.iter().flat_map(|set| set.1).try_for_each(|it| it.0.fetch(cache).map(drop))
    },
    run,
};

/// The labels are model-labelled. Those of the held-out sites were given before any was classified,
/// and no probe may be changed for their sake.
const SETS: [(&str, &[(Manual, &str)]); 2] = [
    (
        "Developed on",
        &[
            (Manual("anarchism", "doc/anarchism/html"), "Politics"),
            (Manual("apache2-doc", "doc/apache2-doc/manual/en"), "Web"),
            (Manual("bind9-doc", "doc/bind9-doc/arm"), "Networking"),
            (Manual("debian-handbook", "doc/debian-handbook/html/en-US"), "Systems"),
            (Manual("gimp-help-en", "gimp/2.0/help/en"), "Graphics"),
            (Manual("git-doc", "doc/git-doc"), "Programming"),
            (Manual("gnucash-docs", "doc/gnucash-docs/gnucash-guide-en"), "Finance"),
            (Manual("harden-doc", "doc/harden-doc/html/en-US"), "Security"),
            (Manual("maxima-doc", "doc/maxima-doc/html"), "Mathematics"),
            (Manual("postfix-doc", "doc/postfix/html"), "Networking"),
            (Manual("povray-doc", "doc/povray/html"), "Graphics"),
            (Manual("python-django-doc", "doc/python-django-doc/html"), "Web"),
            (Manual("python-flask-doc", "doc/python-flask-doc/html"), "Web"),
            (Manual("python3.11-doc", "doc/python3.11/html"), "Programming"),
            (Manual("sqlite3-doc", "doc/sqlite3"), "Databases"),
        ],
    ),
    (
        "Held out",
        &[
            (Manual("csound-doc", "doc/csound-doc/html"), "Music"),
            (Manual("exim4-doc-html", "doc/exim4-doc-html/spec_html"), "Networking"),
            (Manual("installation-guide-amd64", "doc/installation-guide-amd64/en"), "Systems"),
            (Manual("nethack-spoilers", "doc/nethack-spoilers"), "Games"),
            (Manual("openjdk-17-doc", "doc/openjdk-17-jre-headless/api"), "Programming"),
            (Manual("python-cryptography-doc", "doc/python-cryptography-doc/html"), "Security"),
            (Manual("python-pil-doc", "doc/python-pil-doc/html"), "Graphics"),
            (Manual("python-sqlalchemy-doc", "doc/python-sqlalchemy-doc/html"), "Databases"),
            (Manual("python-sympy-doc", "doc/python-sympy-doc/html"), "Mathematics"),
            (Manual("wireshark-doc", "doc/wireshark/wsug_html_chunked"), "Networking"),
        ],
    ),
];

fn run(bench: &Bench) -> Result<()> {
    let mut table =
        Table::new("The general tree on real sites", ["Set", "Site", "Belongs in", "Placed in"]);
    for (set, manuals) in SETS {
        let mut right = 0;
        for (manual @ Manual(name, _), leaf) in manuals {
            let data = bench.cache.scratch()?;
            let mut command = bench.trawline.command(data.path(), "classify");
            let result =
                json_lines::<Value>(command.arg(manual.fetch(bench.cache)?).arg("--json"))?;
            let found = result.first().and_then(|it| it["categories"][0].as_str());
            let found = found.context("`classify` printed nothing")?;
            right += usize::from(found.ends_with(leaf));
            table.row(cells!["{set}", "{name}", "{leaf}", "{found}"], 0.0, None);
        }
        let (all, share) = (manuals.len(), right as f64 / manuals.len() as f64);
        table.row(cells!["{set}", "All", "", "{right} of {all}"], share, Target::AtLeast(0.8));
    }
    println!("{table}");
    Ok(())
}
