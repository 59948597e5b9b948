//! Reading pages without storing them.

use std::sync::Arc;

use trawline_model::{CrawlOptions, FetchStatus, Page, Status, StatusClass, UrlKey};
use url::Url;

use crate::address::{page_id, web_form, without_userinfo};
use crate::fetch::{self, Fetcher};
use crate::local::Pipeline;
use crate::local::items::{self, Body, Item};
use crate::reader::{Raw, Reader};
use crate::web::{login, media};
use crate::{CrawlError, Credentials, Source, limits};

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
        let (fetcher, reader) =
            (Fetcher::new(url, options, credentials)?, Reader::new(options, None)?);
        let page = trawline_runtime::block_on(fetch_page(&fetcher, &reader, url.clone()));
        each(without_userinfo(url).into(), page);
        return Ok(());
    }
    let root: Arc<str> = items::root(&source.default_name(), options)?.into();
    let reader = Arc::new(Reader::new(options, Some(root.to_string()))?);
    let (mut pipeline, mut captured) = (Pipeline::new(), foldhash::HashSet::default());
    for item in items::list(source, options, &root)? {
        let bytes = match &item.body {
            Body::Skipped(_) => continue,
            Body::Document(document, _) => document.len(),
            // Redirects and assets are no pages, and a page that was passed on can't be taken back.
            Body::Captured(capture)
                if capture.answer.as_ref().is_err_and(|fetch_status| !is_failure(fetch_status))
                    || (capture.answer.is_ok()
                        && !captured.insert((UrlKey::of(&item.url), capture.is_rendered))) =>
            {
                continue;
            }
            Body::Captured(capture) => capture.len(),
            Body::Page(..) | Body::Lost(_) => 0,
        };
        let (reader, root) = (Arc::clone(&reader), Arc::clone(&root));
        pipeline.push(bytes, move || read_item(&reader, &root, item));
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
    reader: &Reader,
    root: &str,
    Item { url, body, .. }: Item,
) -> (String, Result<Page, FetchStatus>) {
    let page = match body {
        Body::Document(document, _) => return (document.id.clone(), Ok(document.page())),
        Body::Skipped(fetch_status) | Body::Lost(fetch_status) => Err(fetch_status),
        Body::Captured(capture) => capture.unpack(&url).and_then(|page| {
            let reading = page.read(reader, &page.raw(&url)?, None)?;
            let is_shell = reading.fetch_status.status == Status::NeedsJavaScript;
            if is_shell { Err(reading.fetch_status) } else { Ok(reading.page) }
        }),
        Body::Page(bytes, format) => bytes.load().and_then(|bytes| {
            let raw = Raw::file(&url, &bytes, format);
            if trawline_model::is_local(root) {
                reader.extract(&raw).map(|extracted| extracted.page)
            } else {
                reader.read(&raw).map(|reading| reading.page)
            }
        }),
    };
    (page_id(root, &url), page)
}

/// Fetches one page, through redirects of every kind.
pub(crate) async fn fetch_page(
    fetcher: &Fetcher,
    reader: &Reader,
    mut url: Url,
) -> Result<Page, FetchStatus> {
    let asked = web_form(&url);
    for _ in 0..=limits::REDIRECTS {
        let (landed, mut response) = fetcher.follow(media::page_request(url)).await?;
        response.failure().map_or(Ok(()), Err)?;
        let (landed, bytes) = (web_form(&landed), response.take_body()?);
        let reading = reader.read(&media::raw(&landed, &response, &bytes)?)?;
        match (reading.fetch_status.status, Url::parse(&reading.fetch_status.detail)) {
            (Status::Redirect, Ok(target)) => url = target,
            (Status::NeedsJavaScript, _) => return Err(reading.fetch_status),
            _ if landed != asked && login::is_login_page(&landed, &reading) => {
                return Err(login::denied(&landed));
            }
            _ => return Ok(reading.page),
        }
    }
    Err(fetch::too_many_redirects())
}
