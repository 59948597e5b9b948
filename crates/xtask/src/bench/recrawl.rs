//! A second crawl of a site that has not changed.

use anyhow::{Result, ensure};

use super::{Bench, CONNECTIONS, Part};
use crate::measure::{Cost, interleave};
use crate::peers::nginx;
use crate::sites::Site;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "recrawl",
    about: "A recrawl of an unchanged site, against its first crawl",
    by_default: true,
    sites: &[Site::Jdk],
    prepare: |_| nginx::NGINX.command().map(drop),
    run,
};

fn run(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        "Recrawl of an unchanged site: time (peak memory)",
        ["Site", "Source", "First crawl", "Recrawl", "Times faster"],
    );
    for &site in sites {
        let folder = site.warm(cache)?;
        let home = cache.scratch()?;
        let server = nginx::serve(&folder, home.path())?;
        let url = server.url("/");

        let over_http = ["--concurrency", CONNECTIONS];
        let sources = [("Folder", folder.as_os_str(), &[][..]), ("URL", url.as_ref(), &over_http)];
        for (kind, source, options) in sources {
            let costs = interleave(runs, || {
                let data = cache.scratch()?;
                let (first, _) = trawline.crawl(data.path(), source, options)?;
                let (again, summary) = trawline.crawl(data.path(), source, options)?;
                let changes = summary.added + summary.changed + summary.removed;
                ensure!(changes == 0, "a recrawl of the unchanged {site} site gave {summary:?}");
                Ok([first, again])
            })?;
            let [first, again] = costs.map(|costs| Cost::median(&costs));
            let ratio = first.seconds / again.seconds;
            let cells = cells!["{site}", "{kind}", "{first}", "{again}", "{ratio:.1}"];
            table.row(cells, ratio, (site == Site::Jdk).then_some(Target::AtLeast(3.0)));
        }
    }
    println!("{table}");
    Ok(())
}
