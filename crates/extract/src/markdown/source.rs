//! Reads Markdown by way of HTML, which it may hold anywhere.

use pulldown_cmark::{BlockQuoteKind, Event, Options, Parser, Tag, TagEnd, TextMergeStream};

use super::front_matter::FrontMatter;
use super::{dialects, tags};
use crate::html::{self, Scope};
use crate::selector::Selectors;
use crate::slugs::{self, AnchorStyle, Slugs};
use crate::{ExtractError, Extracted, language};

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

pub(crate) fn read(source: &str, anchors: AnchorStyle) -> Result<Extracted, ExtractError> {
    let source = source.replace("\r\n", "\n").replace('\r', "\n");
    let (matter, source) = FrontMatter::split(&source);
    let source = dialects::to_commonmark(source);
    let mut events: Vec<_> = TextMergeStream::new(Parser::new_ext(&source, EXTENSIONS)).collect();
    // GitHub leaves whatever looks like a tag out of its anchors.
    name_headings(&mut events, Slugs::new(anchors));
    tags::keep_as_text(&mut events);
    let mut markup = String::with_capacity(source.len() * 3 / 2);
    pulldown_cmark::html::push_html(&mut markup, events.into_iter().flat_map(with_alert_label));

    let mut extracted = html::read(&markup, &Selectors::default(), Scope::Everything)?;
    // Headings that were written in HTML have no anchors yet.
    slugs::name_headings(&mut extracted.page.body, |own| !own.is_empty());
    extracted.directives.withheld_by = matter.withheld_by();
    extracted.directives.schedule = matter.schedule();
    let metadata = &mut extracted.page.metadata;
    metadata.title = matter.get("title");
    metadata.description = matter.get("description");
    metadata.language = language::primary_subtag(&matter.get("lang"));
    Ok(extracted)
}

/// Gives each heading the id that it ends with, as in `# Title {#id}`, or else the next of `slugs`.
fn name_headings(events: &mut [Event<'_>], mut slugs: Slugs) {
    let mut start = 0;
    for at in 0..events.len() {
        match events[at] {
            Event::Start(Tag::Heading { .. }) => start = at,
            Event::End(TagEnd::Heading(_)) => {
                let name = take_own_id(&mut events[at - 1])
                    .inspect(|own| slugs.reserve(own))
                    .unwrap_or_else(|| slugs.next(&plain_text(&events[start..at], slugs.style)));
                if let Event::Start(Tag::Heading { id, .. }) = &mut events[start] {
                    *id = Some(name.into());
                }
            }
            _ => {}
        }
    }
}

/// Takes attributes such as `{#id .class}` off the end of a heading, and returns the id among them.
/// The parser's own option for this takes any braces, and would cut `GET /users/{id}` short.
fn take_own_id(last: &mut Event<'_>) -> Option<String> {
    let Event::Text(text) = last else { return None };
    let (before, inside) = text.strip_suffix('}')?.rsplit_once('{')?;
    // Kramdown writes `{: #id}`, and MDX `{/* #id */}`.
    let inside = inside.trim_matches([':', ' ', '/', '*']);
    let is_class = inside.strip_prefix('.').is_some_and(|it| it.starts_with(char::is_alphabetic));
    let id = inside.split(' ').find_map(|word| word.strip_prefix('#').or(word.strip_prefix("id=")));
    let id = id.map(|id| id.trim_matches(['"', '\'']).to_owned());
    if inside.starts_with('#') || (is_class || id.is_some()) && before.ends_with(' ') {
        *text = before.trim_end().to_owned().into();
        return id;
    }
    None
}

fn plain_text(heading: &[Event<'_>], style: AnchorStyle) -> String {
    let mut text = String::new();
    let mut images = 0;
    for event in heading {
        match event {
            Event::Start(Tag::Image { .. }) => images += 1,
            Event::End(TagEnd::Image) => images -= 1,
            Event::Text(part) if images == 0 => text.push_str(&style.typeset(part)),
            Event::Code(part) if images == 0 => text.push_str(part),
            _ => {}
        }
    }
    text
}

/// An event, followed by the label that GitHub shows if it opens an alert such as `> [!WARNING]`.
fn with_alert_label(event: Event<'_>) -> impl Iterator<Item = Event<'_>> {
    let label = match event {
        Event::Start(Tag::BlockQuote(Some(kind))) => Some(match kind {
            BlockQuoteKind::Note => "Note",
            BlockQuoteKind::Tip => "Tip",
            BlockQuoteKind::Important => "Important",
            BlockQuoteKind::Warning => "Warning",
            BlockQuoteKind::Caution => "Caution",
        }),
        _ => None,
    };
    let label =
        label.map(|label| Event::Html(format!("<p class=admonition-title>{label}</p>").into()));
    [event].into_iter().chain(label)
}
