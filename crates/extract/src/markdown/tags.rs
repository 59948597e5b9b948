//! Tells the HTML in Markdown from text that only looks like it, as `Vec<T>` and `<SOURCE>` do.

use foldhash::HashSet;
use pulldown_cmark::Event;

/// The elements of HTML, with the commonest of its past and of its formulas.
const ELEMENTS: &str = "a abbr address annotation area article aside audio b base bdi bdo big \
    blockquote body br button canvas caption center cite code col colgroup data datalist dd del \
    details dfn dialog div dl dt em embed fieldset figcaption figure font footer form h1 h2 h3 h4 \
    h5 h6 head header hgroup hr html i iframe img input ins kbd label legend li link main map \
    mark math menu meta meter mfrac mi mn mo mrow msqrt msub msup mtext nav nobr noscript object \
    ol optgroup option output p picture pre progress q rp rt ruby s samp script search section \
    select semantics slot small source span strike strong style sub summary sup svg table tbody \
    td template textarea tfoot th thead time title tr track tt u ul var video wbr";

/// The elements that are written with neither attributes nor an end tag.
const UNPAIRED: &str = "br hr wbr p li dt dd tr td th thead tbody tfoot";

/// The tags that would swallow the rest of a sentence. GitHub shows most of them as text, too.
const RAW_TEXT: &str = "title textarea style iframe script template";

/// Turns each tag that is not markup into the text that it was meant as.
pub(super) fn keep_as_text(events: &mut [Event<'_>]) {
    let closed = closed_names(events);
    for event in events {
        match event {
            Event::InlineHtml(html) => {
                let tag = Tag::after_bracket(&html[1..]);
                if tag.is_among(RAW_TEXT) || !tag.is_markup(&closed) {
                    *event = Event::Text(html.clone());
                }
            }
            Event::Html(html) => *html = escape(html, &closed).into(),
            _ => {}
        }
    }
}

/// The names of a file's end tags, as they are spelled.
fn closed_names(events: &[Event<'_>]) -> HashSet<String> {
    let markup = events.iter().filter_map(|event| match event {
        Event::Html(html) | Event::InlineHtml(html) => Some(html),
        _ => None,
    });
    let ends = markup.flat_map(|html| html.split("</").skip(1));
    ends.map(|end| Tag::after_bracket(end).name.to_owned()).collect()
}

/// A line of HTML, with the brackets that open no markup escaped.
fn escape(html: &str, closed: &HashSet<String>) -> String {
    let mut parts = html.split('<');
    let mut escaped = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        escaped.push_str(if Tag::after_bracket(part).is_markup(closed) { "<" } else { "&lt;" });
        escaped.push_str(part);
    }
    escaped
}

struct Tag<'a> {
    name: &'a str,
    is_end: bool,
    /// What follows the name; nothing if the tag goes on in the next line.
    attributes: Option<&'a str>,
}

impl<'a> Tag<'a> {
    fn after_bracket(text: &'a str) -> Self {
        let rest = text.strip_prefix('/').unwrap_or(text);
        let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        let (name, rest) = rest.split_at(end.unwrap_or(rest.len()));
        let attributes = rest.split_once('>').map(|(attributes, _)| attributes);
        Self { name, is_end: text.starts_with('/'), attributes }
    }

    fn is_among(&self, names: &str) -> bool {
        names.split(' ').any(|name| name.eq_ignore_ascii_case(self.name))
    }

    /// A placeholder may have an element's name, but has no end tag and no attributes.
    fn is_markup(&self, closed: &HashSet<String>) -> bool {
        let is_whole =
            closed.contains(self.name) || self.attributes.is_none_or(|rest| rest.ends_with('/'));
        if self.is_among(ELEMENTS) {
            let is_type_parameter = self.name == "P";
            return is_whole
                || self.is_end
                || self.attributes.is_some_and(|rest| rest.contains('='))
                || self.is_among(UNPAIRED) && !is_type_parameter;
        }
        // The components of MDX, and custom elements.
        let is_component = self.name.starts_with(char::is_uppercase) || self.name.contains('-');
        let is_comment = self.name.is_empty();
        is_comment || is_component && is_whole
    }
}
