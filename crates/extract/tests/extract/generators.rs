//! The markup of documentation generators gives sections, anchors and code, and no controls.

use trawline_model::Page;

use crate::{metadata, page, render, text};

/// The text of the block that an id leads to.
fn target<'a>(page: &'a Page, id: &str) -> &'a str {
    let body = &page.body;
    let anchor = body.anchors.iter().find(|anchor| anchor.name.of(&body.names) == id).unwrap();
    body.blocks[anchor.block as usize].text.of(&body.text)
}

#[test]
fn the_id_of_a_section_leads_to_its_heading_past_a_label() {
    let method = |name: &str| {
        format!(
            "<details open><summary><section id=method.{name}><span>1.0.0 · <a class=src href=s.html>Source\
             </a></span><h4>pub fn {name}()</h4></section></summary><div><p>Does {name}.</div></details>"
        )
    };
    let html = format!(
        "<main><h1>Struct Vec <button>Copy item path</button><a href='javascript:void(0)'>[-]</a></h1>\
         {}{}<section id=step><p>Step 1<h2>Install</h2><p>Run it.</section></main>",
        method("push"),
        method("pop"),
    );
    let page = page(&html);
    assert_eq!(
        metadata(&page),
        [
            "Struct Vec#:",
            "Struct Vec > pub fn push()#method.push: 1.0.0|Does push.",
            "Struct Vec > pub fn pop()#method.pop: 1.0.0|Does pop.|Step 1",
            "Struct Vec > Install#step: Run it.",
        ]
    );
    assert_eq!([target(&page, "method.pop"), target(&page, "step")], ["pub fn pop()", "Install"]);
}

#[test]
fn version_notices_and_the_button_of_a_table_of_contents_are_not_text() {
    let html = "<main><div class='theme-doc-version-banner alert'>This is for 0.6.</div><article>\
        <span class='theme-doc-version-badge badge'>Version: 0.6</span>\
        <div class=tocCollapsible_E><button class=tocCollapsibleButton_T>On this page</button></div>\
        <h1>Blocks</h1><div class=language-js><span class=lang>js</span><pre>mint()</pre></div>";
    assert_eq!(text(html), "Blocks|mint()");
}

#[test]
fn a_listing_made_of_a_div_for_each_line_is_one_block_without_its_tooltips() {
    let html = "<h2><a href=#a>&#9670;&nbsp;</a>main()</h2><p>Example:</p><div class=fragment>\
        <div class=line>int main() {</div>\n<div class=line> </div>\n\
        <div class=line>  <b>cout</b> &lt;&lt; a;</div>\n<div class=line>}</div>\n\
        <div class=ttc><div>A tooltip.</div></div></div>After.<div class=fragment><p>A slide.</div>";
    assert_eq!(text(html), "main()|Example:|int main() {\n \n  cout << a;\n}|After.|A slide.");
    assert!(render(&page(html)).contains("```\nint main() {"));
}

#[test]
fn a_button_is_text_if_it_shows_a_path() {
    let html = "<h2>List</h2><div><button><span>get</span><span>/v1/entries</span><svg><title>Open\
        </title></svg></button></div><button>Copy</button><button>Show / hide</button>";
    assert_eq!(text(html), "List|get /v1/entries");
}

#[test]
fn a_shadow_root_is_content_and_any_other_template_is_not() {
    let page = page(
        "<x-a><template shadowrootmode=open><h2 id=s>Shown</h2><a href=a.html>Link</a>\
         <template><a href=b.html>Inert</a></template></template></x-a>",
    );
    assert_eq!(metadata(&page), ["Shown#s: Link"]);
    assert_eq!(page.metadata.links.targets, ["a.html"]);
}

#[test]
fn a_summary_that_asks_a_question_or_has_an_id_opens_a_section() {
    let html = "<h1 id=faq>FAQ</h1><details><summary>Can I pay later?</summary><p>Yes.</details>\
        <details id=refunds><summary>Refunds</summary>Within ten days.</details>\
        <details><summary>Show more</summary><p>More.</details>";
    assert_eq!(
        metadata(&page(html)),
        [
            "FAQ#faq:",
            "FAQ > Can I pay later?#faq: Yes.",
            "FAQ > Refunds#refunds: Within ten days.",
            "FAQ#faq: Show more|More.",
        ]
    );
}

#[test]
fn a_heading_with_an_id_stays_whatever_its_class_is_named_after() {
    let html = "<div id=__docusaurus_top><h1>Kettles</h1><p>They boil.\
        <h2 class='anchor stickyNavbar_Q5' id=care>Care</h2><p>Descale.\
        <ol><li class=anchorTargetStickyNavbar_Q5 id=note>Monthly.</ol></div>";
    assert_eq!(
        metadata(&page(html)),
        ["Kettles#: They boil.", "Kettles > Care#care: Descale.|Monthly."]
    );
}

#[test]
fn line_numbers_and_the_footer_of_declared_content_are_not_text() {
    let html = "<main data-pagefind-body><div><label>npm</label><label>Yarn</label></div>\
        <pre><span style='white-space:pre;user-select:none'>1</span>npm test</pre>\
        <footer><a href=e>Edit page</a><p>Updated in May<p><a href=b>Next</a></footer></main>";
    assert_eq!(text(html), "npm Yarn|npm test");
}
