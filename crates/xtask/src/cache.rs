//! The folder that keeps fetched sites and peers from one run to the next.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;

/// Marks an entry whose fetch ran to its end.
const COMPLETE: &str = ".complete";

/// The `--cache` option, and the folder that it names.
#[derive(clap::Args)]
pub struct Cache {
    /// Where fetched sites and peers are kept [default: target/bench]
    #[arg(long = "cache", value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Cache {
    /// The folder of the entry `name`, which `fetch` fills unless an earlier run did.
    pub fn entry(&self, name: &str, fetch: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let entry = self.root()?.join(name);
        if !entry.join(COMPLETE).exists() {
            eprintln!("fetching {name}");
            fs::create_dir_all(&entry)?;
            fetch(&entry)
                .with_context(|| format!("can't fetch {name} into {}", entry.display()))?;
            fs::write(entry.join(COMPLETE), "")?;
        }
        Ok(entry)
    }

    /// An empty folder, removed when dropped. It lies in the cache because the system's temporary
    /// folder may be in memory, where writes cost less than users pay.
    pub fn scratch(&self) -> Result<TempDir> {
        Ok(TempDir::with_prefix_in("scratch-", self.root()?)?)
    }

    fn root(&self) -> Result<PathBuf> {
        let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/bench");
        let root = path::absolute(self.folder.clone().unwrap_or_else(default))?;
        fs::create_dir_all(&root)
            .with_context(|| format!("can't create {}; name another --cache", root.display()))?;
        Ok(root.canonicalize()?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_is_fetched_until_one_fetch_succeeds() {
        let folder = TempDir::new().unwrap();
        let cache = Cache { folder: Some(folder.path().to_owned()) };
        let offline = |_: &Path| anyhow::bail!("offline");

        assert!(cache.entry("site", offline).is_err());
        cache.entry("site", |entry| Ok(fs::write(entry.join("page"), "text")?)).unwrap();
        assert!(cache.entry("site", offline).unwrap().join("page").exists());
    }
}
