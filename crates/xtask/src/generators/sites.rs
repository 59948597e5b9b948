//! The sites that are checked: where each comes from, and where its generator puts the content.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::projects::Project;
use crate::cache::Cache;
use crate::process::{Tool, output};
use crate::sites::{toolchain_docs, unpack};

const TAR: Tool = Tool { name: "tar", source: "Debian's tar and xz-utils" };

/// A built site.
pub struct Site {
    pub name: &'static str,
    pub generator: &'static str,
    pub origin: Origin,
    /// The folder below the site's top that is crawled: empty, or ending in a slash.
    pub part: &'static str,
    /// The CSS selector of its main content, which only the browser is told.
    pub main: &'static str,
    /// The filter that must find the page at a path, if the site has versions or languages.
    pub filter: fn(&str) -> Option<(&'static str, &str)>,
}

#[derive(Clone, Copy)]
pub enum Origin {
    /// A Debian package, and the folder below its `usr/share/doc`.
    Debian(&'static str, &'static str),
    /// A folder of the Rust toolchain's documentation.
    Toolchain(&'static str),
    /// An archive in the `sites` folder of the evaluation data.
    Archive(&'static str),
    /// Trawline's manual, built by a generator.
    Built(Project),
}

const fn site(
    name: &'static str,
    generator: &'static str,
    origin: Origin,
    main: &'static str,
) -> Site {
    Site { name, generator, origin, part: "", main, filter: |_| None }
}

pub const ALL: [Site; 19] = {
    use Origin::{Archive, Built, Debian, Toolchain};
    let jdk = Debian("openjdk-17-doc", "openjdk-17-jre-headless/api");
    let postgres = Debian("postgresql-doc-15", "postgresql-doc-15/html");
    let handbook = Debian("debian-handbook", "debian-handbook/html");
    let apache = Debian("apache2-doc", "apache2-doc/manual");
    let (docusaurus, material) = (".theme-doc-markdown, main header", "article.md-content__inner");
    [
        site("python", "Sphinx", Debian("python3.11-doc", "python3.11/html"), "[role=main]"),
        site("postgres", "DocBook", postgres, "body > div:not(.navheader, .navfooter)"),
        Site { part: "java.base/java/util/", ..site("jdk", "Javadoc", jdk, "main") },
        site("eigen", "Doxygen", Debian("libeigen3-doc", "libeigen3-dev/html"), ".contents"),
        Site { part: "alloc/", ..site("alloc", "rustdoc", Toolchain(""), "#main-content") },
        site("cargo", "mdBook", Toolchain("cargo"), "main"),
        site("httpx", "MkDocs", Archive("mkdocs-material"), material),
        Site {
            filter: by_version,
            ..site("devnet", "Docusaurus", Archive("docusaurus-versions"), docusaurus)
        },
        Site { filter: by_language, ..site("handbook", "Publican", handbook, "body > div[class]") },
        Site {
            filter: by_language,
            ..site("apache", "XSLT", apache, "#preamble, .section, .directive-section")
        },
        site("mkdocs-own", "MkDocs", Debian("mkdocs-doc", "mkdocs/html"), "[role=main]"),
        site("docusaurus", "Docusaurus", Built(Project::Docusaurus), docusaurus),
        site("vitepress", "VitePress", Built(Project::VitePress), "main"),
        site("starlight", "Starlight", Built(Project::Starlight), "h1, .sl-markdown-content"),
        site("mkdocs", "MkDocs", Built(Project::MkDocs), material),
        site("hugo", "Hugo", Built(Project::Hugo), ".content"),
        site("mdbook", "mdBook", Built(Project::MdBook), "main"),
        site("sphinx", "Sphinx", Built(Project::Sphinx), "article"),
        site("redoc", "Redoc", Built(Project::Redoc), ".api-content"),
    ]
};

/// `docs/0.3.0/` and `docs/next/` name their versions, and the rest of `docs/` is the last release.
fn by_version(path: &str) -> Option<(&'static str, &str)> {
    let folder = path.strip_prefix("docs/")?.split('/').next()?;
    let is_version = folder == "next" || folder.starts_with("0.");
    Some(("version", if is_version { folder } else { "0.8.1" }))
}

/// `pt-BR/` is in the language `pt`.
fn by_language(path: &str) -> Option<(&'static str, &str)> {
    let code = path.split_once('/')?.0.split('-').next()?;
    (code.len() == 2).then_some(("language", code))
}

impl Site {
    /// The site's top folder, fetched or built if need be.
    pub fn fetch(&self, cache: &Cache, data: &Path) -> Result<PathBuf> {
        Ok(match self.origin {
            Origin::Debian(package, folder) => {
                let entry = cache.entry(package, |entry| unpack(package, entry))?;
                entry.join("usr/share/doc").join(folder)
            }
            Origin::Toolchain(folder) => toolchain_docs()?.join(folder),
            Origin::Archive(name) => cache.entry(name, |entry| {
                let archive = data.join(format!("sites/{name}.tar.xz"));
                output(TAR.command()?.arg("-xf").arg(archive).arg("-C").arg(entry)).map(drop)
            })?,
            Origin::Built(project) => project.build(cache)?.join(super::projects::OUTPUT),
        })
    }
}
