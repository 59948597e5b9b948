//! The Insights screen, as a client without scripts gets it.

use crate::harness::{Project, Server};

fn garden() -> Project {
    Project::with_site([
        ("index.md", "# Garden\n\nThe compost heap feeds [roses](roses.md) and [soil](soil.md)."),
        ("roses.md", "# Roses\n\nThe pruning shears cut thorns. Dig the [soil](soil.md) first."),
        ("soil.md", "# Soil <b>&\n\nA compost heap warms. Turn the compost heap. [Home](index.md)"),
        ("lone.md", "# Shed\n\nThe wheelbarrow rusts."),
    ])
}

/// The texts that follow each `before`, up to the next `end`.
pub fn following<'a>(html: &'a str, before: &str, end: char) -> Vec<&'a str> {
    html.split(before).skip(1).filter_map(|rest| rest.split(end).next()).collect()
}

fn part(server: &Server, query: &str, id: &str) -> String {
    let reply = server.get(&format!("/insights?site=site&wait&{query}"));
    assert_eq!(reply.status, 200, "{}", reply.body);
    assert!(!reply.body.contains("data-pending"));
    let from_part = reply.body.split_once(&format!("id=\"{id}\"")).unwrap().1;
    from_part.split("</section>").next().unwrap().to_owned()
}

#[test]
fn phrases_and_cloud_are_those_of_the_commands() {
    let project = garden();
    let server = project.serve(&[]);
    let printed = project.json(&["phrases", "--top", "14"]);
    let printed = crate::harness::strings(printed["phrases"].as_array().unwrap(), "text");
    assert_eq!(following(&part(&server, "", "phrases"), "dir=\"auto\">", '<'), printed);

    let by_name = part(&server, "sort=phrase&reverse", "phrases");
    let by_name = following(&by_name, "dir=\"auto\">", '<');
    assert!(by_name.is_sorted_by_key(|text| std::cmp::Reverse(text.to_lowercase())));

    let cloud = part(&server, "words=3", "cloud");
    assert_eq!(following(&cloud, "<a href=\"/?site=site&amp;q=", '"').len(), 3);
    let file = server.get("/insights/cloud.svg?site=site&words=3");
    assert!(file.head.contains("attachment") && !file.body.contains("href"));
    assert_eq!(following(&file.body, "<title>", '<'), following(&cloud, "<title>", '<'));
}

#[test]
fn a_page_is_shown_between_those_that_it_is_linked_with() {
    let project = garden();
    let server = project.serve(&[]);
    let links = part(&server, "page=soil.md", "links");
    assert_eq!(following(&links, "title=\"", '"'), ["index.md", "roses.md", "index.md"]);
    assert!(part(&server, "page=lone.md", "links").contains("No page of the site links here"));

    // Of the four links, two join the same pages.
    let hubs = part(&server, "", "links");
    assert_eq!((hubs.matches("data-ends").count(), hubs.matches("marker-end").count()), (3, 2));
    assert!(!hubs.contains("<b>"));
}

#[test]
fn a_screen_is_worked_out_when_it_is_asked_for_and_kept_until_a_page_changes() {
    let project = garden();
    let server = project.serve(&[]);
    let is_ready = || !server.get("/insights").body.contains("data-pending");
    let shows = |word: &str| server.get("/insights?wait").body.contains(word);
    assert!(!is_ready() && shows("wheelbarrow") && is_ready());
    project.write("site/lone.md", "# Shed\n\nThe lawnmower rusts.");
    project.ok(&["crawl"]);
    assert!(!is_ready() && shows("lawnmower") && !shows("wheelbarrow"));
    assert_eq!(project.json(&["crawl"])["changed"], 0);
    assert!(is_ready());
}

#[test]
fn wrong_parameters_are_named() {
    let project = garden();
    let server = project.serve(&[]);
    for (query, status, message) in [
        ("site=other", 404, "no site is named"),
        ("page=none.md", 404, "no stored page"),
        ("words=301", 400, "from 1 to 300"),
        ("sort=size", 400, "sort must be one of"),
        ("topic=zeppelin", 200, "no page is about"),
    ] {
        let reply = server.get(&format!("/insights?wait&{query}"));
        assert!(reply.status == status && reply.body.contains(message), "{query}: {}", reply.body);
    }
}
