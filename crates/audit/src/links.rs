//! Following every link of a site, for those that are broken or redirect more than once.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use foldhash::HashMap;
use trawline_corpus::{pipeline, shown_url};
use trawline_model::{
    FetchStatus, Link, Links, PageMetadata, Published, Status, StatusClass, StoreError, is_local,
    narrow, with_fragment,
};

use crate::profile::Profile;
use crate::targets::{End, Route, Targets};
use crate::{Audit, Fault, FaultKind, Occurrence};

/// So many missing files, all there but for their first folders, are not typing errors.
const MISPLACED_FILES: usize = 5;
/// The most folders above a site that are looked for.
const FOLDERS_ABOVE: usize = 3;

/// Which pages are linked to.
pub(crate) struct Inbound {
    /// For each profile, whether another page links to it.
    pub is_linked: Vec<bool>,
    /// Whether some links could not be followed, as the site's address is not known.
    pub is_partial: bool,
}

/// Adds the faults of links to `audit`.
pub(crate) fn check(
    store: &dyn Published,
    profiles: &[Profile<'_>],
    targets: &Targets<'_>,
    audit: &mut Audit,
) -> Result<Inbound, StoreError> {
    let mut walk = Walk {
        profiles,
        targets,
        places: HashMap::default(),
        routes: Vec::new(),
        sources: BTreeMap::new(),
        is_linked: vec![false; profiles.len()],
    };
    let mut from = 0;
    pipeline(
        profiles,
        |batch| store.metadata_of_all(&batch.iter().map(|page| page.content).collect::<Vec<_>>()),
        |_, packed| Ok(with_resources(PageMetadata::unpack(&packed)?, targets.site.has_files())),
        |links| {
            walk.follow(from, links);
            from += 1;
            ControlFlow::Continue(())
        },
    )?;

    let above = walk.folder_above();
    if let Some(above) = &above {
        audit.notes.push(format!(
            "Links below /{} were not checked, as the folder seems to be published there; \
             crawl it with --base-url.",
            shown_url(above)
        ));
        for (_, route) in walk.routes.iter_mut().filter(|(url, _)| url.starts_with(above)) {
            *route = Route { redirects: Vec::new(), end: End::Unknown };
        }
    }
    for (_, route) in &walk.routes {
        let is_known = !matches!(route.end, End::Unknown);
        *(if is_known { &mut audit.checked } else { &mut audit.unchecked }) += 1;
    }
    let faults = walk.sources.iter().filter_map(|(link, sources)| walk.fault(link, sources));
    audit.faults.extend(faults);
    Ok(Inbound { is_linked: walk.is_linked, is_partial: above.is_some() })
}

/// A page's links, and one more for each file that it loads. In a folder, the sitemaps and feeds that
/// it names count too. They are its last targets, which no link refers to.
fn with_resources(
    PageMetadata { mut links, resources, .. }: PageMetadata,
    has_files: bool,
) -> Links {
    let first = if has_files {
        links.items.iter().map(|link| link.target + 1).max().unwrap_or(0)
    } else {
        narrow(links.targets.len())
    };
    links.targets.extend(resources);
    let (fragment, text) = Default::default();
    let link = |target| Link { target, fragment, text, block: None, follow: false };
    links.items.extend((first..narrow(links.targets.len())).map(link));
    links
}

/// The pages that hold a faulty link, by their places among the profiles, with the first text that
/// each gives it.
type Sources = Vec<(usize, String)>;

/// An address by its place among the routes, and the fragment if it is that which is at fault.
type FaultyLink = (usize, Option<String>);

struct Walk<'a> {
    profiles: &'a [Profile<'a>],
    targets: &'a Targets<'a>,
    places: HashMap<String, usize>,
    routes: Vec<(String, Route)>,
    sources: BTreeMap<FaultyLink, Sources>,
    is_linked: Vec<bool>,
}

impl Walk<'_> {
    fn follow(&mut self, from: usize, mut links: Links) {
        let page = &self.profiles[from];
        let mut places = vec![None; links.targets.len()];
        for link in &links.items {
            let target = link.target as usize;
            let Some(place) = places.get_mut(target) else { continue };
            if !links.targets[target].is_empty() {
                let url = std::mem::take(&mut links.targets[target]);
                let url = self.targets.meant_by(page, &url).unwrap_or(url);
                *place = (!url.is_empty()).then(|| self.place_of(url));
            }
            let Some(place) = *place else { continue };
            let (url, route) = &self.routes[place];
            let fragment = link.fragment.of(&links.strings);
            let mut lacks_anchor = false;
            let reached = match route.end {
                End::Page(to) => {
                    lacks_anchor = self.profiles[to].anchors.lack(fragment);
                    Some(to)
                }
                End::Failure(_) => self.targets.page_at(route.redirects.last().unwrap_or(url)),
                End::File | End::Unknown => None,
            };
            if let Some(to) = reached.map(|to| self.profiles[to].twin.unwrap_or(to)) {
                self.is_linked[to] |= to != page.twin.unwrap_or(from);
            }
            // A link to a place on its own page sends no request that could fail.
            let is_faulty = self.kind_of(url, route).is_some() && *url != page.entry.url;
            let faults = [is_faulty.then_some(None), lacks_anchor.then(|| Some(fragment.into()))];
            for fragment in faults.into_iter().flatten().filter(|_| page.is_own) {
                let sources = self.sources.entry((place, fragment)).or_default();
                let text = link.text.of(&links.strings);
                match sources.last_mut().filter(|(last, _)| *last == from) {
                    Some((_, known)) if known.is_empty() => text.clone_into(known),
                    Some(_) => {}
                    None => sources.push((from, text.to_owned())),
                }
            }
        }
    }

    fn place_of(&mut self, url: String) -> usize {
        if let Some(&place) = self.places.get(&url) {
            return place;
        }
        self.routes.push((url.clone(), self.targets.route(&url)));
        self.places.insert(url, self.routes.len() - 1);
        self.routes.len() - 1
    }

    fn kind_of(&self, url: &str, route: &Route) -> Option<FaultKind> {
        match &route.end {
            End::Failure(fetch_status) => Some(match fetch_status.status {
                Status::RedirectLoop => FaultKind::RedirectLoop,
                Status::Denied | Status::Robots => FaultKind::Refused,
                status if status.class() == StatusClass::Gone => FaultKind::BrokenLink,
                _ => FaultKind::Unanswered,
            }),
            _ if route.redirects.len() < 2 => None,
            _ => {
                // No visitor is redirected from a folder on disk to its index file.
                let sources = [url].into_iter().chain(route.redirects.iter().map(String::as_str));
                let is_real = |(from, to): &(&str, &String)| {
                    !self.targets.site.has_files() || !to.starts_with(from)
                };
                let hops = sources.zip(&route.redirects).filter(is_real).count();
                (hops >= 2).then_some(FaultKind::RedirectChain)
            }
        }
    }

    fn fault(&self, (place, fragment): &FaultyLink, sources: &Sources) -> Option<Fault> {
        let (url, route) = &self.routes[*place];
        let redirects: Vec<String> = route.redirects.iter().map(|url| shown_url(url)).collect();
        let (kind, what, status) = match (fragment, &route.end) {
            (Some(fragment), End::Page(_)) => {
                let page = match redirects.last() {
                    Some(last) => format!("it leads to {last}, which"),
                    None => "the page".to_owned(),
                };
                (FaultKind::BrokenAnchor, format!("{page} has no #{fragment}"), None)
            }
            (Some(_), _) => return None,
            (None, End::Failure(fetch_status)) => (
                self.kind_of(url, route)?,
                failure(fetch_status, &redirects),
                Some(fetch_status.status),
            ),
            (None, _) => {
                let way = format!("{} redirects to {}", redirects.len(), redirects.last()?);
                (self.kind_of(url, route)?, way, None)
            }
        };
        let occurrence = |(page, text): &(usize, String)| Occurrence {
            page: self.profiles[*page].name.clone(),
            text: Some(text.clone()).filter(|text| !text.is_empty()),
            target: url.clone(),
            fragment: fragment.clone().unwrap_or_default(),
            ..Occurrence::default()
        };
        let mut fault = Fault::new(kind, with_fragment(&shown_url(url), fragment.as_deref()), what);
        fault.set_occurrences(sources.iter().map(occurrence).collect());
        Some(Fault { status: status.map(|status| status.name().to_owned()), redirects, ..fault })
    }

    /// The folder that a site without `--base-url` is published in, if its links begin with one
    /// that it does not have: `/docs/a.html` for `a.html`.
    fn folder_above(&self) -> Option<String> {
        let root = Some(&self.targets.site.notes.root).filter(|root| is_local(root))?;
        // For each folder, the addresses below it, and those that would be pages without it.
        let mut counts: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        for (url, route) in &self.routes {
            let slashes = url.match_indices('/').filter(|&(slash, _)| slash >= root.len());
            for (slash, _) in slashes.take(FOLDERS_ABOVE).filter(|_| url.starts_with(root)) {
                let (all, fitting) = counts.entry(&url[..=slash]).or_default();
                let fits = matches!(route.end, End::Failure(_))
                    && self.targets.has(&format!("{root}{}", &url[slash + 1..]));
                (*all, *fitting) = (*all + 1, *fitting + usize::from(fits));
            }
        }
        let is_above = |&(folder, (all, fitting)): &(&str, (usize, usize))| {
            fitting >= MISPLACED_FILES
                && fitting * 2 > all
                && !self.profiles.iter().any(|page| page.entry.url.starts_with(folder))
        };
        counts.into_iter().find(is_above).map(|(folder, _)| folder.to_owned())
    }
}

fn failure(FetchStatus { status, detail }: &FetchStatus, redirects: &[String]) -> String {
    let mut sentence = match redirects.last().filter(|_| *status != Status::RedirectLoop) {
        Some(last) => format!("redirected to {last}: {}", status.meaning()),
        None => status.meaning().to_owned(),
    };
    if !detail.is_empty() {
        sentence.extend([" (", detail, ")"]);
    }
    sentence
}
