//! Reading the main content of a source, storing nothing.

use serde::Serialize;
use trawline_crawl::{CrawlError, Source, read_each};
use trawline_extract::{ExtractError, Extractor, Format};
use trawline_ingest::{NO_DOCUMENTS, Unread};
use trawline_model::{CrawlOptions, LOCAL_SCHEME, Page};

use crate::{Content, CrawlRequest, Error};

/// The main content of one document.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, utoipa::ToSchema)]
pub struct Extraction {
    /// The document's id, or its URL as it was given.
    pub source: String,
    /// What it says.
    #[serde(flatten)]
    pub content: Content,
}

/// Passes on each document of the request's source. A URL stands for that one page.
pub fn extract<E: From<Error>>(
    request: &CrawlRequest,
    mut each: impl FnMut(Result<Extraction, Unread>) -> Result<(), E>,
) -> Result<(), E> {
    let site = Source::parse(&request.source).map_err(Error::from)?.default_name();
    read_pages(request, |read| {
        each(read.map(|(name, page)| {
            let url = format!("{LOCAL_SCHEME}://{site}/{name}");
            Extraction { content: Content::new(&page, &url, &page.body.sections()), source: name }
        }))
    })
}

/// The main content of one document in memory. It is HTML, unless `media_type` names another format.
pub fn extract_bytes(
    bytes: &[u8],
    media_type: &str,
    options: &CrawlOptions,
) -> Result<Extraction, Error> {
    let extractor = Extractor::new(options.root_selector.as_deref(), &options.ignore_selectors);
    let format = Format::from_media_type(media_type).unwrap_or(Format::Html);
    let charset = media_type.split_once("charset=").map(|(_, name)| name.trim_matches('"'));
    let extracted = extractor.map_err(CrawlError::from)?.extract(bytes, format, charset);
    let unread =
        |why: ExtractError| Error::NoPages { origin: "the body".into(), why: why.to_string() };
    let page = extracted.map_err(unread)?.page;
    let content = Content::new(&page, &format!("{LOCAL_SCHEME}://-/"), &page.body.sections());
    Ok(Extraction { source: "-".to_owned(), content })
}

/// Passes on each page of the request's source, with its id or URL. Fails if there is none.
pub(crate) fn read_pages<E: From<Error>>(
    request: &CrawlRequest,
    mut each: impl FnMut(Result<(String, Page), Unread>) -> Result<(), E>,
) -> Result<(), E> {
    let source = Source::parse(&request.source).map_err(Error::from)?;
    let mut options = CrawlOptions::default();
    (request.tuning)(&mut options);
    let (mut outcome, mut any_read) = (Ok(()), false);
    // A failure that comes first waits for a page. If none follows, it is that of the source.
    let mut held = Vec::new();
    read_each(&source, &options, &request.credentials_for(&source), &mut |name, page| {
        any_read |= page.is_ok();
        held.push(match page {
            Ok(page) => Ok((name, page)),
            Err(fetch_status) => Err(Unread { document: name, fetch_status }),
        });
        for read in held.drain(usize::from(!any_read)..) {
            if outcome.is_ok() {
                outcome = each(read);
            }
        }
    })
    .map_err(Error::from)?;
    let why = match held.pop() {
        _ if any_read => return outcome,
        Some(Err(first)) => first.reason(),
        _ => NO_DOCUMENTS.to_owned(),
    };
    Err(Error::NoPages { origin: source.canonical(), why }.into())
}
