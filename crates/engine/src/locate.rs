//! From what a user calls a page to the URL that it is stored under, and back.

use std::ops::ControlFlow;
use std::path::Path;

use percent_encoding::percent_decode_str;
use trawline_crawl::{normalise, page_id, route_url, url_of};
use trawline_model::{
    PageRecord, Published, Site, is_local, is_route, is_web_address, split_section,
};

use crate::{Engine, Error};

/// Longer chains of redirects lead nowhere.
pub(crate) const MAX_HOPS: usize = 20;

/// A stored URL as users see it: the page's id where it has no web address.
pub(crate) fn shown_url(url: &str) -> String {
    match url.match_indices('/').nth(2) {
        Some((slash, _)) if is_local(url) => page_id(&url[..=slash], url),
        _ => url.to_owned(),
    }
}

/// The URLs under which `site` might store the page that `name` stands for, the most literal first.
pub(crate) fn stored_urls(site: &Site, name: &str) -> Vec<String> {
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
pub(crate) fn route_readings<'a>(
    site: &Site,
    name: &'a str,
) -> Option<Vec<(&'a str, Option<&'a str>)>> {
    let (shell, fragment) = split_route(site, name)?;
    let section = split_section(fragment)
        .map(|(route, _)| (&name[..=shell.len() + route.len()], Some(fragment)));
    Some([(name, None)].into_iter().chain(section).collect())
}

fn literal_urls(site: &Site, name: &str) -> Vec<String> {
    if is_web_address(name) {
        return normalise(name).into_iter().collect();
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

/// A name that the user gave, without any password in it.
pub(crate) fn without_secrets(name: &str) -> String {
    normalise(name)
        .filter(|_| is_web_address(name) && name.contains('@'))
        .unwrap_or_else(|| shown_url(name))
}

/// The published sites, or the one that is named.
pub(crate) fn chosen_sites(store: &dyn Published, name: Option<&str>) -> Result<Vec<Site>, Error> {
    match name {
        Some(name) => Ok(vec![named_site(store, name)?]),
        None => Ok(store.sites()?),
    }
}

/// The published site of this name.
pub(crate) fn named_site(store: &dyn Published, name: &str) -> Result<Site, Error> {
    let site = store.sites()?.into_iter().find(|site| site.spec.name == name);
    site.ok_or_else(|| Error::UnknownSite(name.to_owned()))
}

/// A page that was asked for by name.
pub(crate) struct Located {
    pub site: Site,
    pub page: PageRecord,
    /// The fragment that the name ended in, decoded.
    pub anchor: Option<String>,
}

/// The page with this URL or id, or that the URL redirects to or is merged into.
pub(crate) fn locate(
    store: &dyn Published,
    name: &str,
    site: Option<&str>,
) -> Result<Located, Error> {
    locate_among(store, name, &chosen_sites(store, site)?)
}

impl Engine {
    /// The name of a page, for one that may be a file's path as the shell would give it. Only the
    /// command line asks this: a server's client could confirm a guess at where a folder is.
    #[must_use]
    pub fn page_name(&self, typed: &str, site: Option<&str>) -> String {
        let of_file = || {
            let store = self.published().ok().filter(|_| !is_web_address(typed))?;
            let (path, anchor) = typed.split_at(typed.rfind('#').unwrap_or(typed.len()));
            let (path, anchor) =
                if Path::new(typed).exists() { (typed, "") } else { (path, anchor) };
            let file = std::path::absolute(path).ok()?;
            let url = chosen_sites(&*store, site).ok()?.into_iter().find_map(|site| {
                url_of(&site.notes.root, file.strip_prefix(&site.spec.source).ok()?.to_str()?)
            })?;
            matches!(locate(&*store, typed, site), Err(Error::UnknownPage(_))).then(|| url + anchor)
        };
        of_file().unwrap_or_else(|| typed.to_owned())
    }

    /// Which of `sites` has the page with this URL or id. No error tells of any other site.
    pub fn site_holding(&self, name: &str, sites: &[String]) -> Result<String, Error> {
        let store = self.published()?;
        let mut among = store.sites()?;
        among.retain(|site| sites.contains(&site.spec.name));
        Ok(locate_among(&*store, name, &among)?.page.site)
    }
}

fn locate_among(store: &dyn Published, name: &str, sites: &[Site]) -> Result<Located, Error> {
    let split =
        name.rsplit_once('#').map(|(page, anchor)| (page, Some(anchor).filter(|a| !a.is_empty())));
    // An id may hold a `#` of its own, and a URL's is never part of the page's name.
    let whole = Some((name, None)).filter(|_| split.is_none() || !is_web_address(name));
    let routed = sites.iter().find_map(|site| route_readings(site, name));
    let readings = routed.unwrap_or_else(|| whole.into_iter().chain(split).collect());
    for find in [by_url, by_scan] {
        for &(page, anchor) in &readings {
            let mut found = find(store, sites, page)?;
            if found.len() > 1 && !is_web_address(page) {
                let sites = found.into_iter().map(|page| page.site).collect();
                return Err(Error::AmbiguousPage { page: page.to_owned(), sites });
            }
            let Some(page) = found.pop() else { continue };
            let Some(site) = sites.iter().find(|site| site.spec.name == page.site) else {
                continue;
            };
            let anchor =
                anchor.map(|anchor| percent_decode_str(anchor).decode_utf8_lossy().into_owned());
            return Ok(Located { site: site.clone(), page, anchor });
        }
    }
    Err(Error::UnknownPage(without_secrets(name)))
}

fn by_url(store: &dyn Published, sites: &[Site], name: &str) -> Result<Vec<PageRecord>, Error> {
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

/// The Markdown files that a link of a folder may mean, as site generators spell them.
fn files_meant_by(site: &Site, url: &str) -> Vec<String> {
    let spellings = |url: String| {
        let stem = url.trim_end_matches('/').trim_end_matches(".html");
        [format!("{stem}.md"), format!("{stem}.mdx"), url]
    };
    let urls = Some(url.to_owned()).filter(|_| !site.spec.is_web());
    urls.into_iter().chain(without_own_folder(site, url)).flat_map(spellings).collect()
}

/// What `/docs/guide.md` means in the folder `docs`: such a link starts at the repository above.
pub(crate) fn without_own_folder(site: &Site, url: &str) -> Option<String> {
    let root = &site.notes.root;
    let (first, rest) = url.strip_prefix(root).filter(|_| !site.spec.is_web())?.split_once('/')?;
    std::path::Path::new(&site.spec.source).ends_with(first).then(|| format!("{root}{rest}"))
}

/// The page at `url`, or that it redirects to or is merged into.
fn follow(store: &dyn Published, site: &str, mut url: String) -> Result<Option<PageRecord>, Error> {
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
fn by_scan(store: &dyn Published, sites: &[Site], name: &str) -> Result<Vec<PageRecord>, Error> {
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
