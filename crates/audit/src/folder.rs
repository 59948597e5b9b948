//! Links to files of a folder that its crawl did not list: pictures, downloads, or nothing at all.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use trawline_extract::Format;
use trawline_model::Site;

/// The files of a site that was crawled from a folder.
pub(crate) struct Folder {
    root: String,
    /// Where it is, if this machine still has it.
    path: Option<PathBuf>,
    /// Whether the crawl listed every page that the folder had.
    is_listed: bool,
}

impl Folder {
    pub fn of(site: &Site) -> Self {
        let source = Path::new(&site.spec.source);
        let path = (source.is_absolute() && source.is_dir()).then(|| source.to_owned());
        // Only a folder gets a start page. A lone file says nothing about its neighbours.
        let is_listed = site.notes.incomplete.is_none() && site.notes.start.is_some();
        Self { root: site.notes.root.clone(), path, is_listed }
    }

    /// Whether anything is at `url`, of which the crawl knows nothing. `None` if there is no telling.
    pub fn has(&self, url: &str) -> Option<bool> {
        let name = percent_decode_str(url.strip_prefix(&self.root)?).decode_utf8().ok()?;
        // A page must not be able to ask what lies outside its folder.
        if !Path::new(&*name).components().all(|part| matches!(part, Component::Normal(_))) {
            return None;
        }
        let Some(folder) = &self.path else {
            let is_hidden = name.split('/').any(|part| part.starts_with('.'));
            return (self.is_listed && !is_hidden && Format::from_path(&name).is_some())
                .then_some(false);
        };
        // This follows symbolic links, so one that dangles is as missing as its file.
        match folder.join(&*name).metadata() {
            Ok(_) => Some(true),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => None,
            Err(_) => Some(false),
        }
    }
}
