//! Cells that hold HTML.

use std::sync::LazyLock;

use trawline_extract::{Extractor, Format};
use trawline_model::BlockKind;
use trawline_search::Post;

/// Takes all that is in the cell for content, with no guess at what is navigation.
static WHOLE: LazyLock<Extractor> =
    LazyLock::new(|| Extractor::new(Some("#cell"), &[]).unwrap_or_default());

/// What editors and mail programs write. `List<String>` and `in <module>` are not among it.
const MARKS: [&str; 18] = [
    "<p>",
    "</p>",
    "<br>",
    "<br/>",
    "<br />",
    "</div>",
    "</span>",
    "</a>",
    "</b>",
    "</i>",
    "</em>",
    "</strong>",
    "</code>",
    "</pre>",
    "</li>",
    "</td>",
    "</font>",
    "</body>",
];

/// The post with its HTML turned to text, and code listings fenced. Anything else stays as typed.
pub(crate) fn without_html(Post { title, text, code }: Post) -> Post {
    // Code may well be HTML itself, so only a wrapper around it counts as markup.
    let is_wrapped = code.starts_with("<pre") || code.starts_with("<code");
    Post {
        title: plain(&title, "").unwrap_or(title),
        text: plain(&text, "```\n").unwrap_or(text),
        code: is_wrapped.then(|| plain(&code, "")).flatten().unwrap_or(code),
    }
}

/// The text of a cell, if it is HTML that can be read.
fn plain(cell: &str, fence: &str) -> Option<String> {
    if !is_html(cell) {
        return None;
    }
    let html = format!("<trawline-cell id=cell>{cell}");
    let body = WHOLE.extract(html.as_bytes(), Format::Html, Some("utf-8")).ok()?.page.body;
    let mut text = String::new();
    for block in &body.blocks {
        let fence = if matches!(block.kind, BlockKind::Code { .. }) { fence } else { "" };
        text.extend([fence, block.text.of(&body.text), "\n", fence]);
    }
    text.truncate(text.trim_end().len());
    Some(text)
}

/// Tags between backticks are Markdown that speaks of HTML.
fn is_html(cell: &str) -> bool {
    let has_mark = |text: &str| {
        text.match_indices('<').any(|(at, _)| {
            let begins = |mark: &&str| {
                text.get(at..at + mark.len()).is_some_and(|tag| tag.eq_ignore_ascii_case(mark))
            };
            MARKS.iter().any(begins)
        })
    };
    cell.split('`').step_by(2).any(has_mark)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(cell: &str) -> String {
        without_html(Post { text: cell.to_owned(), ..Post::default() }).text
    }

    #[test]
    fn html_becomes_text_with_fenced_code() {
        let cell = "<P>Caf&eacute; <b>menu</b></P></div><pre><code>a &lt; b</code></pre>";
        assert_eq!(text(cell), "Café menu\n```\na < b\n```");
    }

    #[test]
    fn angle_brackets_of_code_and_markdown_stay() {
        for cell in ["List<String> in <module>", "Why does `<p>a</p>` wrap? __init__"] {
            assert_eq!(text(cell), cell);
        }
    }
}
