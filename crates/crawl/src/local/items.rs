//! A folder, a file or standard input, as one stream of things to read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use flate2::bufread::MultiGzDecoder;
use trawline_extract::Format;
use trawline_model::{CrawlOptions, Status, Verdict};

use super::documents::{Document, Documents};
use super::walk::{Found, Walk};
use super::{Kind, unreadable};
use crate::address::{self, below};
use crate::scope::{Globs, Scope};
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
    /// Something that a rule leaves out, or a link to a file that is read under its own name.
    Skipped(Verdict),
    /// A folder, a line or a JSON Lines file that can't be read. What it holds is unknown.
    Lost(Verdict),
}

pub(crate) enum Bytes {
    OnDisk(PathBuf),
    InMemory(Vec<u8>),
}

impl Bytes {
    pub fn load(self) -> Result<Vec<u8>, Verdict> {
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

/// Lists all that `source` holds, with URLs below `root`.
pub(crate) fn list(
    source: &Source,
    options: &CrawlOptions,
    root: &str,
) -> Result<Items, CrawlError> {
    let scope = Scope::new(root.to_owned(), None, Globs::new(options)?);
    match source {
        Source::Folder(folder) => {
            let walk = Walk::new(folder, &options.include);
            let walk = walk.map_err(|cause| CrawlError::io(folder, cause))?;
            let max_depth = options.max_depth;
            Ok(Box::new(walk.flat_map(move |found| items_of(found, &scope, max_depth))))
        }
        Source::File(path) => {
            let name = path.file_name().unwrap_or_default();
            let kind = Kind::of(&name.to_string_lossy());
            let url = below(root, name.as_encoded_bytes());
            open(path)
                .and_then(|input| named(input, kind, root, url))
                .map_err(|cause| CrawlError::io(path, cause))
        }
        Source::Pipe(path) => open(path)
            .and_then(|input| {
                named(input, Kind::of(&path.to_string_lossy()), root, below(root, b"-"))
            })
            .map_err(|cause| CrawlError::io(path, cause)),
        Source::Stdin | Source::Web(_) => unpacked(io::stdin().lock())
            .and_then(|input| named(input, None, root, below(root, b"-")))
            .map_err(|cause| CrawlError::io("standard input", cause)),
    }
}

fn items_of(found: Found, scope: &Scope, max_depth: Option<u32>) -> Items {
    let depth_of = |path: &[u8]| trawline_model::narrow(memchr::memchr_iter(b'/', path).count());
    let refusal = |path: &[u8]| {
        let url = below(&scope.root, path);
        let too_deep = max_depth
            .filter(|&max| depth_of(path) > max)
            .map(|max| Verdict::new(Status::TooDeep, format!("--max-depth {max}")));
        let not_included = || scope.not_included(&url).filter(|_| !path.ends_with(b"/"));
        scope.excluded(&url).or_else(not_included).or(too_deep)
    };
    // A link to a file that is left out is the only way to its text, so it is read.
    let redirect = (found.original.filter(|original| refusal(original).is_none()))
        .map(|original| Verdict::new(Status::Redirect, below(&scope.root, &original)));
    let (url, depth) = (below(&scope.root, &found.relative), depth_of(&found.relative));
    let body = match (refusal(&found.relative).or(redirect), found.kind) {
        (None, Err(verdict)) if verdict.status == Status::Unreadable => Body::Lost(verdict),
        (Some(verdict), _) | (None, Err(verdict)) => Body::Skipped(verdict),
        (None, Ok(Kind::Page(format))) => Body::Page(Bytes::OnDisk(found.path), format),
        (None, Ok(Kind::Documents)) => match open(&found.path) {
            Ok(input) => return documents(input, &scope.root, url, depth),
            Err(error) => Body::Lost(unreadable(&error)),
        },
    };
    Box::new(std::iter::once(Item { url, depth, body }))
}

/// The items of a stream that the operator named, which is read whatever it is called.
fn named(
    mut input: Box<dyn BufRead>,
    kind: Option<Kind>,
    root: &str,
    url: String,
) -> io::Result<Items> {
    let mut head = Vec::new();
    input.by_ref().take(SNIFFED_BYTES).read_to_end(&mut head)?;
    let kind = kind.or_else(|| Kind::sniff(&head));
    let input = Cursor::new(head).chain(input);
    let body = match kind {
        Some(Kind::Documents) => return Ok(documents(Box::new(input), root, url, 0)),
        Some(Kind::Page(format)) => gzip::read_bounded(input, 0)
            .map_or_else(Body::Lost, |bytes| Body::Page(Bytes::InMemory(bytes), format)),
        None => Body::Lost(Verdict::new(Status::Unsupported, "not a text file")),
    };
    Ok(Box::new(std::iter::once(Item { url, depth: 0, body })))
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
            Err(verdict) => Item { url: line_url, depth, body: Body::Lost(verdict) },
        }
    }))
}

fn open(path: &Path) -> io::Result<Box<dyn BufRead>> {
    unpacked(BufReader::with_capacity(64 << 10, File::open(path)?))
}

fn unpacked(mut input: impl BufRead + 'static) -> io::Result<Box<dyn BufRead>> {
    Ok(if gzip::is_gzip(input.fill_buf()?) {
        Box::new(BufReader::new(MultiGzDecoder::new(input)))
    } else {
        Box::new(input)
    })
}
