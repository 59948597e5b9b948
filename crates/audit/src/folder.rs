//! The files of a folder that its crawl did not list: pictures, downloads, or nothing at all.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;
use trawline_crawl::PublishedUrls;
use trawline_extract::Format;
use trawline_model::Site;

use crate::profile::Profile;
use crate::redirect_rules::RedirectRules;

/// The folders whose files a site generator copies to the top of the site.
const STATIC_FOLDERS: [&str; 3] = ["static", "public", ".vuepress/public"];
/// How many folders above its Markdown a generator's project may begin.
const LEVELS_UP: usize = 3;
/// The files from which a generator that gives no addresses of its own makes the menus.
const MENU_FILES: [&str; 6] =
    ["conf.py", "_toc.yml", "toc.yml", "docs.json", "mint.json", "sidebars.js"];

/// The files of a site that was crawled from a folder.
pub(crate) struct Folder {
    pub root: String,
    /// Where it is, if this machine still has it.
    path: Option<PathBuf>,
    /// The file that is the whole site, if one is.
    lone_file: Option<PathBuf>,
    /// The other folders in which the files of a site in Markdown may lie.
    static_folders: Vec<PathBuf>,
    /// Whether the crawl listed every page that the folder had.
    is_listed: bool,
    pub redirect_rules: RedirectRules,
}

impl Folder {
    pub fn of(site: &Site, profiles: &[Profile<'_>]) -> Self {
        let source = Some(Path::new(&site.spec.source)).filter(|source| source.is_absolute());
        let path = source.filter(|source| source.is_dir());
        let has_markdown = profiles.iter().any(|page| page.is_markdown);
        let projects = path.filter(|_| has_markdown).into_iter().flat_map(Path::ancestors);
        let static_folders: Vec<_> = (projects.take(LEVELS_UP + 1))
            .flat_map(|project| STATIC_FOLDERS.map(|name| project.join(name)))
            .filter(|folder| folder.is_dir())
            .collect();
        let mut tops = path.into_iter().chain(static_folders.iter().map(PathBuf::as_path));
        let rules = tops.find_map(|top| read(&top.join("_redirects"))).unwrap_or_default();
        Self {
            root: site.notes.root.clone(),
            path: path.map(Path::to_owned),
            lone_file: source.filter(|source| source.is_file()).map(Path::to_owned),
            static_folders,
            // Only a folder gets a start page. A lone file says nothing about its neighbours.
            is_listed: site.notes.incomplete.is_none() && site.notes.start.is_some(),
            redirect_rules: RedirectRules::parse(&rules),
        }
    }

    /// Gives Markdown pages the addresses of their generator, if the crawl has not.
    pub fn add_published_urls(&self, site: &Site, profiles: &mut [Profile<'_>]) {
        let Some(urls) = PublishedUrls::of(&site.spec, &self.root) else { return };
        for page in profiles.iter_mut().filter(|it| it.is_markdown && it.published_url.is_none()) {
            let text = self.name_of(&page.entry.url).and_then(|name| self.text_of(&name));
            page.published_url = urls.of_file(&page.entry.url, &text.unwrap_or_default());
        }
    }

    /// The path of `url` below the folder. A page must not be able to ask what lies outside it.
    pub fn name_of(&self, url: &str) -> Option<String> {
        let name = percent_decode_str(url.strip_prefix(&self.root)?).decode_utf8().ok()?;
        let is_inside = Path::new(&*name).components().all(|it| matches!(it, Component::Normal(_)));
        is_inside.then(|| name.into_owned())
    }

    /// Whether anything is at `url`, of which the crawl knows nothing. `None` if there is no telling.
    pub fn has(&self, url: &str) -> Option<bool> {
        let name = self.name_of(url)?;
        let Some(folder) = &self.path else {
            let is_hidden = name.split('/').any(|part| part.starts_with('.'));
            return (self.is_listed && !is_hidden && Format::from_path(&name).is_some())
                .then_some(false);
        };
        // This follows symbolic links, so one that dangles is as missing as its file.
        match folder.join(&name).metadata() {
            Ok(_) => Some(true),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => None,
            Err(_) => Some(self.static_folders.iter().any(|folder| folder.join(&name).exists())),
        }
    }

    /// The text of the file with this name, as it is now.
    pub fn text_of(&self, name: &str) -> Option<String> {
        read(&self.path.as_ref().map(|it| it.join(name)).or_else(|| self.lone_file.clone())?)
    }

    /// Whether it, or the folder above, has a file from which a generator makes the menus.
    pub fn has_menu_file(&self) -> bool {
        let mut folders = self.path.iter().flat_map(|path| path.ancestors().take(2));
        folders.any(|folder| MENU_FILES.iter().any(|name| folder.join(name).is_file()))
    }
}

fn read(file: &Path) -> Option<String> {
    let size = file.metadata().ok().filter(std::fs::Metadata::is_file)?.len();
    let bytes = (size <= trawline_crawl::limits::PAGE_BYTES as u64).then(|| std::fs::read(file));
    Some(trawline_extract::decode(&bytes?.ok()?, None).into_owned())
}
