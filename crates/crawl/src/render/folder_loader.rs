//! Answers a page's requests from the folder that holds it, as a web server would.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use reqwest::StatusCode;
use reqwest::header::{CONTENT_TYPE, HeaderMap, HeaderValue};
use trawline_model::{FetchStatus, is_local};
use url::Url;

use super::loader::ResourceType;
use super::loader::{Resource, ResourceLoader, ResourceRequest};
use super::web_loader::WebLoader;
use crate::fetch::decompress;
use crate::frontier::scope::Scope;
use crate::uri::{Parts, below, decode, web_form};

/// Where the browser finds a folder that has no web address. No such host can exist.
pub(crate) const FOLDER_ORIGIN: &str = "https://folder.invalid/";

/// A folder, and beyond it the web.
pub(crate) struct FolderLoader<'a> {
    /// Its real path.
    pub folder: &'a Path,
    pub scope: &'a Scope,
    /// Says why the file at a relative path is not published, if it is not.
    pub refusal: &'a dyn Fn(&str) -> Option<FetchStatus>,
    pub web: WebLoader<'a>,
}

impl FolderLoader<'_> {
    /// The address at which the browser finds the folder whose stored URL is `root`.
    pub fn mount(root: &str) -> &str {
        if is_local(root) { FOLDER_ORIGIN } else { root }
    }

    /// The decoded path below the folder that an address stands for, if it lies below it.
    fn path(&self, address: &Url) -> Option<String> {
        let url = web_form(address);
        let path = url.strip_prefix(Self::mount(&self.scope.root))?.split('?').next()?;
        Some(decode(path).into_owned())
    }

    /// The file at `path`, if it is one that a crawl of the folder could read.
    fn file(&self, path: &str) -> Option<PathBuf> {
        let asked = self.folder.join(path);
        let real = if asked.is_dir() { asked.join("index.html") } else { asked };
        let real = real.canonicalize().ok().filter(|real| real.is_file())?;
        let mut names = real.strip_prefix(self.folder).ok()?.iter();
        names.all(|name| !name.as_encoded_bytes().starts_with(b".")).then_some(real)
    }
}

impl ResourceLoader for FolderLoader<'_> {
    fn address(&self, url: &str) -> String {
        url.replacen(&self.scope.root, Self::mount(&self.scope.root), 1)
    }

    fn stored(&self, address: &Url) -> String {
        let path = self.path(address);
        path.map_or_else(|| web_form(address), |path| below(&self.scope.root, path.as_bytes()))
    }

    async fn get(&self, wanted: &ResourceRequest) -> Result<Arc<Resource>, FetchStatus> {
        let Some(path) = self.path(&wanted.url) else { return self.web.get(wanted).await };
        let url = below(&self.scope.root, path.as_bytes());
        let Some(file) = self.file(&path) else {
            return Ok(Resource::new(StatusCode::NOT_FOUND, HeaderMap::new(), Vec::new()));
        };
        // The same file has other names, through links and escaped slashes.
        let real = file.strip_prefix(self.folder).unwrap_or(&file).as_os_str().as_encoded_bytes();
        let names = [&url, &below(&self.scope.root, real)];
        names.iter().find_map(|name| self.scope.excluded(name)).map_or(Ok(()), Err)?;
        // A built script is often ignored by git, and gives a page no text to show or send on.
        if !matches!(wanted.resource_type, ResourceType::Script | ResourceType::Style) {
            let paths = [&*path, &String::from_utf8_lossy(real)];
            paths.into_iter().find_map(self.refusal).map_or(Ok(()), Err)?;
        }
        let media_type = HeaderValue::from_static(media_type(Parts::of(&url).file));
        let headers = HeaderMap::from_iter([(CONTENT_TYPE, media_type)]);
        Ok(Resource::new(StatusCode::OK, headers, decompress::read_file(&file)?))
    }
}

/// The types that a browser insists on. Scripts read any other file whatever it is called.
fn media_type(file: &str) -> &'static str {
    let name = file.to_ascii_lowercase();
    match name.trim_end_matches(".gz").rsplit_once('.').map(|(_, ending)| ending) {
        Some("html" | "htm" | "xhtml") | None => "text/html",
        Some("js" | "mjs" | "cjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css",
        Some("json") => "application/json",
        Some("wasm") => "application/wasm",
        Some("xml") => "text/xml",
        Some(_) => "text/plain; charset=utf-8",
    }
}
