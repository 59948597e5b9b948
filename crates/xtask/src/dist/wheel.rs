//! The Python wheel. maturin packs the binary, and tags the wheel by the system libraries that it needs.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use super::{LICENCES, Release, VERSION, copy_all};
use crate::cache::Cache;
use crate::peers::pip;
use crate::process::output;

/// Writes the wheel, and returns its path.
///
/// maturin packs only what Cargo builds, and the wheel is to hold the very binary that the archive
/// does. So it builds an empty program, whose file is then replaced, and packs a second time.
pub(super) fn write(release: &Release<'_>, cache: &Cache) -> Result<PathBuf> {
    let maturin =
        pip::python_with(cache, "maturin-1.17", &["maturin==1.17.*"])?.with_file_name("maturin");
    let project = tempfile::tempdir()?;
    let project = project.path();
    copy_all(release.staged, project, &LICENCES)?;
    fs::copy(
        release.checkout.join("deploy/packages/pyproject.toml"),
        project.join("pyproject.toml"),
    )?;
    let manifest = format!(
        "[package]\nname = 'trawline'\nversion = '{VERSION}'\nedition = '2024'\n[workspace]\n"
    );
    fs::write(project.join("Cargo.toml"), manifest)?;
    fs::create_dir(project.join("src"))?;
    fs::write(project.join("src/main.rs"), "fn main() {}\n")?;
    let build = |out: &str| {
        let mut command = Command::new(&maturin);
        output(command.args(["build", "--out", out, "--target-dir", "target"]).current_dir(project))
    };
    build("empty")?;

    let empty = fs::read(project.join("target/debug/trawline"))?;
    for entry in WalkDir::new(project.join("target/debug")) {
        let path = entry?.into_path();
        if fs::read(&path).is_ok_and(|bytes| bytes == empty) {
            fs::copy(release.binary, path)?;
        }
    }
    build("whole")?;
    let wheel = fs::read_dir(project.join("whole"))?.next().context("maturin wrote no wheel")??;
    let path = release.out.join(wheel.file_name());
    fs::copy(wheel.path(), &path)?;
    Ok(path)
}
