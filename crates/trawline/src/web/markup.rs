//! Markdown from crawled pages as HTML that can do nothing but be read.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd, html};
use trawline_engine::is_web_address;

/// Raw HTML becomes text, an image its description, and a link that could run code its label.
/// A link to a place in the page at `own_address` keeps only its fragment.
pub(super) fn to_html(markdown: &str, own_address: Option<&str>) -> String {
    let mut is_link_dropped = false;
    let events = Parser::new_ext(markdown, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH)
        .filter_map(|mut event| match event {
            Event::Html(text) | Event::InlineHtml(text) => Some(Event::Text(text)),
            Event::Start(Tag::Image { .. }) | Event::End(TagEnd::Image) => None,
            Event::Start(Tag::Link { ref mut dest_url, .. }) => {
                if let Some((page, fragment)) = dest_url.split_once('#')
                    && own_address.is_some_and(|own| is_same_page(own, page))
                    && !is_route(fragment)
                {
                    *dest_url = format!("#{fragment}").into();
                }
                is_link_dropped = !is_harmless(dest_url);
                (!is_link_dropped).then_some(event)
            }
            Event::End(TagEnd::Link) if is_link_dropped => None,
            other => Some(other),
        });
    let mut text = String::new();
    html::push_html(&mut text, events);
    // These may scroll sideways, which takes focus where there is no pointer.
    text.replace("<pre>", "<pre tabindex=\"0\">").replace("<table>", "<table tabindex=\"0\">")
}

fn is_same_page(one: &str, other: &str) -> bool {
    one.trim_end_matches("index.html") == other.trim_end_matches("index.html")
}

/// Whether a fragment names another page of a single-page app.
fn is_route(fragment: &str) -> bool {
    fragment.starts_with(['/', '!'])
}

/// Whether a link leads to a web address or, having no scheme, somewhere on this server.
fn is_harmless(url: &str) -> bool {
    is_web_address(url)
        || !url.split(['/', '?', '#']).next().is_some_and(|first| first.contains(':'))
}

#[cfg(test)]
mod tests {
    use super::to_html;

    #[test]
    fn markup_from_a_page_stays_text() {
        let html = to_html(
            "a <b onclick=x> [run](javascript:x) ![logo](http://h/i.png) [next](b.md#c:d)",
            None,
        );
        assert_eq!(html, "<p>a &lt;b onclick=x&gt; run logo <a href=\"b.md#c:d\">next</a></p>\n");
    }
}
