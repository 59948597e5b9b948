//! What a change costs a server that watches its folder, against building the site.

use std::fs;
use std::path::Path;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::{Bench, Part};
use crate::generated::{self, Edition};
use crate::http::Service;
use crate::sites::Site;
use crate::table::{Table, Target, cells};

pub(super) const PART: Part = Part {
    name: "changes",
    about: "One changed page under --watch, on the JDK site and on a tenth of --pages",
    by_default: false,
    sites: &[Site::Jdk],
    prepare: |_| Ok(()),
    run,
};

/// Work that follows a publish within this time counts too.
const AFTERMATH: Duration = Duration::from_secs(1);
const PATIENCE: Duration = Duration::from_mins(5);

fn run(bench: &Bench) -> Result<()> {
    let mut table = Table::new(
        "A change under --watch",
        [
            "Site",
            "Change",
            "Searchable after",
            "CPU",
            "Written",
            "Peak memory",
            "Builds' CPU to it",
        ],
    );
    for site in bench.sites {
        let (original, copy) = (site.fetch(bench.cache)?, bench.cache.scratch()?);
        for entry in WalkDir::new(&original) {
            let path = entry?.into_path();
            if path.extension().is_some_and(|it| it == "html") && path.is_file() {
                write(&copy.path().join(path.strip_prefix(&original)?), &fs::read(&path)?)?;
            }
        }
        measure(bench, (&site.to_string(), copy.path()), 20.0, &mut table)?;
    }
    let (pages, folder) = (bench.options.pages / 10, bench.cache.scratch()?);
    generated::Site::new(pages, Edition::First).write_to(folder.path())?;
    measure(bench, (&format!("{pages} generated pages"), folder.path()), 50.0, &mut table)?;
    println!("{table}");
    Ok(())
}

fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, bytes)?)
}

/// Adds the rows of a site, on which a build should cost `target` times the CPU of an edit.
fn measure(
    bench: &Bench,
    (name, folder): (&str, &Path),
    target: f64,
    table: &mut Table<7>,
) -> Result<()> {
    let data = bench.cache.scratch()?;
    let serve = || -> Result<Service> {
        let server =
            bench.trawline.serve_with(data.path(), &[&folder.to_string_lossy(), "--watch"])?;
        wait_for(|| Ok(server.get("/api/jobs")?.to_string().contains("\"done\"")))?;
        Ok(server)
    };
    let (build, _) = serve()?.usage()?;
    let server = serve()?;
    let mut row = |change: &str, seconds: String, before: (f64, f64), target: Option<f64>| {
        sleep(AFTERMATH);
        let ((cpu, written), memory) = (server.usage()?, server.peak_memory_mb()?);
        let (cpu, written) = (cpu - before.0, written - before.1);
        let ratio = build / cpu;
        let cells = cells![
            "{name}",
            "{change}",
            "{seconds}",
            "{cpu:.2} s",
            "{written:.1} MB",
            "{memory:.0} MB",
            "{ratio:.0}"
        ];
        table.row(cells, ratio, target.map(Target::AtLeast));
        Ok::<_, anyhow::Error>(())
    };
    row("None: a start, with a recrawl", String::new(), (0.0, 0.0), None)?;

    let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let files: Vec<_> = files.map(walkdir::DirEntry::into_path).filter(|it| it.is_file()).collect();
    let linked = files[0].strip_prefix(folder)?.display();
    let changes = [
        ("A sentence", "<p>Then came the quaggas.</p>".to_owned(), "quaggas", Some(target)),
        ("Another page's", "<p>Then came the okapis.</p>".to_owned(), "okapis", Some(target)),
        (
            "A link",
            format!("<p>See <a href='/{linked}'>the numbats</a> too.</p>"),
            "numbats",
            Some(10.0),
        ),
        ("A new page", "<p>Here live the dugongs.</p>".to_owned(), "dugongs", None),
    ];
    for (at, (change, html, word, target)) in changes.into_iter().enumerate() {
        let file = &files[files.len() * (at + 1) / 5];
        let edited = fs::read_to_string(file)?.replace("</main>", &format!("{html}</main>"));
        let file = if target.is_some() { file.clone() } else { file.with_file_name("new.html") };
        let (before, began) = (server.usage()?, Instant::now());
        fs::write(file, edited)?;
        wait_for(
            || Ok(server.get(&format!("/api/search?correct=false&q={word}+"))?["total"] != 0),
        )?;
        row(change, format!("{:.2} s", began.elapsed().as_secs_f64()), before, target)?;
    }
    Ok(())
}

fn wait_for(is_done: impl Fn() -> Result<bool>) -> Result<()> {
    let began = Instant::now();
    while !is_done()? {
        ensure!(began.elapsed() < PATIENCE, "the server has not published the change");
        sleep(Duration::from_millis(25));
    }
    Ok(())
}
