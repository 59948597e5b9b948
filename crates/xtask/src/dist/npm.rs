//! The npm packages: one with the binary of a platform, and `trawline`, which depends on all of
//! those as optional, so that npm installs the one that fits.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{LICENCES, Release, VERSION, copy_all, write_tarball};

/// Writes both packages, and returns their paths.
pub(super) fn write(release: &Release<'_>) -> Result<[PathBuf; 2]> {
    let os = match OS {
        "macos" => "darwin",
        "windows" => "win32",
        other => other,
    };
    let cpu = match ARCH {
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    let mut fields = json!({ "os": [os], "cpu": [cpu], "preferUnplugged": true });
    if cfg!(all(target_os = "linux", target_env = "gnu")) {
        fields["libc"] = json!(["glibc"]);
    }
    let binary = (release.binary, &*format!("trawline{EXE_SUFFIX}"));
    let own = package(release, &format!("trawline-{os}-{cpu}"), fields, binary)?;

    // The packages of other platforms count if they have been put in the same folder.
    let mut platforms = Map::new();
    for entry in fs::read_dir(release.out)? {
        let file = entry?.file_name().to_string_lossy().into_owned();
        let name = file.strip_suffix(&format!("-{VERSION}.tgz")).filter(|&it| it != "trawline");
        platforms.extend(name.map(|name| (name.to_owned(), VERSION.into())));
    }
    let fields = json!({
        "bin": { "trawline": "trawline.cjs" },
        "engines": { "node": ">=18" },
        "optionalDependencies": platforms,
    });
    let launcher = release.checkout.join("deploy/packages/trawline.cjs");
    Ok([own, package(release, "trawline", fields, (&launcher, "trawline.cjs"))?])
}

fn package(
    release: &Release<'_>,
    name: &str,
    mut fields: Value,
    program: (&Path, &str),
) -> Result<PathBuf> {
    fields["name"] = name.into();
    fields["version"] = VERSION.into();
    fields["description"] = "Ranked section search for any website or folder".into();
    fields["license"] = env!("CARGO_PKG_LICENSE").into();
    let staged = tempfile::tempdir()?;
    copy_all(release.staged, staged.path(), &LICENCES)?;
    fs::write(staged.path().join("package.json"), serde_json::to_string_pretty(&fields)?)?;
    let path = release.out.join(format!("{name}-{VERSION}.tgz"));
    write_tarball(&path, "package", staged.path(), program)?;
    Ok(path)
}
