//! From a URL to a searchable index. No one peer does both, so a crawler's time and an indexer's
//! are added up.

use anyhow::Result;

use super::{Bench, CONNECTIONS, Part};
use crate::cache::Cache;
use crate::measure::{Cost, interleave};
use crate::peers::{nginx, pagefind, spider};
use crate::sites::Site;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "url",
    about: "URL to searchable index, against spider's crawl plus Pagefind's build",
    by_default: true,
    sites: Site::ALL,
    prepare,
    run,
};

fn prepare(cache: &Cache) -> Result<()> {
    nginx::NGINX.command()?;
    pagefind::fetch(cache)?;
    spider::fetch(cache).map(drop)
}

fn run(&Bench { trawline, cache, sites, runs, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        format!("URL to searchable index, {CONNECTIONS} connections: time (peak memory)"),
        ["Site", "Pages", "Trawline", "spider's URLs", "spider", "Pagefind", "Times their sum"],
    );
    for site in sites {
        let folder = site.warm(cache)?;
        let home = cache.scratch()?;
        let server = nginx::serve(&folder, home.path())?;
        let url = server.url("/");

        let (mut pages, mut visited) = (0, 0);
        let costs = interleave(runs, || {
            let data = cache.scratch()?;
            let (ours, summary) =
                trawline.crawl(data.path(), &url, &["--concurrency", CONNECTIONS])?;
            let (spider, urls) = spider::crawl(cache, &url, CONNECTIONS)?;
            (pages, visited) = (summary.pages, urls);
            Ok([ours, spider, pagefind::index(cache, &folder)?])
        })?;
        let [ours, spider, pagefind] = costs.map(|costs| Cost::median(&costs));

        let ratio = (spider.seconds + pagefind.seconds) / ours.seconds;
        let cells = cells![
            "{site}",
            "{pages}",
            "{ours}",
            "{visited}",
            "{spider}",
            "{pagefind}",
            "{ratio:.1}"
        ];
        table.row(cells, ratio, Target::AtLeast(5.0));
    }
    println!("{table}");
    Ok(())
}
