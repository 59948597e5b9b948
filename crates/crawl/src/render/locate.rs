//! Finds the browser's program.

use std::env;
use std::path::{Path, PathBuf};

use crate::error::CrawlError;

const PROGRAMS: [&str; 9] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/opt/google/chrome/chrome",
    "/snap/bin/chromium",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/// The program that the operator named, else the first Chromium or Chrome that is installed.
pub(crate) fn program(named: Option<&Path>) -> Result<PathBuf, CrawlError> {
    match named {
        Some(name) => find(name).ok_or_else(|| {
            let problem = format!("there is no program {}; give its path", name.display());
            CrawlError::option("--browser", problem)
        }),
        None => PROGRAMS.iter().find_map(|name| find(Path::new(name))).ok_or_else(|| {
            let problem = "found no Chromium or Chrome; install one, or name it with --browser";
            CrawlError::option("--render", problem)
        }),
    }
}

/// Looks a bare name up on the `PATH`, as a shell would.
fn find(name: &Path) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return name.is_file().then(|| name.to_owned());
    }
    let folders = env::var_os("PATH")?;
    env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file())
}
