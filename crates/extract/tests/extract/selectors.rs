use trawline_extract::{Extractor, Format, SelectorError};

use crate::blocks;

const PAGE: &str = "<div id=m class='doc wide' lang=en-GB><p>a</p><section data-x='One two'><p class=md:x>b</p></section></div>\
    <p>c <my-tag>d</my-tag> <a href=x.pdf>e</a></p>";

fn extractor(root: Option<&str>, ignore: &[&str]) -> Result<Extractor, SelectorError> {
    Extractor::new(root, &ignore.iter().map(ToString::to_string).collect::<Vec<_>>())
}

fn text(root: Option<&str>, ignore: &[&str], html: &str) -> String {
    blocks(
        &extractor(root, ignore)
            .unwrap()
            .extract(html.as_bytes(), Format::Html, None)
            .unwrap()
            .page,
    )
}

#[test]
fn a_root_selector_keeps_what_it_matches() {
    for (selector, expected) in [
        ("#m", "a|b"),
        ("DIV.wide.doc p", "a|b"),
        ("#m>p", "a"),
        ("html > body > p", "c d e"),
        ("div > * p", "b"),
        ("section, my-tag", "b|d"),
        ("[data-x]", "b"),
        ("[data-x='one two' i]", "b"),
        ("[data-x~=two]", "b"),
        ("[lang|=en] > p", "a"),
        ("a[href$='.pdf'][href^=x][href*=pd]", "e"),
        (r".md\:x", "b"),
        ("#m p:not([class], #q)", "a"),
        (".do, [data-x=One]", ""),
    ] {
        assert_eq!(text(Some(selector), &[], PAGE), expected, "{selector}");
    }
}

#[test]
fn a_root_selector_overrules_every_guess() {
    assert_eq!(
        text(Some("nav p, .share"), &[], "<main>a</main><nav><p>b</nav><p class=share>c"),
        "b|c"
    );
}

#[test]
fn ignored_elements_lose_their_text_and_keep_their_links() {
    let extractor = extractor(None, &["section", "my-tag, a"]).unwrap();
    let page = extractor.extract(PAGE.as_bytes(), Format::Html, None).unwrap().page;
    assert_eq!(blocks(&page), "a|c");
    assert_eq!(page.metadata.links.targets, ["x.pdf"]);
    assert_eq!(page.metadata.links.items[0].block, None);
}

#[test]
fn a_selector_that_cannot_be_used_is_refused_with_its_cause() {
    for (selector, cause) in [
        ("", "missing"),
        ("a,", "missing"),
        ("a >", "missing"),
        ("h1 + p", "sibling"),
        ("li:first-child", "pseudo-class"),
        (":not(:not(a))", "not expected"),
        ("[a=1]", "quotes"),
        ("//div", "not expected"),
    ] {
        let message = extractor(Some(selector), &[]).unwrap_err().to_string();
        assert!(message.contains(cause) && message.contains(selector), "{message}");
    }
    assert_eq!(extractor(None, &["a"; 129]).unwrap_err(), SelectorError::TooMany);
}

#[test]
fn the_recipe_tells_selectors_apart() {
    let fingerprint = |root, ignore| extractor(root, ignore).unwrap().fingerprint();
    assert_eq!(fingerprint(None, &[]), Extractor::default().fingerprint());
    assert_ne!(fingerprint(None, &[]), fingerprint(Some("a"), &[]));
    assert_ne!(fingerprint(None, &["a"]), fingerprint(Some("a"), &[]));
}
