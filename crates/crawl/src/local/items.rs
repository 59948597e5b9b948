//! A folder, a file or standard input, as one stream of things to read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use trawline_extract::Format;
use trawline_model::{CrawlOptions, FetchStatus, Status};

use super::documents::{Document, Documents};
use super::walk::{Found, Walk};
use super::{Kind, unreadable};
use crate::address::{self, below};
use crate::scope::{Globs, Scope};
use crate::warc::{self, Capture, Selection};
use crate::{CrawlError, Source, gzip};

const SNIFFED_BYTES: u64 = 4096;

/// One thing that a source holds.
pub(crate) struct Item {
    pub url: String,
    /// The folders above it.
    pub depth: u32,
    pub body: Body,
}

pub(crate) enum Body {
    /// A page, which a worker reads.
    Page(Bytes, Format),
    /// A document of a JSON Lines file, and the URL that stands for its line.
    Document(Document, String),
    /// What a web archive holds for a URL. A later capture of the same URL supersedes it.
    Captured(Box<Capture>),
    /// Something that a rule leaves out, or a link to a file that is read under its own name.
    Skipped(FetchStatus),
    /// A folder, a line, a record or a file of either that can't be read. What it holds is unknown.
    Lost(FetchStatus),
}

pub(crate) enum Bytes {
    OnDisk(PathBuf),
    InMemory(Vec<u8>),
}

impl Bytes {
    pub fn load(self) -> Result<Vec<u8>, FetchStatus> {
        match self {
            Self::InMemory(bytes) => Ok(bytes),
            Self::OnDisk(path) => {
                let file = File::open(path).map_err(|error| unreadable(&error))?;
                let size = file.metadata().map_or(0, |metadata| metadata.len());
                gzip::unpack(gzip::read_bounded(file, usize::try_from(size).unwrap_or(0))?)
            }
        }
    }
}

pub(crate) type Items = Box<dyn Iterator<Item = Item>>;

/// The URL that the paths of a source's pages are relative to.
pub(crate) fn root(site: &str, options: &CrawlOptions) -> Result<String, CrawlError> {
    let Some(base) = &options.base_url else { return Ok(address::local_root(site)) };
    let url =
        url::Url::parse(base).ok().filter(|url| address::is_web(url) && url.query().is_none());
    let url = url.ok_or_else(|| {
        CrawlError::option("--base-url", "write it like https://example.com/docs/")
    })?;
    Ok(format!("{}/", address::web_form(&url).trim_end_matches('/')))
}

/// Lists all that `source` holds, with URLs below `root` but for those of archives.
pub(crate) fn list(
    source: &Source,
    options: &CrawlOptions,
    root: &str,
) -> Result<Items, CrawlError> {
    let globs = Globs::new(options)?;
    let from_path = |path: &Path, name: &[u8]| {
        let kind = Kind::of(&path.to_string_lossy());
        File::open(path)
            .and_then(|file| stream(file, kind, root, below(root, name), 0))
            .map_err(|cause| CrawlError::io(path, cause))
    };
    let items = match source {
        Source::Folder(folder) => {
            let walk = Walk::new(folder, &options.include);
            let walk = walk.map_err(|cause| CrawlError::io(folder, cause))?;
            let scope = Scope::new(root.to_owned(), None, globs.clone());
            let max_depth = options.max_depth;
            Box::new(walk.flat_map(move |found| items_of(found, &scope, max_depth)))
        }
        Source::File(path) => {
            from_path(path, path.file_name().unwrap_or_default().as_encoded_bytes())?
        }
        Source::Pipe(path) => from_path(path, b"-")?,
        Source::Stdin | Source::Web(_) => stream(io::stdin(), None, root, below(root, b"-"), 0)
            .map_err(|cause| CrawlError::io("standard input", cause))?,
    };
    let mut selection = Selection::new((!matches!(source, Source::Folder(_))).then_some(globs));
    Ok(Box::new(items.filter_map(move |item| selection.admit(item))))
}

fn items_of(found: Found, scope: &Scope, max_depth: Option<u32>) -> Items {
    let depth_of = |path: &[u8]| trawline_model::narrow(memchr::memchr_iter(b'/', path).count());
    let refusal = |path: &[u8]| {
        let url = below(&scope.root, path);
        let too_deep = max_depth
            .filter(|&max| depth_of(path) > max)
            .map(|max| FetchStatus::new(Status::TooDeep, format!("--max-depth {max}")));
        let not_included = || scope.not_included(&url).filter(|_| !path.ends_with(b"/"));
        scope.excluded(&url).or_else(not_included).or(too_deep)
    };
    // A link to a file that is left out is the only way to its text, so it is read.
    let redirect = (found.original.filter(|original| refusal(original).is_none()))
        .map(|original| FetchStatus::new(Status::Redirect, below(&scope.root, &original)));
    let (url, depth) = (below(&scope.root, &found.relative), depth_of(&found.relative));
    let body = match (refusal(&found.relative).or(redirect), found.kind) {
        (None, Err(fetch_status)) if fetch_status.status == Status::Unreadable => {
            Body::Lost(fetch_status)
        }
        (Some(fetch_status), _) | (None, Err(fetch_status)) => Body::Skipped(fetch_status),
        (None, Ok(Kind::Page(format))) => Body::Page(Bytes::OnDisk(found.path), format),
        (None, Ok(kind)) => {
            let read = |file| stream(file, Some(kind), &scope.root, url.clone(), depth);
            match File::open(&found.path).and_then(read) {
                Ok(items) => return items,
                Err(error) => Body::Lost(unreadable(&error)),
            }
        }
    };
    Box::new(std::iter::once(Item { url, depth, body }))
}

/// The items of a stream, plain or gzipped. Without a `kind`, its first bytes decide.
fn stream(
    input: impl Read + 'static,
    kind: Option<Kind>,
    root: &str,
    url: String,
    depth: u32,
) -> io::Result<Items> {
    let (head, input) = with_head(input)?;
    let is_packed = gzip::is_gzip(&head);
    let kind = kind.or_else(|| warc::is_archive(&head).then_some(Kind::Archive));
    // An archive unpacks itself, so as to get past damage.
    let (head, input) = if is_packed && kind != Some(Kind::Archive) {
        with_head(MultiGzDecoder::new(input))?
    } else {
        (head, input)
    };
    let body = match kind.or_else(|| Kind::sniff(&head)) {
        Some(Kind::Archive) => return Ok(warc::items(input, is_packed, url)),
        Some(Kind::Documents) => return Ok(documents(input, root, url, depth)),
        Some(Kind::Page(format)) => gzip::read_bounded(input, 0)
            .map_or_else(Body::Lost, |bytes| Body::Page(Bytes::InMemory(bytes), format)),
        None => Body::Lost(FetchStatus::new(Status::Unsupported, "not a text file")),
    };
    Ok(Box::new(std::iter::once(Item { url, depth, body })))
}

fn documents(input: Box<dyn BufRead>, root: &str, file_url: String, depth: u32) -> Items {
    let root = root.to_owned();
    Box::new(Documents::new(input).map(move |(line, document)| {
        let line_url = format!("{file_url}:{line}");
        match document {
            Ok(document) => {
                let url = below(&root, document.id.as_bytes());
                Item { url, depth, body: Body::Document(document, line_url) }
            }
            Err(fetch_status) => Item { url: line_url, depth, body: Body::Lost(fetch_status) },
        }
    }))
}

/// The first bytes of a stream, and the whole of it.
fn with_head(mut input: impl Read + 'static) -> io::Result<(Vec<u8>, Box<dyn BufRead>)> {
    let mut head = Vec::new();
    input.by_ref().take(SNIFFED_BYTES).read_to_end(&mut head)?;
    let whole = Cursor::new(head.clone()).chain(BufReader::with_capacity(64 << 10, input));
    Ok((head, Box::new(whole)))
}
