//! The site generator of a folder of Markdown, and the address that it gives to each file.

use std::path::Path;

use trawline_extract::markdown::FrontMatter;
use trawline_extract::{AnchorStyle, Format};
use trawline_model::Generator;

use crate::fetch::decompress;

/// For each generator: the start of the name of its configuration file, the setting in that file
/// which names the folder of its pages, and that setting's default.
const PROJECTS: [(Generator, &str, &str, &str); 9] = [
    (Generator::Docusaurus, "docusaurus.config.", "", "docs"),
    (Generator::VitePress, ".vitepress/config.", "srcDir", ""),
    (Generator::VitePress, "docs/.vitepress/config.", "", "docs"),
    (Generator::Starlight, "astro.config.", "", "src/content/docs"),
    (Generator::MkDocs, "mkdocs.", "docs_dir", "docs"),
    (Generator::MdBook, "book.", "src", "src"),
    (Generator::Hugo, "hugo.", "contentDir", "content"),
    (Generator::Hugo, "config/_default/hugo.", "contentDir", "content"),
    (Generator::Jekyll, "_config.", "source", ""),
];
const CONFIG_ENDINGS: [&str; 8] = ["js", "ts", "mjs", "mts", "cjs", "yml", "yaml", "toml"];
/// How many folders above the named one a configuration file is looked for.
const LEVELS_UP: usize = 4;

/// Whether `file` is named as a generator's configuration, which decides the addresses of pages.
#[must_use]
pub fn is_generator_config(file: &Path) -> bool {
    let path = file.to_string_lossy().replace('\\', "/");
    let stems = CONFIG_ENDINGS.iter().filter_map(|ending| path.strip_suffix(ending));
    let mut folders =
        stems.flat_map(|stem| PROJECTS.iter().filter_map(move |it| stem.strip_suffix(it.1)));
    folders.any(|folder| folder.ends_with('/'))
}

/// How the Markdown files of one folder are published.
#[derive(Clone, Debug)]
pub(crate) struct SiteLayout {
    generator: Generator,
    /// What takes the place of `.md`: `.html`, a slash or nothing.
    ending: &'static str,
    /// The path from the named folder down to the generator's pages, if they lie below it.
    pages_below: String,
    /// What stands in the addresses of pages for that path.
    route: String,
    /// The path from the generator's pages down to the named folder, if that is only part of them.
    folder_below: String,
    /// The version that Docusaurus publishes without its name, if the site has versions.
    last_version: Option<String>,
}

impl SiteLayout {
    /// The layout of `folder`, by the generator that is `named` or that a configuration file at or
    /// above it shows. `None` if its files are published as they are.
    pub fn of(folder: &Path, named: Option<Generator>) -> Option<Self> {
        let projects = PROJECTS.iter().filter(|it| named.is_none_or(|named| named == it.0));
        let found = folder.ancestors().take(LEVELS_UP + 1).find_map(|project| {
            projects.clone().find_map(|&(generator, name, key, default)| {
                let config = CONFIG_ENDINGS.iter().find_map(|ending| {
                    let file =
                        Some(project.join(format!("{name}{ending}"))).filter(|it| it.is_file());
                    Some(
                        trawline_extract::decode(&decompress::read_file(&file?).ok()?, None)
                            .into_owned(),
                    )
                })?;
                let pages = project.join(setting(&config, key).unwrap_or(default));
                let layout =
                    Self::configured(generator, &config, folder, &pages.canonicalize().ok()?)?;
                let last_version =
                    (generator == Generator::Docusaurus).then(|| last_version(project, &config));
                Some(Self { last_version: last_version.flatten(), ..layout })
            })
        });
        let unconfigured = || Self::configured(named?, "", folder, folder);
        found.or_else(unconfigured).filter(|layout| layout.generator != Generator::None)
    }

    /// `None` if `folder` neither holds the generator's `pages` nor lies among them.
    fn configured(generator: Generator, config: &str, folder: &Path, pages: &Path) -> Option<Self> {
        let path = |inner: &Path, outer: &Path| {
            let names = inner.strip_prefix(outer).ok()?.iter();
            Some(names.map(|name| name.to_string_lossy() + "/").collect::<String>())
        };
        let (pages_below, folder_below) = (path(pages, folder), path(folder, pages));
        pages_below.as_ref().or(folder_below.as_ref())?;
        let is = |key, value| setting(config, key) == Some(value);
        let ending = match generator {
            Generator::VitePress if is("cleanUrls", "true") => "",
            Generator::MkDocs if is("use_directory_urls", "false") => ".html",
            Generator::Hugo if is("uglyURLs", "true") => ".html",
            Generator::Jekyll if is("permalink", "pretty") => "/",
            Generator::Docusaurus if is("trailingSlash", "true") => "/",
            Generator::Docusaurus | Generator::Bare | Generator::None => "",
            Generator::Starlight | Generator::MkDocs | Generator::Hugo | Generator::Folders => "/",
            Generator::VitePress | Generator::Jekyll | Generator::MdBook | Generator::Html => {
                ".html"
            }
        };
        let pages_below = pages_below.unwrap_or_default();
        // Seen from the top of its project, Docusaurus publishes its docs below a route.
        let route = (generator == Generator::Docusaurus && !pages_below.is_empty())
            .then(|| setting(config, "routeBasePath").unwrap_or("docs").trim_matches('/'));
        let route =
            route.filter(|it| !it.is_empty()).map(|it| format!("{it}/")).unwrap_or_default();
        Some(Self {
            generator,
            ending,
            pages_below,
            route,
            folder_below: folder_below.unwrap_or_default(),
            last_version: None,
        })
    }

    pub fn anchor_style(&self) -> AnchorStyle {
        match self.generator {
            Generator::MkDocs => AnchorStyle::MkDocs,
            Generator::VitePress => AnchorStyle::VitePress,
            Generator::Hugo | Generator::MdBook | Generator::Starlight => AnchorStyle::Typographic,
            _ => AnchorStyle::GitHub,
        }
    }

    /// All that decides the addresses, as text to hash.
    pub fn description(&self) -> String {
        let name = Generator::NAMES.iter().find(|it| it.1 == self.generator).map_or("", |it| it.0);
        let version = self.last_version.as_deref().unwrap_or_default();
        [name, self.ending, &self.pages_below, &self.route, &self.folder_below, version].join("\n")
    }

    /// The address of the Markdown file at `path`, relative to that of the named folder. `None` if
    /// the file is not among the generator's pages.
    pub fn address(&self, path: &str, matter: &FrontMatter) -> Option<String> {
        let frozen = path.strip_prefix("versioned_docs/version-").and_then(|it| it.split_once('/'));
        let (version, path) = match frozen.filter(|_| self.last_version.is_some()) {
            Some(frozen) => frozen,
            None => ("current", path.strip_prefix(&self.pages_below)?),
        };
        let version = match &self.last_version {
            // A part of the pages has a base URL of its own, which includes its version.
            Some(last) if last != version && self.folder_below.is_empty() => {
                format!("{}/", if version == "current" { "next" } else { version })
            }
            _ => String::new(),
        };
        let path = format!("{}{path}", self.folder_below);
        let (stem, _) = path.trim_end_matches(".gz").rsplit_once('.')?;
        let up = "../".repeat(self.folder_below.matches('/').count());
        Some(format!(
            "./{up}{}{version}{}",
            self.route,
            self.page_path(stem, matter).trim_start_matches('/')
        ))
    }

    /// The address of a page below the top of all pages, given its path without the ending.
    fn page_path(&self, stem: &str, matter: &FrontMatter) -> String {
        let field = |key| Some(matter.get(key)).filter(|value| !value.is_empty());
        let (folder, file) = stem.rsplit_once('/').unwrap_or(("", stem));
        let segment = |name: &str| match self.generator {
            Generator::Docusaurus => without_number(name).to_owned(),
            Generator::Starlight => AnchorStyle::GitHub.slug(name),
            Generator::Hugo => {
                let is_kept = |c: char| c.is_alphanumeric() || " ./_-#+~@".contains(c);
                name.to_lowercase().replace(|c| !is_kept(c), "").replace(' ', "-")
            }
            _ => name.to_owned(),
        };
        let is = |name: &str| file.eq_ignore_ascii_case(name);
        let is_index = is("index")
            || match self.generator {
                Generator::Docusaurus => is("readme") || folder.rsplit('/').next().is_some_and(is),
                Generator::Hugo => is("_index"),
                Generator::VitePress | Generator::Starlight => false,
                _ => is("readme"),
            };
        let names = folder.split('/').filter(|name| !name.is_empty());
        let folder: String = names.map(|name| segment(name) + "/").collect();
        let page = |path: String| {
            let is_folder = path.is_empty() || path.ends_with('/');
            if is_folder { path } else { path + self.ending }
        };
        match (self.generator, field("slug")) {
            (Generator::Jekyll, _) if let Some(own) = field("permalink") => own,
            (Generator::Hugo, _) if let Some(own) = field("url") => own,
            (Generator::Docusaurus, Some(slug)) if slug.starts_with('/') => page(slug),
            (Generator::Starlight, Some(slug)) => page(slug),
            // The slug of a page bundle replaces the name of its folder.
            (Generator::Hugo, Some(slug)) if is("index") => {
                page(format!("{folder}../{}", segment(&slug)))
            }
            (Generator::Hugo, Some(slug)) if !is_index => page(folder + &segment(&slug)),
            (Generator::Docusaurus, Some(slug)) => page(folder + &slug),
            _ if is_index => folder,
            (Generator::Docusaurus, None) if let Some(id) = field("id") => page(folder + &id),
            _ => page(folder + &segment(file)),
        }
    }
}

/// The segment of `path` which shows that the file is only a part of other pages: a partial that
/// they import, a template or a table of contents.
pub(crate) fn partial_segment<'a>(layout: Option<&SiteLayout>, path: &'a str) -> Option<&'a str> {
    let (top, name) = (path.split('/').next()?, path.rsplit('/').next()?);
    let is_markdown = Format::from_path(name) == Some(Format::Markdown);
    let is_project = layout.is_some_and(|layout| !layout.pages_below.is_empty());
    match layout.map(|layout| layout.generator) {
        Some(Generator::Docusaurus | Generator::Starlight) if is_markdown => {
            path.split('/').find(|name| name.starts_with('_'))
        }
        Some(Generator::Hugo)
            if is_project && ["archetypes", "layouts", "themes"].contains(&top) =>
        {
            Some(top)
        }
        Some(Generator::Jekyll) if ["_includes", "_layouts"].contains(&top) => Some(top),
        Some(Generator::MdBook) if name == "SUMMARY.md" => Some(name),
        _ => {
            let is_mdx = is_markdown && name.to_ascii_lowercase().ends_with("mdx");
            (is_mdx && name.starts_with('_') && !name.starts_with("_index.")).then_some(name)
        }
    }
}

/// The version that a Docusaurus project publishes without its name: by default its newest.
fn last_version(project: &Path, config: &str) -> Option<String> {
    let versions = decompress::read_file(&project.join("versions.json")).ok()?;
    let versions: Vec<String> =
        serde_json::from_str(&trawline_extract::decode(&versions, None)).ok()?;
    setting(config, "lastVersion").map(str::to_owned).or(versions.into_iter().next())
}

/// The value of the first `key: value` or `key = value` in a file of YAML, TOML or JavaScript.
fn setting<'a>(config: &'a str, key: &str) -> Option<&'a str> {
    let lines = config.lines().filter(|line| !line.trim_start().starts_with(['#', '/', '*']));
    lines.flat_map(|line| line.split(['{', ',', '}'])).find_map(|part| {
        let (name, value) = part.split_once([':', '='])?;
        let value = value.split_whitespace().next()?.trim_matches(['"', '\'', '`']);
        (!key.is_empty() && name.trim().trim_matches('"').eq_ignore_ascii_case(key))
            .then_some(value)
    })
}

/// A name without the number that orders it, as in `01-guide`. A date or a version stays whole.
fn without_number(name: &str) -> &str {
    let rest = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let bare = rest.trim_start().trim_start_matches(['-', '_', '.']);
    let is_ordered = rest.len() < name.len() && bare.len() < rest.trim_start().len();
    let is_date = bare.len() + 1 == rest.len() && bare.starts_with(|c: char| c.is_ascii_digit());
    if is_ordered && !is_date && !bare.trim().is_empty() { bare.trim_start() } else { name }
}
