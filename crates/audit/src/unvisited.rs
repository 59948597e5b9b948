//! The addresses that a site links to or loads, and that its crawl did not ask for.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use trawline_corpus::pipeline;
use trawline_crawl::link_check::{CheckedLink, LinkToCheck};
use trawline_model::{PageMetadata, Published, Site, Status, StoreError, is_web_address};

use crate::FaultKind;
use crate::fault::counted;
use crate::profile::Profile;
use crate::targets::{End, Targets};

/// What became of each address that was checked.
pub type CheckedLinks = BTreeMap<String, CheckedLink>;

/// Lets an audit ask servers about addresses that the crawl did not visit: the site's own
/// pictures, scripts, style sheets, downloads and `nofollow` links.
pub struct Requests<'a, E> {
    /// Whether those of other sites are checked too.
    pub external: bool,
    /// Sends the requests.
    pub check: &'a mut dyn FnMut(&[LinkToCheck]) -> Result<CheckedLinks, E>,
}

/// The addresses to ask about, in order.
pub(crate) fn find(
    store: &dyn Published,
    profiles: &[Profile<'_>],
    targets: &Targets<'_>,
    external: bool,
) -> Result<Vec<LinkToCheck>, StoreError> {
    if !external && !targets.site.spec.is_web() {
        return Ok(Vec::new());
    }
    // For each address, whether a page loads it, and whether a link to it may be followed.
    let mut uses: BTreeMap<String, (bool, bool)> = BTreeMap::new();
    let own: Vec<_> = profiles.iter().filter(|page| page.is_own).collect();
    pipeline(
        &own,
        |batch| store.metadata_of_all(&batch.iter().map(|page| page.content).collect::<Vec<_>>()),
        |_, packed| PageMetadata::unpack(&packed),
        |PageMetadata { links, resources, .. }| {
            for (_, url, is_followed) in links.followed().filter(|it| is_web_address(it.1)) {
                uses.entry(url.to_owned()).or_default().1 |= is_followed;
            }
            for url in resources.into_iter().filter(|url| is_web_address(url)) {
                uses.entry(url).or_default().0 = true;
            }
            ControlFlow::Continue(())
        },
    )?;

    let mut links: BTreeMap<String, bool> = BTreeMap::new();
    for (url, (is_loaded, is_followed)) in uses {
        let mut route = targets.route(&url);
        let url = route.redirects.pop().unwrap_or(url);
        let is_inside = url.starts_with(&targets.site.notes.root);
        let is_wanted = match targets.site.spec.is_web() {
            // A folder answers for all that lies below its address.
            false => !is_inside,
            // A page that the crawl did not get to is no business of the audit's.
            true if is_inside => {
                is_loaded || !is_followed || targets.site.notes.incomplete.is_none()
            }
            true => external || (is_loaded && targets.is_on_own_host(&url)),
        };
        if is_wanted && matches!(route.end, End::Unknown) && !targets.is_ruled_out(&url) {
            *links.entry(url).or_default() |= is_loaded || is_followed;
        }
    }
    let link = |(url, takes_credentials)| LinkToCheck { url, takes_credentials };
    Ok(links.into_iter().map(link).collect())
}

/// Says that the address guard kept some links from being checked, if it did.
pub(crate) fn note_on_private_hosts(checked: &CheckedLinks) -> Option<String> {
    let is_private = |link: &CheckedLink| {
        link.failure.as_ref().is_some_and(|failure| failure.status == Status::PrivateAddress)
    };
    let mut private = checked.iter().filter(|(_, link)| is_private(link));
    let (example, _) = private.next()?;
    let count = counted(private.count() + 1, "link");
    Some(format!(
        "{count} to private addresses went unchecked, such as {example}; to check a host, name it \
         with --allow-host."
    ))
}

/// Says that the files which a web site's pages load were not checked, if they load any.
pub(crate) fn note_on_resources(
    site: &Site,
    profiles: &[Profile<'_>],
    kinds: &[FaultKind],
) -> Option<String> {
    let has_resources = profiles.iter().any(|page| page.has_resources);
    (site.spec.is_web() && has_resources && kinds.contains(&FaultKind::BrokenLink)).then(|| {
        "Pictures, scripts and style sheets were not checked, as a crawl does not fetch them; \
         `trawline audit --external` does."
            .to_owned()
    })
}
