//! `cargo xtask generators`: whether the sites that real generators build are read as Chromium
//! shows them, and whether hits on their Markdown sources open the built pages.

mod browser;
mod compare;
mod projects;
mod sites;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde::Deserialize;
use walkdir::WalkDir;

use self::browser::View;
use self::compare::{Document, Scores, Tally};
use self::sites::{Origin, Site};
use crate::cache::Cache;
use crate::http::Service;
use crate::namespace;
use crate::table::{Table, Target, cells};
use crate::trawline::{Binary, Trawline, json_lines};

/// Where sources are said to be published. Nothing is fetched from there.
const BASE_URL: &str = "http://site.test/";
/// The statuses of files that are no pages of their own.
const NO_PAGES: [&str; 3] = ["by_product", "noindex", "redirect"];

/// The arguments of `generators`.
#[derive(clap::Args)]
pub struct Options {
    /// The evaluation data: a folder with sites/docusaurus-versions.tar.xz and so on
    #[arg(long, value_name = "DIR", env = "TRAWLINE_TEST_DATA")]
    data: PathBuf,
    /// Check only this site; repeatable
    #[arg(long = "site", value_name = "NAME")]
    sites: Vec<String>,
    /// How many pages of each site are opened in Chromium
    #[arg(long, value_name = "N", default_value_t = 40)]
    pages: usize,
    /// List this many of the most frequent faults of each kind
    #[arg(long, value_name = "N", default_value_t = 0)]
    faults: usize,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten)]
    cache: Cache,
}

/// The tables, which gain rows site by site.
struct Report {
    anchors: Table<4>,
    words: Table<6>,
    filters: Table<3>,
    addresses: Table<3>,
    faults: usize,
}

pub fn run(options: &Options) -> Result<()> {
    let is_chosen = |site: &&Site| {
        options.sites.is_empty() || options.sites.iter().any(|name| name == site.name)
    };
    let chosen: Vec<&Site> = sites::ALL.iter().filter(is_chosen).collect();
    let names = sites::ALL.map(|site| site.name).join(", ");
    ensure!(chosen.len() >= options.sites.len(), "the sites are {names}");
    let (trawline, cache) = (options.binary.resolve()?, &options.cache);
    let folders = chosen.iter().map(|site| site.fetch(cache, &options.data));
    let folders = folders.collect::<Result<Vec<_>>>()?;
    namespace::enter(&trawline)?;

    let mut report = Report::new(options.faults);
    for (site, folder) in chosen.into_iter().zip(folders) {
        eprintln!("checking {}", site.name);
        let pages = html_files(&folder, site.part)?;
        let step = pages.len().div_ceil(options.pages.max(1)).max(1);
        let sample: Vec<_> = pages.iter().step_by(step).cloned().collect();
        let views = browser::view(cache, &folder, site.main, &sample)?;

        let data = cache.scratch()?;
        trawline.crawl(data.path(), folder.join(site.part), &[])?;
        let server = trawline.serve(data.path())?;
        let mut scores = Scores::default();
        for view in &views {
            compare(&server, &view.page[site.part.len()..], view, &mut scores)?;
        }
        report.add_scores(site.name, site.generator, &scores);
        report.add_filters(site.name, &check_filters(&server, site, &pages)?);

        if let Origin::Built(project) = site.origin
            && project.has_known_sources()
        {
            let (addresses, scores) =
                check_sources(&trawline, cache, &project.build(cache)?, &pages, &views)?;
            let name = format!("{} sources", site.name);
            report.add_scores(&name, site.generator, &scores);
            report.add_addresses(&name, &addresses);
        }
    }
    let Report { anchors, words, filters, addresses, .. } = report;
    println!("{anchors}\n{words}\n{filters}\n{addresses}");
    Ok(())
}

/// The paths of the HTML files in the `part` of a site, sorted.
fn html_files(folder: &Path, part: &str) -> Result<Vec<String>> {
    let mut pages = Vec::new();
    for entry in WalkDir::new(folder.join(part)).sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|ending| ending == "html") && path.is_file() {
            pages.push(path.strip_prefix(folder)?.to_string_lossy().into_owned());
        }
    }
    Ok(pages)
}

fn query(path: &str, parameters: &[(&str, &str)]) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    format!("{path}?{}", query.extend_pairs(parameters).finish())
}

fn show(server: &Service, name: &str) -> Option<Document> {
    serde_json::from_value(server.get(&query("/api/show", &[("url", name)])).ok()?).ok()
}

/// The stored page with this id. One that is lost is empty, and a file that is no page gives none.
fn stored(server: &Service, id: &str) -> Result<Option<Document>> {
    let explanation = server.get(&query("/api/explain", &[("url", id)]))?;
    let is_page = !NO_PAGES.iter().any(|status| explanation["status"] == *status);
    Ok(is_page.then(|| show(server, id).unwrap_or_default()))
}

fn compare(server: &Service, id: &str, view: &View, scores: &mut Scores) -> Result<()> {
    if let Some(document) = stored(server, id)? {
        let escaped = |anchor: &str| anchor.replace('%', "%25").replace('#', "%23");
        scores.add(view, &document, |anchor| show(server, &format!("{id}#{}", escaped(anchor))));
    }
    Ok(())
}

/// Searches for the title of every page, under the filter of its version or language.
fn check_filters(server: &Service, site: &Site, pages: &[String]) -> Result<Tally> {
    let mut found = Tally::default();
    for page in pages {
        let Some(filter) = (site.filter)(page) else { continue };
        let Some(Document { title, .. }) = stored(server, page)? else {
            continue;
        };
        let is_among = |limit| {
            let parameters = [("q", &*title), ("correct", "false"), ("n", limit), filter];
            let results = server.get(&query("/api/search", &parameters)).unwrap_or_default();
            let hits = results["hits"].as_array().into_iter().flatten();
            // `zh-CN` and `zh-TW` are one language, so one of their pages is the other's variant.
            let mut shown =
                hits.flat_map(|hit| hit["variants"].as_array().into_iter().flatten().chain([hit]));
            shown.any(|it| it["id"] == **page && it[filter.0] == filter.1)
        };
        found.add(is_among("3") || is_among("1000"), &format!("{filter:?}"), page);
    }
    Ok(found)
}

/// Crawls a project's sources, and compares each with the built page that its address leads to.
fn check_sources(
    trawline: &Trawline,
    cache: &Cache,
    project: &Path,
    built: &[String],
    views: &[View],
) -> Result<(Tally, Scores)> {
    #[derive(Deserialize)]
    struct Source {
        id: String,
        url: String,
    }
    let data = cache.scratch()?;
    trawline.crawl(data.path(), project, &["--base-url", BASE_URL])?;
    let sources: Vec<Source> = json_lines(trawline.command(data.path(), "export").arg("--json"))?;
    let server = trawline.serve(data.path())?;
    let (mut addresses, mut scores) = (Tally::default(), Scores::default());
    for Source { id, url } in sources {
        let path = url.strip_prefix(BASE_URL).unwrap_or(&url).replace("%20", " ");
        let files = ["", ".html", "index.html", "/index.html"].map(|end| format!("{path}{end}"));
        addresses.add(files.iter().any(|file| built.contains(file)), &url, &id);
        if let Some(view) = views.iter().find(|view| files.contains(&view.page)) {
            compare(&server, &id, view, &mut scores)?;
        }
    }
    Ok((addresses, scores))
}

impl Report {
    fn new(faults: usize) -> Self {
        Self {
            anchors: Table::new(
                "Anchors for which `show` gives the section that Chromium scrolls to",
                ["Site", "Generator", "Anchors", "Right, %"],
            ),
            words: Table::new(
                "What Chromium shows in the main content",
                ["Site", "Headings, %", "Code, %", "Precision, %", "Words", "Indexed, %"],
            ),
            filters: Table::new(
                "Pages that are found under their version or language",
                ["Site", "Pages", "Found, %"],
            ),
            addresses: Table::new(
                "Markdown files whose address is that of a built page",
                ["Site", "Files", "Right, %"],
            ),
            faults,
        }
    }

    fn add_scores(&mut self, site: &str, generator: &str, scores: &Scores) {
        let (count, right) = self.read(site, "wrong anchors", &scores.anchors);
        let cells = cells!["{site}", "{generator}", "{count}", "{right:.1}"];
        self.anchors.row(cells, right, Target::AtLeast(99.0));

        let (_, headings) = self.read(site, "headings of no section", &scores.headings);
        let (_, code) = self.read(site, "lost lines of code", &scores.code);
        let (_, own) = self.read(site, "words from elsewhere", &scores.own_words);
        let (count, kept) = self.read(site, "lost words", &scores.words);
        let cells =
            cells!["{site}", "{headings:.1}", "{code:.1}", "{own:.1}", "{count}", "{kept:.1}"];
        self.words.row(cells, kept, Target::AtLeast(98.0));
    }

    fn add_filters(&mut self, site: &str, tally: &Tally) {
        let (count, found) = self.read(site, "pages not found", tally);
        if count > 0 {
            self.filters.row(
                cells!["{site}", "{count}", "{found:.1}"],
                found,
                Target::AtLeast(100.0),
            );
        }
    }

    fn add_addresses(&mut self, site: &str, tally: &Tally) {
        let (count, right) = self.read(site, "wrong addresses", tally);
        self.addresses.row(
            cells!["{site}", "{count}", "{right:.1}"],
            right,
            Target::AtLeast(100.0),
        );
    }

    /// A tally's count and percentage. Its faults are listed, if that was asked for.
    fn read(&self, site: &str, kind: &str, tally: &Tally) -> (usize, f64) {
        let faults = tally.faults(self.faults);
        if !faults.is_empty() {
            eprintln!("{site}, {kind}:\n  {}", faults.join("\n  "));
        }
        (tally.checked, tally.percent())
    }
}
