//! Text means the same without its styles, as in a snippet, and when it is written as Markdown.

use trawline_extract::Format;

use crate::{blocks, page, read, render, text};

/// The plain text and the Markdown of a Markdown source.
fn both(source: &str) -> (String, String) {
    let page = read(source, Format::Markdown).page;
    (blocks(&page), render(&page))
}

#[test]
fn a_superscript_is_an_exponent_unless_it_reads_well_as_it_is() {
    for (html, expected) in [
        ("2<sup>32</sup> keys", "2^32 keys"),
        ("10<sup>-3</sup>, 2<sup><i>n</i>-1</sup>", "10^-3, 2^(n-1)"),
        ("the 1<sup>st</sup> Acme<sup>®</sup> study<sup>[1]</sup>", "the 1st Acme® study[1]"),
        ("<sup>1</sup> A note", "1 A note"),
    ] {
        assert_eq!(text(&format!("<p>{html}")), expected);
    }
    assert_eq!(render(&page("<b>2<sup><code>n</code></sup></b>")), "**2^`n`**\n");
}

#[test]
fn struck_out_text_stays_marked() {
    let source = "Now ~~do **not** use [it](a.md)~~ any more.\n";
    assert_eq!(both(source), ("Now ~~do not use it~~ any more.".into(), source.into()));
    assert_eq!(text("<del><p>One<p>Two </del><p>Three"), "~~One~~|~~Two~~|Three");
}

#[test]
fn a_task_list_shows_what_is_done() {
    let source = "- [x] Paid\n- [ ] Sent\n";
    assert_eq!(both(source), ("[x] Paid|[ ] Sent".into(), source.into()));
    assert_eq!(text("<ul><li><input type=checkbox>Filter</ul>"), "Filter");
}

#[test]
fn an_admonition_without_a_title_has_its_kind_as_label() {
    assert_eq!(both("> [!WARNING]\n> Hot.").1, "> **Warning**\n>\n> Hot.\n");
    assert_eq!(both(":::danger\nHot.\n:::\n\n!!! note\n    Cold.").0, "Danger|Hot.|Note|Cold.");
}

#[test]
fn code_with_emphasis_inside_is_one_piece_of_code() {
    assert_eq!(render(&page("<code>python<em>X.Y</em>/lib</code>")), "`pythonX.Y/lib`\n");
}
