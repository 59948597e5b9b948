//! Finding a folder's broken links and anchors, from nothing: `trawline audit FOLDER`.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Deserialize;

use super::{Bench, Part};
use crate::measure::{Cost, interleave};
use crate::peers::lychee;
use crate::sites::Site;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "audit",
    about: "Broken links and anchors of a folder, against lychee",
    by_default: true,
    sites: Site::TIMED,
    prepare: |cache| lychee::fetch(cache).map(drop),
    run,
};

/// The addresses that only one side reports are listed up to this many.
const EXAMPLES: usize = 5;

#[derive(Deserialize)]
struct Fault {
    url: String,
}

fn run(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut speed = Table::new(
        "Broken links and anchors of a folder: time (peak memory)",
        ["Site", "Every kind of fault", "Links and anchors", "lychee", "Times lychee"],
    );
    let mut agreement = Table::new(
        "Broken addresses inside the folder",
        ["Site", "Both", "Only Trawline", "Only lychee", "Such as"],
    );
    for &site in sites {
        let folder = site.warm(cache)?;
        let (mut report, mut theirs) = (String::new(), BTreeSet::new());
        let costs = interleave(runs, || {
            let data = cache.scratch()?;
            let audit = |options: &[&str]| {
                Cost::of(trawline.command(data.path(), "audit").arg(&folder).args(options))
            };
            let (links, peer);
            (links, report) = audit(&["--json", "--kind", "broken_link,broken_anchor"])?;
            (peer, theirs) = lychee::check(cache, &folder)?;
            Ok([audit(&[])?.0, links, peer])
        })?;
        let [whole, links, peer] = costs.map(|costs| Cost::median(&costs));
        let ratio = peer.seconds / links.seconds;
        let cells = cells!["{site}", "{whole}", "{links}", "{peer}", "{ratio:.1}"];
        speed.row(cells, ratio, Target::AtLeast(2.0));

        let faults: Vec<Fault> =
            report.lines().map(serde_json::from_str).collect::<Result<_, _>>()?;
        let (ours, theirs) = comparable(faults, &theirs);
        let both = ours.intersection(&theirs).count();
        let (only_ours, only_theirs) = (ours.len() - both, theirs.len() - both);
        let odd: Vec<&str> =
            ours.symmetric_difference(&theirs).take(EXAMPLES).map(|url| &**url).collect();
        let odd = odd.join(" ");
        agreement.row(
            cells!["{site}", "{both}", "{only_ours}", "{only_theirs}", "{odd}"],
            0.0,
            None,
        );
    }
    println!("{speed}\n{agreement}");
    Ok(())
}

/// Both sides' addresses. A missing file counts once, whatever fragments the links to it have.
fn comparable(
    faults: Vec<Fault>,
    theirs: &BTreeSet<String>,
) -> (BTreeSet<String>, BTreeSet<String>) {
    let is_missing = |file: &str| theirs.contains(file) || faults.iter().any(|it| it.url == file);
    let merge = |url: &String| match url.split_once('#') {
        Some((file, _)) if is_missing(file) => file.to_owned(),
        _ => url.clone(),
    };
    let theirs = theirs.iter().map(merge).collect();
    (faults.into_iter().map(|fault| fault.url).collect(), theirs)
}
