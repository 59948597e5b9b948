use trawline_extract::{Format, document};
use trawline_model::Page;

use crate::{blocks, metadata, read, render};

fn markdown(source: &str) -> Page {
    read(source, Format::Markdown).page
}

#[test]
fn formats_are_known_by_media_type_and_by_ending() {
    assert_eq!(Format::from_media_type(" Text/HTML ;charset=x"), Some(Format::Html));
    assert_eq!(Format::from_media_type("image/png"), None);
    assert_eq!(Format::from_path("docs/README.MD"), Some(Format::Markdown));
    assert_eq!(Format::from_path("a.html/b"), None);
}

#[test]
fn headings_get_the_anchors_that_github_gives() {
    let page = markdown(
        "# What's `new` in C++?\n## Über_all\n## Über_all\n## GET /users/{id}\n## Own {#mine}\n## हिन्दी",
    );
    let anchors: Vec<_> =
        page.body.sections().iter().filter_map(|section| section.anchor).collect();
    assert_eq!(
        anchors,
        ["whats-new-in-c", "über_all", "über_all-1", "get-usersid", "mine", "हिन्दी"]
    );
    assert!(page.body.text.contains("GET /users/{id}\nOwn\n"));
}

#[test]
fn front_matter_gives_the_title_and_is_not_text() {
    for matter in [
        "---\ntitle: \"Nets: a guide\"\ntags: [a]\n---\n",
        "\u{feff}---\r\n# note\r\nTitle: >-\r\n  Nets:\r\n  a guide\r\n---\r\n",
        "---\rtitle: 'Nets: a guide'\r---\r",
        "+++\ntitle = 'Nets: a guide'\n+++\n",
    ] {
        let page = markdown(&format!("{matter}# Mending\ntext"));
        assert_eq!(page.metadata.title, "Nets: a guide");
        assert_eq!(metadata(&page), ["Mending#mending: text"]);
    }
}

#[test]
fn prose_between_two_rules_is_text() {
    assert_eq!(blocks(&markdown("---\nSome words\n\n---\nmore")), "Some words|more");
}

#[test]
fn html_in_markdown_is_read_but_swallows_nothing() {
    let page =
        markdown("<h1 align=center>Tool</h1>\n\nSet the <title> tag.\n\n<footer>Mine</footer>");
    assert_eq!(blocks(&page), "Tool|Set the <title> tag.|Mine");
}

#[test]
fn markdown_survives_a_round_trip() {
    let source = "# A\n\nSee [`b`](b.md) and **c**.\n\n1. d\n   - e\n\n```rust\nfn f() {}\n```\n\n| g | h |\n| --- | --- |\n| i | j |\n\n> k\n";
    assert_eq!(render(&markdown(source)), source);
}

#[test]
fn plain_text_is_paragraphs_between_blank_lines() {
    for text in ["a\n<b>\n \nc\n", "\u{feff}a\r\n<b>\r\n\r\nc", "a\r<b>\r\rc"] {
        assert_eq!(blocks(&read(text, Format::Text).page), "a <b>|c");
    }
}

#[test]
fn a_document_keeps_its_title_apart_from_its_text() {
    let page = document(" Two\nwords ", "one\n\ntwo");
    assert_eq!(
        (page.metadata.title.as_str(), page.body.text.as_str()),
        ("Two words", "one\ntwo\n")
    );
}

#[test]
fn angle_brackets_that_are_not_markup_are_text() {
    for text in [
        "List<String> and Vec<T> usage: trawline <SOURCE>",
        "cp <input> <output file> <dir>, Box<A>, Pin<P> and <my-name>",
        "<FILE>",
        "<address> is where to listen, as in Map<K, V>",
        "Set <port>80</port>.",
    ] {
        assert_eq!(blocks(&markdown(text)), text);
    }
}

#[test]
fn elements_and_components_are_markup() {
    let source = "<kbd>a</kbd><br>b <img src=x><!-- no --><Badge n=\"1\" />\n\n<Tabs>\n<B>c</B> Vec<T>\n</Tabs>";
    assert_eq!(blocks(&markdown(source)), "a|b|c Vec<T>");
}

#[test]
fn the_statements_of_mdx_are_not_text() {
    let code =
        "import Tabs from '@theme/Tabs';\r\nimport {\n  A,\n} from \"./a\"\n\nexport const n = 1;";
    let prose = "import the data from 'Sales'\n\nexport PATH=/bin\n\nexport default settings first";
    assert_eq!(blocks(&markdown(&format!("{code}\n\n{prose}"))), prose.replace("\n\n", "|"));
    assert_eq!(blocks(&markdown("```js\nimport a from 'a'\n```")), "import a from 'a'");
}

#[test]
fn emoji_marks_and_headings_in_html_get_githubs_anchors_too() {
    let page = markdown(
        "## 🚀 Go!\n## a-1\n## a\n## a\n## x² ½\n## New <Badge n={1} />\n## K {: #k}\n## D {/* #d */}\n<h2>In HTML</h2>",
    );
    let anchors: Vec<_> =
        page.body.sections().iter().filter_map(|section| section.anchor).collect();
    assert_eq!(anchors, ["-go", "a-1", "a", "a-2", "x-", "new-", "k", "d", "in-html"]);
}

#[test]
fn front_matter_can_mark_a_draft() {
    let is_draft = |matter| {
        read(&format!("{matter}\ntext"), Format::Markdown).directives.withheld_by.is_some()
    };
    assert!(is_draft("---\ndraft: true\n---") && is_draft("+++\ndraft = true\n+++"));
    assert!(is_draft("---\npublished: false\n---"));
    assert!(!is_draft("---\ndraft: false\n---") && !is_draft("+++\na = 1\n[b]\ndraft = true\n+++"));
}

#[test]
fn components_leave_their_text_and_the_markdown_that_they_indent() {
    let source = "export const A = () => (\n  <b>x</b>\n\n);\n\n{/* a\n\nnote */}\n<Tabs\n  values={[{a: '>'}]}>\n    \
        <Tab label=\"Linux\">\n        ## Apt\n        Use *it*{' '}<Kbd>now</Kbd>, not `<Tab>`.\n\n        \
        ```jsx\n        <Tab />\n        ```\n    </Tab>\n</Tabs>\n\nEnd";
    assert_eq!(
        render(&markdown(source)),
        "Linux\n\n## Apt\n\nUse *it* now, not `<Tab>`.\n\n```jsx\n<Tab />\n```\n\nEnd\n"
    );
}

#[test]
fn admonitions_and_shortcodes_leave_their_titles_and_text() {
    for source in [
        ":::tip[Mind]\nThe *gap*.\n:::\nEnd",
        "::: tip Mind\r\nThe *gap*.\r\n:::\r\n\r\nEnd",
        "!!! tip \"Mind\"\n\n    The *gap*.\n\nEnd",
        "=== \"Tip: Mind\"\n\n    ??? quote\n        The *gap*.\nEnd",
        "Tip: Mind\n\n{{% hint a=\"b\" %}}\nThe *gap*.\n{{% /hint %}}\n\nEnd",
    ] {
        assert_eq!(
            blocks(&markdown(source)).replace(". End", ".|End"),
            "Tip: Mind|The gap.|End",
            "{source}"
        );
    }
    assert_eq!(blocks(&markdown("> [!NOTE]\n> Mind")), "Note|Mind");
}
