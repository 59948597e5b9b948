//! `trawline manual`: the help of every command, as pages for `man`.

use std::path::PathBuf;

use super::Failure;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write them, such as ~/.local/share/man/man1
    folder: PathBuf,
}

impl Args {
    pub fn run(self, command: clap::Command) -> Result<(), Failure> {
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(command, &self.folder))
            .map_err(|cause| Failure::File { path: self.folder, cause })
    }
}
