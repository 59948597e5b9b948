use crate::{prose, text};

/// The blocks that are kept, other than those of the prose that stands in for `{}`.
fn kept(template: &str) -> String {
    let text = text(&template.replace("{}", &prose()));
    let (prose, rest): (Vec<&str>, Vec<&str>) =
        text.split('|').partition(|block| block.contains("harbour"));
    assert_eq!(prose.len(), 12 * template.matches("{}").count(), "{template}");
    rest.join("|")
}

#[test]
fn landmarks_are_left_out() {
    let html = "<header><a href=/>Site</a></header><nav>Menu</nav><div role=navigation>Up</div>\
        <h1>Boats</h1><p>Few words<footer>Imprint</footer><dialog>Sign up</dialog><p hidden>Later";
    assert_eq!(text(html), "Boats|Few words");
}

#[test]
fn marked_content_excludes_the_rest() {
    for mark in ["role=main", "data-pagefind-body", "class=DocSearch-content"] {
        let html = format!(
            "<p>out</p><div {mark}>in<nav>out</nav><p data-pagefind-ignore>out</div><p>out"
        );
        assert_eq!(text(&html), "in", "{mark}");
    }
    assert_eq!(
        text("out<main>out<p data-pagefind-body>a</p></main><p data-pagefind-body>b"),
        "a|b"
    );
}

#[test]
fn small_pages_keep_their_text() {
    assert_eq!(text("2 3"), "2 3");
    assert_eq!(text("<h1>Links</h1><ul><li><a href=a>A</a><li><a href=b>B</a></ul>"), "Links|A|B");
    assert_eq!(text("<table><tr><th>k<th>v<tr><td>a<td>1</table>"), "k|v|a|1");
    assert_eq!(text("<nav><a href=a>A</a></nav>"), "A");
    assert_eq!(text("<main></main><p>after"), "after");
    assert_eq!(text("<h1>Contact</h1><form><p>Write to us</form>"), "Contact|Write to us");
}

#[test]
fn a_telling_name_on_a_wrapper_loses_nothing() {
    for wrapper in [
        "<nav>",
        "<form>",
        "<div hidden>",
        "<noscript>",
        "<div class=sidebar-layout>",
        "<div class=share>",
    ] {
        assert_eq!(kept(&format!("<p>Intro</p>{wrapper}{{}}")), "Intro", "{wrapper}");
    }
}

#[test]
fn the_furniture_of_an_article_is_left_out() {
    let html = "<a href=#c>Skip</a><div class=cookie-banner>We use cookies</div><div><h1>Boats</h1><div>{}\
        <div class=shareButtons>Share</div></div><h2>More</h2><ul class=related-posts><li>Nets</ul></div>\
        <div id=comments><h3>2 replies</h3>Nice</div><div class=sidebar>Archive</div>";
    assert_eq!(kept(html), "Boats");
}

#[test]
fn teasers_go_from_an_article_and_stay_on_a_listing() {
    let teasers = "<div><h3><a href=a>How to mend a net in winter</a></h3><p>Soon</div>".repeat(2);
    assert_eq!(kept(&format!("<h1>Boats</h1>{{}}<div>{teasers}</div>")), "Boats");
    assert_eq!(text(&format!("<h1>News</h1>{teasers}")).matches("Soon").count(), 2);
}

#[test]
fn comments_stay_where_they_are_the_text() {
    assert_eq!(kept("<h1>Question</h1><div class=comments>{}</div>"), "Question");
}

#[test]
fn a_manual_keeps_sections_named_like_furniture() {
    let html = "<h1>Syntax</h1>{}<div id=comments><h2>Comments</h2>a</div>\
        <section id=footer><h2>Footer</h2>b<aside class=sidebar>c</aside></section><div class=comment>d</div>";
    assert_eq!(kept(html), "Syntax|Comments|a|Footer|b|c|d");
}

#[test]
fn several_articles_and_folded_panels_all_stay() {
    assert_eq!(kept("<article>{}{}</article><article>{}</article>"), "");
    assert_eq!(
        kept(
            "{}<div role=tabpanel hidden>npm</div><div class=tab-pane style='display: none'>yarn</div>"
        ),
        "npm|yarn"
    );
}

#[test]
fn a_table_of_contents_is_navigation_but_see_also_is_text() {
    let list = "<ul><li><a href=#a>A</a><li><a href=#b>B</a></ul>";
    assert_eq!(text(&format!("<h1>T</h1><h2>Contents</h2>{list}<h2 id=a>A</h2>x")), "T|A|x");
    assert_eq!(text(&format!("<h1>T</h1><dl><dt>See Also:<dd>{list}</dl>")), "T|See Also:|A|B");
    assert_eq!(
        text(&format!("<p>Two methods throw on failure:{list}")),
        "Two methods throw on failure:|A|B"
    );
    let spelled = "<h1>T</h1><div class=toc><p><a href=t.html#a>First</a><p><a href=t.html#b>Second</a></div>";
    assert_eq!(text(&format!("{spelled}<p id=a>x<p id=b>y")), "T|x|y");
}

#[test]
fn a_table_keeps_its_columns_when_a_cell_is_left_out() {
    assert_eq!(text("<table><tr><td hidden>a<td>b<tr><td>c<td><p hidden>d<p>e</table>"), "|b|c|e");
}

#[test]
fn an_accordion_keeps_its_question_and_answer() {
    for html in [
        "<h3><button aria-expanded=false aria-controls=a1>Cancel?</button></h3><div id=a1 hidden><p>Go.</div>",
        "<button class=accordion>Cancel?</button><div class=panel style='display:none'>Go.</div>",
        "<dl><dt><button aria-expanded=false>Cancel?</button><dd hidden>Go.</dl>",
        "<div class=faq-item><button>Cancel?</button><div><button>Copy</button>Go.</div></div>",
        "<p><button data-bs-toggle=collapse aria-controls=a>Cancel?</button><p><span id=a hidden>Go.</span>",
    ] {
        assert_eq!(
            text(&format!("<h1>Help</h1>{html}<p hidden>Sent")),
            "Help|Cancel?|Go.",
            "{html}"
        );
    }
}

#[test]
fn a_folded_menu_is_no_answer() {
    let html = "<h1>Help</h1><p>Text<p><a aria-expanded=false>More</a><ul hidden><li><a href=/>Home</a></ul>";
    assert_eq!(text(html), "Help|Text|More");
}

#[test]
fn content_that_is_streamed_after_the_page_is_text() {
    let html = "<p>Site<main><h1>Boats</h1>{}</main><div hidden id=S:1><p>Late</div><p hidden>No";
    assert_eq!(kept(html), "Boats|Late");
}

#[test]
fn a_class_that_switches_a_sidebar_on_names_no_sidebar() {
    assert_eq!(
        kept("<h1>Boats</h1><div class=sidebar-enabled>Intro</div><div>{}</div>"),
        "Boats|Intro"
    );
}

#[test]
fn a_post_loses_other_posts_and_lone_links_but_not_the_links_of_a_list() {
    let excerpt = "A long excerpt of another post goes on and on about its own subject. ".repeat(9);
    let other = format!(
        "<article><h3><a href=b>The title of quite another post</a></h3><p>{excerpt}</article>"
    );
    let html = format!(
        "<meta property=article:published_time content=2024-05-01><div><h1>Boats</h1>{}\
         <p><a href=shop>Buy now</a><ul><li><a href=tides>Tide tables</a></ul></div><div>{}</div>",
        crate::prose(),
        other.repeat(4),
    );
    assert!(crate::text(&html).ends_with("each one that returns.|Tide tables"));
}
