//! Reading pages without storing them.

use std::sync::Arc;

use trawline_model::{CrawlOptions, FetchStatus, Page, Status, StatusClass, UrlKey};

use super::folder::items::{self, Body, Item};
use super::folder::pipeline::Pipeline;
use super::location::Source;
use super::web::page_fetcher::PageFetcher;
use crate::error::CrawlError;
use crate::fetch::credentials::Credentials;
use crate::fetch::fetcher::Fetcher;
use crate::parse::page::{PageParser, RawDocument};
use crate::uri::page_id;
use crate::uri::secrets::without_secrets;

/// Passes each page of `source` to `each`, with its id or URL. Nothing is stored.
///
/// A URL means that one page, a folder all its files in path order. Links are absolute where
/// the page has a web address, and otherwise as it wrote them. A page's `noindex` is ignored.
///
/// # Errors
/// If an option is invalid, or a named file or folder can't be opened.
pub fn read_each(
    source: &Source,
    options: &CrawlOptions,
    credentials: &Credentials,
    each: &mut dyn FnMut(String, Result<Page, FetchStatus>),
) -> Result<(), CrawlError> {
    if let Source::Web(url) = source {
        let url = without_secrets(url);
        let (fetcher, pages) =
            (Fetcher::new(&url, options, credentials)?, PageFetcher::new(options)?);
        each(url.to_string(), trawline_runtime::block_on(pages.fetch(&fetcher, url)));
        return Ok(());
    }
    let root: Arc<str> = items::root(&source.default_name(), options)?.into();
    let parser = Arc::new(PageParser::new(options, Some(root.to_string()))?);
    let (mut pipeline, mut captured) = (Pipeline::new(), foldhash::HashSet::default());
    for item in items::list(source, None, options, &root)? {
        let bytes = match &item.body {
            Body::Skipped(_) => continue,
            Body::Document(document, _) => document.len(),
            // Redirects and assets are no pages. Only the first capture of a URL is used, as it has
            // been passed on already.
            Body::Captured(capture)
                if capture.answer.as_ref().is_err_and(|fetch_status| !is_failure(fetch_status))
                    || (capture.answer.is_ok()
                        && !captured.insert((UrlKey::of(&item.url), capture.is_rendered))) =>
            {
                continue;
            }
            Body::Captured(capture) => capture.len(),
            Body::Page(..) | Body::Failed(_) | Body::BadLine(..) => 0,
        };
        let (parser, root) = (Arc::clone(&parser), Arc::clone(&root));
        pipeline.push(bytes, move || read_item(&parser, &root, item));
        while let Some((id, page)) = pipeline.is_full().then(|| pipeline.pop()).flatten() {
            each(id, page);
        }
    }
    while let Some((id, page)) = pipeline.pop() {
        each(id, page);
    }
    Ok(())
}

fn is_failure(fetch_status: &FetchStatus) -> bool {
    fetch_status.status.class() == StatusClass::Failed
}

fn read_item(
    parser: &PageParser,
    root: &str,
    Item { url, body, .. }: Item,
) -> (String, Result<Page, FetchStatus>) {
    let page = match body {
        Body::Document(document, _) => return (document.id.clone(), Ok(document.page())),
        Body::Skipped(fetch_status)
        | Body::Failed(fetch_status)
        | Body::BadLine(fetch_status, _) => Err(fetch_status),
        Body::Captured(capture) => capture.unpack(&url).and_then(|page| {
            let parsed = page.read(parser, &page.raw(&url)?, None)?;
            let is_shell = parsed.fetch_status.status == Status::NeedsJavaScript;
            if is_shell { Err(parsed.fetch_status) } else { Ok(parsed.page) }
        }),
        Body::Page(bytes, format) => bytes.load().and_then(|bytes| {
            let raw = RawDocument::file(&url, &bytes, format);
            if trawline_model::is_local(root) {
                parser.extract(&raw).map(|extracted| extracted.page)
            } else {
                parser.parse(&raw).map(|parsed| parsed.page)
            }
        }),
    };
    (page_id(root, &url), page)
}
