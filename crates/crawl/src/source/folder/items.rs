//! A folder, a file or standard input, as one stream of things to read.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;
use trawline_extract::Format;
use trawline_model::BadLine;
use trawline_model::{CrawlOptions, FetchStatus, Status};

use super::json_lines::{Document, Documents, LineError};
use super::partials::MarkdownFolder;
use super::publish_rules::PublishRules;
use super::walk::{Walk, WalkEntry};
use crate::error::{CrawlError, unreadable};
use crate::fetch::decompress;
use crate::frontier::scope::{Globs, Scope};
use crate::parse::file_kind::FileKind;
use crate::parse::generator::{SiteLayout, partial_segment};
use crate::source::location::Source;
use crate::source::warc;
use crate::source::warc::capture::WarcCapture;
use crate::source::warc::selection::CaptureSelection;
use crate::uri::{below, is_web, local_root, web_form};

const SNIFFED_BYTES: u64 = 4096;

/// One thing that a source holds.
pub(crate) struct Item {
    pub url: String,
    /// The folders above it.
    pub depth: u32,
    pub body: Body,
}

pub(crate) enum Body {
    /// A page, which is parsed on rayon's pool.
    Page(Bytes, Format),
    /// A document of a JSON Lines file, and the URL that stands for its line.
    Document(Document, String),
    /// What a web archive holds for a URL. A later capture of the same URL supersedes it.
    Captured(Box<WarcCapture>),
    /// Something that a rule leaves out, or a link to a file that is read under its own name.
    Skipped(FetchStatus),
    /// A folder, a WARC record or the rest of a file that can't be read. What it holds is unknown.
    Failed(FetchStatus),
    /// A line of a JSON Lines file that holds no document.
    BadLine(FetchStatus, BadLine),
}

pub(crate) enum Bytes {
    OnDisk(PathBuf),
    /// A Markdown file, which may use others of its folder.
    Markdown(PathBuf, Arc<MarkdownFolder>),
    InMemory(Vec<u8>),
}

impl Bytes {
    pub fn load(self) -> Result<Vec<u8>, FetchStatus> {
        match self {
            Self::InMemory(bytes) => Ok(bytes),
            Self::OnDisk(path) => decompress::read_file(&path),
            Self::Markdown(path, folder) => folder.load(&path),
        }
    }
}

pub(crate) type Items = Box<dyn Iterator<Item = Item>>;

/// The URL that the paths of a source's pages are relative to.
pub(crate) fn root(site: &str, options: &CrawlOptions) -> Result<String, CrawlError> {
    let Some(base) = &options.base_url else { return Ok(local_root(site)) };
    // The option is stored and shown, so it may hold no password.
    let is_plain = |url: &url::Url| url.query().is_none() && !url.authority().contains('@');
    let url = url::Url::parse(base).ok().filter(|url| is_web(url) && is_plain(url));
    let url = url.ok_or_else(|| {
        CrawlError::option("--base-url", "write it like https://example.com/docs/")
    })?;
    Ok(format!("{}/", web_form(&url).trim_end_matches('/')))
}

/// Lists all that `source` holds, with URLs below `root` but for those of archives. Of a
/// folder it can list `only` some files.
pub(crate) fn list(
    source: &Source,
    only: Option<&[PathBuf]>,
    options: &CrawlOptions,
    root: &str,
) -> Result<Items, CrawlError> {
    let globs = Globs::new(options)?;
    let from_path = |path: &Path, name: &[u8]| {
        let kind = FileKind::of(&path.to_string_lossy());
        File::open(path)
            .and_then(|file| stream(file, kind, root, below(root, name), 0))
            .map_err(|cause| CrawlError::io(path, cause))
    };
    let items = match source {
        Source::Folder(folder) => {
            let walk =
                Walk::new(folder, only, PublishRules::new(folder, root, globs.include.clone()));
            let walk = walk.map_err(|cause| CrawlError::io(folder, cause))?;
            let scope = Scope::new(root.to_owned(), None, globs.clone());
            let max_depth = options.max_depth;
            let (layout, Globs { include, exclude }) = (layout_of(source, options), globs.clone());
            let markdown = Arc::new(MarkdownFolder {
                root: folder.clone(),
                root_url: root.to_owned(),
                include,
                exclude,
                has_partials: false.into(),
            });
            Box::new(walk.flat_map(move |mut found| {
                let path = String::from_utf8_lossy(&found.relative);
                let partial = partial_segment(layout.as_ref(), &path);
                if found.kind.is_ok()
                    && partial.is_some_and(|it| !markdown.include.names_within(it, &path))
                {
                    let reason =
                        "a partial or template, whose text belongs to the pages that use it";
                    found.kind = Err(FetchStatus::new(Status::ByProduct, reason));
                }
                items_of(found, &scope, max_depth, &markdown)
            }))
        }
        Source::File(path) => {
            from_path(path, path.file_name().unwrap_or_default().as_encoded_bytes())?
        }
        Source::Pipe(path) => from_path(path, b"-")?,
        Source::Stdin | Source::Web(_) => stream(io::stdin(), None, root, below(root, b"-"), 0)
            .map_err(|cause| CrawlError::io("standard input", cause))?,
    };
    let mut selection =
        CaptureSelection::new((!matches!(source, Source::Folder(_))).then_some(globs));
    Ok(Box::new(items.filter_map(move |mut item| {
        if let Body::Captured(capture) = &mut item.body {
            selection.admit(&item.url, capture)?;
        }
        Some(item)
    })))
}

/// How the Markdown of a source is published, if the source is the folder of a site generator.
pub(crate) fn layout_of(source: &Source, options: &CrawlOptions) -> Option<SiteLayout> {
    let Source::Folder(folder) = source else { return None };
    SiteLayout::of(folder, options.generator)
}

fn items_of(
    found: WalkEntry,
    scope: &Scope,
    max_depth: Option<u32>,
    markdown: &Arc<MarkdownFolder>,
) -> Items {
    let depth_of = |path: &[u8]| trawline_model::narrow(memchr::memchr_iter(b'/', path).count());
    let refusal = |path: &[u8]| {
        let url = below(&scope.root, path);
        let too_deep = max_depth
            .filter(|&max| depth_of(path) > max)
            .map(|max| FetchStatus::new(Status::TooDeep, format!("--max-depth {max}")));
        let not_included = || scope.not_included(&url).filter(|_| !path.ends_with(b"/"));
        scope.excluded(&url).or_else(not_included).or(too_deep)
    };
    // If a glob leaves out the original, this file is the only way to its text, so it is read.
    let redirect = (found.original.filter(|original| refusal(original).is_none()))
        .map(|original| FetchStatus::new(Status::Redirect, below(&scope.root, &original)));
    let (url, depth) = (below(&scope.root, &found.relative), depth_of(&found.relative));
    let body = match (refusal(&found.relative).or(redirect), found.kind) {
        (None, Err(fetch_status)) if fetch_status.status == Status::Unreadable => {
            Body::Failed(fetch_status)
        }
        (Some(fetch_status), _) | (None, Err(fetch_status)) => Body::Skipped(fetch_status),
        (None, Ok(FileKind::Page(Format::Markdown))) => {
            Body::Page(Bytes::Markdown(found.path, Arc::clone(markdown)), Format::Markdown)
        }
        (None, Ok(FileKind::Page(format))) => Body::Page(Bytes::OnDisk(found.path), format),
        (None, Ok(kind)) => {
            let read = |file| stream(file, Some(kind), &scope.root, url.clone(), depth);
            match File::open(&found.path).and_then(read) {
                Ok(items) => return items,
                Err(error) => Body::Failed(unreadable(&error)),
            }
        }
    };
    Box::new(std::iter::once(Item { url, depth, body }))
}

/// The items of a stream, plain or gzipped. Without a `kind`, its first bytes decide.
fn stream(
    input: impl Read + 'static,
    kind: Option<FileKind>,
    root: &str,
    url: String,
    depth: u32,
) -> io::Result<Items> {
    let (head, input) = with_head(input)?;
    let is_packed = decompress::is_gzip(&head);
    let kind = kind.or_else(|| warc::is_archive(&head).then_some(FileKind::Archive));
    // The WARC reader does its own unpacking, so that it can skip damaged gzip members.
    let (head, input) = if is_packed && kind != Some(FileKind::Archive) {
        with_head(MultiGzDecoder::new(input))?
    } else {
        (head, input)
    };
    let body = match kind.or_else(|| FileKind::sniff(&head)) {
        Some(FileKind::Archive) => {
            let captures = warc::captures(input, is_packed, url);
            return Ok(Box::new(captures.map(|(url, capture)| {
                let body = capture.map_or_else(Body::Failed, |it| Body::Captured(Box::new(it)));
                Item { url, depth: 0, body }
            })));
        }
        Some(FileKind::Documents) => {
            return Ok(documents(Documents::new(input, &head), root, url, depth));
        }
        Some(FileKind::Page(format)) => decompress::read_bounded(input, 0)
            .map_or_else(Body::Failed, |bytes| Body::Page(Bytes::InMemory(bytes), format)),
        None => Body::Failed(FetchStatus::new(Status::Unsupported, "not a text file")),
    };
    Ok(Box::new(std::iter::once(Item { url, depth, body })))
}

fn documents(documents: Documents, root: &str, file_url: String, depth: u32) -> Items {
    let root = root.to_owned();
    Box::new(documents.map(move |(line, document)| {
        let line_url = format!("{file_url}:{line}");
        match document {
            Ok(document) => {
                let url = below(&root, document.id.as_bytes());
                Item { url, depth, body: Body::Document(document, line_url) }
            }
            Err(LineError { fetch_status, line }) => {
                let body = match line {
                    Some(line) => Body::BadLine(fetch_status, line),
                    None => Body::Failed(fetch_status),
                };
                Item { url: line_url, depth, body }
            }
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
