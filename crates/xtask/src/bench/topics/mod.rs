//! Query probing: how fast probes are learned and asked, and how right their answers are.

pub(super) mod manuals;
pub(super) mod newsgroups;
mod quality;

use anyhow::Result;

use self::newsgroups::Newsgroups;
use super::{Bench, Part};
use crate::measure::{Cost, interleave, median};
use crate::peers::sklearn;
use crate::sites::Site;
use crate::table::{Table, Target, cells};

pub(super) const SPEED: Part = Part {
    name: "probing",
    about: "Learning probes, against scikit-learn, and classifying a stored site; needs --data",
    by_default: false,
    sites: &[Site::Jdk],
    prepare: |cache| sklearn::fetch(cache).map(drop),
    run: speed,
};

pub(super) const QUALITY: Part = Part {
    name: "topics",
    about: "Classes, summaries and selection of databases of newsgroup posts; needs --data",
    by_default: false,
    sites: &[],
    prepare: |_| Ok(()),
    run: quality::run,
};

fn speed(bench @ &Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let scratch = cache.scratch()?;
    let training = Newsgroups::read(bench)?.write_training(scratch.path())?;
    let [ours, theirs] = interleave(runs, || {
        let probes = cache.scratch()?;
        let mut learn = trawline.command(scratch.path(), "learn");
        let (ours, _) = Cost::of(learn.arg(&training).arg("-o").arg(probes.path()))?;
        Ok([ours, Cost { seconds: sklearn::fit(cache, &training)?, peak_mb: 0.0 }])
    })?;
    let (ours, theirs) = (Cost::median(&ours), Cost::median(&theirs).seconds);
    let (share, peak) = (ours.seconds / theirs, ours.peak_mb);
    let mut table = Table::new("Query probing", ["Job", "Trawline", "Against", "Figure"]);
    let cells =
        cells!["Learn: share of the time", "{ours}", "scikit-learn, {theirs:.2} s", "{share:.2}"];
    table.row(cells, share, Target::AtMost(0.5));
    table.row(cells!["Learn: peak MB", "", "", "{peak:.0}"], peak, Target::AtMost(500.0));

    for &site in sites {
        let folder = site.warm(cache)?;
        let times = interleave(runs, || {
            let data = cache.scratch()?;
            let (build, _) = trawline.crawl(data.path(), &folder, &["--site", "site"])?;
            let (classify, _) = Cost::of(trawline.command(data.path(), "classify").arg("site"))?;
            Ok([classify.seconds, build.seconds])
        })?;
        let [classify, build] = times.map(median);
        let share = classify / build;
        let cells = cells![
            "Classify {site}: share of the time",
            "{classify:.3} s",
            "its build, {build:.2} s",
            "{share:.3}"
        ];
        table.row(cells, share, (site == Site::Jdk).then_some(Target::AtMost(0.1)));
    }
    println!("{table}");
    Ok(())
}
