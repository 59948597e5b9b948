use std::fmt::Write;

use trawline_extract::{ExtractError, Extractor, Format, MAX_DEPTH};

use crate::{metadata, page, read, render, text};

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
fn options_without_end_tags_do_not_add_up() {
    let options = "<optgroup><option>a<option>b".repeat(MAX_DEPTH);
    assert_eq!(text(&format!("<p>one<select>{options}</select><p>two")), "one|two");
}

#[test]
fn no_long_name_is_repeated_for_all_that_stands_below_it() {
    let long = "x".repeat(5000);
    for above in [
        format!("<h1>{long}</h1>"),
        format!("<dl><dt id=a>{long}<dd>"),
        format!("<h1 id={long}>Top</h1>"),
        format!("<a href={long}>"),
        format!("<div class=highlight-{long}>"),
    ] {
        let page = page(&(above.clone() + &"<h2>Part</h2><pre>code</pre>".repeat(50)));
        let (sections, markdown) = (metadata(&page).concat(), render(&page));
        assert!(sections.matches(&long).count() <= 1, "{above:.20}");
        assert!(markdown.matches(&long).count() <= 1, "{above:.20}");
    }
    assert_eq!(read(&format!("<base href=/{long}/>"), Format::Html).directives.base, None);
}

#[test]
fn the_first_of_thousands_of_attributes_wins() {
    let mut html = "<a href=first".to_owned();
    for n in 0..20_000 {
        write!(html, " a{n}=1 href={n}").unwrap();
    }
    assert_eq!(page(&(html + ">x")).metadata.links.targets, ["first"]);
}

#[test]
fn spans_do_not_multiply_cells() {
    let html = format!("<table>{}", "<tr><td colspan=999 rowspan=99999>a<td>b".repeat(500));
    assert!(page(&html).body.blocks.len() < 2100);
}
