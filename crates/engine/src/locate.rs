//! Finding the site or page that a user names.

use std::path::Path;

use percent_encoding::percent_decode_str;
use trawline_corpus::{find_by_id, find_by_url, route_readings, without_secrets};
use trawline_crawl::url_of;
use trawline_model::{PageRecord, Published, Site, is_web_address};
use trawline_search::DIRECTIVE_DELIMITER;

use crate::{Engine, Error};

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

/// A name without the text fragment that a hit's `passage_url` ends in.
pub(crate) fn without_text_fragment(name: &str) -> &str {
    let bare = name.rsplit_once(DIRECTIVE_DELIMITER).filter(|(bare, _)| bare.contains('#'));
    bare.map_or(name, |(bare, _)| bare.trim_end_matches('#'))
}

fn locate_among(store: &dyn Published, name: &str, sites: &[Site]) -> Result<Located, Error> {
    let name = without_text_fragment(name);
    let split =
        name.rsplit_once('#').map(|(page, anchor)| (page, Some(anchor).filter(|a| !a.is_empty())));
    // An id may hold a `#` of its own, and a URL's is never part of the page's name.
    let whole = Some((name, None)).filter(|_| split.is_none() || !is_web_address(name));
    let routed = sites.iter().find_map(|site| route_readings(site, name));
    let readings = routed.unwrap_or_else(|| whole.into_iter().chain(split).collect());
    for find in [find_by_url, find_by_id] {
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
