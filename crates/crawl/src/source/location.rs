//! What the operator names to be read.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use url::Url;

use crate::error::CrawlError;
use crate::fetch::credentials::Credentials;
use crate::parse::file_kind::FileKind;
use crate::uri::secrets::{secret_pairs, without_secrets};
use crate::uri::web_form;

/// Folder names that say how a site was built, not what it is.
const GENERIC_FOLDERS: [&str; 11] = [
    "html",
    "public",
    "public_html",
    "dist",
    "build",
    "_build",
    "site",
    "_site",
    "out",
    "www",
    "htdocs",
];
const NAME_BYTES: usize = 64;

/// A web site, folder, file or standard input.
#[derive(Clone, PartialEq, Eq)]
pub enum Source {
    /// An http(s) URL, with any credentials that it was given with.
    Web(Url),
    /// The absolute path of a folder.
    Folder(PathBuf),
    /// The absolute path of a file.
    File(PathBuf),
    /// The path of a pipe or device. Like standard input, it can be read only once.
    Pipe(PathBuf),
    /// Standard input.
    Stdin,
}

impl Source {
    /// Reads an http(s) URL, a path, a `file:` URL or `-`.
    ///
    /// # Errors
    /// If the URL is malformed, or the path does not exist.
    pub fn parse(text: &str) -> Result<Self, CrawlError> {
        if text == "-" {
            return Ok(Self::Stdin);
        }
        if !text.contains("://") {
            return Self::at(Path::new(text));
        }
        // The text may hold a password, so no message repeats it.
        let url = Url::parse(text).map_err(|error| CrawlError::BadUrl(error.to_string()))?;
        match (url.scheme(), url.to_file_path()) {
            ("http" | "https", _) => Ok(Self::Web(url)),
            ("file", Ok(path)) => Self::at(&path),
            _ => Err(CrawlError::BadUrl("it starts with neither http:// nor https://".into())),
        }
    }

    fn at(path: &Path) -> Result<Self, CrawlError> {
        match path.canonicalize() {
            Ok(real) if real.is_dir() => Ok(Self::Folder(real)),
            Ok(real) if real.is_file() => Ok(Self::File(real)),
            Ok(real) => Ok(Self::Pipe(real)),
            // A pipe of the shell's, such as /dev/fd/63, has no real path.
            Err(_) if path.exists() => Ok(Self::Pipe(path.to_owned())),
            Err(cause) if cause.kind() == ErrorKind::NotFound => {
                Err(missing(&path.to_string_lossy()))
            }
            Err(cause) => Err(CrawlError::io(path, cause)),
        }
    }

    /// The form that a site stores: no credential, no relative path. [`Source::parse`] reads it back,
    /// but for a pipe, which is stored as standard input.
    #[must_use]
    pub fn canonical(&self) -> String {
        match self {
            Self::Web(url) => web_form(&without_secrets(url)),
            Self::Folder(path) | Self::File(path) => match path.to_str() {
                Some(text) => text.to_owned(),
                None => Url::from_file_path(path).map(String::from).unwrap_or_default(),
            },
            Self::Pipe(_) | Self::Stdin => "-".to_owned(),
        }
    }

    /// A short name for the site, of lower-case letters, digits and `._-`.
    #[must_use]
    pub fn default_name(&self) -> String {
        let name = match self {
            Self::Web(url) => {
                let host = url.host_str().unwrap_or_default();
                let port = url.port().map(|port| port.to_string()).unwrap_or_default();
                let path = match url.path().rsplit_once('/') {
                    Some((folder, file)) if file.contains('.') => folder,
                    _ => url.path(),
                };
                let path = percent_decode_str(path).decode_utf8_lossy();
                slug(&format!("{}-{port}-{path}", host.trim_start_matches("www.")))
            }
            Self::Folder(path) => path
                .iter()
                .rev()
                .map(|part| part.to_string_lossy())
                .find(|part| !GENERIC_FOLDERS.contains(&part.as_ref()))
                .map_or_else(String::new, |part| slug(&part)),
            Self::File(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let name = name.trim_end_matches(".gz");
                slug(name.rsplit_once('.').map_or(name, |(stem, _)| stem))
            }
            Self::Pipe(_) | Self::Stdin => "stdin".to_owned(),
        };
        if name.is_empty() { "site".to_owned() } else { name }
    }

    /// The user name, password and secret parameters that the URL was given with.
    #[must_use]
    pub fn credentials(&self) -> Credentials {
        let Self::Web(url) = self else { return Credentials::default() };
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        Credentials {
            basic_auth: (pair != ":").then(|| percent_decode_str(&pair).decode_utf8_lossy().into()),
            query: secret_pairs(url).map(str::to_owned).collect(),
            ..Credentials::default()
        }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_tuple("Source").field(&self.canonical()).finish()
    }
}

fn missing(text: &str) -> CrawlError {
    let name = match text.split_once('@') {
        Some((user, rest)) if user.contains(':') => rest,
        _ => text,
    };
    // The text may be a URL without its scheme, whose query may hold a token.
    let name =
        name.split_once('?').filter(|(_, query)| query.contains('=')).map_or(name, |it| it.0);
    let first = name.split('/').next().unwrap_or_default();
    let is_file_name = FileKind::of(first).is_some();
    let remedy = if first.starts_with("localhost") || first.starts_with("127.") {
        format!("for a web site, write http://{name}")
    } else if first.trim_matches('.').contains('.') && !is_file_name {
        format!("for a web site, write https://{name}")
    } else {
        "check the path, or give a URL that starts with https://".to_owned()
    };
    CrawlError::Missing { name: format!("{name:?}"), remedy }
}

fn slug(text: &str) -> String {
    let lower = text.to_ascii_lowercase();
    let words = lower.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '_');
    let mut name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    name.truncate(NAME_BYTES);
    name.trim_matches(['.', '-']).to_owned()
}
