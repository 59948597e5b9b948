//! Installing a server from conda-forge.

use std::fs::{self, File};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::server::run;

/// The folder that a package is installed in.
pub(crate) fn install(package: &str, version: &str) -> Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    // Root's servers run as nobody, who can't read root's home.
    let default = || format!("/var/tmp/trawline-services-{user}").into();
    let root = PathBuf::from(std::env::var_os("TRAWLINE_SERVICES").unwrap_or_else(default));
    fs::create_dir_all(&root).with_context(|| format!("can't make {}", root.display()))?;
    let is_own = fs::symlink_metadata(&root)?.uid() == user;
    ensure!(is_own, "{} is another user's: set TRAWLINE_SERVICES", root.display());

    let turn = File::create(root.join(".lock"))?;
    turn.lock()?;
    let folder = root.canonicalize()?.join(format!("{package}-{version}"));
    // The mark is set last, so that a broken installation is done again.
    let mark = folder.join(".complete");
    if !mark.exists() {
        eprintln!("installing {package} {version} in {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let mut micromamba = Command::new("micromamba");
        micromamba.args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"]);
        run(micromamba.arg(&folder).arg(format!("{package}={version}")))?;
        File::create(mark)?;
    }
    Ok(folder)
}
