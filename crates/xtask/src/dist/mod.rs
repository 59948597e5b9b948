//! `cargo xtask dist`: the release archive for this machine's platform.

mod notices;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::process::{CARGO, output};
use crate::trawline::Binary;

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
    /// The folder to write the archive to
    #[arg(long, value_name = "DIR", default_value = "target/dist")]
    out: PathBuf,
    #[command(flatten)]
    binary: Binary,
}

/// Builds the archive, and prints its path.
pub fn run(options: &Options) -> Result<()> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (trawline, platform) = (options.binary.resolve()?, platform()?);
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

    let name = PathBuf::from(format!("trawline-{}-{platform}", env!("CARGO_PKG_VERSION")));
    let path = options.out.join(name.with_added_extension("tar.gz"));
    fs::create_dir_all(&options.out)?;
    let mut archive =
        tar::Builder::new(GzEncoder::new(File::create(&path)?, Compression::default()));
    archive.mode(tar::HeaderMode::Deterministic);
    archive.append_dir_all(&name, staged)?;
    archive.append_dir_all(name.join("docs"), checkout.join("docs"))?;
    archive.append_path_with_name(trawline.binary(), name.join("trawline"))?;
    archive.into_inner()?.finish()?;
    println!("{}", path.display());
    Ok(())
}

/// The target that Cargo builds for by default.
fn platform() -> Result<String> {
    let version = output(CARGO.command()?.args(["--version", "--verbose"]))?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: "));
    host.map(str::to_owned).context("cargo names no host platform")
}
