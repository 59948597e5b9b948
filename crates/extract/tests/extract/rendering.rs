use trawline_extract::markdown;

use crate::{page, render};

fn rendered(html: &str) -> String {
    render(&page(html))
}

#[test]
fn code_beside_line_numbers_is_one_fenced_block() {
    let html = "<div class='highlight-python notranslate'><table><tr><td class=linenos><pre>1\n2</pre>\
        <td class=code><pre>if x:\n    y()\n</pre></table></div>";
    assert_eq!(rendered(html), "```python\nif x:\n    y()\n```\n");
}

#[test]
fn fences_are_longer_than_any_backticks_inside() {
    assert_eq!(rendered("<pre><code class=language-md>```\n</code></pre>"), "````md\n```\n````\n");
    assert_eq!(rendered("<code>`a`</code>"), "`` `a` ``\n");
}

#[test]
fn headings_keep_their_levels_and_tables_their_pipes() {
    let html = "<h2>A</h2><h3>B</h3><table><tr><th>op<th>use<tr><td><code>a|b</code><td><p>x|y<p>z</table>";
    assert_eq!(
        rendered(html),
        "## A\n\n### B\n\n| op | use |\n| --- | --- |\n| `a\\|b` | x\\|y z |\n"
    );
}

#[test]
fn spanning_and_empty_cells_keep_columns_in_line() {
    let html = "<table><tr><th colspan=2>a<th>b<tr><td rowspan=2>c<td><td>d<tr><td>e<td>f</table>";
    assert_eq!(rendered(html), "| a |  | b |\n| --- | --- | --- |\n| c |  | d |\n|  | e | f |\n");
}

#[test]
fn a_table_that_lays_out_a_page_is_no_table() {
    assert_eq!(rendered("<table><tr><td><td><h1>A</h1><p>b</table>"), "# A\n\nb\n");
}

#[test]
fn lists_nest_and_hold_blocks() {
    let html = "<ol start=9><li>a<ul><li>b<li>c</ul><li>d<pre>x\n\ny</pre></ol><blockquote><p>e<ul><li>f</ul></blockquote>";
    let expected =
        "9. a\n   - b\n   - c\n10. d\n\n    ```\n    x\n\n    y\n    ```\n\n> e\n>\n> - f\n";
    assert_eq!(rendered(html), expected);
}

#[test]
fn a_list_of_sections_is_layout() {
    assert_eq!(
        rendered("<ul><li><h2>A</h2><p>b<ul><li>c</ul><li><h2>D</h2></ul>"),
        "## A\n\nb\n\n- c\n\n## D\n"
    );
}

#[test]
fn styles_and_links_are_written() {
    let html = "<p><b>Mind</b> the <a href='a (1).html'><code>gap</code> [1]</a>, <i>please</i>!<a href=b>x</a>";
    assert_eq!(
        rendered(html),
        "**Mind** the [`gap` \\[1\\]](a%20\\(1\\).html), *please*\\![x](b)\n"
    );
}

#[test]
fn ordinary_prose_is_not_littered() {
    let prose =
        "Set max_retry_count to 2 * 3 if a < b & c > d (see C#, x[0], C:\\dir, AT&T). 1.5 - done!";
    assert_eq!(rendered(&format!("<p>{prose}")), format!("{prose}\n"));
}

#[test]
fn text_that_looks_like_markup_stays_text() {
    for (text, expected) in [
        ("&lt;img src=x> &amp;lt;", "\\<img src=x> \\&lt;"),
        ("[a](b) *c* __init__", "[a\\](b) \\*c\\* \\_\\_init\\_\\_"),
        ("# a", "\\# a"),
        ("1. a", "1\\. a"),
        ("---", "\\---"),
        ("[a]: b", "\\[a]: b"),
    ] {
        assert_eq!(rendered(&format!("<p>{text}")).trim_end(), expected);
    }
}

#[test]
fn a_range_is_rendered_alone_and_a_link_may_be_left_out() {
    let page = page("<h1>A</h1><p><a href=x>b</a> c<p>d");
    assert_eq!(markdown::render(&page, 1..2, |_| None), "b c\n");
    assert_eq!(markdown::render(&page, 7..9, |_| None), "");
}
