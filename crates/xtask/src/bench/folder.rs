//! From a folder to a searchable index, starting with an empty data folder.

use anyhow::Result;

use super::{Bench, Part};
use crate::measure::{Cost, folder_mb, geometric_mean, interleave};
use crate::peers::{omindex, pagefind};
use crate::sites::Site;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "folder",
    about: "Folder to searchable index, against Pagefind and omindex",
    by_default: true,
    sites: Site::TIMED,
    prepare: |cache| omindex::OMINDEX.command().and_then(|_| pagefind::fetch(cache)).map(drop),
    run,
};

fn run(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut speed = Table::new(
        "Folder to searchable index: time (peak memory)",
        ["Site", "Pages", "Trawline", "Pagefind", "omindex", "Times the faster peer"],
    );
    let mut footprint = Table::new("Footprint", ["Site", "Measure", "MB"]);
    let mut ratios = Vec::new();

    for &site in sites {
        let folder = site.warm(cache)?;
        let (mut pages, mut data_mb) = (0, 0.0);
        let costs = interleave(runs, || {
            let data = cache.scratch()?;
            let (ours, summary) = trawline.crawl(data.path(), &folder, &[])?;
            (pages, data_mb) = (summary.pages, folder_mb(data.path())?);
            Ok([ours, pagefind::index(cache, &folder)?, omindex::index(cache, &folder)?])
        })?;
        let [ours, pagefind, omindex] = costs.map(|costs| Cost::median(&costs));

        let ratio = pagefind.seconds.min(omindex.seconds) / ours.seconds;
        ratios.push(ratio);
        let cells = cells!["{site}", "{pages}", "{ours}", "{pagefind}", "{omindex}", "{ratio:.1}"];
        speed.row(cells, ratio, Target::AtLeast(4.0));

        for (measure, mb, limit) in
            [("Peak memory", ours.peak_mb, 200.0), ("Data folder", data_mb, 100.0)]
        {
            let target = (site == Site::Jdk).then_some(Target::AtMost(limit));
            footprint.row(cells!["{site}", "{measure}", "{mb:.1}"], mb, target);
        }
    }

    if Site::TIMED.iter().all(|site| sites.contains(site)) {
        let mean = geometric_mean(&ratios);
        speed.row(
            cells!["Geometric mean", "", "", "", "", "{mean:.1}"],
            mean,
            Target::AtLeast(7.0),
        );
    }
    println!("{speed}\n{footprint}");
    Ok(())
}
