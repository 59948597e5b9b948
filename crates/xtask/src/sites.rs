//! The real sites: manuals, as Debian packages them.

use std::fmt;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::cache::Cache;
use crate::process::{Tool, output};

const APT_GET: Tool = Tool { name: "apt-get", source: "Debian 12, whose packages hold the sites" };
const RUSTC: Tool = Tool { name: "rustc", source: "Rust, with its component rust-docs" };
const DPKG: Tool = Tool { name: "dpkg", ..APT_GET };

/// A real site.
#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Site {
    /// The Python 3.11 manual: 530 pages, 51 MB
    Python,
    /// The Postgres 15 manual: 1,169 pages, 16 MB
    Postgres,
    /// The JDK 17 API: 10,137 pages, 270 MB
    Jdk,
    /// The Django 3.2 manual, which nothing was tuned on
    Django,
    /// The Eigen 3.4 reference, which nothing was tuned on
    Eigen,
}

/// Any other site: a Debian package, and the site's folder below `usr/share`.
#[derive(Clone, Copy)]
pub struct Manual(pub &'static str, pub &'static str);

impl Manual {
    /// The site's folder, fetched if need be.
    pub fn fetch(self, cache: &Cache) -> Result<PathBuf> {
        let Self(package, folder) = self;
        Ok(cache.entry(package, |entry| unpack(package, entry))?.join("usr/share").join(folder))
    }
}

impl Site {
    /// Those that speed is compared on.
    pub const TIMED: &[Self] =
        &[Self::Python, Self::Postgres, Self::Jdk, Self::Django, Self::Eigen];

    /// Those that have judgments.
    pub const ALL: &[Self] = &[Self::Python, Self::Postgres, Self::Jdk];

    /// Globs of the pages that only list others, which are left out where relevance is judged.
    pub fn index_pages(self) -> &'static [&'static str] {
        match self {
            Self::Python => &["genindex*.html", "py-modindex.html"],
            Self::Postgres => &["bookindex.html"],
            Self::Django | Self::Eigen => &[],
            Self::Jdk => &[
                "index-files/*",
                "*/class-use/*",
                "*package-use.html",
                "*-tree.html",
                "all*-index.html",
                "constant-values.html",
                "serialized-form.html",
                "*-list.html",
            ],
        }
    }

    /// Its package and folder.
    pub const fn manual(self) -> Manual {
        match self {
            Self::Python => Manual("python3.11-doc", "doc/python3.11/html"),
            Self::Postgres => Manual("postgresql-doc-15", "doc/postgresql-doc-15/html"),
            Self::Django => Manual("python-django-doc", "doc/python-django-doc/html"),
            Self::Eigen => Manual("libeigen3-doc", "doc/libeigen3-dev/html"),
            Self::Jdk => Manual("openjdk-17-doc", "doc/openjdk-17-jre-headless/api"),
        }
    }

    /// The site's folder, fetched if need be.
    pub fn fetch(self, cache: &Cache) -> Result<PathBuf> {
        self.manual().fetch(cache)
    }

    /// The site's folder, with every file read once so that no contestant waits for the disk.
    pub fn warm(self, cache: &Cache) -> Result<PathBuf> {
        let folder = self.fetch(cache)?;
        for entry in WalkDir::new(&folder) {
            let entry = entry?;
            if entry.file_type().is_file() {
                io::copy(&mut File::open(entry.path())?, &mut io::sink())?;
            }
        }
        Ok(folder)
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Python => "Python",
            Self::Postgres => "PostgreSQL",
            Self::Jdk => "JDK",
            Self::Django => "Django",
            Self::Eigen => "Eigen",
        })
    }
}

/// The folder of the Rust toolchain's documentation.
pub fn toolchain_docs() -> Result<PathBuf> {
    let sysroot = output(RUSTC.command()?.args(["--print", "sysroot"]))?;
    Ok(Path::new(sysroot.trim()).join("share/doc/rust/html"))
}

pub fn unpack(package: &str, into: &Path) -> Result<()> {
    let downloads = TempDir::new()?;
    output(APT_GET.command()?.args(["download", package]).current_dir(&downloads))
        .context("the download failed; `apt-get update` may help")?;
    for archive in fs::read_dir(&downloads)? {
        output(DPKG.command()?.arg("-x").arg(archive?.path()).arg(into))?;
    }
    Ok(())
}
