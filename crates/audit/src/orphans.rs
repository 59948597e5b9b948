//! Pages that no link leads to.

use foldhash::HashSet;
use trawline_corpus::shown_url;

use crate::folder::Folder;
use crate::links::Inbound;
use crate::profile::Profile;
use crate::targets::Targets;
use crate::{Audit, Fault, FaultKind};

/// If more pages than this lack a link, and they are most, the site has navigation that the crawl did not see.
const FEW: usize = 10;

/// Adds the orphans to `audit`, or a note on why they can't be told.
pub(crate) fn find(
    targets: &Targets<'_>,
    profiles: &[Profile<'_>],
    inbound: &Inbound,
    audit: &mut Audit,
) {
    let site = targets.site;
    // A generator lists Markdown in its menus, unless a page of links such as mdBook's is the menu.
    let has_menu_page = profiles.iter().any(Profile::is_menu);
    let has_menu_file = targets.folder.as_ref().is_some_and(Folder::has_menu_file);
    let is_in_generated_menu = |page: &Profile<'_>| {
        page.is_markdown && !has_menu_page && (has_menu_file || page.published_url.is_some())
    };
    // A link to any copy of a page is a link to the page.
    let linked = profiles.iter().zip(&inbound.is_linked).filter(|(_, is_linked)| **is_linked);
    let linked: HashSet<&str> =
        linked.map(|(page, _)| page.entry.leads_to().unwrap_or(&page.entry.url)).collect();
    let pages = profiles.iter().filter(|page| page.is_indexed() && !page.is_record);
    let is_orphan = |page: &&Profile<'_>| {
        !(linked.contains(&*page.entry.url)
            || page.is_utility_page(site)
            || page.defers
            || is_in_generated_menu(page))
    };
    let orphans: Vec<_> = pages.clone().filter(is_orphan).collect();
    if orphans.is_empty() {
        return;
    }
    let are_most = orphans.len() > FEW && orphans.len() * 2 > pages.count();
    let obstacle = match &site.notes.incomplete {
        Some(reason) => format!("the crawl may have missed links ({reason})"),
        None if inbound.is_partial => "not all links could be followed".to_owned(),
        None if linked.is_empty() || are_most => {
            "few pages link to each other; a script or a generator may add the menus".to_owned()
        }
        None => {
            let detail = if site.spec.is_web() {
                "no page links to it; a sitemap or another list names it"
            } else {
                "no page links to it"
            };
            let fault = |page: &&Profile<'_>| {
                Fault::new(FaultKind::Orphan, page.name.clone(), detail.to_owned())
            };
            audit.notes.extend(targets.unread_page().map(|url| {
                format!("{} could not be read, and may link to some orphans.", shown_url(url))
            }));
            return audit.faults.extend(orphans.iter().map(fault));
        }
    };
    audit.notes.push(format!("Orphans are not listed, as {obstacle}."));
}
