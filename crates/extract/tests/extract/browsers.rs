//! Holds the light stack of open elements to a full tree builder.

use scraper::{Html, Selector};
use trawline_extract::{Extractor, Format};

const TRICKY: &[&str] = &[
    "<p class=x>a<p>b<div class=x>c<p>d</div>e",
    "<p class=x>a<b>b<div>c</div>d",
    "<p class=x>a<table><tr><td>b</table>",
    "<ul><li class=x>a<ul><li>b</ul>c<li>d</ul>e",
    "<ul><li class=x><div>a<li>b</ul>",
    "<ul><li class=x><blockquote>a<li>b</blockquote>c</ul>d",
    "<li class=x>a<ul>b</li>c</ul>d</li>e",
    "<dl><dt class=x>a<dd>b<dl><dt class=x>c</dl>d<dt>e<dd class=x>f</dl>g",
    "<table><tr class=x><td>a<td><p>b<tr><td>c</table>d",
    "<table><thead class=x><tr><th>a<tbody><tr><td>b</table>",
    "<table><caption class=x>a<tr><td>b</table>",
    "<table><td class=x>a<table><td>b</table>c<td>d</table>",
    "<table class=x><tr><td>a</td></tr><table><tr><td>b</table>",
    "<div class=x><table><tr><td>a</div>b</table>c</div>d",
    "<div class=x>a<td>b</td>c</div>d",
    "<div class=x><span>a</div>b</span>c",
    "<span class=x>a<div>b</span>c</div>d</span>e",
    "<div class=x><b>a<p>b</b>c</p>d</div>e",
    "<h1 class=x>a<h2>b</h2><h3 class=x>c</h4>d",
    "<a class=x href=1>a<a href=2>b</a>",
    "<div class=x />a</div>b",
    "<my-a class=x><my-b>a</my-a>b",
    "<div class=x>a</body></html>b",
    "<div class=x>a</p>b</br>c</div>",
    "<DIV CLASS=x class=y>a</Div >b",
    "<div class=x title='>'>a<!-- </div> -->b<!-->c<?pi </div>d</div>e",
    "<div class=x>a<script><!--<script></script></div>--></script>b</div>c",
    "<div class=x>a<style></div></styles></style>b</div>c",
    "<div class=x><xmp></div>&amp;</xmp></div>a",
    "<div class=x>&notit; &amp &#x80; &#xD800; a < b <3 &unknown;</div>",
    "<svg><path/><g><p class=x>a</p>b",
    "<div class=x><svg/>a<math><mi>b</mi><mspace/></math>c</div>d",
    "<head><title>t</title><p class=x>a</head>b",
    "<div class=x>a<plaintext></div>b",
    "<div class=x>a<b title='",
];

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

fn text_in_tree(html: &str) -> String {
    let tree = Html::parse_document(html);
    let selector = Selector::parse(".x:not(.x *)").unwrap();
    let nodes = tree.select(&selector).flat_map(|element| element.descendants());
    let shown = nodes.filter_map(|node| {
        let parent = node.parent()?.value().as_element()?.name();
        node.value().as_text().filter(|_| !matches!(parent, "script" | "style"))
    });
    shown.map(|text| without_spaces(text)).collect()
}

#[test]
fn elements_hold_the_text_that_html5ever_gives_them() {
    let extractor = Extractor::new(Some(".x"), &[]).unwrap();
    for markup in TRICKY {
        let html = format!("<!doctype html>{markup}");
        let page = extractor.extract(html.as_bytes(), Format::Html, None).unwrap().page;
        assert_eq!(without_spaces(&page.body.text), text_in_tree(&html), "{markup}");
    }
}
