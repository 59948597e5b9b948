use std::fmt::Write;

use trawline_extract::{ExtractError, Extractor, Format, MAX_DEPTH};

use crate::{page, text};

#[test]
fn nesting_past_the_limit_is_refused() {
    let extract =
        |source: String, format| Extractor::default().extract(source.as_bytes(), format, None);
    assert_eq!(text(&("<div>".repeat(MAX_DEPTH - 2) + "deep")), "deep");
    assert_eq!(extract("<div>".repeat(MAX_DEPTH), Format::Html), Err(ExtractError::TooDeep));
    assert_eq!(extract(">".repeat(2 * MAX_DEPTH), Format::Markdown), Err(ExtractError::TooDeep));
}

#[test]
fn end_tags_that_html_lets_a_page_omit_do_not_add_up() {
    for item in
        ["<p><font>x", "<li>x", "<dt>x", "<tr><td>x", "<a href=y>x<br>", "<b><p>x</b></p>", "<h2>x"]
    {
        let html = format!("<table><td>{}", item.repeat(2 * MAX_DEPTH));
        assert_eq!(page(&html).body.blocks.len(), 2 * MAX_DEPTH, "{item}");
    }
}

#[test]
fn the_first_of_thousands_of_attributes_wins() {
    let mut html = "<a href=first".to_owned();
    for n in 0..20_000 {
        write!(html, " a{n}=1 href={n}").unwrap();
    }
    assert_eq!(page(&(html + ">x")).outline.links.targets, ["first"]);
}

#[test]
fn spans_do_not_multiply_cells() {
    let html = format!("<table>{}", "<tr><td colspan=999 rowspan=99999>a<td>b".repeat(500));
    assert!(page(&html).body.blocks.len() < 2100);
}
