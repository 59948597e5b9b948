use crate::page;

/// Each link as `target#fragment text block`, with `!` if it is not to be followed.
fn links(html: &str) -> Vec<String> {
    let links = page(html).metadata.links;
    let describe = |link: &trawline_model::Link| {
        let (fragment, text) = (link.fragment.of(&links.strings), link.text.of(&links.strings));
        let warning = if link.follow { "" } else { "!" };
        format!("{}#{fragment} {text} {:?}{warning}", links.target(link), link.block)
    };
    links.items.iter().map(describe).collect()
}

#[test]
fn links_of_navigation_and_content_are_all_kept() {
    let html = "<nav><a href=' /a?x=1&amp;y '>Home\n page</a></nav><p>x<p><a href=b#caf%C3%A9>B</a> \
        <a href=#top rel='ugc NoFollow'>up</a><a name=n>none</a>";
    assert_eq!(links(html), ["/a?x=1&y# Home page None", "b#café B Some(1)", "#top up Some(1)!"]);
}

#[test]
fn frames_maps_and_images_link_too() {
    let html = "<frame src=f><iframe src=i></iframe><area href=m><a href=p><img alt=Plan></a><template><a href=t></template>";
    assert_eq!(links(html), ["f#  None", "i#  None", "m#  None", "p# Plan None"]);
}

#[test]
fn targets_are_distinct() {
    assert_eq!(
        page("<a href=b#1>x</a><a href=a>y</a><a href=b#2>z</a>").metadata.links.targets,
        ["b", "a"]
    );
}

#[test]
fn a_new_link_ends_an_unclosed_one() {
    assert_eq!(
        links("<a href=a>one<p>two<a href=b>three"),
        ["a# one two Some(0)", "b# three Some(1)"]
    );
}

#[test]
fn meta_nofollow_holds_for_every_link() {
    assert_eq!(
        links("<a href=a>x</a><meta name=ROBOTS content='index, NOFOLLOW'>"),
        ["a# x Some(0)!"]
    );
}
