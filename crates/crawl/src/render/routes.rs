//! Hash routes: the pages that an application shows at `#/focus_policy` or `#!/focus_policy`.
//!
//! A route's stored URL is that of its shell with the route as fragment. The top route, `#/`, is
//! the shell's own page. The anchors of such pages are whole fragments, as the page links to them.

use foldhash::HashMap;
use trawline_model::{BlockKind, Extent, Page, is_route, narrow, split_section, with_fragment};
use url::Url;

use crate::uri::decode;

/// The URL of the shell that shows the page at `url`.
pub(crate) fn document_of(url: &str) -> &str {
    url.split('#').next().unwrap_or(url)
}

/// `document` with the route of `address`, if that has one.
pub(crate) fn with_route(document: String, address: &Url) -> String {
    match address.fragment().filter(|fragment| is_route(fragment)) {
        Some(route) => route_url(&document, &decode(route)),
        None => document,
    }
}

/// The URL of the route that the page at `url` has navigated to, if that is another route.
pub(crate) fn moved_to(url: &str, fragment: &str) -> Option<String> {
    let fragment = decode(fragment);
    let own = decode(url.split_once('#').map_or("", |(_, route)| route));
    // Routers add a slash or default parameters, and the page is still the same.
    let path =
        |route| str::split(route, ['?', '#']).next().map(|path| path.trim_matches(['!', '/']));
    (is_route(&fragment) && path(&fragment) != path(&own))
        .then(|| route_url(document_of(url), &fragment))
}

/// The stored URL of the page that the shell at `document` shows for a decoded route.
#[must_use]
pub fn route_url(document: &str, route: &str) -> String {
    with_fragment(document, Some(route).filter(|route| !matches!(*route, "/" | "!/")))
}

/// Makes the links of the rendered page at `url` lead to routes, and its anchors to its sections.
pub(crate) fn link_routes(url: &str, page: &mut Page) {
    let document = document_of(url);
    let sections = own_sections(url, page);
    // To docsify, `?id=` names a section. To others it names a record, which is a page.
    let has_id_sections = sections.values().any(|fragment| !fragment.contains('#'));
    let links = &mut page.metadata.links;
    let mut places: HashMap<String, u32> = HashMap::default();
    let listings = links.items.iter().map(|link| link.target as usize + 1).max().unwrap_or(0);
    let (mut targets, mut has_routes) = (Vec::new(), false);
    for link in &mut links.items {
        let mut target = links.targets.get(link.target as usize).cloned().unwrap_or_default();
        let fragment = link.fragment.of(&links.strings);
        if is_route(fragment) && is_same_document(&target, document) {
            let section =
                split_section(fragment).filter(|_| has_id_sections || fragment.contains('#'));
            target = route_url(document, section.map_or(fragment, |(route, _)| route));
            link.fragment = section.map_or_else(Extent::default, |_| link.fragment);
            has_routes = true;
        }
        link.target = *places.entry(target).or_insert_with_key(|target| {
            targets.push(target.clone());
            narrow(targets.len() - 1)
        });
    }
    targets.extend(links.targets.drain(..).skip(listings));
    links.targets = targets;
    if has_routes || url != document {
        // The shell's canonical URL is that of all its routes alike.
        page.metadata.canonical.take_if(|_| url != document);
        rename_anchors(page, &sections);
    }
}

fn is_same_document(one: &str, other: &str) -> bool {
    one.trim_end_matches("index.html") == other.trim_end_matches("index.html")
}

/// For each anchor of the page that it links to by way of its own route, that link's fragment.
fn own_sections(url: &str, Page { metadata, body }: &Page) -> HashMap<String, String> {
    let anchors: foldhash::HashSet<_> =
        body.anchors.iter().map(|anchor| anchor.name.of(&body.names)).collect();
    let fragments =
        metadata.links.items.iter().map(|link| link.fragment.of(&metadata.links.strings));
    let sections = fragments.filter_map(|fragment| {
        let (route, id) = split_section(fragment)?;
        (anchors.contains(id) && moved_to(url, route).is_none())
            .then(|| (id.to_owned(), fragment.to_owned()))
    });
    sections.collect()
}

/// Drops the anchors that no such link leads to: a router would take a bare id for a route.
fn rename_anchors(Page { body, .. }: &mut Page, sections: &HashMap<String, String>) {
    let names = &mut body.names;
    let mut rename = |name: &mut Extent| {
        let fragment = sections.get(name.of(names));
        *name = fragment.map_or_else(Extent::default, |fragment| Extent::append(names, fragment));
        fragment.is_some()
    };
    body.anchors.retain_mut(|anchor| rename(&mut anchor.name));
    for block in &mut body.blocks {
        if let BlockKind::Heading { anchor, .. } | BlockKind::Term { anchor } = &mut block.kind {
            rename(anchor);
        }
    }
}

#[cfg(test)]
mod tests {
    use trawline_extract::Format;

    use super::*;
    use crate::parse::page::{PageParser, RawDocument};

    /// The targets and anchors of a rendered page.
    fn linked(url: &str, html: &str) -> (Vec<String>, Vec<String>) {
        let parser = PageParser::new(&trawline_model::CrawlOptions::default(), None).unwrap();
        let mut page =
            parser.parse(&RawDocument::file(url, html.as_bytes(), Format::Html)).unwrap().page;
        link_routes(url, &mut page);
        let anchors = page.body.anchors.iter().map(|it| it.name.of(&page.body.names).to_owned());
        let anchors = anchors.collect();
        (page.metadata.links.targets, anchors)
    }

    #[test]
    fn an_id_is_a_section_where_the_page_uses_it_for_its_own_headings() {
        let html = "<h2 id=a><a href='#/g?id=a'>A</a></h2><p>See <a href='#/h?id=b'>this</a> \
                    and <a href='index.html#/'>that</a>.</p><h2 id=c>C</h2><p>More.</p>";
        let (targets, anchors) = linked("http://x/#/g", html);
        assert_eq!(targets, ["http://x/#/g", "http://x/#/h", "http://x/"]);
        assert_eq!(anchors, ["/g?id=a"]);
    }

    #[test]
    fn elsewhere_an_id_is_a_page() {
        let html = "<p>See <a href='#!/item?id=7'>this</a> and <a href='#!/h#b'>that</a>.</p>";
        assert_eq!(linked("http://x/", html).0, ["http://x/#!/item?id=7", "http://x/#!/h"]);
    }

    #[test]
    fn only_another_route_is_a_move() {
        assert_eq!(moved_to("http://x/", "/"), None);
        assert_eq!(moved_to("http://x/#/a", "/a/?tab=1"), None);
        assert_eq!(moved_to("http://x/", "/home").as_deref(), Some("http://x/#/home"));
        assert_eq!(moved_to("http://x/#/old", "/").as_deref(), Some("http://x/"));
    }
}
