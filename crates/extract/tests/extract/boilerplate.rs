use trawline_extract::boilerplate::{Tally, dropped, strip};
use trawline_model::{Mark, MarkKind, Page};

use crate::{blocks, page, render};

/// The first of `count` pages made from a template, without the site's boilerplate.
fn first_of(count: usize, template: &str) -> Page {
    let mut pages: Vec<Page> =
        (0..count).map(|n| page(&template.replace("{}", &n.to_string()))).collect();
    let mut tally = Tally::default();
    for page in &pages {
        tally.add(&page.outline.marks);
    }
    let mut first = pages.swap_remove(0);
    let dropped = dropped(&first.outline.marks, &tally.finish());
    strip(&mut first, &dropped);
    first
}

#[test]
fn a_link_that_every_page_shares_is_not_text_but_is_still_a_link() {
    let page = first_of(
        10,
        "<h1>Page {}</h1><div><a href=/db>Schema Guide</a></div><p id=p>See <a href=x>x{}</a>",
    );
    assert_eq!(render(&page), "# Page 0\n\nSee [x0](x)\n");
    let links: Vec<_> =
        page.outline.links.items.iter().map(|link| (link.block, link.follow)).collect();
    assert_eq!(links, [(None, true), (Some(1), true)]);
    assert_eq!(page.body.anchors[0].block, 1);
}

#[test]
fn repeated_text_goes_only_in_a_run_from_the_edge() {
    let page = first_of(10, "<p>Acme<p>Docs<p>a{}<p>Shared<p>b{}<p>Copyright<p>Acme");
    assert_eq!(blocks(&page), "a0|Shared|b0");
}

#[test]
fn repeated_structure_is_text() {
    let html = "<h2>Description</h2><p>None.<p>x{}<p><code><a href=s>String</a></code>\
        <table><tr><td><a href=i>int</a><td>y</table><dl><dt>Returns:<dd>nothing</dl>";
    assert_eq!(blocks(&first_of(10, html)), "Description|None.|x0|String|int|y|Returns:|nothing");
}

#[test]
fn a_page_never_loses_all_its_text() {
    assert_eq!(blocks(&first_of(10, "<p>Coming soon<p><a href=/>Home</a>")), "Coming soon|Home");
}

#[test]
fn three_pages_are_too_few_to_tell() {
    assert_eq!(blocks(&first_of(3, "<p>Acme<p>a{}")), "Acme|a0");
}

#[test]
fn a_tally_finds_what_half_the_pages_hold_among_more_blocks_than_it_can_count() {
    let mut tally = Tally::default();
    for page in 1..=20_000_u64 {
        let shared =
            [(page % 5 < 3).then_some(1), (page % 5 < 2).then_some(2)].into_iter().flatten();
        let hashes = (0..10).map(|own| page * 10 + own).chain(shared.clone()).chain(shared);
        let marks: Vec<Mark> =
            hashes.map(|hash| Mark { block: 0, hash, kind: MarkKind::LinksOnly }).collect();
        tally.add(&marks);
    }
    assert_eq!(tally.finish(), [1]);
}
