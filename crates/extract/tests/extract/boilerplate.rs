use trawline_extract::boilerplate::{BlockCounter, dropped, strip};
use trawline_model::{Mark, MarkKind, Page};

use crate::{blocks, page, prose, render};

/// The first of `count` pages made from a template, without the site's boilerplate.
fn first_of(count: usize, template: &str) -> Page {
    let mut pages: Vec<Page> =
        (0..count).map(|n| page(&template.replace("{}", &n.to_string()))).collect();
    let mut tally = BlockCounter::default();
    for page in &pages {
        tally.add(&page.metadata.marks);
    }
    let mut first = pages.swap_remove(0);
    let dropped = dropped(&first.metadata.marks, &tally.finish());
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
        page.metadata.links.items.iter().map(|link| (link.block, link.follow)).collect();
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
    let mut tally = BlockCounter::default();
    for page in 1..=20_000_u64 {
        let shared =
            [(page % 5 < 3).then_some(1), (page % 5 < 2).then_some(2)].into_iter().flatten();
        let hashes = (0..10).map(|own| page * 10 + own).chain(shared.clone()).chain(shared);
        let marks: Vec<Mark> = hashes
            .map(|hash| Mark { is_prose: false, block: 0, hash, kind: MarkKind::LinksOnly })
            .collect();
        tally.add(&marks);
    }
    assert_eq!(tally.finish(), [1]);
}

const STEPS: &str =
    "Download the archive from a mirror.|Then verify the checksum before you go on.";

#[test]
fn versions_of_a_page_keep_the_prose_that_they_share() {
    let steps = STEPS.replace('|', "<p>");
    for wrapper in ["main", "div data-pagefind-body", "div"] {
        let html = format!(
            "<{wrapper}><p>Acme<h1>Install</h1><p>This is for release {{}}.<p>{steps}<p>Was this helpful?"
        );
        let expected = format!("Install|This is for release 0.|{STEPS}");
        assert_eq!(blocks(&first_of(4, &html)), expected, "{wrapper}");
    }
}

#[test]
fn a_long_near_copy_keeps_its_last_paragraphs() {
    let html = format!("<h1>Release {{}}</h1>{}<h2>Last</h2><p>a<p>Then verify it.", prose());
    assert!(blocks(&first_of(4, &html)).ends_with("returns.|Last|a|Then verify it."));
}

#[test]
fn distinct_pages_lose_a_banner_and_a_footer_that_are_sentences() {
    let own = prose().replace("boat", "boat {}");
    let html = format!("<p>We ship on Mondays.<h1>Boats</h1>{own}<p>Acme is a trade mark of ours.");
    let text = blocks(&first_of(4, &html));
    assert!(text.starts_with("Boats|") && text.ends_with("returns."), "{text}");
}
