//! What a page costs in a cluster, from which a larger one can be sized.

use std::ffi::OsStr;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use trawline_services::{OpenSearch, request};

use super::{Bench, CONNECTIONS, Part};
use crate::cluster::Cluster;
use crate::generated::{self, Edition, Server};
use crate::http::{Service, free_address};
use crate::measure::{Cost, timed};
use crate::sites::Site;
use crate::table::{Table, cells};
use crate::trawline::json_lines;

pub(super) const PART: Part = Part {
    name: "sizing",
    about: "Bytes, memory and time for each page in PostgreSQL and OpenSearch (needs root)",
    by_default: false,
    sites: &[Site::Postgres, Site::Python],
    prepare: |_| OpenSearch::install().map(drop),
    run,
};

/// The most pages of the generated site.
const GENERATED: u32 = 50_000;
const QUERIES: usize = 300;

fn run(bench: &Bench) -> Result<()> {
    let columns = [
        "Site",
        "Pages",
        "PostgreSQL",
        "OpenSearch",
        "Copied a second",
        "Publisher",
        "Server",
        "Search, median",
        "99th percentile",
    ];
    let mut table = Table::new("A page in a cluster of one node, with no replica", columns);
    let cluster = Cluster::start(1)?;
    for site in bench.sites {
        let folder = site.fetch(bench.cache)?;
        table.row(measure(bench, &cluster, &site.to_string(), folder.as_ref())?, 0.0, None);
    }
    let pages = bench.options.pages.min(GENERATED);
    let server = Server::start(generated::Site::new(pages, Edition::First))?;
    table.row(measure(bench, &cluster, "Generated", server.url().as_ref())?, 0.0, None);
    println!("{table}");
    Ok(())
}

fn measure(bench: &Bench, cluster: &Cluster, name: &str, source: &OsStr) -> Result<[String; 9]> {
    let data = bench.cache.scratch()?;
    let (_, summary) =
        bench.trawline.crawl(data.path(), source, &["--concurrency", CONNECTIONS])?;
    let options = cluster.fresh_options(1);
    let command = |subcommand| {
        let mut command = bench.trawline.command(data.path(), subcommand);
        command.args(&options);
        command
    };
    let before = bytes(cluster)?;
    let (copy, _) = Cost::of(command("copy").arg("to-cluster"))?;
    let (pages, after) = (f64::from(summary.pages), bytes(cluster)?);
    let [store, index] = [0, 1].map(|at| (after[at] - before[at]) / pages / 1e3);

    let address = free_address()?;
    let mut serve = command("serve");
    serve.args(["--listen", &address.to_string()]);
    let server = Service::start(&mut serve, address, "/api/health")?;
    let search = |query: &String| {
        let query: String = form_urlencoded::byte_serialize(query.as_bytes()).collect();
        let (seconds, reply) = timed(|| server.get(&format!("/api/search?q={query}")));
        reply.map(|_| seconds * 1e3)
    };
    let times = queries(bench, data.path())?.iter().map(search).collect::<Result<Vec<f64>>>()?;
    // The first half warms up the Java machine.
    let mut times = times[times.len() / 2..].to_vec();
    times.sort_by(f64::total_cmp);
    let [median, slow] = [50, 99].map(|percent| times[times.len() * percent / 100]);

    let (pace, publisher, resident) = (pages / copy.seconds, copy.peak_mb, server.own_memory_mb()?);
    Ok(cells![
        "{name}",
        "{pages}",
        "{store:.1} KB",
        "{index:.1} KB",
        "{pace:.0}",
        "{publisher:.0} MB",
        "{resident:.0} MB",
        "{median:.0} ms",
        "{slow:.0} ms"
    ])
}

/// The first words of the titles of pages of every rank.
fn queries(bench: &Bench, data: &Path) -> Result<Vec<String>> {
    #[derive(Deserialize)]
    struct Page {
        title: String,
    }
    let pages: Vec<Page> = json_lines(bench.trawline.command(data, "pages").arg("--json"))?;
    let words = |page: &Page| page.title.split_whitespace().take(3).collect::<Vec<_>>().join(" ");
    Ok(pages.iter().step_by(pages.len().div_ceil(QUERIES)).map(words).collect())
}

/// The size of all stores, and of all indexes.
fn bytes(Cluster { postgres, opensearch }: &Cluster) -> Result<[f64; 2]> {
    request("POST", &format!("{}/_flush", opensearch.url()), &[])?;
    let (_, reply) = request("GET", &format!("{}/_stats/store", opensearch.url()), &[])?;
    let reply: serde_json::Value = serde_json::from_str(&reply)?;
    let indexes = reply["_all"]["primaries"]["store"]["size_in_bytes"].as_f64().unwrap_or(0.0);
    Ok([postgres.ask("SELECT pg_database_size(current_database())")?.parse()?, indexes])
}
