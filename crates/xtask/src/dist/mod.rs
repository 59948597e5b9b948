//! `cargo xtask dist`: the release archive, the Python wheel and the npm packages, for this
//! machine's platform.

mod notices;
mod npm;
mod pgo;
mod wheel;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

use crate::cache::Cache;
use crate::process::{CARGO, output};
use crate::trawline::Binary;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What the wheel and the npm packages take from the archive.
const LICENCES: [&str; 4] = ["README.md", "LICENSE-MIT", "LICENSE-APACHE", "licences"];

/// Files of the checkout, and where they go in the archive.
const FILES: [(&str, &str); 6] = [
    ("README.md", "README.md"),
    ("CHANGELOG.md", "CHANGELOG.md"),
    ("LICENSE-MIT", "LICENSE-MIT"),
    ("LICENSE-APACHE", "LICENSE-APACHE"),
    ("crates/cloud/fonts/LICENSE-Inter.txt", "licences/font.txt"),
    ("crates/text/data/NOTICE.txt", "licences/english-words.txt"),
];

/// Each shell, and the name by which it finds a command's completions.
const SHELLS: [(&str, &str); 4] = [
    ("bash", "trawline.bash"),
    ("zsh", "_trawline"),
    ("fish", "trawline.fish"),
    ("powershell", "_trawline.ps1"),
];

/// The options of `dist`.
#[derive(clap::Args)]
pub struct Options {
    /// The folder to write the packages to
    #[arg(long, value_name = "DIR", default_value = "target/dist")]
    out: PathBuf,
    #[command(flatten)]
    binary: Binary,
    #[command(flatten)]
    cache: Cache,
}

/// What every package is made from.
struct Release<'a> {
    checkout: &'a Path,
    binary: &'a Path,
    /// The other files of the archive.
    staged: &'a Path,
    out: &'a Path,
}

/// Builds the packages, and prints their paths.
pub fn run(options: &Options) -> Result<()> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let platform = platform()?;
    let trawline = options.binary.resolve_or(|| pgo::build(&options.cache, &platform))?;
    let staged = tempfile::tempdir()?;
    let staged = staged.path();
    for folder in ["completions", "licences"] {
        fs::create_dir(staged.join(folder))?;
    }
    for (from, to) in FILES {
        fs::copy(checkout.join(from), staged.join(to))
            .with_context(|| format!("can't copy {from}"))?;
    }
    for (shell, name) in SHELLS {
        let script = output(Command::new(trawline.binary()).args(["completions", shell]))?;
        fs::write(staged.join("completions").join(name), script)?;
    }
    output(Command::new(trawline.binary()).arg("manual").arg(staged.join("man")))?;
    fs::write(staged.join("licences/crates.txt"), notices::gather(&checkout, &platform)?)?;

    copy_all(&checkout, staged, &["docs"])?;

    let name = format!("trawline-{VERSION}-{platform}");
    let archive = options.out.join(format!("{name}.tar.gz"));
    fs::create_dir_all(&options.out)?;
    write_tarball(&archive, &name, staged, (trawline.binary(), "trawline"))?;
    let release =
        Release { checkout: &checkout, binary: trawline.binary(), staged, out: &options.out };
    for path in
        [archive, wheel::write(&release, &options.cache)?].iter().chain(&npm::write(&release)?)
    {
        println!("{}", path.display());
    }
    Ok(())
}

/// Copies the files and folders with these names from one folder to another.
fn copy_all(from: &Path, to: &Path, names: &[&str]) -> Result<()> {
    for entry in names.iter().flat_map(|name| WalkDir::new(from.join(name))) {
        let path = entry?.into_path();
        let copy = to.join(path.strip_prefix(from)?);
        if path.is_dir() { fs::create_dir(copy) } else { fs::copy(path, copy).map(drop) }?;
    }
    Ok(())
}

/// Writes a tarball whose one folder, `top`, has the files of `staged` and a program under a name.
fn write_tarball(
    path: &Path,
    top: &str,
    staged: &Path,
    (program, name): (&Path, &str),
) -> Result<()> {
    let mut archive =
        tar::Builder::new(GzEncoder::new(File::create(path)?, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    // A linker may leave holes in the binary, and npm skips an entry that is marked as sparse.
    archive.sparse(false);
    archive.append_dir_all(top, staged)?;
    archive.append_path_with_name(program, Path::new(top).join(name))?;
    archive.into_inner()?.finish()?;
    Ok(())
}

/// The target that Cargo builds for by default.
fn platform() -> Result<String> {
    let version = output(CARGO.command()?.args(["--version", "--verbose"]))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(str::to_owned).context("cargo names no host platform")
}
