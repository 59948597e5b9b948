use crate::{metadata, page};

fn sections(html: &str) -> Vec<String> {
    metadata(&page(html))
}

#[test]
fn a_heading_takes_the_id_nearest_to_it() {
    for html in [
        "<section id=tls><h2>TLS</h2>",
        "<section id=tls><span id=old></span><h2>TLS</h2>",
        "<section id=outer><h2 id=tls><a id=inner></a>TLS</h2>",
        "<div id=outer><h2><a name=tls></a>TLS</h2>",
        "<h2>TLS<a id=tls></a></h2>",
        "<div id=page><a name=tls></a><h2>TLS</h2>",
        "<p><a name=tls></a></p><h2>TLS</h2>",
        "<div id=page><div id=tls><div><h2>TLS</h2></div>",
    ] {
        assert_eq!(sections(&format!("{html}<p>rotate keys")), ["TLS#tls: rotate keys"], "{html}");
    }
}

#[test]
fn a_section_lends_its_id_to_its_first_heading_alone() {
    let html = "<section id=a><p>New<h2>A</h2><h2>B</h2></section>";
    assert_eq!(sections(html), ["#: New", "A#a:", "B#:"]);
}

#[test]
fn no_id_is_invented_or_taken_from_earlier_text() {
    let html = "<p id=p>x</p><details><summary><h3>Refunds</h3></summary>Within ten days</details>";
    assert_eq!(sections(html), ["#: x", "Refunds#: Within ten days"]);
}

#[test]
fn permalinks_and_zero_width_spaces_are_not_part_of_a_heading() {
    for heading in [
        "C#<a class=headerlink href=#b>¶</a>",
        "<a href=#b>#</a> C\u{200b}#",
        "C#<a href=#b aria-hidden=true>link</a>",
        "<a href=#b>C<span>#</span></a>",
        "<button>C#</button>",
    ] {
        assert_eq!(sections(&format!("<h2 id=b>{heading}</h2>")), ["C##b:"], "{heading}");
    }
}

#[test]
fn a_heading_that_is_never_closed_ends_at_the_next_block() {
    assert_eq!(sections("<h1>A<br>B<p>text<h2>C</h3>more"), ["A B#: text", "A B > C#: more"]);
}

#[test]
fn terms_nest_and_the_section_around_them_resumes() {
    let html = "<h1 id=m>M</h1><dl><dt id=c>class C<dd>about<dl><dt id=f>f()<dt id=g>g()<dd>does</dl>more</dl>end";
    let expected = [
        "M#m:",
        "M > class C#c: about",
        "M > class C > f()#f: does",
        "M > class C#c: more",
        "M#m: end",
    ];
    assert_eq!(sections(html), expected);
}

#[test]
fn field_names_and_index_entries_open_no_section() {
    let html = "<h3>pop</h3><dl><dt>Returns:<dd>top</dl><dl class=field-list><dt>Raises<dd>none</dl>\
        <dl><dt><a href=x>peek</a> - method<dd>looks</dl>";
    assert_eq!(sections(html), ["pop#: Returns:|top|Raises|none|peek - method|looks"]);
}

#[test]
fn the_title_of_a_note_opens_no_section() {
    let html = "<h2>Locks</h2><div class=warning><h3 class=title>Warning</h3><p>slow</div><p>after";
    assert_eq!(sections(html), ["Locks#: Warning|slow|after"]);
}

#[test]
fn every_id_leads_to_the_block_that_a_browser_would_show() {
    let html = "<p>a <b id=in>b</b></p><a id=before></a><p>c<a name=late></a><h2>D</h2>\
        <table><tr><td>e<td><p>f<p id=cell>g</table><p id=last>h</p><a id=end></a>";
    let body = page(html).body;
    let target = |anchor: &trawline_model::Anchor| {
        (anchor.name.of(&body.names), body.blocks[anchor.block as usize].text.of(&body.text))
    };
    let found: Vec<_> = body.anchors.iter().map(target).collect();
    let expected = [
        ("in", "a b"),
        ("before", "c"),
        ("late", "D"),
        ("cell", "f g"),
        ("last", "h"),
        ("end", "h"),
    ];
    assert_eq!(found, expected);
}
