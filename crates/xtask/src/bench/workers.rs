//! Whether more workers crawl faster, and whether a worker's memory grows with the crawl.

use std::fs;
use std::process::Command;
use std::thread::sleep;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use trawline_mock::{Hit, Mock, page};
use trawline_services::OpenSearch;

use super::{Bench, Part};
use crate::cluster::Cluster;
use crate::generated::{Edition, Server, Site};
use crate::measure::{Cost, interleave, median};
use crate::process::Background;
use crate::table::{Table, Target, cells};
use crate::trawline::Summary;

pub(super) const SPEED: Part = Part {
    name: "workers",
    about: "Four workers against one, on 200 slow hosts (needs root)",
    by_default: false,
    sites: &[],
    prepare: |_| OpenSearch::install().map(drop),
    run: speed,
};

pub(super) const SCALE: Part = Part {
    name: "workers-scale",
    about: "The memory of workers on generated sites of --pages pages in all (needs root)",
    run: scale,
    ..SPEED
};

/// The generated pages are parted among these, since a host is fetched by one worker.
const SITES: u32 = 8;
const HOSTS: u8 = 200;
const PAGES_OF_HOST: u32 = 25;
const REPLY: Duration = Duration::from_millis(50);
const DELAY: Duration = Duration::from_millis(100);

/// A crawl of the slow hosts.
struct Timing {
    /// From the first request to the last.
    fetching: f64,
    whole: f64,
    /// The least time between two requests to one host.
    least_gap: Duration,
}

fn speed(bench: &Bench) -> Result<()> {
    let cluster = Cluster::start(1)?;
    let columns = ["Sources", "One worker", "Four", "Least gap", "Speed-up of fetching"];
    let title =
        format!("{HOSTS} hosts with a delay of {DELAY:?}: fetching (and the whole command)");
    let mut table = Table::new(title, columns);
    for (shape, is_one_crawl) in
        [("One, with --follow-external", true), ("One for each host", false)]
    {
        let time = |workers| crawl_hosts(bench, &cluster, workers, is_one_crawl);
        let timings = interleave(bench.runs, || Ok([time(1)?, time(4)?]))?;
        let [one, four] = timings.each_ref().map(|runs| median(runs.iter().map(|it| it.fetching)));
        let [all_one, all_four] =
            timings.each_ref().map(|runs| median(runs.iter().map(|it| it.whole)));
        let gap = timings.iter().flatten().map(|it| it.least_gap).min().unwrap_or_default();
        let ratio = one / four;
        let cells = cells![
            "{shape}",
            "{one:.1} s ({all_one:.1} s)",
            "{four:.1} s ({all_four:.1} s)",
            "{gap:.0?}",
            "{ratio:.2}"
        ];
        table.row(cells, ratio, Target::AtLeast(3.5));
    }
    println!("{table}");
    Ok(())
}

/// Crawls with so many workers, of which the command is one.
fn crawl_hosts(
    bench: &Bench,
    cluster: &Cluster,
    workers: usize,
    is_one_crawl: bool,
) -> Result<Timing> {
    let hosts: Vec<Mock> =
        (1..=HOSTS).map(|host| Mock::on(host, move |hit| answer(host, hit))).collect();
    let mut sources: Vec<String> = hosts.iter().map(|host| host.url("/")).collect();
    let (links, hub) = (sources.clone(), Mock::on(HOSTS + 1, |_| None));
    hub.change(move |hit| (hit.path == "/").then(|| page("The hub", &links)));
    if is_one_crawl {
        let options = ["--follow-external", "--max-depth=2", "--allow-host=127.0.0.0/24"];
        sources = [hub.url("/")].into_iter().chain(options.map(str::to_owned)).collect();
    }
    let each_worker = ["--connections", &bench.options.connections.to_string()];
    let crew = Crew::start(bench, cluster, workers - 1, &each_worker)?;
    let mut crawl = crew.command("crawl");
    crawl.args(sources).args(each_worker).arg(format!("--delay={}", DELAY.as_secs_f64()));
    let cost =
        expect_pages(&mut crawl, u32::from(HOSTS) * PAGES_OF_HOST + u32::from(is_one_crawl))?;

    let logs: Vec<Vec<_>> =
        hosts.iter().map(|it| it.hits().iter().map(|hit| hit.at).collect()).collect();
    let (first, last) =
        logs.iter().flatten().min().zip(logs.iter().flatten().max()).context("no requests")?;
    let gaps = logs.iter().flat_map(|log| log.windows(2).map(|pair| pair[1] - pair[0]));
    let (fetching, least_gap) = ((*last - *first).as_secs_f64(), gaps.min().unwrap_or_default());
    Ok(Timing { fetching, whole: cost.seconds, least_gap })
}

fn answer(host: u8, hit: &Hit) -> Option<trawline_mock::Reply> {
    sleep(REPLY);
    let links = (1..PAGES_OF_HOST).map(|number| format!("p{number}")).filter(|_| hit.path == "/");
    let is_page = hit.path == "/" || hit.path.starts_with("/p");
    is_page.then(|| page(&format!("Host {host} serves {}", hit.path), links))
}

fn scale(bench: &Bench) -> Result<()> {
    let cluster = Cluster::with_heap(1, 4096)?;
    let columns =
        ["Pages", "Pages a second", "The command, which also publishes", "The largest worker"];
    let mut table = Table::new("Generated sites, with three workers: peak memory", columns);
    for size in [10 * SITES, SITES].map(|parts| bench.options.pages.div_ceil(parts)) {
        let servers = (0..SITES).map(|_| Server::start(Site::new(size, Edition::First)));
        let (servers, pages) = (servers.collect::<Result<Vec<_>, _>>()?, size * SITES);
        // So few connections that every process gets some of the sites.
        let options = ["--connections", "4"];
        let crew = Crew::start(bench, &cluster, 3, &options)?;
        let mut crawl = crew.command("crawl");
        let cost = expect_pages(crawl.args(servers.iter().map(Server::url)).args(options), pages)?;
        let peaks = crew.workers.iter().map(peak_mb).collect::<Result<Vec<_>>>()?;
        let (peak, pace) = (peaks.into_iter().fold(0.0, f64::max), f64::from(pages) / cost.seconds);
        table.row(
            cells!["{pages}", "{pace:.0}", "{cost}", "{peak:.0} MB"],
            peak,
            Target::AtMost(500.0),
        );
    }
    println!("{table}");
    Ok(())
}

/// Workers on a new store and index.
struct Crew<'a> {
    bench: &'a Bench<'a>,
    cluster_options: [String; 4],
    workers: Vec<Background>,
}

impl<'a> Crew<'a> {
    fn start(
        bench: &'a Bench,
        cluster: &Cluster,
        workers: usize,
        options: &[&str],
    ) -> Result<Self> {
        let mut crew =
            Self { bench, cluster_options: cluster.fresh_options(1), workers: Vec::new() };
        for _ in 0..workers {
            crew.workers.push(Background::spawn(crew.command("worker").args(options))?);
        }
        Ok(crew)
    }

    fn command(&self, subcommand: &str) -> Command {
        let mut command = Command::new(self.bench.trawline.binary());
        command.arg(subcommand).args(&self.cluster_options);
        command
    }
}

fn expect_pages(crawl: &mut Command, pages: u32) -> Result<Cost> {
    let (cost, summary) = Cost::of(crawl.arg("--json"))?;
    let found = serde_json::from_str::<Summary>(&summary)?.pages;
    ensure!(found == pages, "a crawl of {pages} pages gave {found}");
    Ok(cost)
}

fn peak_mb(process: &Background) -> Result<f64> {
    let status = fs::read_to_string(format!("/proc/{}/status", process.id()))?;
    let line =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")).context("a worker died")?;
    Ok(line.trim_end_matches("kB").trim().parse::<f64>()? * 1024.0 / 1e6)
}
