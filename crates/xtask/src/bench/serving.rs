//! The server under strain: during recrawls, over many requests, and on its heaviest screens.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ureq::http::{Method, StatusCode};
use walkdir::WalkDir;

use super::search::{draw_queries, rehearse, search_paths, sections};
use super::{Bench, Part};
use crate::http::Service;
use crate::measure::{interleave, median, timed};
use crate::peers::wrk;
use crate::process::output;
use crate::sites::Site;
use crate::table::{Table, Target, cells};
use crate::trawline::visit_screens;

pub(super) const BUSY: Part = Part {
    name: "busy",
    about: "Searches a second during recrawls, against those of an idle server",
    by_default: true,
    sites: &[Site::Jdk],
    prepare: |_| wrk::WRK.command().map(drop),
    run: busy,
};

pub(super) const ENDURANCE: Part = Part {
    name: "endurance",
    about: "The server's memory over --requests searches",
    run: endurance,
    ..BUSY
};

pub(super) const SCREENS: Part = Part {
    name: "screens",
    about: "The time of each screen, against that of building its site",
    prepare: |_| Ok(()),
    run: screens,
    ..BUSY
};

const CONNECTIONS: u32 = 64;
/// The distinct queries of a load, and how many of them are first checked one by one.
const QUERIES: usize = 400;
/// Over a long load there is a query for this many requests, so that a cache without a bound shows.
const REQUESTS_A_QUERY: u64 = 100;
const SEARCH: &str = "/api/search?n=10&q=";
const NAME: [&str; 2] = ["--site", "docs"];

/// `PAGE` stands for the id of the best-ranked page. With `wait`, a reply is the finished screen.
const SCREEN_PATHS: &[&str] = &[
    "/",
    "/?q=string+format",
    "/read/docs/PAGE",
    "/sites",
    "/sites/docs",
    "/insights?site=docs&wait",
    "/insights?site=docs&page=PAGE&wait",
    "/posts",
    "/audit?site=docs",
];

fn busy(bench @ &Bench { trawline, cache, sites, runs, options }: &Bench) -> Result<()> {
    let mut table = Table::new(
        format!(
            "Search during recrawls that each change a tenth of the pages: wrk -t1 -c{CONNECTIONS}, no errors"
        ),
        ["Site", "Idle (p99)", "During recrawls (p99)", "A recrawl", "Share kept"],
    );
    for site in sites {
        let (data, home) = (cache.scratch()?, cache.scratch()?);
        let folder = home.path().join("site");
        output(Command::new("cp").arg("-R").arg(site.fetch(cache)?).arg(&folder))?;
        trawline.crawl(data.path(), &folder, &NAME)?;
        let (server, paths) = serve_for_load(bench, data.path(), &folder, QUERIES)?;
        let (pages, mut recrawls) = (every_tenth_page(&folder)?, Vec::new());
        let load = || wrk::load_over(CONNECTIONS, &server, &paths, options.seconds);
        let loads = interleave(runs, || {
            visit_screens(&server)?;
            let idle = load()?;
            let (times, busy) = during_recrawls(&server, &pages, load)?;
            recrawls.extend(times);
            Ok([idle, busy])
        })?;
        let [(idle, idle_p99), (busy, busy_p99)] = loads.map(|loads| {
            (median(loads.iter().map(|it| it.per_second)), median(loads.iter().map(|it| it.p99_ms)))
        });
        let (share, recrawl) = (busy / idle, median(recrawls));
        let cells = cells![
            "{site}",
            "{idle:.0}/s ({idle_p99:.0} ms)",
            "{busy:.0}/s ({busy_p99:.0} ms)",
            "{recrawl:.1} s",
            "{share:.2}"
        ];
        table.row(cells, share, Target::AtLeast(0.34));
    }
    println!("{table}");
    Ok(())
}

/// Loads the server again and again, until at least one whole recrawl has run under the load, and
/// has one recrawl follow another meanwhile. Returns their times, and the load that fared worst.
fn during_recrawls(
    server: &Service,
    pages: &[PathBuf],
    load: impl Fn() -> Result<wrk::Load>,
) -> Result<(Vec<f64>, wrk::Load)> {
    let [has_recrawled, is_done] = [const { AtomicBool::new(false) }; 2];
    std::thread::scope(|scope| {
        let recrawling = scope.spawn(|| {
            let mut times = Vec::new();
            while !is_done.load(Ordering::Relaxed) {
                let time = edit_and_recrawl(server, pages);
                has_recrawled.store(true, Ordering::Relaxed);
                times.push(time?);
            }
            anyhow::Ok(times)
        });
        let mut loads = vec![load()];
        while !has_recrawled.load(Ordering::Relaxed) {
            loads.push(load());
        }
        is_done.store(true, Ordering::Relaxed);
        let times = recrawling.join().ok().context("the recrawls panicked")??;
        let loads = loads.into_iter().collect::<Result<Vec<_>>>()?.into_iter();
        let worst = loads.min_by(|a, b| a.per_second.total_cmp(&b.per_second));
        Ok((times, worst.context("no load ran")?))
    })
}

/// Returns the time of the recrawl.
fn edit_and_recrawl(server: &Service, pages: &[PathBuf]) -> Result<f64> {
    for page in pages {
        let text = fs::read_to_string(page)?;
        let (from, to) =
            if text.contains(" thy ") { (" thy ", " the ") } else { (" the ", " thy ") };
        fs::write(page, text.replace(from, to))?;
    }
    let mut job =
        server.send(Method::POST, "/api/sites/docs/recrawl", &[], StatusCode::ACCEPTED)?;
    while job["ended_at"].is_null() {
        std::thread::sleep(Duration::from_millis(50));
        job = server.get(&format!("/api/jobs/{}", job["id"]))?;
    }
    ensure!(job["summary"]["changed"].as_u64() > Some(0), "a recrawl changed nothing: {job}");
    job["summary"]["seconds"].as_f64().context("a summary has no time")
}

fn every_tenth_page(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let mut pages = entries.map(|entry| Ok(entry?.into_path())).collect::<Result<Vec<_>>>()?;
    pages.retain(|path| path.extension().is_some_and(|ending| ending == "html"));
    Ok(pages.into_iter().step_by(10).collect())
}

fn endurance(bench @ &Bench { trawline, cache, sites, options, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        format!("The server's own memory under search: wrk -t1 -c{CONNECTIONS}, no errors"),
        ["Site", "Requests", "After a tenth", "After all", "Growth"],
    );
    for site in sites {
        let (data, folder) = (cache.scratch()?, site.fetch(cache)?);
        trawline.crawl(data.path(), &folder, &NAME)?;
        let queries = usize::try_from(options.requests / REQUESTS_A_QUERY)?.clamp(QUERIES, 10_000);
        let (server, paths) = serve_for_load(bench, data.path(), &folder, queries)?;
        let mut sent = 0;
        let mut memory_after = |requests| {
            while sent < requests {
                sent += wrk::load_over(CONNECTIONS, &server, &paths, options.seconds)?.requests;
            }
            server.own_memory_mb()
        };
        let (early, late) = (memory_after(options.requests / 10)?, memory_after(options.requests)?);
        let growth = late / early;
        let cells = cells!["{site}", "{sent}", "{early:.1} MB", "{late:.1} MB", "{growth:.2}"];
        table.row(cells, growth, Target::AtMost(1.1));
    }
    println!("{table}");
    Ok(())
}

/// A server of what is stored, and the paths of some searches that it answers.
fn serve_for_load(
    Bench { trawline, .. }: &Bench,
    data: &Path,
    folder: &Path,
    queries: usize,
) -> Result<(Service, Vec<String>)> {
    let queries = draw_queries(&sections(trawline, data, folder)?, queries)?;
    // Memory that is left over from preparing the site would hide later growth.
    visit_screens(&trawline.serve(data)?)?;
    let server = trawline.serve(data)?;
    visit_screens(&server)?;
    rehearse(&server, SEARCH, &queries[..QUERIES])?;
    Ok((server, search_paths(SEARCH, &queries)))
}

fn screens(&Bench { trawline, cache, sites, .. }: &Bench) -> Result<()> {
    let mut table = Table::new(
        "Finished screens, each the first request of a new server: straight after the publish, \
         and once a server has prepared the site",
        ["Site", "Screen", "Build", "After the publish", "Prepared", "Share of the build"],
    );
    for site in sites {
        let (original, folder) = (cache.scratch()?, site.warm(cache)?);
        let build = trawline.crawl(original.path(), &folder, &NAME)?.0.seconds;
        // A server keeps what it prepares in its data folder, so none is given the original.
        let copy = || {
            let data = cache.scratch()?;
            output(Command::new("cp").arg("-R").arg(original.path().join(".")).arg(data.path()))?;
            anyhow::Ok(data)
        };
        let prepared = copy()?;
        let server = trawline.serve(prepared.path())?;
        visit_screens(&server)?;
        let top = server.get("/api/pages?n=1")?;
        let top = top[0]["id"].as_str().context("there is no page")?;
        drop(server);
        for screen in SCREEN_PATHS {
            let path = screen.replace("PAGE", top);
            let time = |data: &Path| time_screen(&trawline.serve(data)?, &path);
            let (cold, warm) = (time(copy()?.path())?, time(prepared.path())?);
            let share = warm / build;
            let cells = cells![
                "{site}",
                "{screen}",
                "{build:.2} s",
                "{cold:.3} s",
                "{warm:.3} s",
                "{share:.3}"
            ];
            table.row(cells, share, (*site == Site::Jdk).then_some(Target::AtMost(0.1)));
        }
    }
    println!("{table}");
    Ok(())
}

fn time_screen(server: &Service, path: &str) -> Result<f64> {
    let (seconds, page) = timed(|| server.page(path));
    ensure!(!page?.contains("data-pending"), "{path} came with parts still pending");
    Ok(seconds)
}
