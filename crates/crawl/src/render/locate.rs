//! Finds the browser's program.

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
        Some(name) => which::which(name).map_err(|_| {
            let problem = format!("there is no program {}; give its path", name.display());
            CrawlError::option("--browser", problem)
        }),
        None => PROGRAMS.iter().find_map(|name| which::which(name).ok()).ok_or_else(|| {
            let problem = "found no Chromium or Chrome; install one, or name it with --browser";
            CrawlError::option("--render", problem)
        }),
    }
}
