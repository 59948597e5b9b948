//! Sites that real generators build from Trawline's manual, and from the pages in
//! `assets/generators`, which use what is particular to each.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use walkdir::WalkDir;

use crate::cache::Cache;
use crate::folder::copy_folder;
use crate::peers::{conda, pip};
use crate::process::{Tool, output};

/// The folder of a project that its site is built into.
pub const OUTPUT: &str = "dist";

const NPM: Tool = Tool { name: "npm", source: "Node.js" };

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Project {
    Docusaurus,
    VitePress,
    Starlight,
    MkDocs,
    Hugo,
    MdBook,
    Sphinx,
    Redoc,
}

impl Project {
    /// Whether Trawline works out the addresses of its Markdown files.
    pub fn has_known_sources(self) -> bool {
        !matches!(self, Self::Sphinx | Self::Redoc)
    }

    /// The project's folder, built if need be.
    pub fn build(self, cache: &Cache) -> Result<PathBuf> {
        let name = format!("{self:?}").to_lowercase();
        cache.entry(&format!("project-{name}"), |project| {
            let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/generators");
            copy_folder(&assets.join(&name), project)?;
            if let Some(pages) = self.pages() {
                self.add_manual(&assets, &project.join(pages))?;
            }
            // A crawl of the sources leaves out what git ignores.
            fs::write(project.join(".gitignore"), format!("{OUTPUT}\n"))?;
            output(self.command(cache, project)?.current_dir(project)).map(drop)
        })
    }

    /// The folder of its Markdown.
    fn pages(self) -> Option<&'static str> {
        match self {
            Self::Docusaurus | Self::VitePress | Self::MkDocs => Some("docs"),
            Self::Starlight => Some("src/content/docs"),
            Self::Hugo => Some("content"),
            Self::MdBook => Some("src"),
            Self::Sphinx => Some("source"),
            Self::Redoc => None,
        }
    }

    fn add_manual(self, assets: &Path, pages: &Path) -> Result<()> {
        let manual = assets.join("../../../../docs");
        copy_folder(&manual.join("images"), &pages.join("images"))?;
        let mut contents = "- [Components](guide/README.md)\n".to_owned();
        let files = WalkDir::new(manual).max_depth(1).sort_by_file_name();
        for file in files.into_iter().chain(WalkDir::new(assets.join("headings.md"))) {
            let file = file?;
            if file.path().extension().is_none_or(|ending| ending != "md") {
                continue;
            }
            let (name, mut text) = (file.file_name(), fs::read_to_string(file.path())?);
            // Hugo and VitePress would run the template tags that a page quotes.
            text = text.replace("{{", "{ {");
            let (heading, rest) = text.split_once('\n').unwrap_or_default();
            let title = heading.trim_start_matches("# ");
            writeln!(contents, "- [{title}]({})", name.display())?;
            if matches!(self, Self::Starlight | Self::Hugo) {
                text = format!("---\ntitle: {title:?}\n---\n{rest}");
            }
            fs::write(pages.join(name), text)?;
        }
        if self == Self::MdBook {
            fs::write(pages.join("SUMMARY.md"), contents)?;
        }
        Ok(())
    }

    fn command(self, cache: &Cache, project: &Path) -> Result<Command> {
        let python = || {
            let requirements =
                ["mkdocs-material", "sphinx", "furo", "myst-parser", "sphinx-design"];
            pip::python_with(cache, "generators-python", &requirements)
        };
        let node = |program: &str, packages: &[&str]| -> Result<PathBuf> {
            let entry = cache.entry(&format!("generators-{program}"), |entry| {
                output(NPM.command()?.args(["install", "--prefix"]).arg(entry).args(packages))?;
                Ok(())
            })?;
            fs::write(project.join("package.json"), r#"{"private": true}"#)?;
            if !project.join("node_modules").exists() {
                symlink(entry.join("node_modules"), project.join("node_modules"))?;
            }
            Ok(project.join("node_modules/.bin").join(program))
        };
        let (program, arguments) = match self {
            Self::Docusaurus => {
                let packages = ["@docusaurus/core@3", "@docusaurus/preset-classic@3"];
                (node("docusaurus", &packages)?, "build --no-minify --out-dir dist")
            }
            Self::VitePress => (node("vitepress", &["vitepress@1"])?, "build docs --outDir dist"),
            Self::Starlight => (node("astro", &["astro@5", "@astrojs/starlight@0.36"])?, "build"),
            Self::Redoc => (
                node("redocly", &["@redocly/cli@1"])?,
                "build-docs openapi.yaml -o dist/index.html",
            ),
            Self::MkDocs => (python()?, "-m mkdocs build --site-dir dist"),
            Self::Sphinx => (python()?, "-m sphinx source dist"),
            Self::Hugo => (conda::program(cache, "hugo", "0.162")?, "--destination dist"),
            Self::MdBook => (conda::program(cache, "mdbook", "0.5")?, "build --dest-dir dist"),
        };
        let mut command = Command::new(program);
        command.args(arguments.split(' '));
        // These would report each build to their makers, or ask for a newer release.
        command.env("ASTRO_TELEMETRY_DISABLED", "1").env("REDOCLY_TELEMETRY", "off");
        command.env("REDOCLY_SUPPRESS_UPDATE_NOTICE", "true").env("NO_UPDATE_NOTIFIER", "1");
        Ok(command)
    }
}
