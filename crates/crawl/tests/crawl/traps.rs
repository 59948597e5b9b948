//! Endless sites are cut off, and long ones are not.

use std::sync::atomic::{AtomicU32, Ordering};

use trawline_model::Status;

use crate::harness::{Bench, Found, crawl};
use crate::mock::{Hit, Mock, Reply, html, leaf, page, site};

/// Crawls a trap twice. It must end within `most` pages, name `rule`, and not grow on a recrawl.
#[track_caller]
fn cut_off(
    rule: &str,
    most: usize,
    handler: impl Fn(&Hit) -> Option<Reply> + Send + Sync + 'static,
) -> Found {
    let mock = Mock::new(handler);
    let bench = Bench::new(&mock.url("/")).with(|o| o.max_pages = Some(most as u64 + 1));
    bench.crawl();
    let found = bench.crawl();
    assert!(found.indexed().len() <= most, "{:?}", found.indexed());
    let rules: Vec<_> =
        found.ids(Status::Trap).into_iter().map(|id| &found.fetch_status(id).detail).collect();
    assert!(rules.iter().any(|detail| detail.starts_with(rule)), "{rules:?}");
    found
}

/// Crawls a chain of sixty pages, none of which may be lost.
#[track_caller]
fn kept_whole(path: fn(usize) -> String, text: fn(usize) -> String) {
    let mock = Mock::new(move |hit| {
        let number = (0..60).find(|&number| path(number) == hit.path);
        number
            .map(|number| page(&text(number), [path((number + 1) % 60)]))
            .or_else(|| (hit.path == "/").then(|| page("Home", [path(0)])))
    });
    assert_eq!(crawl(&mock.url("/")).indexed().len(), 61);
}

fn month_path(month: usize) -> String {
    format!("/{}/{:02}/", 2000 + month / 12, month % 12 + 1)
}

#[test]
fn a_page_served_at_every_path_ends_early_and_spares_a_real_repeated_path() {
    let found = cut_off("endless path", 5, |hit| match hit.path.as_str() {
        "/" => Some(page("Home", ["x/", "img/img/img/"])),
        "/img/img/img/" => Some(leaf("Pictures")),
        _ => Some(page("Welcome to our store", ["shop/"])),
    });
    assert_eq!(found.status("img/img/img/"), Status::Indexed);
}

#[test]
fn a_branching_endless_path_ends_even_if_it_shows_its_own_address() {
    cut_off("endless path", 13, |_| Some(page("Same", ["a/", "b/", "c/"])));
    cut_off("endless path", 40, |hit| {
        Some(page(&format!("You are at {}", hit.path), ["one/", "two/", "six/"]))
    });
}

#[test]
fn an_endless_path_of_ever_new_text_ends() {
    cut_off("endless path", 10, |hit| Some(page(&format!("Level {}", hit.path.len()), ["more/"])));
}

#[test]
fn a_growing_query_ends() {
    cut_off("growing query", 8, |hit| {
        Some(page(&hit.path, [format!("/?{}&a=1", hit.path.trim_start_matches(['/', '?']))]))
    });
}

#[test]
fn pagination_past_the_last_result_ends() {
    cut_off("endless copies", 25, |hit| {
        let number: usize = hit.path.strip_prefix("/page/").map_or(Ok(0), str::parse).ok()?;
        Some(page("No results", [format!("/page/{}", number + 1)]))
    });
}

#[test]
fn a_calendar_of_months_and_days_ends() {
    const NAMES: [&str; 4] = ["January", "May", "Oct", "December"];
    cut_off("calendar", 150, |hit| {
        if hit.path == "/" {
            return Some(page("Home", [month_path(300)]));
        }
        let month = (1..1000).find(|&month| hit.path.starts_with(&month_path(month)))?;
        let (name, links) = (
            NAMES[month % 4],
            [month_path(month - 1), month_path(month + 1), month_path(month) + "17"],
        );
        let view = if hit.path.ends_with('/') { "No events in" } else { "Nothing on the 17th of" };
        Some(page(&format!("{view} {name} {}", 2000 + month / 12), links))
    });
}

#[test]
fn session_ids_are_dropped_and_named() {
    let visits = AtomicU32::new(0);
    let found = cut_off("session id", 2, move |hit| {
        let id = visits.fetch_add(1, Ordering::Relaxed);
        let text = hit.path.split('?').next()?;
        Some(page(text, [format!("/a?PHPSESSID={id}"), format!("/;jsessionid={id}")]))
    });
    assert_eq!(found.page("/").metadata.links.targets[0], found.entries["a"].url);
}

#[test]
fn session_ids_of_an_unknown_name_end() {
    let visits = AtomicU32::new(1000);
    cut_off("endless copies", 150, move |hit| {
        let id = visits.fetch_add(1, Ordering::Relaxed);
        let path = hit.path.split('?').next()?;
        Some(page(
            path,
            ["/a", "/b", "/c"]
                .iter()
                .filter(|&&other| other != path)
                .map(|other| format!("{other}?v={id}")),
        ))
    });
}

#[test]
fn a_not_found_notice_is_no_page_but_a_page_about_one_is() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["gone", "lost", "404", "command", "errors/not-found"]),
        "/gone" => html("<title>Page not found | Acme</title><p>Try the search."),
        "/lost" => leaf("Sorry, this page doesn't exist. Go home."),
        "/404" => html("<title>Page 404</title><p>404"),
        "/command" => html("<h1>Command not found</h1><p>Mend your PATH."),
        "/errors/not-found" => html("<h1>404 Not Found</h1><p>The id is unknown."),
    });
    assert_eq!(crawl(&mock.url("/")).ids(Status::SoftNotFound), ["gone", "lost"]);
}

#[test]
fn a_leading_404_is_a_notice_in_any_language_unless_the_url_asked_for_names_it() {
    let mock = Mock::new(site! {
        "/" => page("Home", ["de", "ja", "codes/404", "not-found", "count", "old"]),
        "/de" => html("<title>404 - Seite nicht gefunden</title><p>Zur Startseite."),
        "/ja" => html("<title>Acme</title><h1>404エラー</h1>"),
        "/codes/404" | "/not-found" | "/404.html" => html("<title>404 Not Found</title><p>No such id."),
        "/count" => html("<p>404 people came."),
        "/old" => crate::mock::redirect("404.html"),
    });
    assert_eq!(crawl(&mock.url("/")).ids(Status::SoftNotFound), ["404.html", "de", "ja"]);
}

#[test]
fn long_chains_of_real_pages_are_kept_whole() {
    kept_whole(|n| format!("/list?page={n}"), |n| format!("Page {n}"));
    kept_whole(|n| format!("/p/{}", 1990 + n), |n| format!("Page {}", 1990 + n));
    kept_whole(|n| format!("/v1.{n}/api/"), |n| format!("Version 1.{n}"));
    kept_whole(month_path, |n| format!("Visitors this month: {}", 500 + n));
    kept_whole(|n| format!("{}post-{n}", month_path(n)), |n| format!("Post {n}"));
}

#[test]
fn an_archive_whose_months_read_alike_is_kept_for_its_posts() {
    let mock = Mock::new(|hit| match (0..40).find(|&month| hit.path == month_path(month)) {
        Some(month) => Some(page(
            "Posts of this month",
            [month_path((month + 1) % 40), format!("/post/{month}")],
        )),
        None if hit.path == "/" => Some(page("Home", [month_path(0)])),
        None => hit.path.starts_with("/post/").then(|| leaf(&hit.path)),
    });
    assert_eq!(crawl(&mock.url("/")).indexed().len(), 81);
}

#[test]
fn aliases_of_a_version_do_not_hide_what_lies_below_them() {
    let mock = Mock::new(site! {
        "/" | "/en/" | "/en/latest/" => page("Manual", ["/en/", "/en/latest/", "guide/start"]),
        "/en/latest/guide/start" => leaf("Start"),
    });
    assert_eq!(crawl(&mock.url("/")).status("en/latest/guide/start"), Status::Indexed);
}
