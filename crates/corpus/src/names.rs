//! From what a user calls a page to the URL that it is stored under, and back.

use std::ops::ControlFlow;

use percent_encoding::percent_decode_str;
use trawline_crawl::{Source, normalise, page_id, route_url, url_of};
use trawline_model::{
    PageRecord, Published, Site, StoreError, is_local, is_route, is_web_address, split_section,
};

use crate::MAX_HOPS;
use crate::aliases::files_meant_by;

/// A stored URL as users see it: the page's id where it has no web address.
#[must_use]
pub fn shown_url(url: &str) -> String {
    match url.match_indices('/').nth(2) {
        Some((slash, _)) if is_local(url) => page_id(&url[..=slash], url),
        _ => url.to_owned(),
    }
}

/// The URLs under which `site` might store the page that `name` stands for, the most literal first.
#[must_use]
pub fn stored_urls(site: &Site, name: &str) -> Vec<String> {
    let Some((shell, route)) = split_route(site, name) else { return literal_urls(site, name) };
    let shells = literal_urls(site, if shell.is_empty() { "/" } else { shell });
    let route = percent_decode_str(route).decode_utf8_lossy();
    let routes = shells.into_iter().map(|shell| route_url(&shell, &route));
    let files = if is_web_address(name) { Vec::new() } else { literal_urls(site, name) };
    files.into_iter().chain(routes).collect()
}

/// The shell and the hash route in a name, if it has one and `site` may have such pages.
fn split_route<'a>(site: &Site, name: &'a str) -> Option<(&'a str, &'a str)> {
    let has_routes = site.spec.options.render || site.notes.is_archive;
    name.split_once('#').filter(|(_, fragment)| has_routes && is_route(fragment))
}

/// The ways to read a name with a hash route, as a page and an anchor, which is a whole fragment.
#[must_use]
pub fn route_readings<'a>(site: &Site, name: &'a str) -> Option<Vec<(&'a str, Option<&'a str>)>> {
    let (shell, fragment) = split_route(site, name)?;
    let section = split_section(fragment)
        .map(|(route, _)| (&name[..=shell.len() + route.len()], Some(fragment)));
    Some([(name, None)].into_iter().chain(section).collect())
}

fn literal_urls(site: &Site, name: &str) -> Vec<String> {
    if is_web_address(name) {
        return normalise(name).into_iter().chain(url_without_credentials(name)).collect();
    }
    let root = &site.notes.root;
    if is_local(name) && name.starts_with(root) {
        return vec![name.to_owned()];
    }
    let root_path = root.splitn(4, '/').nth(3).unwrap_or_default();
    let from_top = name.strip_prefix('/').map(|path| path.strip_prefix(root_path).unwrap_or(path));
    let ids = [Some(name), name.strip_prefix("./"), from_top];
    ids.into_iter().flatten().filter_map(|id| url_of(root, id)).collect()
}

/// A name that the user gave, without any credential in it.
#[must_use]
pub fn without_secrets(name: &str) -> String {
    url_without_credentials(name).unwrap_or_else(|| shown_url(name))
}

/// The page that `name` is the URL or path of, in each site that has one.
pub fn find_by_url(
    store: &dyn Published,
    sites: &[Site],
    name: &str,
) -> Result<Vec<PageRecord>, StoreError> {
    let mut found = Vec::new();
    for site in sites {
        let urls = stored_urls(site, name);
        let files: Vec<String> = urls.iter().flat_map(|url| files_meant_by(site, url)).collect();
        let mut pages =
            urls.into_iter().chain(files).map(|url| follow(store, &site.spec.name, url));
        found.extend(pages.find_map(Result::transpose).transpose()?);
    }
    Ok(found)
}

/// The record of `page` under the URL that `name` stands for, if that is a duplicate of it in the
/// folder of another version or language. Its links then stay within that folder.
pub fn as_variant(
    store: &dyn Published,
    site: &Site,
    name: &str,
    page: PageRecord,
) -> Result<PageRecord, StoreError> {
    let common = |url| str::split(url, '/').filter(|it| !crate::folder_names::is_candidate(it));
    for url in stored_urls(site, name).iter().filter(|&url| *url != page.url) {
        if common(url).eq(common(&page.url))
            && let Some(entry) = store.entry(&page.site, url)?
            && let Some(copy) = entry.text()
        {
            let (id, address) =
                (page_id(&site.notes.root, url), page.address.as_ref().map(|_| url.clone()));
            return Ok(PageRecord {
                id,
                url: url.clone(),
                address,
                content: copy.content,
                ..page.clone()
            });
        }
    }
    Ok(page)
}

/// The page at `url`, or that it redirects to or is merged into.
fn follow(
    store: &dyn Published,
    site: &str,
    mut url: String,
) -> Result<Option<PageRecord>, StoreError> {
    for _ in 0..MAX_HOPS {
        if let Some(page) = store.page(site, &url)? {
            return Ok(Some(page));
        }
        let entry = store.entry(site, &url)?;
        let Some(next) = entry.as_ref().and_then(|entry| entry.leads_to()) else { break };
        next.clone_into(&mut url);
    }
    Ok(None)
}

/// Finds documents by the ids and addresses that they came with, which their URLs do not give.
pub fn find_by_id(
    store: &dyn Published,
    sites: &[Site],
    name: &str,
) -> Result<Vec<PageRecord>, StoreError> {
    let mut found: Vec<PageRecord> = Vec::new();
    if sites.iter().any(|site| !site.spec.is_web()) {
        store.pages(&mut |page| {
            let is_named = page.id == name || page.address.as_deref() == Some(name);
            let is_wanted =
                |page: &PageRecord| sites.iter().any(|site| site.spec.name == page.site);
            if is_named && is_wanted(&page) && found.iter().all(|other| other.site != page.site) {
                found.push(page);
            }
            ControlFlow::Continue(())
        })?;
    }
    Ok(found)
}

/// The stored form of a start URL that was typed with a password or a secret parameter.
fn url_without_credentials(name: &str) -> Option<String> {
    let source = Source::parse(Some(name).filter(|name| is_web_address(name))?).ok()?;
    source.credentials().is_secret().then(|| source.canonical())
}
