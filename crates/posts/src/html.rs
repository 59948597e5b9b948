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

/// The tags that format a post. Any other is something that the post speaks of.
const FORMATTING: &str = "a abbr b big blockquote body br caption center cite code col colgroup \
    dd del div dl dt em figcaption figure font h1 h2 h3 h4 h5 h6 hr html i img ins kbd li mark \
    o:p ol p pre s samp small span strike strong sub sup table tbody td tfoot th thead tr tt u ul wbr";

/// How each part that no reader sees begins and ends.
const UNSEEN: [(&str, &str); 5] = [
    ("<script", "</script>"),
    ("<style", "</style>"),
    ("<head>", "</head>"),
    ("<!--", "-->"),
    ("<!doctype", ">"),
];

/// The post with its HTML turned to text, and code listings fenced. Anything else stays as typed.
#[must_use]
pub fn without_html(Post { title, text, code }: Post) -> Post {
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
    let html = format!("<trawline-cell id=cell>{}", only_formatting(cell));
    let body = WHOLE.extract(html.as_bytes(), Format::Html, Some("utf-8")).ok()?.page.body;
    let mut text = String::new();
    for block in &body.blocks {
        let fence = if matches!(block.kind, BlockKind::Code { .. }) { fence } else { "" };
        text.extend([fence, block.text.of(&body.text), "\n", fence]);
    }
    text.truncate(text.trim_end().len());
    Some(text)
}

/// The cell without its unseen parts, and with each `<` escaped that begins no formatting tag.
fn only_formatting(cell: &str) -> String {
    let lower = cell.to_ascii_lowercase();
    // Spares a search to the end of the cell for each part that is never closed.
    let last_ends = UNSEEN.map(|(_, end)| lower.rfind(end));
    let (mut html, mut done) = (String::new(), 0);
    while let Some(at) = lower[done..].find('<').map(|at| done + at) {
        html.push_str(&cell[done..at]);
        let (rest, is_quoted) = (&lower[at..], lower[..at].ends_with('`'));
        let unseen = UNSEEN.iter().zip(last_ends).find_map(|(&(start, end), last_end)| {
            let is_closed = !is_quoted && rest.starts_with(start) && last_end > Some(at);
            Some(is_closed.then(|| rest.find(end))?? + end.len())
        });
        if unseen.is_none() {
            let is_mention = is_quoted
                && rest.split_inclusive('`').next().is_some_and(|span| span.ends_with(">`"));
            html.push_str(if !is_mention && begins_formatting(&rest[1..]) { "<" } else { "&lt;" });
        }
        done = at + unseen.unwrap_or(1);
    }
    html + &cell[done..]
}

/// Whether the lowercase text after a `<` is a formatting tag, as `b and c>d` is not.
fn begins_formatting(text: &str) -> bool {
    let Some(end) = text.find(['<', '>']).filter(|&end| text[end..].starts_with('>')) else {
        return false;
    };
    let mut words = text[..end].trim_matches('/').split_ascii_whitespace();
    !text.starts_with(char::is_whitespace)
        && words.next().is_some_and(|name| FORMATTING.split(' ').any(|known| known == name))
        && words.next().is_none_or(|attribute| attribute.contains('='))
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
    fn a_line_break_does_not_turn_other_brackets_into_tags() {
        for (before, after) in [
            ("Error in <module> with List<String>", "Why is a<b false? autovacuum is slow"),
            ("I use <script> tags", "how do I vacuum if a<b and c>d"),
            ("Set `<title>` or <title> or `<b>`", "then <!-- and <style> fail"),
        ] {
            let text = text(&format!("{before}<br>{after}"));
            assert!(text.starts_with(before) && text.ends_with(after), "{text}");
            assert!(!text.contains("<br>"), "{text}");
        }
    }

    #[test]
    fn closed_scripts_styles_and_comments_are_dropped() {
        let cell = "<STYLE>p {}</STYLE><!-- x --><p class=\"a b\">Slow<script>a<b</script></p>";
        assert_eq!(text(cell), "Slow");
    }

    #[test]
    fn angle_brackets_of_code_and_markdown_stay() {
        for cell in ["List<String> in <module>", "Why does `<p>a</p>` wrap? __init__"] {
            assert_eq!(text(cell), cell);
        }
    }
}
